//! A conversation with the drafts, on a runtime and a store of its own.

mod kept;
mod progress;
mod stubs;
mod view;

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::Value;
use stepwell_engine::{Input, Message, Values};
use stepwell_lang::Sources;
use utoipa::ToSchema;

use super::drafts_with;
use crate::{
    access::Caller,
    extract::{Body, Id},
    limits,
    problem::{Problem, Result},
    roles::Permission,
    server::App,
};
pub(super) use kept::Previews;
use kept::{Preview, Setup};
use view::PreviewView;

const MOST_EVENTS: u64 = 5_000;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default)]
pub(super) struct NewPreview {
    /// Unsaved procedures, prompts and articles, by path. They stand in for their drafts.
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    texts: Sources,
    #[schema(value_type = Object)]
    customer: Values,
    channel: Option<String>,
    /// By tool: what it answers, without being called.
    #[schema(value_type = Object)]
    results: Values,
    /// Let writes reach your systems. It needs the permission to supervise.
    real_writes: bool,
}

/// Start a conversation with the drafts. It is kept apart from customers' conversations, for an hour.
#[utoipa::path(
    post, path = "/v1/previews", operation_id = "open_preview", request_body = NewPreview,
    responses((status = CREATED, body = PreviewView))
)]
pub(super) async fn open(
    State(app): State<App>,
    caller: Caller,
    Body(NewPreview { texts, customer, channel, results, real_writes }): Body<NewPreview>,
) -> Result<(StatusCode, Json<PreviewView>)> {
    if real_writes && !caller.may(Permission::Supervise) {
        let detail =
            "Real writes need the permission to supervise as well. Preview with stubbed writes, or ask an admin.";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    let channel = channel.unwrap_or_else(|| "web".into());
    limits::name("channel", &channel)?;
    limits::nesting("customer", customer.values())?;
    limits::nesting("results", results.values())?;
    let sources = drafts_with(&app, texts).await?;
    let preview = Setup { sources, results, real_writes }.open(&app, &caller, customer, channel).await?;
    if real_writes {
        app.record(&caller, "opened a preview with real writes", &preview.id).await;
    }
    Ok((StatusCode::CREATED, preview.view().await?))
}

/// Where a preview stands. Its timers fire when it is read.
#[utoipa::path(
    get, path = "/v1/previews/{id}", operation_id = "read_preview", params(("id" = String, Path)),
    responses((status = OK, body = PreviewView))
)]
pub(super) async fn read(State(app): State<App>, caller: Caller, Id(id): Id) -> Result<Json<PreviewView>> {
    let preview = Preview::find(&app, &id, &caller).await?;
    let stored = preview.runtime.parts().store.conversation(&id).await?;
    if preview.runtime.busy() > 0 || stored.and_then(|stored| stored.wake_at).is_none_or(|due| due > app.now()) {
        return preview.view().await;
    }
    let wake = async |preview: Preview| Ok(preview.runtime.wake_due().await.map(drop)?);
    Preview::change(app, id, caller, wake).await?.view().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum PreviewInput {
    /// What the customer writes.
    Message(String),
    /// The id of an approval.
    Approve(String),
    Reject(String),
    Event {
        name: String,
        data: Value,
    },
}

/// Write as the customer, decide an approval, or send an outside event.
#[utoipa::path(
    post, path = "/v1/previews/{id}/inputs", operation_id = "send_to_preview", params(("id" = String, Path)),
    request_body = PreviewInput, responses((status = OK, body = PreviewView))
)]
pub(super) async fn send(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    Body(input): Body<PreviewInput>,
) -> Result<Json<PreviewView>> {
    let may_write = caller.may(Permission::Supervise);
    Preview::change(app, id, caller, move |preview| give(preview, input, may_write)).await?.view().await
}

async fn give(Preview { id, runtime, real_writes, .. }: Preview, input: PreviewInput, may_write: bool) -> Result<()> {
    if real_writes && !may_write {
        return Err(Problem::new(StatusCode::FORBIDDEN, "This preview makes real writes, which you may no longer do."));
    }
    if !runtime.trace(&id, MOST_EVENTS).await?.is_empty() {
        return Err(Problem::invalid("This preview is as long as one can be. Start a new one."));
    }
    match input {
        PreviewInput::Message(text) => {
            limits::text("message", &text)?;
            runtime.send(&id, Message { text, ..Message::default() }).await?
        }
        PreviewInput::Approve(approval) => runtime.decide(&approval, true).await?,
        PreviewInput::Reject(approval) => runtime.decide(&approval, false).await?,
        PreviewInput::Event { name, data } => {
            limits::name("name", &name)?;
            limits::nesting("data", [&data])?;
            runtime.apply(&id, Input::Signal { name, data }).await?
        }
    };
    Ok(())
}
