//! A procedure that nothing starts, or a step that no run can come to, such as one after an `escalate` or after a `run`
//! that never returns. Of several steps in a row, the first is reported.

use super::{Flow, paths::reached};
use crate::{Next, Step, proof::Analysis};

/// `all_are_sound`: no file has errors, so no `run` is missing for that reason.
pub(super) fn check(flow: Flow, analysis: &Analysis, all_are_sound: bool) {
    let (graph, id) = (analysis.graph, &flow.procedure.id);
    if all_are_sound && graph.entry(id).is_some_and(|entry| !analysis.is_reached(entry)) {
        flow.report
            .warning(
                flow.report.find(&(0..flow.report.source().len()), "never"),
                format!("No path leads to `{id}`, so it never runs."),
            )
            .fix("`run` it or `switch` to it from another procedure, or remove it.");
    }
    let is_reached = |step: &Step| graph.node_of(flow.procedure, &step.id).is_some_and(|node| analysis.leads_to(node));
    // An `otherwise` is a precaution, and none the worse if nothing can fail yet.
    let precautions = flow.steps().filter(|step| is_reached(step)).filter_map(|step| step.otherwise.as_ref());
    let mut accounted_for = reached(flow.procedure, precautions, is_reached);
    accounted_for.extend(flow.steps().filter(|step| is_reached(step)).map(|step| &step.id));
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
