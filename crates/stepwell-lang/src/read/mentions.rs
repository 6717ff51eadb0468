//! `@tool` in an instruction.

use crate::{Project, Span, text::pattern};

/// Each tool's name without its `@`, and where it stands in `text` with it.
///
/// An address (`help@example.com`, `@example.com`) names no tool, and nor does `@@name`.
pub fn mentions<'t>(text: &'t str, project: &Project) -> Vec<(&'t str, Span)> {
    let mention = |found: regex::Match<'t>| {
        let is_tool = |name: &str| project.tools.contains_key(name);
        let written = found.as_str()[1..].trim_end_matches('-');
        // In "@find_booking-then ask", the dash is punctuation.
        let name = written.split('-').next().filter(|first| is_tool(first) && !is_tool(written)).unwrap_or(written);
        let in_address = text[..found.start()].ends_with(|c: char| c.is_alphanumeric() || "@_/".contains(c));
        let domain = text[found.end()..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        (!in_address && (!domain || is_tool(name))).then(|| (name, found.start()..found.start() + 1 + name.len()))
    };
    if !text.contains('@') {
        return Vec::new();
    }
    pattern!("@[A-Za-z_][A-Za-z0-9_-]*").find_iter(text).filter_map(mention).collect()
}

pub(crate) fn without_escapes(text: &str) -> String {
    text.replace("@@", "@")
}
