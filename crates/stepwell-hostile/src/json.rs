//! Looking inside JSON.

use serde_json::Value;

/// Every text, number and truth value, each with the nearest key above it.
pub(crate) fn leaves(value: &Value) -> Vec<(&str, &Value)> {
    fn gather<'v>(key: &'v str, value: &'v Value, found: &mut Vec<(&'v str, &'v Value)>) {
        match value {
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| gather(key, item, found)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| gather(key, field, found)),
            _ => found.push((key, value)),
        }
    }
    let mut found = Vec::new();
    gather("", value, &mut found);
    found
}
