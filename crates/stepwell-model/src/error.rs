//! Why a model gave no usable answer.

use stepwell_engine::Usage;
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

    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }
}
