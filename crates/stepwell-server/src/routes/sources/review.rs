//! What is known about a change before it goes live.

use axum::{Json, extract::State};
use serde::Serialize;
use serde_json::Value;
use stepwell_lang::{Diff, Loss, Project, Proofs, diff, prove};
use stepwell_tools::python::IS_JAILED;
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::{
    choice::{Candidate, Choice},
    connections,
    releases::Change,
    trial::{self, Replay, Tests},
};
use crate::{
    access::Caller,
    extract::Body,
    problem::Result,
    roles::Permission,
    server::{App, blocking},
};

#[derive(Serialize, ToSchema)]
#[schema(as = ReleaseReview)]
pub(super) struct Review {
    /// The live release. To publish exactly what was reviewed, send it back with each change's `to` as `versions`.
    base: u32,
    changes: Vec<Change>,
    #[schema(value_type = Vec<Object>)]
    diagnostics: Vec<Value>,
    /// The connections that change. Only an admin can publish these.
    connections: Vec<String>,
    /// Null if there are errors.
    findings: Option<Findings>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Findings {
    /// As `stepwell check --json` gives them.
    #[schema(value_type = Vec<Object>)]
    proofs: Proofs,
    /// As `stepwell diff --json` gives it.
    #[schema(value_type = Object)]
    blast_radius: Diff,
    tests: Tests,
    /// Null for a key that may not read conversations.
    replay: Option<Replay>,
}

/// Check, prove, test and replay what the same body would publish. Nothing is stored, and no tool or model is called.
#[utoipa::path(
    post, path = "/v1/releases/review", operation_id = "review_release", request_body = Choice,
    responses((status = OK, body = Review))
)]
pub(super) async fn review(State(app): State<App>, caller: Caller, Body(choice): Body<Choice>) -> Result<Json<Review>> {
    let _turn = app.sources.reviewing.lock().await;
    let candidate = choice.candidate(&app).await?;
    let (new, live) = (&candidate.release.project, app.runtime.live().project);
    if !IS_JAILED {
        connections::refuse_unjailed_code(new, &live)?;
    }
    let live_version = |path: &str| Some(candidate.shelf.files.get(path)?.live.version).filter(|version| *version > 0);
    let change = |(path, to): (String, _)| Change { from: live_version(&path), to, path };
    let mut review = Review {
        base: candidate.shelf.publication,
        changes: candidate.versions().into_iter().map(change).collect(),
        diagnostics: candidate.diagnostics_json(),
        connections: connections::changed(new, &[&live]),
        findings: None,
    };
    if candidate.errors() == 0 {
        let app = app.clone();
        let found = blocking(move || Handle::current().block_on(findings(&app, &caller, &candidate)));
        review.findings = Some(found.await??);
    }
    Ok(Json(review))
}

async fn findings(app: &App, caller: &Caller, candidate: &Candidate) -> Result<Findings> {
    let (new, live) = (&candidate.release, app.runtime.live());
    let mut blast_radius = diff(&live.project, &live.sources, &new.project, &new.sources);
    blast_radius.protections_lost.extend(switched_on(&live.project, &new.project));
    Ok(Findings {
        proofs: prove(&new.project, &new.sources),
        blast_radius,
        tests: trial::test(app, candidate).await,
        replay: if caller.may(Permission::Read) { Some(trial::replay(app, new).await?) } else { None },
    })
}

/// A rollback or an old draft must not undo the off switch unnoticed.
fn switched_on(live: &Project, new: &Project) -> Vec<Loss> {
    let was_off = |name| live.tools.get(name).is_some_and(|tool| !tool.enabled);
    let loss = |name| Loss {
        kind: "enabled",
        tool: Some(format!("{name}")),
        message: format!("{name} is switched off, and this switches it on."),
        place: None,
        path: None,
    };
    new.tools.values().filter(|tool| tool.enabled && was_off(&tool.name)).map(|tool| loss(&tool.name)).collect()
}
