//! Why a model gave no usable answer.

use std::time::Duration;

use stepwell_engine::{Unanswered, Usage};
use stepwell_net::secrets;

/// A plain sentence for the trace, and what the failed tries cost.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    message: String,
    pub usage: Usage,
}

impl ModelError {
    /// Secrets are removed from `message`.
    pub fn new(message: impl AsRef<str>) -> Self {
        Self { message: secrets::redact(message.as_ref()), usage: Usage::default() }
    }

    pub(crate) fn late(timeout: Duration) -> Self {
        Self::new(format!("The model did not answer within {timeout:?}. If it is slow, raise its `timeout`."))
    }

    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }
}

impl From<ModelError> for Unanswered {
    fn from(ModelError { message, usage }: ModelError) -> Self {
        Self { error: message, usage }
    }
}

impl From<secrets::SecretError> for ModelError {
    fn from(error: secrets::SecretError) -> Self {
        Self::new(error.to_string())
    }
}
