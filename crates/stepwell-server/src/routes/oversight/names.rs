//! Procedures and steps in words that a support lead knows them by.

use stepwell_lang::{Checkpoint, Next, Project, Step, StepKind, rules::display};

pub(super) fn procedure_name(project: &Project, id: &str) -> String {
    project.procedures.get(id).map_or(id, |procedure| &procedure.name).to_owned()
}

/// Each step's id and title, in the order of the source. A `goto` has none, since a run never rests there.
pub(super) fn step_titles<'p>(project: &'p Project, id: &str) -> Vec<(&'p str, String)> {
    let steps = project.procedures.get(id).into_iter().flat_map(|procedure| procedure.steps.values());
    let listed = project.checklists.get(id).into_iter().flat_map(|checklist| checklist.steps.values());
    let titled = steps.filter_map(|step| Some((step.id.as_str(), title(step)?)));
    titled.chain(listed.map(|step| (step.id.as_str(), step.title.clone()))).collect()
}

fn title(step: &Step) -> Option<String> {
    let either = |items: Vec<String>| items.join(" or ");
    Some(match &step.kind {
        StepKind::Work(work) if work.text.is_empty() => {
            format!("Call {}", either(work.tools.iter().map(|used| used.tool.to_string()).collect()))
        }
        StepKind::Work(work) => work.text.clone(),
        StepKind::Say { text, .. } => format!("Say: {}", display(text.source())),
        StepKind::Show { component, .. } => format!("Show {component}"),
        StepKind::Note(text) => format!("Note: {}", display(text.source())),
        StepKind::Set(values) => format!("Set {}", values.keys().cloned().collect::<Vec<_>>().join(", ")),
        StepKind::Checkpoint(Checkpoint { staff: false, .. }) => "Checkpoint: the customer's yes".to_owned(),
        StepKind::Checkpoint(Checkpoint { customer: false, .. }) => "Checkpoint: staff approval".to_owned(),
        StepKind::Checkpoint(_) => "Checkpoint: the customer's yes and staff approval".to_owned(),
        StepKind::Gate(gate) => format!("Gate {}", gate.name),
        StepKind::WaitForMessage { .. } => "Wait for the customer".to_owned(),
        StepKind::WaitForEvent(event) => format!("Wait for {}", event.event),
        StepKind::Decide(arms) => {
            format!("Decide if {}", either(arms.iter().map(|arm| arm.when.to_string()).collect()))
        }
        StepKind::ForEach { name, .. } => format!("For each {name}"),
        StepKind::Run(procedure) => format!("Run {procedure}"),
        StepKind::Switch(procedure) => format!("Switch to {procedure}"),
        StepKind::Escalate(escalation) => format!("Hand to {}", escalation.team.as_deref().unwrap_or("staff")),
        StepKind::Prompt(prompt) => prompt.text.clone(),
        StepKind::Jump if matches!(step.next, Next::Finish(_)) => "End the procedure".to_owned(),
        StepKind::Jump => return None,
    })
}
