//! `privacy` in the settings.

use jiff::SignedDuration;
use regex::{Regex, RegexBuilder};

use crate::{Privacy, yaml::Node};

const LARGEST_PATTERN: usize = 2 << 20;
/// `6m` is six minutes, and whoever meant months would lose everything.
const SHORTEST_KEEPING: SignedDuration = SignedDuration::from_hours(24);

pub(super) fn privacy(node: Node) -> Privacy {
    let fields = node.fields(&["mask", "keep_for"]);
    let named = |entry: Node| Some((entry.key().to_owned(), pattern(entry)?));
    Privacy {
        mask: fields.get("mask").map(Node::entries).unwrap_or_default().into_iter().filter_map(named).collect(),
        keep_for: fields.get("keep_for").and_then(keep_for),
    }
}

fn pattern(node: Node) -> Option<Regex> {
    let text = node.text()?;
    // Within double quotes, YAML has made a backspace of `\b`, and the pattern would silently match nothing.
    if text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        node.error("This pattern has a control character in it.")
            .fix("Put it in single quotes, so that `\\b` stays as it is.");
        return None;
    }
    if text.starts_with('/') && text.trim_end_matches(['g', 'i', 'm']).ends_with('/') {
        node.error("This pattern would match only between slashes.")
            .fix("Leave them out, or write `[/]` for one that you mean.");
        return None;
    }
    match RegexBuilder::new(text).size_limit(LARGEST_PATTERN).build() {
        Ok(pattern) if pattern.is_match("") => node.expected("a pattern that does not match empty text"),
        Ok(pattern) => Some(pattern),
        Err(error) => {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
            node.error(format!("This is not a pattern: {cause}."))
                .fix(r"Write a regular expression, such as '\d{3}-\d{4}'.");
            None
        }
    }
}

fn keep_for(node: Node) -> Option<SignedDuration> {
    let time = node.as_text().and_then(stepwell_rules::duration).filter(|time| *time >= SHORTEST_KEEPING);
    time.or_else(|| node.expected("a day or more, such as `180d`"))
}
