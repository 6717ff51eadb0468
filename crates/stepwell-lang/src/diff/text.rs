//! Two texts line by line, for a side-by-side view.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::text::unix;

const CONTEXT_LINES: usize = 3;

/// Changed lines, with a few unchanged ones around them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hunk {
    pub rows: Vec<Row>,
}

/// An added line has no `old`, and a removed one no `new`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    pub changed: bool,
    pub old: Option<Line>,
    pub new: Option<Line>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    pub text: String,
}

/// Line endings and a byte order mark make no difference.
pub fn text_diff(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new) = (unix(old), unix(new));
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let line = |lines: &[&str], index: usize| Line { number: index + 1, text: lines[index].to_owned() };
    let hunk = |ops: Vec<similar::DiffOp>| {
        let mut rows = Vec::new();
        for (tag, mut was, mut is) in ops.iter().map(|op| op.as_tag_tuple()) {
            for _ in 0..was.len().max(is.len()) {
                let (old, new) = (was.next().map(|at| line(&old, at)), is.next().map(|at| line(&new, at)));
                rows.push(Row { changed: tag != DiffTag::Equal, old, new });
            }
        }
        Hunk { rows }
    };
    group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES).into_iter().map(hunk).collect()
}
