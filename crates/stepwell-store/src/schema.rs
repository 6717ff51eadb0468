//! Recognising a store, and bringing its tables up to date.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::error::{Result, StoreError};

/// "Stpw" in the file's header tells a store from any other SQLite file.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Stpw");

/// A store's `user_version` is how many of these it has had. Add to the end, and never change one.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_start.sql"),
    include_str!("../migrations/002_people.sql"),
    include_str!("../migrations/003_versions.sql"),
    include_str!("../migrations/004_statistics.sql"),
    include_str!("../migrations/005_outbox.sql"),
    include_str!("../migrations/006_attachments.sql"),
];
pub(crate) const LATEST: u32 = MIGRATIONS.len() as u32;

/// The store's format, or 0 for an empty database. Writes nothing, so a file that is refused stays as it was.
pub(crate) fn version(db: &Connection, path: &Path) -> Result<u32> {
    let header = db.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| Ok((row.get::<_, i32>(0)?, row.get::<_, u32>(1)?, row.get::<_, bool>(2)?)),
    );
    match header {
        Ok((APPLICATION_ID, found, _)) if found > LATEST => {
            Err(StoreError::Newer { path: path.into(), found, supported: LATEST })
        }
        Ok((APPLICATION_ID, version, _) | (0, version @ 0, false)) => Ok(version),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => Err(error.into()),
        _ => Err(StoreError::Foreign { path: path.into() }),
    }
}

pub(crate) fn migrate(db: &mut Connection, path: &Path) -> Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read under the write lock, since another process may be migrating too.
    for migration in &MIGRATIONS[version(&transaction, path)? as usize..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", LATEST)?;
    Ok(transaction.commit()?)
}
