//! The switch that stops the agent.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::Body,
    problem::Result,
    server::{App, to_its_end},
};

#[derive(Serialize, Deserialize, ToSchema)]
pub(super) struct StaffOnly {
    /// While it is on, each conversation is handed off at its next turn.
    on: bool,
}

/// Whether everything goes to staff.
#[utoipa::path(get, path = "/v1/staff-only", operation_id = "read_staff_only", responses((status = OK, body = StaffOnly)))]
pub(super) async fn read(State(app): State<App>) -> Result<Json<StaffOnly>> {
    Ok(Json(StaffOnly { on: app.store().staff_only().await? }))
}

/// Send everything to staff, on every node, or let the agent answer again.
#[utoipa::path(
    put, path = "/v1/staff-only", operation_id = "set_staff_only", request_body = StaffOnly,
    responses((status = OK, body = StaffOnly))
)]
pub(super) async fn set(
    State(app): State<App>,
    caller: Caller,
    Body(switch): Body<StaffOnly>,
) -> Result<Json<StaffOnly>> {
    to_its_end(async move {
        app.store().set_staff_only(switch.on).await?;
        let action = if switch.on { "switched on" } else { "switched off" };
        tracing::warn!("Sending everything to staff was {action}.");
        app.record(&caller, action, "sending everything to staff").await;
        Ok(Json(switch))
    })
    .await
}
