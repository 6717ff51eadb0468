//! Remote models.

mod request;

use stepwell_engine::Usage;

pub(crate) use request::{Request, Role};

use crate::ModelError;

pub(crate) struct Client;

impl Client {
    /// Calls the model, with retries. An answer that `read` rejects is asked for once more, with `read`'s reason.
    pub async fn ask<T>(
        &self,
        _request: &Request,
        _read: impl Fn(&str) -> Result<T, String> + Sync,
    ) -> Result<(T, Usage), ModelError> {
        Err(ModelError::new("Remote models cannot be called yet."))
    }
}
