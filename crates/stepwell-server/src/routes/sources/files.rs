//! Reading and saving a source.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use stepwell_store::versions as stored;
use utoipa::{IntoParams, ToSchema};

use super::{
    history::{Version, find},
    paths::Kind,
    saving::{Save, shown},
};
use crate::{
    access::Caller,
    extract::{Body, Id, Query},
    page::{Page, Paging},
    problem::{Problem, Result},
    server::App,
};

#[derive(Serialize, ToSchema)]
pub(super) struct Source {
    path: String,
    kind: Option<Kind>,
    name: String,
    /// The newest version, which a save names as its `base`.
    latest: u32,
    /// Null if the file is not in the live release.
    live: Option<u32>,
    /// The version that holds what the server last read from its folder.
    imported: Option<u32>,
    /// The latest text is not the live one.
    draft: bool,
    #[serde(flatten)]
    version: Version,
}

impl From<stored::Source> for Source {
    fn from(stored::Source { latest, live, imported, is_draft }: stored::Source) -> Self {
        let (path, name) = (latest.path.clone(), latest.name.clone());
        let kind = Kind::of(&path);
        Self { path, kind, name, latest: latest.version, live, imported, draft: is_draft, version: latest.into() }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct SourceText {
    #[serde(flatten)]
    source: Source,
    /// Empty for a deletion.
    text: String,
    /// Keys in the text are replaced by a mark, because the caller is not an admin.
    hides_keys: bool,
}

/// List the sources, each at its latest version. A deleted one is listed until its deletion is published.
#[utoipa::path(
    get, path = "/v1/sources", operation_id = "list_sources", params(Paging),
    responses((status = OK, body = Page<Source>))
)]
pub(super) async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Result<Json<Page<Source>>> {
    Ok(Json(app.store().sources(paging.into()).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Which {
    /// The latest by default.
    version: Option<u32>,
}

/// Read a source's text. Its path is one segment, with `/` written as `%2F`.
#[utoipa::path(
    get, path = "/v1/sources/{path}", operation_id = "read_source", params(("path" = String, Path), Which),
    responses((status = OK, body = SourceText))
)]
pub(super) async fn read(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Query(Which { version }): Query<Which>,
) -> Result<Json<SourceText>> {
    text_of(&app, &caller, &path, version).await.map(Json)
}

pub(super) async fn known(app: &App, path: &str) -> Result<stored::Source> {
    let missing = || Problem::new(StatusCode::NOT_FOUND, format!("There is no source {path}. Check the path."));
    app.store().source(path).await?.ok_or_else(missing)
}

async fn text_of(app: &App, caller: &Caller, path: &str, version: Option<u32>) -> Result<SourceText> {
    let source = Source::from(known(app, path).await?);
    let (version, stored) = find(app, path, version.unwrap_or(source.latest)).await?;
    let stored = stored.unwrap_or_default();
    let text = shown(caller, path, &stored)?;
    Ok(SourceText { source: Source { version: version.into(), ..source }, hides_keys: text != stored, text })
}

pub(super) type Saved = (StatusCode, Json<SourceText>);

pub(super) async fn save_and_answer(app: &App, caller: &Caller, save: Save) -> Result<Saved> {
    let path = save.path.clone();
    let (version, is_new) = save.store(app, caller).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(text_of(app, caller, &path, Some(version)).await?)))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct NewText {
    /// Stored byte for byte. It may have errors.
    text: String,
    /// The version that was edited, or null for a new file.
    base: Option<u32>,
    note: Option<String>,
}

/// Save a new version. If `base` is not the latest, the answer is 409 with that `version`, and nothing is saved.
#[utoipa::path(
    put, path = "/v1/sources/{path}", operation_id = "save_source", params(("path" = String, Path)),
    request_body = NewText,
    responses((status = CREATED, body = SourceText), (status = OK, body = SourceText, description = "No change."))
)]
pub(super) async fn save(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Body(NewText { text, base, note }): Body<NewText>,
) -> Result<Saved> {
    save_and_answer(&app, &caller, Save { path, base, text: Some(text), note }).await
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Deletion {
    /// The latest version.
    base: u32,
    note: Option<String>,
}

/// Delete a source. The deletion is a version: it is a draft until it is published, and it can be undone.
#[utoipa::path(
    delete, path = "/v1/sources/{path}", operation_id = "delete_source", params(("path" = String, Path)),
    request_body = Deletion, responses((status = OK, body = SourceText))
)]
pub(super) async fn delete(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Body(Deletion { base, note }): Body<Deletion>,
) -> Result<Json<SourceText>> {
    known(&app, &path).await?;
    Ok(save_and_answer(&app, &caller, Save { path, base: Some(base), text: None, note }).await?.1)
}
