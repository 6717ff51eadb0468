//! The steps of each procedure and checklist in a preview, and how far they have got.

use serde::Serialize;
use stepwell_engine::{Event, Mark, Record, Standing};
use stepwell_lang::{ProcedureId, StepId, explain};
use stepwell_runtime::Release;
use utoipa::ToSchema;

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum StepState {
    Ahead,
    Open,
    /// It writes, and the steps before it are not done.
    Locked,
    Done,
    Skipped,
    Failed,
}

#[derive(Serialize, ToSchema)]
struct StepProgress {
    id: String,
    title: String,
    state: StepState,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Progress {
    name: String,
    steps: Vec<StepProgress>,
}

struct Run<'a> {
    procedure: &'a ProcedureId,
    visited: Vec<(&'a StepId, StepState)>,
    has_ended: bool,
}

pub(super) fn of(release: &Release, standing: &Standing, trace: &[Record]) -> Vec<Progress> {
    let mut runs = runs(trace);
    // While a checkpoint waits, the write after it is being drafted, and has not been reached.
    if let Some(run) = runs.iter_mut().find(|run| standing.procedure.as_ref() == Some(run.procedure)) {
        let shown = run.visited.iter().position(|(step, _)| standing.step.as_ref() == Some(step));
        run.visited.truncate(shown.map_or(usize::MAX, |at| at + 1));
    }
    let flows = runs.iter().filter_map(|run| flow(release, run));
    checklists(release, standing).chain(flows).collect()
}

fn checklists<'a>(release: &'a Release, standing: &'a Standing) -> impl Iterator<Item = Progress> + 'a {
    let lists = release.project.checklists.values().map(|checklist| {
        let marked = checklist.steps.values().filter_map(|step| {
            let entry = standing.checklist.iter().find(|it| it.checklist == checklist.id && it.step == step.id)?;
            let state = match entry.mark {
                Mark::Open | Mark::Accepted => StepState::Open,
                Mark::Locked => StepState::Locked,
                Mark::Done => StepState::Done,
                Mark::Skipped => StepState::Skipped,
            };
            Some(StepProgress { id: step.id.to_string(), title: step.title.clone(), state })
        });
        Progress { name: checklist.id.to_string(), steps: marked.collect() }
    });
    lists.filter(|list| !list.steps.is_empty())
}

/// The latest run of each procedure.
fn runs(trace: &[Record]) -> Vec<Run<'_>> {
    let mut runs: Vec<Run> = Vec::new();
    for record in trace {
        match (&record.event, runs.iter_mut().rfind(|run| !run.has_ended)) {
            (Event::RunStarted { procedure, .. }, _) => {
                runs.retain(|run| run.procedure != procedure);
                runs.push(Run { procedure, visited: Vec::new(), has_ended: false });
            }
            (Event::RunEnded { procedure, .. }, _) => {
                runs.iter_mut().filter(|run| run.procedure == procedure).for_each(|run| run.has_ended = true);
            }
            (Event::StepOpened { step, .. } | Event::WentBack { step, .. }, Some(run)) => {
                let again = run.visited.iter().position(|(earlier, _)| *earlier == step);
                run.visited.truncate(again.unwrap_or(usize::MAX));
                run.visited.push((step, StepState::Done));
            }
            (Event::StepFailed(_), Some(run)) => {
                run.visited.iter_mut().rev().take(1).for_each(|it| it.1 = StepState::Failed)
            }
            _ => {}
        }
    }
    runs
}

fn flow(Release { project, sources }: &Release, run: &Run) -> Option<Progress> {
    let procedure = project.procedures.get(run.procedure)?;
    let explained = explain(project, sources, Some(run.procedure.as_str())).procedures.into_iter().next()?;
    let open = run.visited.last().filter(|_| !run.has_ended).and_then(|(id, _)| procedure.steps.get(*id));
    let state = |id: &str| {
        let step = procedure.steps.get(id)?;
        let visit = run.visited.iter().find(|(visited, _)| **visited == step.id).map(|(_, state)| *state);
        let mut tools = step.work().into_iter().flat_map(|work| &work.tools);
        Some(match (visit, open) {
            (Some(StepState::Done), Some(open)) if open.id == step.id => StepState::Open,
            (Some(state), _) => state,
            (None, open) if open.is_none_or(|open| step.span.start < open.span.start) => StepState::Skipped,
            _ if tools.any(|it| project.tools.get(&it.tool).is_some_and(|tool| tool.writes)) => StepState::Locked,
            _ => StepState::Ahead,
        })
    };
    let steps = explained.steps.into_iter();
    let steps =
        steps.filter_map(|step| Some(StepProgress { state: state(&step.id)?, id: step.id, title: step.summary }));
    Some(Progress { name: procedure.name.clone(), steps: steps.collect() })
}
