use std::path::{Path, PathBuf};

/// Why the embedded model could not load or answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Download(#[from] stepwell_net::hub::HubError),
    #[error("The embedded model cannot use {}: {source}. Check its permissions and the free disk space.", path.display())]
    Disk { path: PathBuf, source: std::io::Error },
    #[error("The model file {} is damaged: {cause}. Delete it and download it again.", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("This model cannot run inside Stepwell: {0}. Choose a SmolLM2 Instruct model, or use a model server.")]
    Unsupported(String),
    #[error("The embedded model cannot choose: {0}. Give it one or more labels that all differ.")]
    Labels(String),
    #[error("The embedded model stopped unexpectedly: {0}. Try again, and report this if it repeats.")]
    Stopped(String),
}

impl Error {
    pub(crate) fn disk(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Disk { path: path.to_owned(), source }
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn stopped(cause: impl ToString) -> Self {
        Self::Stopped(cause.to_string())
    }
}
