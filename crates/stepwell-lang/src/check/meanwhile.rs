//! A `meanwhile` procedure that can reach a write. The conversation is staff's by then, so it may only talk and read.

use super::Flow;
use crate::StepKind;

pub(super) fn check(flow: Flow) {
    let project = flow.project;
    for step in flow.steps() {
        let StepKind::Escalate(escalation) = &step.kind else { continue };
        let Some(holding) = escalation.meanwhile.as_ref().and_then(|id| project.procedures.get(id)) else { continue };
        if project.reaches(holding, &holding.entry, |step| project.writes_at(step), |_| false) {
            flow.report
                .error(
                    flow.within(step, &holding.id),
                    format!("`{}` can reach a write, which a `meanwhile` procedure may not.", holding.id),
                )
                .fix("Name a procedure that only talks and reads.");
        }
    }
}
