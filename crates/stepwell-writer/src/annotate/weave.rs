//! Inserts the tags and their settings. Nothing here removes or replaces text.

use std::collections::HashSet;

use serde_json::Value;
use stepwell_lang::Project;

use super::{
    Annotated, Sequence,
    prompt::{Prompt, overlaps},
};
use crate::text::{leading_condition, pattern, spliced, words, yaml_value};

const LONGEST_NAME: usize = 60;

/// Text, and the place in the original where it goes.
type Insertion = (usize, String);

pub(super) fn weave(prompt: &Prompt, sequences: Vec<Sequence>, project: &Project) -> Annotated {
    let (mut names, mut ids) = taken(prompt, project);
    let (mut procedures, mut steps, mut tags) = (Vec::new(), Vec::new(), Vec::new());
    let (mut descriptions, mut conditions) = (Vec::new(), Vec::new());
    for Sequence { name, description, span, steps: found } in sequences {
        // New steps beside existing ones join their checklist.
        let joins = prompt.steps.iter().chain(&prompt.sections).any(|block| overlaps(block, &span));
        let is_section = !joins && !found.is_empty();
        let starts_line = span.start == prompt.body || prompt.text[..span.start].ends_with('\n');
        let ends_line = span.end == prompt.text.len() || prompt.text[span.end..].starts_with(['\r', '\n']);
        let line_end = |is_wanted| if is_wanted { prompt.line_end } else { "" };
        if is_section {
            let name = unused(&words(&name).join("-"), "steps", "-", &mut names);
            tags.push((span.start, format!("{{{{#procedure {name}}}}}{}", line_end(starts_line))));
            descriptions.push(format!("{}: {{description: {}}}", key(&name), Value::from(description)));
            procedures.push(name);
        }
        for step in found {
            let title = unused(&step.title, "Step", " ", &mut ids);
            // Without its condition, a step that does not apply would lock every tool after it.
            if let Some((condition, _)) = leading_condition(&prompt.text[step.span.clone()]) {
                conditions.push(format!("{}: {{applies_when: {}}}", key(&id_of(&title)), Value::from(condition)));
            }
            tags.extend([(step.span.start, format!("{{{{#step {title}}}}}")), (step.span.end, "{{/step}}".to_owned())]);
            steps.push(title);
        }
        tags.extend(is_section.then(|| (span.end, format!("{}{{{{/procedure}}}}", line_end(ends_line)))));
    }
    let mut insertions = settings(prompt, [("procedures", descriptions), ("steps", conditions)]);
    insertions.extend(tags);
    insertions.sort_by_key(|(at, _)| *at);
    let text = spliced(prompt.text, insertions.iter().map(|(at, text)| (*at..*at, text.as_str())));
    Annotated { text, procedures, steps, notes: Vec::new() }
}

/// The names of procedures and the ids of steps that a new one must not have, or it would take over their settings.
fn taken(prompt: &Prompt, project: &Project) -> (HashSet<String>, HashSet<String>) {
    let matter = prompt.matter.clone().map_or(Value::Null, |span| yaml_value(&prompt.text[span]));
    let configured = matter["procedures"].as_object().into_iter().flat_map(|map| map.keys()).map(String::as_str);
    let names = (project.checklists.keys().map(|id| id.as_str()))
        .chain(project.procedures.keys().map(|id| id.as_str()))
        .chain(project.agents.keys().map(|id| id.as_str()));
    let ids = project.checklists.values().flat_map(|checklist| checklist.steps.keys());
    (names.chain(configured).map(id_of).collect(), ids.map(|id| id_of(id)).collect())
}

fn id_of(title: &str) -> String {
    stepwell_lang::text::slug(title, "-")
}

fn key(id: &str) -> String {
    if id.starts_with(char::is_alphabetic) { id.to_owned() } else { Value::from(id).to_string() }
}

/// `wanted` as a tag can hold it, with a number after it if it is taken.
fn unused(wanted: &str, fallback: &str, joint: &str, taken: &mut HashSet<String>) -> String {
    let clean = pattern!(r#"[\s\p{Cc}{}"“”*`]+"#).replace_all(wanted, " ");
    let clean = clean[..clean.floor_char_boundary(LONGEST_NAME)].trim();
    let base = if id_of(clean).is_empty() { fallback } else { clean };
    let mut candidates = std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}{joint}{number}")));
    candidates.find(|candidate| taken.insert(id_of(candidate))).unwrap_or_default()
}

/// Puts each list of entries under its key in the front matter, which is added if there is none.
fn settings(prompt: &Prompt, groups: [(&str, Vec<String>); 2]) -> Vec<Insertion> {
    let (mut insertions, mut appended, end) = (Vec::new(), String::new(), prompt.line_end);
    let span = prompt.matter.clone().unwrap_or_default();
    for (key, entries) in groups.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        let lines = |indent: &str| entries.iter().map(|entry| format!("{indent}{entry}{end}")).collect::<String>();
        let keys = pattern!(r"(?m)^(\w+):(?:\s*(\{)|[^\n]*(\n)(?:[ \t]*(?:#[^\n]*)?\r?\n)*( +)?)");
        let found = keys.captures_iter(&prompt.text[span.clone()]).find(|found| &found[1] == key);
        match found.map(|found| (found.get(2), found.get(3), found.get(4))) {
            Some((Some(brace), ..)) => insertions.push((span.start + brace.end(), entries.join(", ") + ", ")),
            Some((_, Some(line_end), indent)) => {
                insertions.push((span.start + line_end.end(), lines(indent.map_or("  ", |indent| indent.as_str()))));
            }
            _ => appended += &format!("{key}:{end}{}", lines("  ")),
        }
    }
    insertions.push(match prompt.matter {
        None if !appended.is_empty() => (prompt.body, format!("---{end}{appended}---{end}")),
        _ => (span.end, appended),
    });
    insertions
}
