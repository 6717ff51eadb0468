//! Calls that wait for staff.

use axum::{Json, extract::State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_engine::Receipt;
use stepwell_store::ApprovalFilter;
use utoipa::{IntoParams, ToSchema};

use crate::{
    access::Caller,
    extract::{Body, Id, Query},
    openapi,
    page::{Page, Paging},
    problem::{Problem, Result},
    server::App,
};

#[derive(Serialize, ToSchema)]
pub(super) struct Approval {
    id: String,
    conversation: String,
    tool: String,
    /// Exactly what the call runs with, if it is approved.
    #[schema(value_type = Object)]
    args: Value,
    #[schema(value_type = String, format = DateTime)]
    requested_at: Timestamp,
    /// `pending`, `approved`, `rejected`, or `withdrawn` if it expired or the call changed.
    status: String,
}

impl From<stepwell_store::Approval> for Approval {
    fn from(
        stepwell_store::Approval { id, conversation, tool, args, requested_at, outcome }: stepwell_store::Approval,
    ) -> Self {
        let (args, status) = (serde_json::from_str(&args).unwrap_or_default(), outcome.unwrap_or("pending".into()));
        Self { id, conversation, tool, args, requested_at, status }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    #[serde(default)]
    #[param(inline)]
    status: Wanted,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Wanted {
    #[default]
    Pending,
    Approved,
    Rejected,
    Withdrawn,
    All,
}

/// List approvals: the pending ones, unless `status` says otherwise.
#[utoipa::path(
    get, path = "/v1/approvals", operation_id = "list_approvals", params(Filter, Paging),
    responses((status = OK, description = "A page of approvals.", body = Page<Approval>))
)]
pub(super) async fn list(
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Approval>>> {
    let filter = match filter.status {
        Wanted::Pending => ApprovalFilter::Pending,
        Wanted::Approved => ApprovalFilter::Outcome("approved".into()),
        Wanted::Rejected => ApprovalFilter::Outcome("rejected".into()),
        Wanted::Withdrawn => ApprovalFilter::Outcome("withdrawn".into()),
        Wanted::All => ApprovalFilter::All,
    };
    Ok(Json(app.runtime.parts().store.approvals(filter, paging.into()).await?.into()))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Decided {
    #[schema(inline)]
    decision: Decision,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Approve,
    Reject,
}

/// Approve or reject a call. One that is no longer pending gives 409.
#[utoipa::path(
    post, path = "/v1/approvals/{id}", operation_id = "decide_approval",
    params(("id" = String, Path)), request_body = Decided,
    responses((status = OK, description = "What the customer was told.", body = openapi::Receipt))
)]
pub(super) async fn decide(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    Body(body): Body<Decided>,
) -> Result<Json<Receipt>> {
    // On its own task, so that a caller who hangs up cannot keep the decision out of the log.
    let decide = async move {
        let approved = body.decision == Decision::Approve;
        let receipt = app.runtime.decide(&id, approved).await?;
        let call = app.store().approval(&id).await.ok().flatten().map(|it| format!(": {} {}", it.tool, it.args));
        app.record(&caller, if approved { "approved" } else { "rejected" }, &(id + &call.unwrap_or_default())).await;
        Ok(Json(receipt))
    };
    tokio::spawn(decide).await.map_err(Problem::internal)?
}
