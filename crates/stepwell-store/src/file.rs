//! Opening the database file.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, OpenFlags};

use crate::error::{Result, StoreError};
use crate::schema;

/// How long to wait for another process that is writing.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
pub(crate) const CACHED_STATEMENTS: usize = 48;

/// Makes the file if there is none. SQLite gives its side files the same permissions.
pub(crate) fn create(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    // An existing file must stay unopened: closing it would drop the locks that this process holds on it.
    let mut options = fs::OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Takes no write lock on a store that is up to date, so a second process can open it beside a busy server.
pub(crate) fn open_writer(path: &Path) -> Result<Connection> {
    let mut db = connect(path)?;
    let version = schema::version(&db, path)?;
    #[cfg(unix)]
    if version == 0 {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        fs::set_permissions(path, private).map_err(|error| cannot_open(path, error))?;
    }
    // On macOS only `fullfsync` reaches the disk. The size limit shrinks the log again after a burst.
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608",
    )?;
    if version < schema::LATEST {
        schema::migrate(&mut db, path)?;
    }
    Ok(db)
}

pub(crate) fn open_reader(path: &Path) -> Result<Connection> {
    let db = connect(path)?;
    db.pragma_update(None, "query_only", true)?;
    Ok(db)
}

fn connect(path: &Path) -> Result<Connection> {
    if !path.is_file() {
        return Err(cannot_open(path, "it is not a file"));
    }
    // To SQLite, a relative name such as `:memory:` or `file:x` is not a file's name.
    let absolute = std::path::absolute(path).map_err(|error| cannot_open(path, error))?;
    let db =
        Connection::open_with_flags(absolute, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(LOCK_PATIENCE)?;
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(db)
}

pub(crate) fn cannot_open(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Open { path: path.into(), cause: cause.to_string() }
}
