//! JSON as people read and compare it.

use serde_json::Value;

use crate::number::exact;

/// JSON readers stop at 128 levels, and a stored value lies some levels down in its record.
pub const DEEPEST_VALUE: usize = 64;

/// Whether lists and records stand more than [`DEEPEST_VALUE`] deep in one another.
pub fn is_too_deep(value: &Value) -> bool {
    is_deeper_than(value, DEEPEST_VALUE)
}

pub fn is_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper_than(item, levels - 1)),
        Value::Object(fields) => levels == 0 || fields.values().any(|field| is_deeper_than(field, levels - 1)),
        _ => false,
    }
}

/// A value as a person reads it: text without quotes, `450` for 450.0, a list with commas. Null is empty.
pub fn display(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(number) => {
            exact(number).map_or_else(|| number.to_string(), |exact| exact.normalize().to_string())
        }
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(display_nested).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{key}: {}", display_nested(value)));
            fields.collect::<Vec<_>>().join(", ")
        }
    }
}

/// Brackets show where one record ends and the next begins.
fn display_nested(value: &Value) -> String {
    if value.is_array() || value.is_object() { format!("({})", display(value)) } else { display(value) }
}

/// A list's items, or any other value as the only item.
pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Equality in which 450 is 450.0 and the order of keys does not matter.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b || exact(a).is_some_and(|a| Some(a) == exact(b)),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}
