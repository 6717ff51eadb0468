//! What an unquoted value stands for.

use serde_json::{Number, Value};

/// The digits that a float is sure to keep.
const EXACT_DIGITS: usize = 15;

pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub(super) fn resolve(text: &str) -> Value {
    match text {
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if is_null(text) => Value::Null,
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

/// JSON's grammar, so `007` and `+4930123` stay text, as does whatever a number would round.
fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return None;
    }
    let number: Number = text.parse().ok()?;
    if !number.is_f64() {
        return Some(number);
    }
    let digits: String = text.chars().take_while(|c| !matches!(c, 'e' | 'E')).filter(char::is_ascii_digit).collect();
    let exact = digits.trim_matches('0').len() <= EXACT_DIGITS || number.to_string() == text;
    (exact && text.contains(['.', 'e', 'E'])).then_some(number)
}

/// The text between a word processor's quotation marks, which YAML takes for letters.
pub(super) fn in_smart_quotes(text: &str) -> Option<&str> {
    [('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(open)))
}
