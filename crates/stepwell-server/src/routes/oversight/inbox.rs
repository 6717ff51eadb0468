//! What waits for staff.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use stepwell_runtime::{Task, TaskKind};
use stepwell_store::statistics::{InboxCount, InboxFilter, InboxItem};
use utoipa::{IntoParams, ToSchema};

use crate::{
    extract::Query,
    page::{Page, Paging},
    problem::Result,
    server::App,
};

/// `kind` is `approval`, `unknown`, `handoff`, `unanswered` or `with_staff`.
#[derive(Serialize, ToSchema)]
pub(super) struct Waiting {
    conversation: String,
    /// `{kind, since, reason, team, summary}` and, about a call, `{call, tool, args, until}`.
    #[schema(value_type = Object)]
    task: Task,
}

impl From<InboxItem> for Waiting {
    fn from(InboxItem { conversation, detail }: InboxItem) -> Self {
        Self { conversation, task: serde_json::from_str(&detail).unwrap_or_default() }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Filter {
    #[serde(default)]
    #[param(inline)]
    view: View,
    team: Option<String>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum View {
    /// All in which the next move is for staff.
    #[default]
    Waiting,
    Approvals,
    Handoffs,
    Unknown,
    WithStaff,
}

impl View {
    fn kinds(self) -> &'static [TaskKind] {
        use TaskKind::*;
        match self {
            Self::Waiting => &[Approval, Unknown, Handoff, Unanswered],
            Self::Approvals => &[Approval],
            Self::Handoffs => &[Handoff],
            Self::Unknown => &[Unknown],
            Self::WithStaff => &[Unanswered, WithStaff],
        }
    }
}

/// List what waits for staff. Unlike other lists, this one has the oldest first.
#[utoipa::path(
    get, path = "/v1/inbox", operation_id = "list_inbox", params(Filter, Paging),
    responses((status = OK, description = "A page of the inbox.", body = Page<Waiting>))
)]
pub(super) async fn list(
    State(app): State<App>,
    Query(Filter { view, team }): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Waiting>>> {
    let kinds = view.kinds().iter().map(|kind| kind.as_str()).collect();
    let filter = InboxFilter { kinds, team: team.filter(|team| !team.is_empty()) };
    Ok(Json(app.store().inbox(filter, paging.into()).await?.into()))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Count {
    kind: String,
    team: Option<String>,
    count: u32,
}

impl From<InboxCount> for Count {
    fn from(InboxCount { kind, team, count }: InboxCount) -> Self {
        Self { kind, team, count }
    }
}

/// Count what is in the inbox, by kind and team.
#[utoipa::path(
    get, path = "/v1/inbox/counts", operation_id = "count_inbox",
    responses((status = OK, description = "The counts above zero.", body = Page<Count>))
)]
pub(super) async fn counts(State(app): State<App>) -> Result<Json<Page<Count>>> {
    Ok(Json(app.store().inbox_counts().await?.into()))
}
