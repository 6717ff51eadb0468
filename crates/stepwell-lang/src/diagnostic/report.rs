//! The problems of one file, gathered while it is read.

use std::{
    cell::RefCell,
    sync::{Arc, atomic::AtomicUsize},
};

use super::{Diagnostic, did_you_mean};
use crate::Span;

/// Past this many, a file is the wrong file rather than one with mistakes.
const MOST_PROBLEMS: usize = 500;
/// Each one looks through every name in the project.
const MOST_SUGGESTIONS: usize = 20;

#[derive(Debug)]
pub struct Report<'a> {
    file: &'a str,
    source: &'a str,
    diagnostics: RefCell<Vec<Diagnostic>>,
    /// The bytes that aliases have copied in all files of its project.
    pub(crate) copied: Arc<AtomicUsize>,
}

/// A problem that is already recorded, and may still be given a fix.
pub struct Reported<'a>(Option<(&'a RefCell<Vec<Diagnostic>>, usize)>);

impl<'a> Report<'a> {
    pub fn new(file: &'a str, source: &'a str) -> Self {
        Self::in_project(file, source, Arc::default())
    }

    pub(crate) fn in_project(file: &'a str, source: &'a str, copied: Arc<AtomicUsize>) -> Self {
        Self { file, source, diagnostics: RefCell::default(), copied }
    }

    pub fn file(&self) -> &'a str {
        self.file
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Reported<'_> {
        self.add(Diagnostic::error(self.file, span, message))
    }

    pub fn warning(&self, span: Span, message: impl Into<String>) -> Reported<'_> {
        self.add(Diagnostic::warning(self.file, span, message))
    }

    fn add(&self, diagnostic: Diagnostic) -> Reported<'_> {
        let index = self.diagnostics.borrow().len();
        // However many warnings came first, an error is never lost.
        if index >= MOST_PROBLEMS && (!diagnostic.is_error() || self.has_errors()) {
            return Reported(None);
        }
        self.diagnostics.borrow_mut().push(diagnostic);
        Reported(Some((&self.diagnostics, index)))
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.borrow().iter().any(Diagnostic::is_error)
    }

    pub(crate) fn has_error_within(&self, span: &Span) -> bool {
        self.diagnostics.borrow().iter().any(|found| found.is_error() && span.contains(&found.span.start))
    }

    /// Where `text` first stands within `span`; all of `span` if it is not there as it is.
    pub fn find(&self, span: &Span, text: &str) -> Span {
        let found = self.source.get(span.clone()).and_then(|within| within.find(text));
        found.map_or(span.clone(), |at| span.start + at..span.start + at + text.len())
    }

    /// Takes the problems out, in the order of the file.
    pub fn finish(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.take();
        diagnostics.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
        diagnostics.dedup();
        diagnostics
    }
}

impl Reported<'_> {
    pub fn fix(self, fix: impl Into<String>) {
        if let Some((diagnostics, index)) = self.0
            && let Some(diagnostic) = diagnostics.borrow_mut().get_mut(index)
        {
            diagnostic.fix = Some(fix.into());
        }
    }

    /// The fix is "Did you mean …?" if one of `known` is close to `name`, and `otherwise` if none is.
    pub fn suggest<'n>(self, name: &str, known: impl IntoIterator<Item = &'n str>, otherwise: impl Into<String>) {
        let is_early = self.0.is_some_and(|(_, index)| index < MOST_SUGGESTIONS);
        self.fix(is_early.then(|| did_you_mean(name, known)).flatten().unwrap_or_else(|| otherwise.into()));
    }
}
