//! Why a request to the runtime came to nothing.

use std::sync::Arc;

use stepwell_engine::Rejected;
use stepwell_store::StoreError;

#[derive(Debug, Clone, thiserror::Error)]
pub enum RuntimeError {
    #[error("There is no conversation {0}.")]
    NoConversation(String),
    #[error("There is no approval {0}.")]
    NoApproval(String),
    #[error("A conversation {0} exists already.")]
    Exists(String),
    #[error("A conversation's id has 1 to 128 letters, digits and any of - _ . : @ + = and is more than dots.")]
    BadId,
    #[error(transparent)]
    Rejected(#[from] Rejected),
    #[error(transparent)]
    Store(Arc<StoreError>),
    #[error("The stored events of {conversation} cannot be read: {cause}")]
    Unreadable { conversation: String, cause: String },
    #[error("The turn was interrupted. Send the request again.")]
    Interrupted,
}

impl From<StoreError> for RuntimeError {
    fn from(error: StoreError) -> Self {
        Self::Store(Arc::new(error))
    }
}

impl RuntimeError {
    pub(crate) fn is_conflict(&self) -> bool {
        matches!(self, Self::Store(error) if **error == StoreError::Conflict)
    }
}

pub(crate) type Result<T, E = RuntimeError> = std::result::Result<T, E>;
