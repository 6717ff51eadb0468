//! A source's versions: listing, comparing and restoring them.

use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_lang::{Hunk, text_diff};
use stepwell_store::versions as stored;
use utoipa::{IntoParams, ToSchema};

use super::{
    files::{Saved, SourceText, known, save_and_answer},
    saving::{Save, shown},
};
use crate::{
    access::Caller,
    extract::{Body, Id, Query},
    page::{Page, Paging},
    problem::{Problem, Result},
    server::{App, blocking},
};

#[derive(Serialize, ToSchema)]
#[schema(as = SourceVersion)]
pub(super) struct Version {
    version: u32,
    deleted: bool,
    author: String,
    note: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
}

impl From<stored::Version> for Version {
    fn from(stored::Version { version, deleted, author, note, at, .. }: stored::Version) -> Self {
        Self { version, deleted, author, note, at }
    }
}

pub(super) async fn find(app: &App, path: &str, version: u32) -> Result<(stored::Version, Option<String>)> {
    let missing = || Problem::new(StatusCode::NOT_FOUND, format!("There is no version {version} of {path}."));
    app.store().version(path, version).await?.ok_or_else(missing)
}

/// List a source's versions.
#[utoipa::path(
    get, path = "/v1/sources/{path}/versions", operation_id = "list_versions", params(("path" = String, Path), Paging),
    responses((status = OK, body = Page<Version>))
)]
pub(super) async fn list(
    State(app): State<App>,
    Id(path): Id,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Version>>> {
    known(&app, &path).await?;
    Ok(Json(app.store().versions(&path, paging.into()).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Pair {
    /// A version, or 0 for no file at all.
    from: u32,
    to: u32,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Comparison {
    /// Each has `rows` of `{changed, old, new}`, where a side is `{number, text}` or null.
    #[schema(value_type = Vec<Object>)]
    hunks: Vec<Hunk>,
}

/// Compare any two versions of a source, line by line.
#[utoipa::path(
    get, path = "/v1/sources/{path}/compare", operation_id = "compare_versions", params(("path" = String, Path), Pair),
    responses((status = OK, body = Comparison))
)]
pub(super) async fn compare(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Query(Pair { from, to }): Query<Pair>,
) -> Result<Json<Comparison>> {
    known(&app, &path).await?;
    let text = async |version| {
        let text = if version == 0 { None } else { find(&app, &path, version).await?.1 };
        shown(&caller, &path, &text.unwrap_or_default())
    };
    let (old, new) = (text(from).await?, text(to).await?);
    Ok(Json(Comparison { hunks: blocking(move || text_diff(&old, &new)).await? }))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Restoration {
    /// The version whose text comes back.
    version: u32,
    /// The latest version.
    base: u32,
}

/// Save an earlier version's text as a new version.
#[utoipa::path(
    post, path = "/v1/sources/{path}/restore", operation_id = "restore_version", params(("path" = String, Path)),
    request_body = Restoration, responses((status = CREATED, body = SourceText), (status = OK, body = SourceText, description = "Nothing changed."))
)]
pub(super) async fn restore(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Body(Restoration { version, base }): Body<Restoration>,
) -> Result<Saved> {
    let (text, note) = (find(&app, &path, version).await?.1, Some(format!("Restored version {version}")));
    save_and_answer(&app, &caller, Save { path, base: Some(base), text, note }).await
}
