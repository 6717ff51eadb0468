//! What staff do to a conversation.

use axum::{extract::State, response::Response};
use serde::Deserialize;
use stepwell_engine::Input;
use utoipa::ToSchema;

use super::turn::{Turn, take};
use crate::{
    access::Caller,
    extract::{Body, Id, RespondAsync},
    limits,
    problem::Result,
    server::App,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct StaffMessage {
    #[schema(min_length = 1, max_length = 20_000)]
    text: String,
}

/// Write to the customer, which takes the conversation over.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/staff", operation_id = "write_as_staff",
    params(("id" = String, Path)), request_body = StaffMessage, responses(Turn)
)]
pub(super) async fn write(
    State(app): State<App>,
    Id(id): Id,
    caller: Caller,
    prefer: RespondAsync,
    Body(StaffMessage { text }): Body<StaffMessage>,
) -> Result<Response> {
    limits::text("text", &text)?;
    let taken = take(&app, &id, Input::Staff { text }, prefer).await?;
    app.record(&caller, "wrote in the conversation", &id).await;
    Ok(taken)
}

/// Give the conversation back to the agent.
#[utoipa::path(post, path = "/v1/conversations/{id}/handback", params(("id" = String, Path)), responses(Turn))]
pub(super) async fn hand_back(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    prefer: RespondAsync,
) -> Result<Response> {
    let taken = take(&app, &id, Input::HandBack, prefer).await?;
    app.record(&caller, "handed back the conversation", &id).await;
    Ok(taken)
}

/// Close the conversation, and end whatever runs in it.
#[utoipa::path(post, path = "/v1/conversations/{id}/close", params(("id" = String, Path)), responses(Turn))]
pub(super) async fn close(State(app): State<App>, Id(id): Id, prefer: RespondAsync) -> Result<Response> {
    take(&app, &id, Input::Close, prefer).await
}
