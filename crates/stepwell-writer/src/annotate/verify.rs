//! Checks the woven prompt against the original, knowing nothing of how it was woven.

use std::collections::BTreeMap;

use serde_json::Value;
use stepwell_lang::{Compiled, Project};

use super::prompt::{Prompt, block_tag};
use crate::{
    Refusal, new_error,
    text::{pattern, yaml_value},
};

pub(super) fn same_text(old: &Prompt, new: &Prompt) -> Result<(), Refusal> {
    let mut bytes = new.text.bytes();
    let is_only_added_to = old.text.bytes().all(|wanted| bytes.any(|byte| byte == wanted));
    if !is_only_added_to || without_tags(old) != without_tags(new) {
        return Err(Refusal(
            "The steps cannot be marked without changing the prompt's text. Mark them by hand.".into(),
        ));
    }
    let settings = |prompt: &Prompt| prompt.matter.clone().map_or(Value::Null, |span| yaml_value(&prompt.text[span]));
    if !is_within(&settings(old), &settings(new)) {
        return Err(Refusal("The front matter cannot be added to safely. Write it with one key to a line.".into()));
    }
    Ok(())
}

/// A section's tag takes the line end between it and its text along.
fn without_tags(prompt: &Prompt) -> String {
    let tags = pattern!(r"(\{\{#procedure [^{}\n]*\}\})\r?\n|\r?\n(\{\{/procedure\}\})");
    block_tag().replace_all(&tags.replace_all(&prompt.text[prompt.body..], "$1$2"), "").into_owned()
}

fn is_within(old: &Value, new: &Value) -> bool {
    match old {
        Value::Object(entries) => entries.iter().all(|(key, value)| is_within(value, &new[key])),
        _ => old.is_null() || old == new,
    }
}

pub(super) fn same_meaning(before: &Compiled, after: &Compiled, added: usize) -> Result<(), Refusal> {
    if let Some(error) = new_error(before, after) {
        let fix = error.fix.as_deref().unwrap_or_default();
        return Err(Refusal(format!("With the steps marked, the prompt would have an error: {} {fix}", error.message)));
    }
    for (id, old) in &before.project.checklists {
        let new = after.project.checklists.get(id);
        let is_kept = |step: &&stepwell_lang::ChecklistStep| {
            let kept = new.and_then(|new| new.steps.get(&step.id));
            kept.is_some_and(|kept| kept.text == step.text && step.requires.iter().all(|id| kept.requires.contains(id)))
        };
        if let Some(lost) = old.steps.values().find(|step| !is_kept(step)) {
            let fix =
                if lost.hidden { "Put its block back, or remove its settings." } else { "Mark the rest by hand." };
            return Err(Refusal(format!("The step `{}` would not stay as it is in `{id}`. {fix}", lost.id)));
        }
    }
    let count = |compiled: &Compiled| compiled.project.checklists.values().map(|list| list.steps.len()).sum::<usize>();
    if count(after) != count(before) + added {
        return Err(Refusal("Not every new step would count as one. Fix what `stepwell check` reports first.".into()));
    }
    Ok(())
}

/// A tool that two checklists lock waits for both, which is seldom what two lists in a prompt meant.
pub(super) fn shared_locks(project: &Project, new: &[String]) -> Vec<String> {
    let mut lockers = BTreeMap::<&str, Vec<&str>>::new();
    for checklist in project.checklists.values() {
        for tool in checklist.steps.values().flat_map(|step| &step.locks) {
            lockers.entry(tool).or_default().push(&checklist.id);
        }
    }
    let note = |(tool, mut names): (&str, Vec<&str>)| {
        names.dedup();
        (names.len() > 1 && new.iter().any(|name| names.contains(&name.as_str())))
            .then(|| format!("`{tool}` now waits for all of `{}`. Give each an `applies_when`.", names.join("`, `")))
    };
    lockers.into_iter().filter_map(note).collect()
}
