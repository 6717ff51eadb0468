//! SQLite: opening the file, bringing its tables up to date, and running a statement.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, functions::FunctionFlags, params_from_iter};

use crate::error::{Result, StoreError};
use crate::format::{FORMAT, readable};
use crate::sql::{Db, Row, Value, Visit, digest};

/// How long to wait for another process that is writing.
pub(crate) const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const CACHED_STATEMENTS: usize = 64;
/// "Stpw" in the file's header tells a store from any other SQLite file.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Stpw");

/// A store's `user_version` is how many of these it has had. Add to the end, and never change one.
const MIGRATIONS: [&str; FORMAT as usize] = [
    include_str!("../migrations/sqlite/001_start.sql"),
    include_str!("../migrations/sqlite/002_people.sql"),
    include_str!("../migrations/sqlite/003_versions.sql"),
    include_str!("../migrations/sqlite/004_statistics.sql"),
    include_str!("../migrations/sqlite/005_outbox.sql"),
    include_str!("../migrations/sqlite/006_attachments.sql"),
    include_str!("../migrations/sqlite/007_nodes.sql"),
];

/// Makes the file if there is none. SQLite gives its side files the same permissions.
pub(crate) fn create(path: &Path) -> Result<()> {
    // An existing file must stay unopened: closing it would drop the locks that this process holds on it.
    let mut options = fs::OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| cannot_open(path, error))?;
    match options.open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(cannot_open(path, error)),
        _ => Ok(()),
    }
}

/// Takes no write lock on a store that is up to date, so a second process can open it beside a busy server.
pub(crate) fn open_writer(path: &Path) -> Result<Db> {
    let mut db = connect(path)?;
    let version = version(&db, path)?;
    #[cfg(unix)]
    if version == 0 {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
        fs::set_permissions(path, private).map_err(|error| cannot_open(path, error))?;
    }
    use_log(&db)?;
    // On macOS only `fullfsync` reaches the disk. The size limit shrinks the log again after a burst.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
         PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608",
    )?;
    if version < FORMAT {
        migrate(&mut db, path)?;
    }
    Ok(Db::Sqlite(db))
}

/// When two processes switch a new file to its log at once, SQLite fails one of them without waiting.
fn use_log(db: &Connection) -> Result<()> {
    let began = std::time::Instant::now();
    loop {
        match db.execute_batch("PRAGMA journal_mode = WAL") {
            Err(error) if is_busy(&error) && began.elapsed() < LOCK_PATIENCE => std::thread::yield_now(),
            done => return Ok(done?),
        }
    }
}

pub(crate) fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

pub(crate) fn open_reader(path: &Path) -> Result<Db> {
    let db = connect(path)?;
    db.pragma_update(None, "query_only", true)?;
    Ok(Db::Sqlite(db))
}

pub(crate) fn in_memory() -> Result<Db> {
    let mut db = furnish(Connection::open_in_memory()?)?;
    migrate(&mut db, Path::new(""))?;
    Ok(Db::Sqlite(db))
}

pub(crate) fn connect(path: &Path) -> Result<Connection> {
    if !path.try_exists().map_err(|error| cannot_open(path, error))? {
        return Err(StoreError::Missing { place: path.display().to_string() });
    }
    if !path.is_file() {
        return Err(cannot_open(path, "it is not a file"));
    }
    // To SQLite, a relative name such as `:memory:` or `file:x` is not a file's name.
    let absolute = std::path::absolute(path).map_err(|error| cannot_open(path, error))?;
    furnish(Connection::open_with_flags(absolute, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?)
}

fn furnish(db: Connection) -> Result<Connection> {
    db.busy_timeout(LOCK_PATIENCE)?;
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    let flags = FunctionFlags::SQLITE_UTF8;
    db.create_scalar_function("now_ms", 0, flags, |_| Ok(jiff::Timestamp::now().as_millisecond()))?;
    db.create_scalar_function("digest", 1, flags, |call| Ok(call.get::<Option<String>>(0)?.as_deref().map(digest)))?;
    Ok(db)
}

pub(crate) fn cannot_open(path: &Path, cause: impl ToString) -> StoreError {
    StoreError::Open { path: path.into(), cause: cause.to_string() }
}

/// The store's format, or 0 for an empty database. Writes nothing, so a file that is refused stays as it was.
pub(crate) fn version(db: &Connection, path: &Path) -> Result<u32> {
    let header = db.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| Ok((row.get::<_, i32>(0)?, row.get::<_, u32>(1)?, row.get::<_, bool>(2)?)),
    );
    match header {
        Ok((APPLICATION_ID, version, _) | (0, version @ 0, false)) => readable(path.display(), version, FORMAT),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => Err(error.into()),
        _ => Err(StoreError::Foreign { path: path.into() }),
    }
}

fn migrate(db: &mut Connection, path: &Path) -> Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read under the write lock, since another process may be migrating too.
    for migration in &MIGRATIONS[version(&transaction, path)? as usize..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT)?;
    Ok(transaction.commit()?)
}

pub(crate) fn execute(db: &Connection, sql: &str, params: &[Value]) -> Result<()> {
    db.prepare_cached(sql)?.execute(params_from_iter(params))?;
    Ok(())
}

pub(crate) fn each(db: &Connection, sql: &str, params: &[Value], visit: Visit) -> Result<()> {
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query(params_from_iter(params))?;
    while let Some(row) = rows.next()?
        && visit(&Row::Sqlite(row))?.is_continue()
    {}
    Ok(())
}

pub(crate) fn value<'r>(row: &'r rusqlite::Row, index: usize) -> Option<Value<'r>> {
    match row.get_ref(index).ok()? {
        ValueRef::Null => Some(Value::Null),
        ValueRef::Integer(number) => Some(Value::Integer(number)),
        ValueRef::Text(text) => str::from_utf8(text).ok().map(|text| Value::Text(text.into())),
        ValueRef::Blob(bytes) => Some(Value::Blob(bytes.into())),
        ValueRef::Real(_) => None,
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Null => ValueRef::Null.to_sql(slot),
            Self::Integer(number) => number.to_sql(slot),
            Self::Text(text) => text.to_sql(slot),
            Self::Blob(bytes) => bytes.to_sql(slot),
        }
    }
}
