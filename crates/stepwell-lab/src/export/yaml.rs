//! JSON values as YAML that reads back as the same values.

use serde_json::Value;
use stepwell_lang::yaml::quoted;

/// A list or map that fits in this many columns stays on one line.
const WIDTH: usize = 110;
/// YAML finds the `:` after a key only within 1,024 characters.
const LONGEST_PLAIN_KEY: usize = 1_000;

/// `value` as one item of a list at this indent.
pub(super) fn item(value: &Value, indent: usize) -> String {
    let lines = block(value, indent + 2).unwrap_or_else(|| inline(value) + "\n");
    format!("{:indent$}- {}", "", lines.trim_start())
}

/// The lines of a list or map that is too long for one.
fn block(value: &Value, indent: usize) -> Option<String> {
    let entry = |(name, value): (&String, &Value)| {
        let key = key(name, &format!("\n{:indent$}", ""));
        match block(value, indent + 2) {
            Some(lines) => format!("{:indent$}{key}:\n{lines}", ""),
            None => format!("{:indent$}{key}: {}\n", "", inline(value)),
        }
    };
    match value {
        _ if indent + inline(value).len() <= WIDTH => None,
        Value::Array(items) if !items.is_empty() => Some(items.iter().map(|it| item(it, indent)).collect()),
        Value::Object(fields) if !fields.is_empty() => Some(fields.iter().map(entry).collect()),
        _ => None,
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(name, value)| format!("{}: {}", key(name, " "), inline(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn key(name: &str, before_colon: &str) -> String {
    let key = scalar(name);
    if key.len() > LONGEST_PLAIN_KEY { format!("? {key}{before_colon}") } else { key }
}

fn scalar(text: &str) -> String {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !["true", "false", "null"].contains(&text.to_lowercase().as_str());
    if is_name {
        return text.to_owned();
    }
    quoted(text)
}
