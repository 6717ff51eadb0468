//! Lists, sentences and words, as people write instructions in English.

use std::ops::Range;

use serde_json::Value;
pub(crate) use stepwell_lang::text::pattern;
use stepwell_lang::{Report, text::slug, yaml};

/// What begins an item of a list.
pub(crate) struct Marker<'a> {
    /// Such as `2.1` or `b`; empty for a bullet.
    pub label: &'a str,
    /// The same for the items of one list, such as `1.1`, `a)` or `-`.
    pub style: String,
    /// In bytes, with the space after it.
    pub length: usize,
}

/// `text` has no indentation.
pub(crate) fn marker(text: &str) -> Option<Marker<'_>> {
    let found = pattern!(
        r"(?x)^(?:\*\*)?(?:
            (?i:step)\s*\#?(\d{1,3})(?:\s*[.):–—-](?:\*\*)?\s*|\s+)
          | (\d{1,2}(?:\.\d{1,2})+)\.?\s+
          | \(?(\d{1,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4}|\d[a-z])(?:\.\)|[.)])(?:\*\*)?\s+
          | [-*+–]\s+(?:\[[\x20xX]\]\s+)? | [•◦▪‣·●○■\u{f0b7}\u{f0a7}]\s* | o(?:\t|\s\s)\s*
        )"
    )
    .captures(text)?;
    let label = found.iter().skip(1).flatten().next().map_or("", |label| label.as_str());
    let mut style = found[0].trim().replace("**", "");
    if !label.is_empty() {
        style = pattern!("[0-9]+").replace_all(&style, "1").into_owned();
        style = pattern!("[a-z]+").replace_all(&style, "a").into_owned();
        style = pattern!("[A-Z]+").replace_all(&style, "A").into_owned();
    }
    Some(Marker { label, style, length: found[0].len() })
}

pub(crate) fn indentation(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// Where each sentence stands, without the space around it. None ends within quotes, brackets or a tag.
pub(crate) fn sentences(text: &str) -> Vec<Range<usize>> {
    let tokens = pattern!(
        r#"\{\{[^{}]*\}\}|"[^"]*"|“[^”]*”|`[^`]*`|\([^()]*\)|\b(?i:e\.?g|i\.?e|vs|approx|max|min|mrs?|ms|dr)\.\s|([.!?])\s+"#
    );
    let goes_on = |at: usize| text[at..].starts_with(char::is_lowercase);
    let ends = tokens.captures_iter(text).filter(|found| !goes_on(found.get_match().end()));
    let ends = ends.filter_map(|found| Some(found.get(1)?.end())).chain([text.len()]);
    let mut start = 0;
    let spans = ends.map(|end| trimmed(text, std::mem::replace(&mut start, end)..end));
    spans.filter(|span| !span.is_empty()).collect()
}

pub(crate) fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[start..span.end].trim_end().len()
}

/// In lower case. `deliveredAt` and `delivered_at` are two words each.
pub(crate) fn words(text: &str) -> Vec<String> {
    slug(&pattern!("([a-z])([A-Z])").replace_all(text, "$1 $2"), " ").split_whitespace().map(str::to_owned).collect()
}

/// The same for `delivered` and `delivery`, and for `ship` and `shipping`.
pub(crate) fn stem(word: &str) -> String {
    let ending = ["lation", "ation", "ment", "ing", "ies", "ied", "ed", "es", "s", "e", "y"];
    let bare = ending.iter().find_map(|end| word.strip_suffix(end).filter(|rest| rest.len() >= 3)).unwrap_or(word);
    let mut letters: Vec<char> = bare.chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Whether it tells the agent to do something.
pub(crate) fn is_action(text: &str) -> bool {
    pattern!(
        r"(?ix)^\W*(?:(?:first|second|third|next|then|finally|lastly|now|please|always|politely|you\x20(?:must|should)),?\x20)*
        (?:add|advise|apologi[sz]e|apply|arrange|ask|book|call|cancel|change|charge|check|choose|click|close|collect|confirm
        |create|credit|decline|determine|email|end|enter|escalate|explain|fetch|find|forward|gather|get|give|go|greet|hand
        |identify|inform|issue|let|locate|log|look|make|note|notify|obtain|offer|open|pass|process|provide|pull|quote|read
        |record|refer|refund|remind|repeat|replace|request|reset|review|run|say|schedule|search|select|send|set|share|ship
        |skip|start|state|stop|submit|suggest|summari[sz]e|take|tell|thank|transfer|update|use|validate|verify|waive|wish)\b"
    )
    .is_match(text)
}

pub(crate) fn is_prohibition(text: &str) -> bool {
    pattern!(r"(?i)\b(never|not|cannot|no|avoid)\b|n['’]t\b").is_match(text)
}

/// The condition and the rest of "If they are late, apologise." A comma between options ends no condition.
pub(crate) fn leading_condition(text: &str) -> Option<(&str, &str)> {
    let rest = &text[pattern!("^(?i:if|when|whenever|in case|in the event that) ").find(text)?.end()..];
    let joints: Vec<_> = pattern!(r",? then\b[:,]? ?|:(?: |$)|, | [–—-] ").find_iter(rest).collect();
    let is_clear = |joint: &&regex::Match| joint.as_str() != ", " || is_action(&rest[joint.end()..]);
    let joint = joints.iter().find(is_clear).or(joints.first().filter(|_| joints.len() == 1))?;
    Some((&rest[..joint.start()], &rest[joint.end()..]))
}

/// `text` with each span replaced. The spans are in order and do not overlap.
pub(crate) fn spliced<'a>(text: &str, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (span, new) in edits {
        result.extend([text.get(done..span.start).unwrap_or_default(), new]);
        done = span.end;
    }
    result + text.get(done..).unwrap_or_default()
}

/// Null if it is not YAML.
pub(crate) fn yaml_value(text: &str) -> Value {
    let report = Report::new("", text);
    yaml::parse(&report).map_or(Value::Null, |tree| tree.root().to_json())
}
