use std::path::PathBuf;

use stepwell_net::hub::HubError;

pub type Result<T> = std::result::Result<T, Error>;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Download(#[from] HubError),
    #[error("The routing model's file {} cannot be read ({cause}). Delete it and it will be downloaded again.", path.display())]
    Unreadable { path: PathBuf, cause: Cause },
    #[error("The routing model failed ({0}). This is a fault in Stepwell; please report it.")]
    Model(Cause),
    #[error("Two procedures have the id `{0}`. Rename one of them.")]
    RepeatedId(String),
}

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Self::Model(cause.into())
    }
}
