//! YAML's syntax errors, said in terms of the slip that usually causes them.

use saphyr_parser::ScanError;

use crate::{Report, Span, diagnostic::Lines, text::pattern};

pub(super) const QUOTE_IT: &str = "Put the whole value in quotes.";
pub(super) const BRACES: &str = "YAML reads a value that begins with `{{` as a map, not as text.";
pub(super) const QUOTE_BRACES: &str = "Put the whole value in quotes, as in \"{{ customer.name }}\".";
pub(super) const EXCLAMATION: &str = "YAML reads a `!` at the start of a value as a tag, and would drop it.";

pub(super) fn explain(report: &Report, error: &ScanError, at: usize) {
    let source = report.source();
    let lines = Lines::new(source);
    let mut number = lines.line(at);
    // An error at the end of the file is about the last line that says something.
    while number > 1 && source[lines.span(number)].trim().is_empty() {
        number -= 1;
    }
    let span = lines.span(number);
    let line = &source[span.clone()];
    let indent = &line[..line.len() - line.trim_start().len()];
    if indent.contains('\t') {
        return report
            .error(
                span.start..span.start + indent.len(),
                "This line is indented with a tab, which YAML does not allow.",
            )
            .fix("Indent with spaces.");
    }
    if report.has_error_within(&span) {
        return;
    }
    let start = if span.contains(&at) { at } else { span.start + indent.len() };
    let (message, fix) = cause(error.info(), line, &source[start..span.end]);
    report.error(start..span.end, message).fix(fix);
}

fn cause(info: &str, line: &str, rest: &str) -> (String, &'static str) {
    let known = |message: &str, fix| (message.to_owned(), fix);
    if let Some(first) = rest.chars().next().filter(|first| "@`%*".contains(*first)) {
        (format!("YAML does not allow a value to begin with `{first}`."), QUOTE_IT)
    } else if pattern!(r"(^\s*-|:)\s+\{\{").is_match(line) {
        known(BRACES, QUOTE_BRACES)
    } else if pattern!(r":\s+!").is_match(line) {
        known(EXCLAMATION, QUOTE_IT)
    } else if line.contains("<code") {
        known("YAML reads part of this code as its own punctuation.", "Write `|` here, and the code indented below it.")
    } else if info.starts_with("mapping values") && line.matches(": ").count() > 1 {
        known("YAML reads the `: ` in this text as the start of another key.", QUOTE_IT)
    } else if info.contains("flow mapping") || info.contains("flow sequence") {
        known(
            "A `{` or `[` is not closed, or a value inside it holds a bracket or `: `.",
            "Close the bracket, or put that value in quotes.",
        )
    } else if info.contains("trailing content") {
        known("Text follows the closing quote.", "Put the whole value in one pair of quotes of the other kind.")
    } else if info.contains("unknown escape") {
        known("Between double quotes, a backslash begins an escape.", "Use single quotes, or write `\\\\`.")
    } else if info.contains("quoted scalar") {
        known("A quote is opened here and not closed.", "Add the closing quote.")
    } else {
        (
            format!("This is not valid YAML: {info}."),
            "Check that this line lines up with its neighbours, and put text that holds `: ` in quotes.",
        )
    }
}

/// What pasted text brings along, and YAML would misread: a no-break space is for it part of a key or a sentence.
pub(super) fn pasted(text: &str) -> Option<(Span, &'static str, &'static str)> {
    let odd_space =
        |pattern: &regex::Regex| Some(text.contains('\u{a0}').then(|| pattern.captures(text))??.get(1)?.range());
    let start = text.len() - text.trim_start().len();
    if text[start..].starts_with("```") {
        let fix = "Remove this line, and the one that closes the fence.";
        Some((start..start + 3, "This is a Markdown code fence, which is no part of YAML.", fix))
    } else if let Some(indent) = odd_space(pattern!(r"(?m)^ *(\u{a0}[ \u{a0}]*)(- |[\w-]+:)")) {
        Some((indent, "This line is indented with no-break spaces.", "Indent with ordinary spaces."))
    } else {
        let space = odd_space(pattern!(r"(?m)^ *(?:(?:- +)?[a-z][\w-]*:|-)(\u{a0})"))?;
        Some((space, "This is a no-break space, which YAML does not count as a space.", "Type an ordinary space."))
    }
}
