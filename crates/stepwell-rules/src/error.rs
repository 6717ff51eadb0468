//! The two ways in which a rule fails: when it is read, and when it runs.

use std::ops::Range;

/// Why a rule cannot be read.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub fix: Option<String>,
    /// Bytes of the text that was parsed.
    pub span: Option<Range<usize>>,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: Some(fix.into()), span: None }
    }

    pub(crate) fn at(self, span: impl Into<Option<Range<usize>>>) -> Self {
        Self { span: span.into(), ..self }
    }

    pub(crate) fn too_complex() -> Self {
        Self::new("This rule is too long or too deeply nested.", "Work out its parts in variables, with `set`.")
    }
}

/// Why a rule gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RuleError {
    pub message: String,
    /// The cause is a key that is not there.
    pub missing_key: bool,
}

impl RuleError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), missing_key: false }
    }

    pub(crate) fn missing(message: String) -> Self {
        Self { message, missing_key: true }
    }

    pub(crate) fn out_of_range() -> Self {
        Self::new("The result is too large to work with.")
    }
}

pub(crate) type Outcome<T> = Result<T, RuleError>;

/// The start of a text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
