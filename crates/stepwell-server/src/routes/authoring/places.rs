//! From bytes to the UTF-16 units that a browser counts.

use std::ops::Range;

pub(super) struct Places {
    /// After each character of several bytes: its end, and how many more bytes than units lie before that.
    wide: Vec<(usize, usize)>,
    line_starts: Vec<usize>,
}

impl Places {
    pub fn new(text: &str) -> Self {
        let wide = text.char_indices().filter(|(_, c)| !c.is_ascii()).scan(0, |surplus, (at, c)| {
            *surplus += c.len_utf8() - c.len_utf16();
            Some((at + c.len_utf8(), *surplus))
        });
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { wide: wide.collect(), line_starts: line_starts.collect() }
    }

    pub fn at(&self, byte: usize) -> usize {
        let before = &self.wide[..self.wide.partition_point(|(end, _)| *end <= byte)];
        byte - before.last().map_or(0, |(_, surplus)| *surplus)
    }

    pub fn span(&self, bytes: &Range<usize>) -> [usize; 2] {
        [self.at(bytes.start), self.at(bytes.end)]
    }

    /// Counted from 1.
    pub fn line(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= byte)
    }
}
