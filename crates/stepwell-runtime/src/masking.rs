//! Card numbers and the project's patterns are masked as they come in, so that no model, store or log ever has them.

use std::borrow::Cow;

use regex::NoExpand;
use serde_json::Value;
use stepwell_engine::{Input, Outcome, ToolOutcome, Values};
use stepwell_lang::Privacy;

use crate::cards::{mask_cards, names_a_card};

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
    if let Cow::Owned(masked) = mask_cards(text) {
        *text = masked;
    }
    mask_patterns(text, privacy);
}

fn mask_patterns(text: &mut String, privacy: &Privacy) {
    for (name, pattern) in &privacy.mask {
        if pattern.is_match(text) {
            *text = pattern.replace_all(text, NoExpand(&format!("[{name}]"))).into_owned();
        }
    }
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
        Value::String(text) if is_reference(field) => mask_patterns(text, privacy),
        Value::String(text) => mask_text(text, privacy),
        Value::Number(number)
            if number.as_u64().is_some_and(|whole| whole >= SHORTEST_CARD) && !is_reference(field) =>
        {
            if let Cow::Owned(masked) = mask_cards(&number.to_string()) {
                *value = masked.into();
            }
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
