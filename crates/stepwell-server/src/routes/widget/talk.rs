//! What a visitor sends: messages and files.

use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
    response::Response,
};
use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_engine::{Event, Input, Message};
use utoipa::ToSchema;

use super::{
    attachments::{self, Attached, Named},
    pace::{MESSAGES, READS, UPLOADS, UPLOADS_UNDER_WAY},
    passes::Visitor,
};
use crate::{
    extract::{Body, Id, Query},
    limits::{self, PastLimit},
    problem::{Problem, Result},
    server::App,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct VisitorMessage {
    /// Sent again with the same id, a message does nothing more.
    id: String,
    #[serde(default)]
    text: String,
    /// The ids of files that were uploaded to this conversation.
    #[serde(default)]
    attachments: Vec<String>,
    /// The `seq` of the last update on the screen when it was written. It cannot agree to a later question.
    #[schema(format = "uint64")]
    seen: Option<u64>,
}

/// Send the visitor's message. The replies come on the stream.
#[utoipa::path(
    post, path = "/v1/widget/messages", operation_id = "send_from_widget", request_body = VisitorMessage,
    responses((status = NO_CONTENT, description = "It is stored."))
)]
pub(super) async fn send(
    State(app): State<App>,
    visitor: Visitor,
    Body(VisitorMessage { id, text, attachments, seen }): Body<VisitorMessage>,
) -> Result<StatusCode> {
    app.pace.count(MESSAGES, &visitor, app.now())?;
    let attachments = described(&app, &visitor, attachments).await?;
    limits::name("id", &id)?;
    limits::message(&text, &attachments)?;
    app.admit_input(&visitor.conversation)?;
    let unseen = match seen {
        Some(seen) => app.runtime.trace(&visitor.conversation, seen).await?,
        None => Vec::new(),
    };
    let early = unseen.iter().any(|record| matches!(record.event, Event::ConfirmationAsked { .. }));
    let message = Message { id: Some(id), text, attachments, early, ..Message::default() };
    app.runtime.post(&visitor.conversation, Input::Message(message)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Rules read these, so they come from the store and not from the browser.
async fn described(app: &App, visitor: &Visitor, ids: Vec<String>) -> Result<Vec<Value>> {
    if ids.len() > limits::ATTACHMENTS {
        return Err(PastLimit::Attachments.into());
    }
    let mut described = Vec::new();
    for id in ids {
        let unknown = || Problem::invalid("One of the files is not in this conversation. Upload it first.");
        let stored = app.store().attachment(&visitor.conversation, &id).await?.ok_or_else(unknown)?;
        let attached = json!(Attached::from(stored));
        if !described.contains(&attached) {
            described.push(attached);
        }
    }
    Ok(described)
}

/// Upload the visitor's file, which is the whole body.
#[utoipa::path(
    post, path = "/v1/widget/attachments", operation_id = "upload_from_widget", params(Named),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Attached))
)]
pub(super) async fn upload(
    State(app): State<App>,
    visitor: Visitor,
    Query(named): Query<Named>,
    request: Request,
) -> Result<(StatusCode, Json<Attached>)> {
    let _seat = app.pace.seat(UPLOADS_UNDER_WAY, &visitor)?;
    app.pace.count(UPLOADS, &visitor, app.now())?;
    attachments::keep(&app, &visitor.conversation, named, request).await
}

/// A file of the visitor's conversation.
#[utoipa::path(
    get, path = "/v1/widget/attachments/{id}", operation_id = "download_from_widget", params(("id" = String, Path)),
    responses((status = OK, content_type = "application/octet-stream", body = String))
)]
pub(super) async fn download(State(app): State<App>, visitor: Visitor, Id(id): Id) -> Result<Response> {
    app.pace.count(READS, &visitor, app.now())?;
    attachments::serve(&app, &visitor.conversation, &id).await
}
