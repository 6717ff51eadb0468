//! One conversation as a supervisor reads it.

use axum::{Json, extract::State};
use serde::Serialize;
use stepwell_engine::Mark;
use stepwell_lang::{Project, ReleaseId};
use stepwell_runtime::{Overview, Run, Task};
use utoipa::ToSchema;

use super::{
    names::{procedure_name, step_titles},
    outcomes::RunState,
};
use crate::{
    extract::Id,
    problem::Result,
    server::App,
    story::{Sentence, Story},
};

#[derive(Serialize, ToSchema)]
pub(super) struct Told {
    /// `{seq, at, kind, text}` for each event that is more than bookkeeping.
    #[schema(value_type = Vec<Object>)]
    entries: Vec<Sentence>,
    /// The procedures and checklists, in the order in which they started.
    runs: Vec<Path>,
    /// What the inbox has about this conversation.
    #[schema(value_type = Vec<Object>)]
    tasks: Vec<Task>,
    /// The model calls and tokens, in words.
    cost: String,
}

#[derive(Serialize, ToSchema)]
struct Path {
    procedure: String,
    name: String,
    file: Option<String>,
    /// The number of the release that it ran on.
    release: Option<u32>,
    #[schema(value_type = RunState)]
    state: &'static str,
    /// Where it stands, or stopped.
    step: String,
    /// The steps that it opened, in that order. Of a checklist, all steps.
    steps: Vec<Visit>,
    /// The titles of the steps that it did not open.
    not_taken: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Visit {
    id: String,
    title: String,
    /// The event that opened a procedure's step.
    seq: Option<u64>,
    /// Of a checklist's step: `open`, `locked`, `accepted`, `done` or `skipped`.
    #[schema(value_type = Option<String>)]
    mark: Option<Mark>,
}

/// Read a trace as sentences, with the path that each run took through the release that it ran on.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/story", operation_id = "read_story", params(("id" = String, Path)),
    responses((status = OK, description = "The story.", body = Told))
)]
pub(super) async fn read(State(app): State<App>, Id(id): Id) -> Result<Json<Told>> {
    let records = app.runtime.trace(&id, 0).await?;
    let (overview, mut story) = (Overview::of(&records), Story::default());
    let (live, numbers) = (app.runtime.live().project, app.store().release_numbers().await?);
    let mut runs = Vec::new();
    for run in &overview.runs.all {
        let project = match run.release.as_ref().filter(|release| **release != live.release) {
            Some(release) => app.runtime.project(release).await?.unwrap_or_default(),
            None => live.clone(),
        };
        let release = run.release.as_ref().map(ReleaseId::as_str).and_then(|id| numbers.get(id).copied());
        runs.push(Path::new(run, &project, release, overview.state_at(run, app.now())));
    }
    let entries = records.iter().filter_map(|record| story.tell(record)).collect();
    Ok(Json(Told { entries, runs, tasks: overview.tasks.open().cloned().collect(), cost: story.cost() }))
}

impl Path {
    fn new(run: &Run, project: &Project, release: Option<u32>, state: &'static str) -> Self {
        let titles = step_titles(project, &run.procedure);
        let visit = |id: &str, seq, mark| {
            let title = titles.iter().find(|(known, _)| *known == id).map(|(_, title)| title.clone());
            let title = title.or_else(|| titles.is_empty().then(|| id.to_owned()))?;
            Some(Visit { id: id.to_owned(), title, seq, mark })
        };
        let opened = run.path.iter().filter_map(|(seq, step)| visit(step, Some(*seq), None));
        let marked = run.marks.iter().filter_map(|(step, mark)| visit(step, None, Some(*mark)));
        let steps: Vec<Visit> = opened.chain(marked).collect();
        let not_taken = titles.iter().filter(|(id, _)| steps.iter().all(|visit| visit.id != *id));
        Self {
            procedure: run.procedure.clone(),
            name: procedure_name(project, &run.procedure),
            file: project.procedures.get(run.procedure.as_str()).map(|procedure| procedure.file.clone()),
            release,
            state,
            step: run.step.to_string(),
            not_taken: not_taken.map(|(_, title)| title.clone()).collect(),
            steps,
        }
    }
}
