//! Values as a person would write them in YAML.

use serde_json::{Value, json};

use super::values;

/// `key: value`, or without a key `- value`, for a line on which it begins at `column`.
pub(super) fn member(key: Option<&str>, value: &Value, column: usize) -> String {
    let inner = column + 2;
    let below = |line: String| if line.is_empty() { "\n".to_owned() } else { format!("\n{:inner$}{line}", "") };
    let rest: String = match value {
        Value::Object(map) if key.is_some() && !map.is_empty() => {
            map.iter().map(|(key, value)| below(member(Some(key), value, inner))).collect()
        }
        Value::Array(items) if key.is_some() && !items.is_empty() => {
            items.iter().map(|item| below(member(None, item, inner))).collect()
        }
        Value::String(text) if is_paragraphs(text) => {
            let lines: String = text.lines().map(|line| below(line.to_owned())).collect();
            format!(" |{}{lines}", if text.ends_with('\n') { "" } else { "-" })
        }
        _ => format!(" {}", on_one_line(value)),
    };
    key.map_or_else(|| format!("-{rest}"), |key| format!("{}:{rest}", bracketed(None, &key.into())))
}

pub(super) fn on_one_line(value: &Value) -> String {
    match value {
        Value::String(text) if is_plain(text) => text.clone(),
        _ => bracketed(None, value),
    }
}

/// A member of a collection in brackets.
pub(super) fn bracketed(key: Option<&str>, value: &Value) -> String {
    let joined = |members: Vec<String>| members.join(", ");
    let value = match value {
        Value::Object(map) => format!("{{{}}}", joined(map.iter().map(|(key, it)| bracketed(Some(key), it)).collect())),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(|item| bracketed(None, item)).collect())),
        Value::String(text) if is_plain(text) && is_plain_in_brackets(text) => text.clone(),
        _ => value.to_string(),
    };
    key.map_or_else(|| value.clone(), |key| format!("{}: {value}", bracketed(None, &key.into())))
}

/// Whether it reads back as the same text without quotes.
fn is_plain(text: &str) -> bool {
    values(&format!("a: {text}\n")) == Some(json!({"a": text}))
}

fn is_plain_in_brackets(text: &str) -> bool {
    values(&format!("{{{text}: [{text}]}}")) == Some(json!({text: [text]}))
}

/// Whether it has several lines, and a `|` block keeps them as they are.
fn is_paragraphs(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    body.contains('\n')
        && body.trim() == body
        && !body.contains(|c: char| !matches!(c, '\n' | ' ') && (c.is_whitespace() || c.is_control()))
}
