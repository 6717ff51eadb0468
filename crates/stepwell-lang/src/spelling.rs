//! One spelling for rules and values that differ only in spaces, comments or the kind of quotes.

use regex::Captures;
use stepwell_rules::Template;

use crate::text::pattern;

/// The words, numbers, texts and signs of a rule.
pub(crate) fn tokens(rule: &str) -> Vec<String> {
    let token = pattern!(r#"//.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[0-9]+\.[0-9]+|[0-9A-Za-z_]+|[<>=!]=|&&|\|\||\S"#);
    let requoted = |token: &str| match token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(text) if !text.contains('"') => format!("\"{text}\""),
        _ => token.to_owned(),
    };
    token.find_iter(rule).map(|found| found.as_str()).filter(|token| !token.starts_with("//")).map(requoted).collect()
}

pub(crate) fn spelled(rule: &str) -> String {
    tokens(rule).join(" ")
}

pub(crate) fn spelled_value(value: &Template) -> String {
    let written = stepwell_rules::display(value.source());
    pattern!(r"(?s)\{\{.*?\}\}").replace_all(written.trim(), |found: &Captures| spelled(&found[0])).into_owned()
}
