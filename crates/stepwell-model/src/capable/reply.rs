//! A filled-in form, read with tolerance: a field that is missing, null, empty or of the wrong type is unused.

use std::borrow::Cow;

use serde_json::Value;
use stepwell_lang::rules::one_or_many;

use crate::text;

pub(super) struct Reply(Value);

impl Reply {
    pub fn parse(answer: &str) -> Result<Self, String> {
        text::json_object(answer).map(|fields| Self(fields.into()))
    }

    pub fn get(&self, field: &str) -> &Value {
        &self.0[field]
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        text_of(self.get(field))
    }

    pub fn flag(&self, field: &str) -> Option<bool> {
        flag_of(self.get(field))
    }

    /// One name counts as a list of one. A numbered step's name may come as a number.
    pub fn names(&self, field: &str) -> Vec<Cow<'_, str>> {
        let name = |value| text_of(value).map(Cow::from).or_else(|| Some(Value::as_u64(value)?.to_string().into()));
        one_or_many(self.get(field)).iter().filter_map(name).collect()
    }

    /// Each tool with its arguments, from `calls` or else from `call` and `args`.
    pub fn calls(&self) -> Vec<(&str, &Value)> {
        let entries = self.get("calls").as_array().filter(|calls| !calls.is_empty());
        let entries = entries.map_or(std::slice::from_ref(&self.0), Vec::as_slice);
        entries.iter().filter_map(|entry| Some((text_of(&entry["call"])?, &entry["args"]))).collect()
    }
}

/// Models that are not held to the schema sometimes spell out an unused field.
pub(super) fn text_of(value: &Value) -> Option<&str> {
    let is_unused = |text: &str| ["", "null", "none", "false"].iter().any(|unused| text.eq_ignore_ascii_case(unused));
    value.as_str().map(str::trim).filter(|text| !is_unused(text))
}

pub(super) fn flag_of(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}
