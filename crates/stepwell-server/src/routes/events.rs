//! Events from outside, such as a payment that has gone through.

use axum::{extract::State, response::Response};
use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_engine::Input;
use utoipa::ToSchema;

use super::turn::{Turn, take};
use crate::{
    extract::{Body, Id, RespondAsync},
    limits,
    problem::Result,
    server::App,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct OutsideEvent {
    #[schema(min_length = 1, max_length = 256)]
    name: String,
    data: Option<Value>,
}

/// Tell a conversation of an outside event.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/events", operation_id = "send_event",
    params(("id" = String, Path)), request_body = OutsideEvent, responses(Turn)
)]
pub(super) async fn signal(
    State(app): State<App>,
    Id(id): Id,
    prefer: RespondAsync,
    Body(OutsideEvent { name, data }): Body<OutsideEvent>,
) -> Result<Response> {
    limits::name("name", &name)?;
    limits::nesting("data", &data)?;
    take(&app, &id, Input::Signal { name, data: data.unwrap_or_else(|| json!({})) }, prefer).await
}
