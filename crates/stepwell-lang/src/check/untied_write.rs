//! A write that follows a check of one record, while the model supplies the identifiers that it acts on.
//!
//! The engine compares those with the look-up as well as it can. Fixing them with `with` leaves nothing to compare.

use std::collections::HashMap;

use super::{Flow, paths::reached};
use crate::{Gate, GateTest, Predicate, Step, StepId, StepKind, Tool, ToolUse};

pub(super) fn check(flow: Flow) {
    // For each step that follows a check, what the first such check is about.
    let mut checked: HashMap<&StepId, String> = HashMap::new();
    for step in flow.steps() {
        let Some(subject) = checks(flow, step) else { continue };
        for later in reached(flow.procedure, step.exits(), |later| checked.contains_key(&later.id)) {
            checked.entry(later).or_insert_with(|| subject.clone());
        }
    }
    for step in flow.steps() {
        for (used, tool) in flow.writes(step) {
            let subject =
                checked.get(&step.id).cloned().or_else(|| tool.gates.iter().find_map(|gate| gate_subject(flow, gate)));
            if let (Some(subject), Some(identifier)) = (subject, loose_identifier(used, tool)) {
                flow.report
                    .warning(
                        flow.within(step, &tool.name),
                        format!("`{}` is guarded by {subject}, but its `{identifier}` is not tied to that: the model supplies it.", tool.name),
                    )
                    .fix(format!("Fix it with `with: {{{identifier}: \"{{{{ ... }}}}\"}}`, on the step or on the tool."));
            }
        }
    }
}

fn checks(flow: Flow, step: &Step) -> Option<String> {
    match &step.kind {
        StepKind::Decide(arms) => arms.iter().find_map(|arm| look_up(flow, &arm.when)),
        StepKind::Gate(gate) => gate_subject(flow, gate),
        _ => None,
    }
}

fn gate_subject(flow: Flow, gate: &Gate) -> Option<String> {
    match &gate.test {
        GateTest::Holds(predicate) => look_up(flow, predicate),
        GateTest::Completed(id) => Some(format!("what `{id}` verified")),
    }
}

fn look_up(flow: Flow, predicate: &Predicate) -> Option<String> {
    let is_read = |name: &&String| flow.project.tools.get(name.as_str()).is_some_and(|tool| !tool.writes);
    predicate.reads()?.tools.iter().find(is_read).map(|name| format!("a check of `{name}`"))
}

/// Its first identifier, unless one of them is fixed or is compared by a gate.
fn loose_identifier<'t>(used: &ToolUse, tool: &'t Tool) -> Option<&'t String> {
    let mut identifiers = tool.parameters.iter().filter(|(_, parameter)| parameter.identifier).map(|(name, _)| name);
    let compares = |gate: &Gate, name: &str| match &gate.test {
        GateTest::Holds(predicate) => {
            predicate.reads().is_some_and(|reads| reads.names.contains("args")) && predicate.to_string().contains(name)
        }
        GateTest::Completed(_) => false,
    };
    let is_tied = |name: &String| {
        used.with.contains_key(name)
            || tool.with.contains_key(name)
            || tool.gates.iter().any(|gate| compares(gate, name))
    };
    if identifiers.clone().any(is_tied) { None } else { identifiers.next() }
}
