//! What can go wrong with a store.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The commit does not follow the last one: its writer is behind, or the conversation's id is taken.
    #[error("The conversation already exists, or has changed since it was read. Read it again.")]
    Conflict,
    #[error("The conversation has been erased.")]
    Erased,
    #[error("That cursor did not come from this list. Start again from the first page.")]
    BadCursor,
    #[error(
        "{place} was written by a newer Stepwell (format {found}; this one reads up to {supported}). Upgrade Stepwell."
    )]
    Newer { place: String, found: u32, supported: u32 },
    #[error("{} is not a Stepwell database. Name another file.", path.display())]
    Foreign { path: PathBuf },
    #[error("There is no Stepwell database at {place}. Check the address.")]
    Missing { place: String },
    #[error("The database at {} cannot be opened: {cause}. Check that it is a file, in a folder that you may write to.", path.display())]
    Open { path: PathBuf, cause: String },
    #[error("PostgreSQL at {place} cannot be reached: {cause}.")]
    Unreachable { place: String, cause: String },
    #[error("The database's address cannot be read: {0}. Give a file's path, or postgres://USER:PASSWORD@HOST/NAME.")]
    BadAddress(String),
    #[error("{place} holds data already, and nothing was changed.")]
    Occupied { place: String },
    #[error("{place} is in use. Stop the server first, so that nothing is written after the move.")]
    InUse { place: String },
    #[error("The database failed: {0}.")]
    Database(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;
