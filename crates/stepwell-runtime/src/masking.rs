//! Card numbers and the project's patterns are masked as they come in, so that no model, store or log ever has them.

use std::{cmp::Reverse, ops::Range};

use serde_json::Value;
use stepwell_engine::{Input, Outcome, ToolOutcome, Values};
use stepwell_lang::Privacy;

use crate::cards::{cards, names_a_card};

const SHORTEST_CARD: u64 = 10_u64.pow(13);

pub(crate) fn mask(input: &mut Input, privacy: &Privacy) {
    match input {
        Input::Message(message) => {
            mask_text(&mut message.text, privacy);
            message.attachments.iter_mut().for_each(|attachment| mask_value(attachment, "", privacy));
        }
        Input::Open { customer, .. } => mask_fields(customer, privacy),
        Input::Signal { data: value, .. } | Input::Outcome(Outcome::Called(ToolOutcome::Returned(value))) => {
            mask_value(value, "", privacy);
        }
        Input::Staff { text }
        | Input::Outcome(Outcome::Called(
            ToolOutcome::Refused(text) | ToolOutcome::Unreachable(text) | ToolOutcome::Unknown(text),
        )) => mask_text(text, privacy),
        _ => {}
    }
}

pub(crate) fn mask_text(text: &mut String, privacy: &Privacy) {
    replace(text, cards(text), privacy);
}

/// All is found in the original text, since replacing one thing could hide the rest of another that overlaps it.
fn replace(text: &mut String, mut found: Vec<(Range<usize>, String)>, privacy: &Privacy) {
    for (name, pattern) in &privacy.mask {
        found.extend(pattern.find_iter(text).filter(|hit| !hit.is_empty()).map(|hit| (hit.range(), name.clone())));
    }
    if found.is_empty() {
        return;
    }
    found.sort_by_key(|(place, _)| (place.start, Reverse(place.end)));
    let (mut masked, mut copied) = (String::new(), 0);
    for (place, name) in found {
        if place.start >= copied {
            masked.extend([&text[copied..place.start], "[", &name, "]"]);
        }
        copied = copied.max(place.end);
    }
    *text = masked + &text[copied..];
}

fn mask_fields(fields: &mut Values, privacy: &Privacy) {
    fields.iter_mut().for_each(|(name, value)| mask_value(value, name, privacy));
}

/// An identifier stays, however it looks: a write or a limit would otherwise be for another record, or for several.
fn mask_value(value: &mut Value, field: &str, privacy: &Privacy) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(item, field, privacy)),
        Value::Object(fields) => mask_fields(fields, privacy),
        Value::String(_) | Value::Number(_) if is_id(field) => {}
        Value::String(text) if is_reference(field) => replace(text, Vec::new(), privacy),
        Value::String(text) => mask_text(text, privacy),
        Value::Number(number)
            if number.as_u64().is_some_and(|whole| whole >= SHORTEST_CARD) && !is_reference(field) =>
        {
            cards(&number.to_string()).into_iter().for_each(|(_, name)| *value = format!("[{name}]").into());
        }
        _ => {}
    }
}

fn is_id(field: &str) -> bool {
    field == "id" || ["_id", "_ids", "Id", "Ids", "ID"].iter().any(|ending| field.ends_with(ending))
}

/// One long tracking or order number in thirty passes for a card's.
fn is_reference(field: &str) -> bool {
    let is_number = field.ends_with("_number") || field.ends_with("Number");
    is_number && !names_a_card(field) && !field.to_lowercase().contains("account")
}
