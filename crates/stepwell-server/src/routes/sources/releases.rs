//! Publishing, and the history of releases.

use axum::{Json, extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::Serialize;
use stepwell_store::versions::{LiveChange, NewPublication, NewVersion, Publication, Revision};
use stepwell_tools::python::IS_JAILED;
use utoipa::ToSchema;

use super::{
    choice::{Candidate, Choice},
    connections, saving,
};
use crate::{
    access::Caller,
    extract::{Body, Query},
    page::{Page, Paging},
    problem::{Problem, Result},
    roles::Permission,
    server::{App, to_its_end},
};

#[derive(Serialize, ToSchema)]
pub(super) struct Release {
    /// Counts from 1. A rollback gets a new one.
    number: u32,
    /// What traces call it. Releases with the same sources have the same id.
    id: String,
    live: bool,
    author: String,
    note: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    changes: Vec<Change>,
}

/// A path's live version before and after. Null means that the file is not in the release.
#[derive(Serialize, ToSchema)]
#[schema(as = ReleaseChange)]
pub(super) struct Change {
    pub path: String,
    pub from: Option<u32>,
    pub to: Option<u32>,
}

impl From<Publication> for Release {
    fn from(Publication { number, release, author, note, at, is_live, changes }: Publication) -> Self {
        let changes = changes.into_iter().map(|LiveChange { path, from, to }| Change { path, from, to }).collect();
        Self { number, id: release, live: is_live, author, note, at, changes }
    }
}

/// List the releases. The first is live.
#[utoipa::path(
    get, path = "/v1/releases", operation_id = "list_releases", params(Paging),
    responses((status = OK, body = Page<Release>))
)]
pub(super) async fn list(State(app): State<App>, Query(paging): Query<Paging>) -> Result<Json<Page<Release>>> {
    Ok(Json(app.store().publications(paging.into()).await?.into()))
}

pub(super) type Published = (StatusCode, Json<Release>);

/// Publish every draft, set chosen versions live, or roll back. With errors, the answer is 422 with `diagnostics`.
#[utoipa::path(
    post, path = "/v1/releases", operation_id = "publish", request_body = Choice,
    responses((status = CREATED, body = Release), (status = OK, body = Release, description = "It is live already."))
)]
pub(super) async fn publish(State(app): State<App>, caller: Caller, Body(choice): Body<Choice>) -> Result<Published> {
    let rollback = choice.release.map(|number| format!("Rolled back to release {number}"));
    let note = saving::note(choice.note.as_deref())?.or(rollback);
    in_turn(app.clone(), async move {
        let candidate = choice.candidate(&app).await?;
        go_live(&app, &caller, candidate, Vec::new(), note).await
    })
    .await
}

/// One at a time, and to the end even if the caller leaves, so that the runtime's live release is the store's.
pub(super) async fn in_turn(
    app: App,
    publishing: impl Future<Output = Result<Published>> + Send + 'static,
) -> Result<Published> {
    to_its_end(async move {
        let _turn = app.sources.publishing.lock().await;
        publishing.await
    })
    .await
}

/// `versions` are saved along with it.
pub(super) async fn go_live(
    app: &App,
    caller: &Caller,
    candidate: Candidate,
    versions: Vec<NewVersion>,
    note: Option<String>,
) -> Result<Published> {
    // Another node may have just published. If one does so after this, the store refuses the revision.
    app.runtime.refresh_live().await?;
    vet(app, caller, &candidate)?;
    let (changes, is_new) = (candidate.versions(), !candidate.changes.is_empty());
    let number = candidate.shelf.publication + u32::from(is_new);
    if is_new {
        let subject = format!("release {number}: {}", summary(note.as_deref(), &candidate));
        let release = candidate.release.project.release.to_string();
        let publication = Some(NewPublication { number, release, note, changes });
        app.runtime.keep(&candidate.release).await?;
        app.store().revise(Revision { versions, publication, ..saving::revision(app, caller) }).await??;
        app.record(caller, "published", &subject).await;
    }
    app.runtime.publish(candidate.release).await?;
    let publication = app.store().publication(number).await?.ok_or_else(|| Problem::internal("a release is lost"))?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(publication.into())))
}

fn vet(app: &App, caller: &Caller, candidate: &Candidate) -> Result<()> {
    if candidate.errors() > 0 {
        let detail = "The release would have errors, so nothing was published. Correct them, and publish again.";
        return Err(Problem::invalid(detail).with("diagnostics", candidate.diagnostics_json()));
    }
    let (new, live) = (&candidate.release.project, app.runtime.live().project);
    if !caller.may(Permission::Administer) {
        connections::refuse(&connections::changed(new, &[&live]))?;
    }
    if IS_JAILED { Ok(()) } else { connections::refuse_unjailed_code(new, &live) }
}

fn summary(note: Option<&str>, candidate: &Candidate) -> String {
    const NAMED: usize = 5;
    let paths: Vec<&str> = candidate.changes.keys().take(NAMED).map(String::as_str).collect();
    let more = candidate.changes.len() - paths.len();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    format!("{}{more}{}", paths.join(", "), note.map(|note| format!(" ({note})")).unwrap_or_default())
}
