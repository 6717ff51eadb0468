//! A conversation's events.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use stepwell_engine::Record;
use utoipa::{IntoParams, ToSchema};

use crate::{
    extract::{Id, Query},
    openapi,
    problem::Result,
    server::App,
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct After {
    /// Leave out the events up to this `seq`.
    #[serde(default)]
    #[param(format = "uint64")]
    pub after: u64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Trace {
    #[schema(value_type = Vec<openapi::Event>)]
    events: Vec<Record>,
}

/// Every decision that was taken, in order.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/trace", operation_id = "read_trace", params(("id" = String, Path), After),
    responses((status = OK, description = "The stored events.", body = Trace))
)]
pub(super) async fn read(State(app): State<App>, Id(id): Id, Query(from): Query<After>) -> Result<Json<Trace>> {
    Ok(Json(Trace { events: app.runtime.trace(&id, from.after).await? }))
}
