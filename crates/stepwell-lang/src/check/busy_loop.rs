//! A loop in which no step waits for anyone. It spins within one turn, until the engine gives up and hands off.

use std::collections::HashMap;

use super::Flow;
use crate::{Next, Step, StepId, StepKind};

pub(super) fn check(flow: Flow) {
    // Whether each step seen is on the path now being walked.
    let mut on_path: HashMap<&StepId, bool> = HashMap::new();
    for start in flow.steps() {
        let mut path = Vec::new();
        if !on_path.contains_key(&start.id) {
            on_path.insert(&start.id, true);
            path.push((start, busy_exits(flow, start)));
        }
        while let Some((step, exits)) = path.last_mut() {
            let step: &Step = step;
            match exits.pop().map(|next| (next, on_path.get(&next.id))) {
                Some((_, Some(true))) => warn(flow, step),
                Some((_, Some(false))) => {}
                Some((next, None)) => {
                    on_path.insert(&next.id, true);
                    path.push((next, busy_exits(flow, next)));
                }
                None => on_path.extend(path.pop().map(|(step, _)| (&step.id, false))),
            }
        }
    }
}

/// The steps that can follow without a wait. A `for_each` ends with its list, so its way back does not count.
fn busy_exits<'a>(flow: Flow<'a>, step: &'a Step) -> Vec<&'a Step> {
    let procedure = flow.procedure;
    let exits = match &step.kind {
        StepKind::Run(id) | StepKind::Switch(id) if *id == procedure.id => vec![&procedure.entry],
        StepKind::Work(work) if !work.automatic => Vec::new(),
        StepKind::Checkpoint(_) | StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_) | StepKind::Run(_) => {
            Vec::new()
        }
        _ => step.exits(),
    };
    exits
        .into_iter()
        .filter(|exit| !matches!(exit, Next::NextItem(_)))
        .filter_map(|exit| procedure.step_at(exit))
        .collect()
}

fn warn(flow: Flow, step: &Step) {
    flow.report
        .warning(step.span.clone(), "This closes a loop that never waits for the customer or for an event.")
        .fix("Put an instruction or a `wait` in the loop.");
}
