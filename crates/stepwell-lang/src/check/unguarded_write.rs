//! A write that the model alone decides on: no checkpoint, gate, limit or rule stands before it on some path.

use super::Flow;
use crate::{Approval, GateTest, Predicate, Starts, Step, StepKind, Tool};

/// `is_called`: some procedure runs this one, or switches to it.
pub(super) fn check(flow: Flow, is_called: bool) {
    // Then the guards are its caller's.
    if is_called && flow.procedure.starts == Starts::Never {
        return;
    }
    let bare = flow.reached_from_entry(guards);
    for step in flow.steps().filter(|step| bare.contains(&step.id)) {
        for (_, tool) in flow.writes(step).filter(|(used, tool)| used.limits.is_empty() && !has_own_guard(tool)) {
            flow.report
                .warning(
                    flow.within(step, &tool.name),
                    format!("`{}` is a write, and nothing in code guards it here.", tool.name),
                )
                .fix("Put a checkpoint before this step, or give the tool a `confirm`, a gate or a limit.");
        }
    }
}

fn guards(step: &Step) -> bool {
    match &step.kind {
        StepKind::Checkpoint(_) | StepKind::Run(_) | StepKind::WaitForEvent(_) => true,
        StepKind::Gate(gate) => is_in_code(&gate.test),
        StepKind::Decide(arms) => arms.iter().any(|arm| arm.when.reads().is_some()),
        StepKind::Work(work) => work.done_when.as_ref().is_some_and(|done_when| done_when.reads().is_some()),
        _ => false,
    }
}

pub(super) fn has_own_guard(tool: &Tool) -> bool {
    let approves =
        tool.approval.as_ref().is_some_and(|approval| !matches!(approval, Approval::When(Predicate::Language(_))));
    approves
        || tool.confirm.is_some()
        || !tool.limits.is_empty()
        || tool.gates.iter().any(|gate| is_in_code(&gate.test))
}

fn is_in_code(test: &GateTest) -> bool {
    !matches!(test, GateTest::Holds(Predicate::Language(_)))
}
