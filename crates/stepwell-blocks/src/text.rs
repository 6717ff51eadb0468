//! Lines, their ends and their indentation.

use std::ops::Range;

use crate::{Refusal, Result};

/// A file as whole lines: without a byte order mark, and with an end to its last line.
pub(crate) struct Lined {
    pub text: String,
    pub eol: &'static str,
    pub mark: &'static str,
    lacks_end: bool,
}

impl Lined {
    pub fn new(source: &str) -> Result<Self> {
        if source.match_indices('\r').any(|(at, _)| !source[at..].starts_with("\r\n")) {
            return Err(Refusal("Some lines end in a carriage return alone. Save the file with LF or CRLF.".into()));
        }
        let mark = if source.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let (eol, lacks_end) = (line_end_of(source), !source.is_empty() && !source.ends_with('\n'));
        Ok(Self { text: [&source[mark.len()..], if lacks_end { eol } else { "" }].concat(), eol, mark, lacks_end })
    }

    /// Whole lines, as this file would have them.
    pub fn file(&self, text: &str) -> String {
        let ended = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).filter(|_| self.lacks_end);
        [self.mark, ended.unwrap_or(text)].concat()
    }

    pub fn in_file(&self, span: Range<usize>) -> Range<usize> {
        self.mark.len() + span.start..self.mark.len() + span.end
    }
}

pub(crate) fn line_end_of(source: &str) -> &'static str {
    if source.contains("\r\n") { "\r\n" } else { "\n" }
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where the next line begins.
pub(crate) fn line_after(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

pub(crate) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Moves lines that stood at the column `from` to the column `to`.
pub(crate) fn shifted(text: &str, from: usize, to: usize) -> String {
    let shift = |line: &str| match line {
        "\n" | "\r\n" => line.to_owned(),
        _ => " ".repeat((indent_of(line) + to).saturating_sub(from)) + line.trim_start_matches(' '),
    };
    text.split_inclusive('\n').map(shift).collect()
}

/// `edits` are in order and do not overlap.
pub(crate) fn spliced(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for (span, replacement) in edits {
        result.extend([&text[at..span.start], &replacement]);
        at = span.end;
    }
    result + &text[at..]
}
