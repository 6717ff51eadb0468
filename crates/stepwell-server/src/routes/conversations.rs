//! Opening, listing and reading conversations.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_engine::{Event, Record, Reply, Standing, Status, Values};
use stepwell_store::Summary;
use utoipa::{IntoParams, ToSchema};

use crate::{
    extract::{Body, Id, Query},
    limits, openapi,
    page::{Page, Paging},
    problem::Result,
    server::App,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct NewConversation {
    /// Up to 128 letters, digits and any of `- _ . : @ + =`. Without it, one is made.
    #[schema(pattern = "^[A-Za-z0-9_.:@+=-]+$", max_length = 128)]
    id: Option<String>,
    /// What you know of the customer. Rules trust it, and no model can change it.
    #[schema(value_type = Option<Object>)]
    customer: Option<Values>,
    /// `web` by default.
    #[schema(min_length = 1, max_length = 256)]
    channel: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Opened {
    id: String,
    #[schema(value_type = openapi::Status)]
    status: Status,
}

/// Open a conversation. An id that is taken gives 409.
#[utoipa::path(
    post, path = "/v1/conversations", operation_id = "open_conversation", request_body = NewConversation,
    responses((status = CREATED, description = "It is open.", body = Opened))
)]
pub(super) async fn open(State(app): State<App>, Body(new): Body<NewConversation>) -> Result<impl IntoResponse> {
    let (customer, channel) = (new.customer.unwrap_or_default(), new.channel.unwrap_or_else(|| "web".to_owned()));
    limits::nesting("customer", customer.values())?;
    limits::name("channel", &channel)?;
    let id = app.runtime.open(new.id, customer, channel).await?;
    let location = [(LOCATION, format!("/v1/conversations/{id}"))];
    Ok((StatusCode::CREATED, location, Json(Opened { id, status: Status::Active })))
}

#[derive(Serialize, ToSchema)]
pub struct ConversationSummary {
    id: String,
    #[schema(value_type = openapi::Status)]
    status: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    updated_at: Timestamp,
}

impl From<Summary> for ConversationSummary {
    fn from(Summary { id, status, created_at, updated_at, .. }: Summary) -> Self {
        Self { id, status, created_at, updated_at }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    #[param(value_type = Option<openapi::Status>)]
    status: Option<Status>,
}

/// List conversations.
#[utoipa::path(
    get, path = "/v1/conversations", operation_id = "list_conversations", params(Filter, Paging),
    responses((status = OK, description = "A page of conversations.", body = Page<ConversationSummary>))
)]
pub(super) async fn list(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ConversationSummary>>> {
    let store = &app.runtime.parts().store;
    Ok(Json(store.conversations(filter.status.map(Status::as_str), paging.into()).await?.into()))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Conversation {
    id: String,
    #[serde(flatten)]
    #[schema(value_type = openapi::Standing)]
    standing: Standing,
    messages: Vec<Said>,
    /// The buttons that the customer can press now.
    choices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Said {
    seq: u64,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    /// `customer`, `agent` or `staff`.
    from: &'static str,
    #[serde(flatten)]
    #[schema(value_type = openapi::Reply)]
    content: Reply,
    #[serde(skip_serializing_if = "Option::is_none")]
    attachments: Option<Vec<Value>>,
}

impl Said {
    fn in_record(Record { seq, at, event }: Record) -> Option<Self> {
        let (from, content, attachments) = match event {
            Event::CustomerSaid(message) => ("customer", message.text.into(), Some(message.attachments)),
            Event::Replied { reply, .. } => ("agent", reply, None),
            Event::StaffSaid { text } => ("staff", text.into(), None),
            _ => return None,
        };
        Some(Self { seq, at, from, content, attachments: attachments.filter(|attached| !attached.is_empty()) })
    }
}

/// Where a conversation stands, with its messages.
#[utoipa::path(
    get, path = "/v1/conversations/{id}", operation_id = "read_conversation", params(("id" = String, Path)),
    responses((status = OK, description = "The conversation.", body = Conversation))
)]
pub(super) async fn read(State(app): State<App>, Id(id): Id) -> Result<Json<Conversation>> {
    let standing = app.runtime.standing(&id).await?;
    let messages: Vec<Said> = app.runtime.trace(&id, 0).await?.into_iter().filter_map(Said::in_record).collect();
    let last = match standing.status {
        // A message that crossed the question does not answer it.
        Status::AwaitingConfirmation => messages.iter().rfind(|said| !said.content.choices.is_empty()),
        Status::Closed => None,
        _ => messages.last(),
    };
    let choices = last.map(|said| said.content.choices.clone()).unwrap_or_default();
    Ok(Json(Conversation { id, standing, messages, choices }))
}
