//! Procedures as a Mermaid flowchart.

use super::{chosen_checklists, chosen_flows, flows::summary, one_line};
use crate::{Checklist, Ending, Next, Procedure, Project, Step, StepKind};

const LONGEST_LABEL: usize = 80;

/// One flowchart of the flow, checklist or agent with this id, or of all of them. Empty if nothing has the id.
pub fn mermaid<'a>(project: &Project, id: impl Into<Option<&'a str>>) -> String {
    let id = id.into();
    let mut lines = Vec::new();
    for (number, procedure) in chosen_flows(project, id).enumerate() {
        subgraph(&mut lines, &format!("f{number}"), &procedure.name, |prefix| flow(procedure, prefix));
    }
    for (number, checklist) in chosen_checklists(project, id).enumerate() {
        subgraph(&mut lines, &format!("c{number}"), &checklist.id, |prefix| order(checklist, prefix));
    }
    if lines.is_empty() && !id.is_none_or(|id| project.agents.contains_key(id)) {
        return String::new();
    }
    lines.iter().fold("flowchart TD\n".to_owned(), |chart, line| chart + "  " + line + "\n")
}

/// Nodes are named by number, so that no name of an author's is ever syntax.
fn subgraph(lines: &mut Vec<String>, prefix: &str, title: &str, body: impl FnOnce(&str) -> Vec<String>) {
    lines.push(format!("subgraph {prefix}[{}]", label(title)));
    lines.extend(body(prefix).into_iter().map(|line| format!("  {line}")));
    lines.push("end".into());
}

fn flow(procedure: &Procedure, prefix: &str) -> Vec<String> {
    let node = |next: &Next| match next {
        Next::Step(id) | Next::NextItem(id) => {
            format!("{prefix}_{}", procedure.steps.get_index_of(id).unwrap_or_default())
        }
        Next::Finish(Ending::Completed) => format!("{prefix}_completed([Completed])"),
        Next::Finish(Ending::Ended) => format!("{prefix}_ended([Ended])"),
        Next::Finish(Ending::Failed) => format!("{prefix}_failed([Failed])"),
    };
    let mut lines = vec![format!("{prefix}_start([Start]) --> {}", node(&procedure.entry))];
    for (number, step) in procedure.steps.values().enumerate() {
        let (open, close) = match step.kind {
            StepKind::Decide(_) => ("{", "}"),
            StepKind::Checkpoint(_) | StepKind::Gate(_) => ("{{", "}}"),
            StepKind::Run(_) | StepKind::Switch(_) => ("[[", "]]"),
            _ => ("[", "]"),
        };
        lines.push(format!("{prefix}_{number}{open}{}{close}", label(&format!("{}: {}", step.id, summary(step)))));
        for (next, words) in step.exits().into_iter().zip(exit_words(step)) {
            let words = words.map(|words| format!("|{}|", label(&words))).unwrap_or_default();
            lines.push(format!("{prefix}_{number} -->{words} {}", node(next)));
        }
    }
    lines
}

/// What is written on each of [`Step::exits`].
fn exit_words(step: &Step) -> Vec<Option<String>> {
    let mut words: Vec<Option<String>> = match &step.kind {
        StepKind::Decide(arms) => arms
            .iter()
            .map(|arm| if arms.len() == 1 { "yes".into() } else { arm.when.to_string() })
            .chain(["else".into()])
            .map(Some)
            .collect(),
        StepKind::ForEach { .. } => vec![Some("each item".into()), Some("after the last".into())],
        StepKind::Prompt(prompt) => prompt.all_tools().iter().map(|tool| Some(tool.name.clone())).collect(),
        _ => vec![None],
    };
    words.extend(step.otherwise.iter().map(|_| Some("otherwise".into())));
    words
}

fn order(checklist: &Checklist, prefix: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, step) in checklist.steps.values().enumerate() {
        let locks: Vec<&str> = step.locks.iter().map(|tool| tool.as_str()).collect();
        let locks = if locks.is_empty() { String::new() } else { format!(" (locks {})", locks.join(", ")) };
        lines.push(format!("{prefix}_{number}[{}]", label(&format!("{}{locks}", step.title))));
        let required = || step.requires.iter().filter_map(|id| checklist.steps.get_full(id));
        // An arrow that a longer way already implies is left out.
        let direct = required().filter(|(_, id, _)| !required().any(|(.., other)| other.requires.contains(id)));
        lines.extend(direct.map(|(earlier, ..)| format!("{prefix}_{earlier} --> {prefix}_{number}")));
    }
    lines
}

/// In quotes, with everything that Mermaid or HTML could act on written as an entity.
fn label(text: &str) -> String {
    let text = one_line(text).replace('`', "");
    let escape = |c: char| {
        if c.is_alphanumeric() || " .,:_-'?!()@/=→".contains(c) { c.to_string() } else { format!("#{};", c as u32) }
    };
    let shown: String = text.chars().take(LONGEST_LABEL).map(escape).collect();
    let more = if text.chars().nth(LONGEST_LABEL).is_some() { "…" } else { "" };
    format!("\"{shown}{more}\"")
}
