//! Problems in a source file, as data, and the ways to show them.

mod lines;
mod render;
mod report;
mod suggest;

use serde::Serialize;
use serde_json::{Value, json};

pub(crate) use lines::Lines;
pub use render::render;
pub use report::{Report, Reported};
pub use suggest::{closest, did_you_mean};

use crate::{Sources, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It cannot run as written.
    Error,
    /// It runs, but looks unwise.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The path within the project.
    pub file: String,
    pub span: Span,
    pub message: String,
    pub fix: Option<String>,
}

pub fn count_errors(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
}

impl Diagnostic {
    pub fn error(file: impl Into<String>, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, file: file.into(), span, message: message.into(), fix: None }
    }

    pub fn warning(file: impl Into<String>, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, span, message) }
    }

    #[must_use]
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The line and column at which it begins, both counted from 1.
    pub fn position(&self, sources: &Sources) -> (usize, usize) {
        sources.get(&self.file).map_or((1, 1), |source| Lines::new(source).position(self.span.start))
    }

    pub fn to_json(&self, sources: &Sources) -> Value {
        let (line, column) = self.position(sources);
        json!({
            "severity": self.severity,
            "file": self.file,
            "line": line,
            "column": column,
            "message": self.message,
            "fix": self.fix,
        })
    }
}
