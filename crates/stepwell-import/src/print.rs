//! YAML as a person would lay it out: what is short stays on one line.

use serde_json::Value;
use stepwell_lang::{text::pattern, yaml::quoted};

const WIDTH: usize = 120;

pub(crate) fn tool(name: &str, fields: &Value) -> String {
    let mut text = String::new();
    entry(&mut text, 0, &format!("{}:", scalar(name)), fields);
    text
}

/// `head` is a key with its colon, or a list's dash.
fn entry(text: &mut String, depth: usize, head: &str, value: &Value) {
    let head = format!("{}{head}", "  ".repeat(depth));
    let line = format!("{head} {}\n", inline(value));
    let is_long = line.len() > WIDTH;
    match value {
        Value::Object(fields) if !fields.is_empty() && (is_long || depth == 0) => {
            text.extend([&head, "\n"]);
            fields.iter().for_each(|(key, field)| entry(text, depth + 1, &format!("{}:", scalar(key)), field));
        }
        Value::Array(items) if is_long && items.iter().any(Value::is_object) => {
            text.extend([&head, "\n"]);
            items.iter().for_each(|item| entry(text, depth + 1, "-", item));
        }
        _ => text.push_str(&line),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, field)| format!("{}: {}", scalar(key), inline(field)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn scalar(text: &str) -> String {
    let is_keyword = pattern!("^(?i:true|false|null|yes|no|on|off)$").is_match(text);
    if !is_keyword && pattern!(r"^[A-Za-z_](?:[A-Za-z0-9_ .'()/-]*[A-Za-z0-9_.)])?$").is_match(text) {
        return text.to_owned();
    }
    quoted(text)
}
