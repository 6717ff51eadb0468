//! From bytes to lines and columns.

use crate::Span;

pub(crate) struct Lines<'a> {
    source: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// A line ends at LF, CRLF or CR. A byte order mark belongs to no line.
    pub fn new(source: &'a str) -> Self {
        let first = source.len() - source.trim_start_matches('\u{feff}').len();
        let breaks = source.match_indices(['\n', '\r']).filter(|(at, _)| !source[*at..].starts_with("\r\n"));
        Self { source, starts: std::iter::once(first).chain(breaks.map(|(at, _)| at + 1)).collect() }
    }

    /// Each line, without its ending.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        (1..=self.starts.len()).map(|line| self.span(line))
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset).max(1)
    }

    pub fn span(&self, line: usize) -> Span {
        let start = self.starts.get(line - 1).copied().unwrap_or(self.source.len());
        let end = self.starts.get(line).copied().unwrap_or(self.source.len());
        start..start + self.source[start..end].trim_end_matches(['\n', '\r']).len()
    }

    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line(offset);
        let before = self.source.get(self.span(line).start..offset).unwrap_or_default();
        (line, before.chars().count() + 1)
    }
}
