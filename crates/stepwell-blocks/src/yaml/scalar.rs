//! A single value, in the plainest form that reads back the same.

use serde_json::Value;

pub(super) fn on_one_line(value: &Value, in_brackets: bool) -> String {
    match value {
        Value::String(text) => text_on_one_line(text, in_brackets),
        _ => value.to_string(),
    }
}

pub(crate) fn text_on_one_line(text: &str, in_brackets: bool) -> String {
    if is_plain(text, in_brackets) {
        return text.to_owned();
    }
    if text.contains(['"', '\\']) && !text.contains(|c| c == '\'' || is_unseen(c)) {
        return format!("'{text}'");
    }
    let escaped = |c: char| if is_unseen(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").chars().map(escaped).collect::<String>()
    )
}

/// Whether it has several lines, and reads back the same from below a `|-`.
pub(super) fn suits_lines(text: &str) -> bool {
    text.contains('\n') && text.trim() == text && !text.contains(|c| c != '\n' && is_unseen(c))
}

fn is_plain(text: &str, in_brackets: bool) -> bool {
    let is_other_type =
        ["true", "false", "null"].contains(&text.to_lowercase().as_str()) || text.parse::<f64>().is_ok();
    text.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && !is_other_type
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(is_unseen)
        && !(in_brackets && (text.contains([',', '[', ']', '{', '}']) || text.ends_with('-')))
}

fn is_unseen(c: char) -> bool {
    c.is_control() || matches!(c, '\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
