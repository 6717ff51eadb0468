//! Flows. Both ways of writing one are parsed into the same tree of blocks, which is lowered to a graph.

mod blocks;
mod inline;
mod lower;
mod plain;
mod tree;

use std::collections::BTreeMap;

pub(crate) use tree::Draft;

use crate::{Procedure, ProcedureId, Project, Report, StepId, StepKind, text::first_word};

/// Lowers every draft into the project.
pub(crate) fn lower_all(mut drafts: Vec<Draft>, project: &mut Project, reports: &BTreeMap<&str, Report>) {
    inline::resolve_refs(&mut drafts, reports);
    let mut unsettled = Vec::new();
    for draft in drafts {
        let Some(report) = reports.get(draft.head.file.as_str()) else { continue };
        let (procedure, instructions) = lower::lower(draft, report);
        unsettled.extend(instructions.into_iter().map(|step| (procedure.id.clone(), step)));
        project.procedures.insert(procedure.id.clone(), procedure);
    }
    for (procedure, step) in unsettled {
        settle_awaits_reply(project, &procedure, &step);
    }
}

/// An instruction that begins "Confirm" and has a write after it is a question, not a statement.
fn settle_awaits_reply(project: &mut Project, procedure: &ProcedureId, step: &StepId) -> Option<()> {
    let flow: &Procedure = project.procedures.get(procedure)?;
    let written = flow.steps.get(step)?;
    let asks = first_word(&written.work()?.text).eq_ignore_ascii_case("confirm")
        && project.reaches(flow, &written.next, |later| project.writes_at(later), |_| false);
    if let StepKind::Work(work) = &mut project.procedures.get_mut(procedure)?.steps.get_mut(step)?.kind {
        work.awaits_reply = asks;
    }
    Some(())
}
