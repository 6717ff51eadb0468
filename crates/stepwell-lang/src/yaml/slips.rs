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

/// Pasted text is often indented with no-break spaces, which YAML would take for part of a key.
pub(super) fn odd_indent(text: &str) -> Option<Span> {
    let found =
        text.contains('\u{a0}').then(|| pattern!(r"(?m)^ *(\u{a0}[ \u{a0}]*)(- |[\w-]+:)").captures(text))??;
    found.get(1).map(|indent| indent.range())
}
