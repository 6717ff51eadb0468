//! A whole store, from one place to another: backups, restores, and the move to PostgreSQL. All of it blocks.

use std::{fs, ops::ControlFlow, path::Path};

use tempfile::TempDir;

use crate::error::{Result, StoreError};
use crate::postgres::{self, Session};
use crate::sql::{Db, Row};
use crate::statistics::WORDS;
use crate::store::{LONG_PATIENCE, ONE_AT_A_TIME};
use crate::{Address, FORMAT, sqlite};

/// All but the nodes and their memos, which are not the copy's, and the index of words, which each database builds in its own way.
pub(crate) const TABLES: [&str; 24] = [
    "conversations",
    "batches",
    "approvals",
    "reservations",
    "releases",
    "users",
    "api_keys",
    "sessions",
    "deeds",
    "versions",
    "sources",
    "publications",
    "publication_changes",
    "runs",
    "run_counts",
    "tokens",
    "inbox",
    "outbox_until",
    "deliveries",
    "gone_endpoints",
    "channel_notes",
    "attachments",
    "widget_key",
    "switches",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Copied {
    pub conversations: u64,
}

/// Writes the store, as it is at one moment, to a new SQLite file. Nodes may go on serving.
pub fn backup(from: &Address, file: &Path) -> Result<Copied> {
    if file.exists() {
        return Err(StoreError::Occupied { place: file.display().to_string() });
    }
    // The file gets its name only when it is whole.
    let cannot_write = |error| sqlite::cannot_open(file, error);
    let absolute = std::path::absolute(file).map_err(cannot_write)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    let scratch = fs::create_dir_all(folder).and_then(|()| TempDir::new_in(folder)).map_err(cannot_write)?;
    let partial = scratch.path().join("partial");
    let copied = match from {
        Address::File(path) => snapshot(path, &partial)?,
        Address::Postgres(_) => copy(&open(from, false)?, &Address::File(partial.clone()), false)?,
    };
    let named = fs::File::open(&partial).and_then(|whole| whole.sync_all()).and_then(|()| fs::rename(partial, file));
    named.map_err(cannot_write)?;
    // Not every system can sync a folder.
    _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(copied)
}

/// Fills `to` from a backup of any format, in one transaction. Without `replace`, it must hold nothing yet.
pub fn restore(file: &Path, to: &Address, replace: bool) -> Result<Copied> {
    let source = sqlite::connect(file)?;
    if format_of(&source, file)? == FORMAT {
        return copy(&Db::Sqlite(source), to, replace);
    }
    // The backup itself stays in its format.
    let scratch = TempDir::new().map_err(|error| sqlite::cannot_open(file, error))?;
    let upgraded = scratch.path().join("upgraded");
    snapshot(file, &upgraded)?;
    copy(&sqlite::open_writer(&upgraded)?, to, replace)
}

/// Copies a store that nobody has open to a place that holds nothing yet.
pub fn relocate(from: &Address, to: &Address) -> Result<Copied> {
    let source = open(from, false)?;
    if let Db::Sqlite(file) = &source {
        file.busy_timeout(std::time::Duration::ZERO)?;
        file.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT").map_err(|error| {
            if sqlite::is_busy(&error) { StoreError::InUse { place: from.to_string() } } else { error.into() }
        })?;
    }
    copy(&source, to, false)
}

fn format_of(source: &rusqlite::Connection, path: &Path) -> Result<u32> {
    let format = sqlite::version(source, path)?;
    if format == 0 { Err(StoreError::Foreign { path: path.into() }) } else { Ok(format) }
}

/// Leaves the format as it is, so a new Stepwell can back a store up before it upgrades it.
fn snapshot(path: &Path, to: &Path) -> Result<Copied> {
    let source = sqlite::connect(path)?;
    format_of(&source, path)?;
    sqlite::create(to)?;
    source
        .execute("VACUUM INTO ?", [to.to_str().ok_or_else(|| sqlite::cannot_open(to, "its name is not Unicode"))?])?;
    count(&Db::Sqlite(sqlite::connect(to)?))
}

fn open(address: &Address, may_create: bool) -> Result<Db> {
    match address {
        Address::File(path) if may_create => sqlite::create(path).and_then(|()| sqlite::open_writer(path)),
        Address::File(path) => sqlite::open_writer(path),
        Address::Postgres(server) => {
            let session = Session::new(server.clone(), LONG_PATIENCE);
            session.revive()?;
            session.script("RESET idle_in_transaction_session_timeout; RESET enable_seqscan")?;
            let db = Db::Postgres(Box::new(session));
            postgres::schema::migrate(&db, may_create).map(|()| db)
        }
    }
}

fn copy(source: &Db, to: &Address, replace: bool) -> Result<Copied> {
    let target = open(to, true)?;
    source.execute(source.either("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"), ())?;
    target.transaction(|| {
        // Those who take these tables in another order hold one of the two locks first.
        [ONE_AT_A_TIME, WORDS].into_iter().try_for_each(|name| target.lock(name))?;
        if target.is_postgres() {
            target.execute(&format!("LOCK TABLE {}, words_until IN EXCLUSIVE MODE", TABLES.join(", ")), ())?;
        }
        // Whoever has stopped the agent, in order to restore, must find it stopped afterwards.
        let switched_on: Vec<String> = target.all("SELECT name FROM switches", (), |row| row.get(0))?;
        for table in TABLES {
            if !replace && target.any(&format!("SELECT 1 FROM {table} LIMIT 1"), ())? {
                return Err(StoreError::Occupied { place: to.to_string() });
            }
            target.execute(&format!("DELETE FROM {table}"), ())?;
            copy_table(source, &target, table)?;
        }
        for sql in [
            "DELETE FROM words",
            "DELETE FROM words_behind",
            "UPDATE words_until SET batch = 0",
            // Whichever node comes first finishes the turns that were under way.
            "UPDATE conversations SET holder = NULL, wake_at = updated_at WHERE holder IS NOT NULL",
        ] {
            target.execute(sql, ())?;
        }
        let sql = "INSERT INTO switches VALUES (?) ON CONFLICT DO NOTHING";
        switched_on.iter().try_for_each(|name| target.execute(sql, (name,)))?;
        count(&target)
    })
}

fn copy_table(source: &Db, target: &Db, table: &str) -> Result<()> {
    let (mut insert, mut is_numbered) = (None, false);
    source.each(&format!("SELECT * FROM {table}"), (), &mut |row: &Row| {
        let (sql, width) = insert.get_or_insert_with(|| {
            let names = row.names();
            is_numbered = names.contains(&"number");
            let (columns, marks) = (names.join("\", \""), vec!["?"; names.len()].join(", "));
            (format!("INSERT INTO {table} (\"{columns}\") VALUES ({marks})"), names.len())
        });
        let values = (0..*width).map(|column| row.value(column)).collect::<Result<Vec<_>>>()?;
        target.execute(sql, values).map(ControlFlow::Continue)
    })?;
    if target.is_postgres() && is_numbered {
        // Never downwards: this is not undone if the transaction is.
        let sql = format!(
            "SELECT setval(sequence, greatest(nextval(sequence), (SELECT max(number) FROM {table})))
             FROM pg_get_serial_sequence('{table}', 'number') AS sequence"
        );
        target.execute(&sql, ())?;
        target.execute(&format!("ANALYZE {table}"), ())?;
    }
    Ok(())
}

fn count(db: &Db) -> Result<Copied> {
    Ok(Copied { conversations: db.one("SELECT count(*) FROM conversations", (), |row| row.get(0))? })
}
