//! The audit log: who published, approved and changed what.

use axum::{Json, extract::State};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    extract::Query,
    page::{Page, Paging},
    problem::Result,
    server::App,
};

#[derive(Serialize, ToSchema)]
pub(super) struct Deed {
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    who: String,
    action: String,
    subject: String,
}

impl From<stepwell_store::Deed> for Deed {
    fn from(stepwell_store::Deed { at, who, action, subject }: stepwell_store::Deed) -> Self {
        Self { at, who, action, subject }
    }
}

/// Read the audit log.
#[utoipa::path(
    get, path = "/v1/audit-log", operation_id = "read_audit_log", params(Paging),
    responses((status = OK, body = Page<Deed>))
)]
pub(super) async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Result<Json<Page<Deed>>> {
    Ok(Json(app.store().deeds(paging.into()).await?.into()))
}
