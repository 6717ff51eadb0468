//! How webhooks and Chatwoot are doing.

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use stepwell_channels::courier::{self, Report};
use utoipa::ToSchema;

use crate::{access::Caller, problem::Result, server::App};

#[derive(Serialize, ToSchema)]
pub(super) struct Endpoints {
    /// `{name, disabled, waiting, given_up, last_error}` for each, in the order of the settings.
    #[schema(value_type = Vec<Object>)]
    items: Vec<Report>,
}

/// What has not reached each webhook and Chatwoot, and why.
#[utoipa::path(
    get, path = "/v1/deliveries", operation_id = "list_deliveries",
    responses((status = OK, description = "Every endpoint.", body = Endpoints))
)]
pub(super) async fn list(State(app): State<App>) -> Result<Json<Endpoints>> {
    Ok(Json(Endpoints { items: courier::report(&app.runtime).await? }))
}

/// Switch disabled endpoints on, and send now all that waits or was given up.
#[utoipa::path(
    post, path = "/v1/deliveries/retry", operation_id = "retry_deliveries",
    responses((status = NO_CONTENT, description = "They are due."))
)]
pub(super) async fn retry(State(app): State<App>, caller: Caller) -> Result<StatusCode> {
    app.store().retry_deliveries(app.now()).await?;
    app.record(&caller, "retried", "deliveries").await;
    Ok(StatusCode::NO_CONTENT)
}
