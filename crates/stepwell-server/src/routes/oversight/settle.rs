//! Staff say what became of a write whose outcome was not known.

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::Value;
use stepwell_engine::{CallId, Input, Receipt};
use stepwell_runtime::Overview;
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::{Body, Id},
    openapi,
    problem::Result,
    server::{App, to_its_end},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct Settlement {
    /// As the inbox gives it.
    call: u32,
    /// If it did, it keeps its share of limits. If not, that share is free again.
    happened: bool,
}

/// Settle an unknown outcome. A call whose outcome is known gives 409.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/settle", operation_id = "settle_outcome",
    params(("id" = String, Path)), request_body = Settlement,
    responses((status = OK, description = "It is in the trace.", body = openapi::Receipt))
)]
pub(super) async fn settle(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    Body(Settlement { call, happened }): Body<Settlement>,
) -> Result<Json<Receipt>> {
    let settle = async move {
        let (call, overview) = (CallId(call), Overview::of(&app.runtime.trace(&id, 0).await?));
        let task = overview.tasks.open().find(|task| task.call == Some(call)).cloned().unwrap_or_default();
        let receipt = app.runtime.apply(&id, Input::Settle { call, happened }).await?;
        let subject = format!("{id}~{call}: {} {}", task.tool.unwrap_or_default(), Value::from(task.args));
        app.record(&caller, if happened { "settled as done" } else { "settled as not done" }, &subject).await;
        Ok(Json(receipt))
    };
    to_its_end(settle).await
}
