//! A sub-procedure that can `end` early, followed by a write with no `completed` gate.
//!
//! `end` returns to the caller, so an identity check that gives up with `end` would lead straight on to the refund.

use std::collections::HashSet;

use super::{Flow, paths::reached};
use crate::{Ending, Gate, GateTest, Next, ProcedureId, Project, Step, StepKind};

pub(super) fn procedures_that_can(project: &Project) -> HashSet<&ProcedureId> {
    let ends = |step: &Step| step.exits().contains(&&Next::Finish(Ending::Ended));
    let ending = project.procedures.values().filter(|procedure| {
        reached(procedure, [&procedure.entry], |_| false).into_iter().filter_map(|id| procedure.steps.get(id)).any(ends)
    });
    ending.map(|procedure| &procedure.id).collect()
}

pub(super) fn check(flow: Flow, ending_early: &HashSet<&ProcedureId>) {
    let project = flow.project;
    for step in flow.steps() {
        let StepKind::Run(called) = &step.kind else { continue };
        let requires_it = |gate: &Gate| matches!(&gate.test, GateTest::Completed(id) if id == called);
        let is_gate = |later: &Step| matches!(&later.kind, StepKind::Gate(gate) if requires_it(gate));
        let writes_ungated = |later: &Step| {
            let tools =
                later.work().into_iter().flat_map(|work| &work.tools).filter_map(|used| project.tools.get(&used.tool));
            tools.into_iter().any(|tool| tool.writes && !tool.gates.iter().any(requires_it))
        };
        if ending_early.contains(called) && project.reaches(flow.procedure, &step.next, writes_ungated, is_gate) {
            flow.report
                .warning(
                    flow.within(step, called),
                    format!("`{called}` can end early, and the run would then go on to a write."),
                )
                .fix(format!("Put a gate before the write, or on its tool: `{{completed: {called}}}`."));
        }
    }
}
