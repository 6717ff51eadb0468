//! Erasing a customer or a conversation. The id is in the body, so that it reaches no proxy's log.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::Body,
    limits,
    problem::{Problem, Result},
    server::{App, to_its_end},
};

/// Exactly one of the two.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Erasure {
    /// Every conversation that was opened with this `customer.id`.
    customer: Option<String>,
    conversation: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Erased {
    /// Their ids. It is empty if there was nothing to erase.
    conversations: Vec<String>,
}

/// Erase for good. The audit log notes how much, and not whose.
#[utoipa::path(
    post, path = "/v1/erasures", operation_id = "erase", request_body = Erasure, responses((status = OK, body = Erased))
)]
pub(super) async fn erase(State(app): State<App>, caller: Caller, Body(asked): Body<Erasure>) -> Result<Json<Erased>> {
    let (action, erasure) = match (asked.customer, asked.conversation) {
        (Some(id), None) => {
            limits::text("customer", &id)?;
            ("erased a customer with", stepwell_store::Erasure::Customer(id))
        }
        (None, Some(id)) => {
            limits::name("conversation", &id)?;
            ("erased", stepwell_store::Erasure::Conversation(id))
        }
        _ => return Err(Problem::invalid("Give the id of either a `customer` or a `conversation`.")),
    };
    to_its_end(async move {
        let conversations = app.runtime.erase(erasure).await?;
        let count = conversations.len();
        app.record(&caller, action, &format!("{count} conversation{}", if count == 1 { "" } else { "s" })).await;
        Ok(Json(Erased { conversations }))
    })
    .await
}
