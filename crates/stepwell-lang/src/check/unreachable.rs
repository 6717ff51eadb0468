//! A step that no run can come to, such as one after an `escalate`. Of several in a row, the first is reported.

use super::{Flow, paths::reached};
use crate::Next;

pub(super) fn check(flow: Flow) {
    let mut accounted_for = flow.reached_from_entry(|_| false);
    for step in flow.steps() {
        if accounted_for.contains(&step.id) {
            continue;
        }
        flow.report
            .warning(step.span.clone(), "No path leads to this step, so it never runs.")
            .fix("Remove it, move it before the step that leaves, or jump to it.");
        let following: Vec<&Next> = step.exits();
        let behind = reached(flow.procedure, following, |later| accounted_for.contains(&later.id));
        accounted_for.extend(behind);
    }
}
