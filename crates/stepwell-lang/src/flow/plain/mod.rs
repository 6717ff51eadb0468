//! Flows written as a numbered procedure in plain language. They are parsed by rule, never by a model.

mod amounts;
mod brackets;
mod branches;
mod clauses;
mod headers;
mod items;
mod lines;
mod outline;
mod pauses;
mod work;

use super::tree::{Draft, MAIN};
use crate::read::Reader;

/// A flow whose headers are read. Its steps wait until every procedure's name is known, as they may use them.
pub(crate) struct Outlined {
    draft: Draft,
    steps: Vec<outline::Numbered>,
}

impl Reader<'_> {
    pub fn outline_plain_flow(self, id: &str) -> Outlined {
        let mut draft = Draft::new(id, self.report.file());
        if !self.report.is_within_size() {
            return Outlined { draft, steps: Vec::new() };
        }
        if let Some(at) = self.report.source().find('\u{1b}') {
            self.report
                .error(at..at + 1, "This file holds a terminal's colour codes, which hide its steps.")
                .fix("Copy the text again without colours.");
            return Outlined { draft, steps: Vec::new() };
        }
        let (top, steps) = outline::outline(lines::lines(self.report.source()), self.report);
        self.headers(&top, &mut draft);
        self.names.add_title(&draft.head.name, &draft.head.id);
        if steps.is_empty() {
            self.report
                .error(top.last().map_or(0..0, |line| line.span.clone()), "This procedure has no steps.")
                .fix("Number them, one to a line: `1. Ask for the order number.`");
        }
        Outlined { draft, steps }
    }

    pub fn plain_flow(self, Outlined { mut draft, steps }: Outlined) -> Draft {
        draft.sections.push((MAIN.to_owned(), branches::blocks(self, steps)));
        draft
    }
}
