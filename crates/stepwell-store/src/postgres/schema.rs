//! Bringing PostgreSQL's tables up to date.

use crate::error::{Result, StoreError};
use crate::format::{FORMAT, readable};
use crate::sql::Db;

/// The first format that PostgreSQL had.
const FIRST: u32 = 7;
/// Add to the end, and never change one.
const MIGRATIONS: [&str; (FORMAT + 1 - FIRST) as usize] = [include_str!("../../migrations/postgres/007_start.sql")];

/// Takes no lock on a store that is up to date. Without `may_create`, a database that holds no store is an error.
pub(crate) fn migrate(db: &Db, may_create: bool) -> Result<()> {
    let Db::Postgres(session) = db else { return Ok(()) };
    let version = || {
        let sql = "SELECT 1 FROM pg_tables WHERE tablename = 'stepwell_format' AND schemaname = current_schema()";
        match db.any(sql, ())? {
            true => {
                readable(&session.server, db.one("SELECT version FROM stepwell_format", (), |row| row.get(0))?, FORMAT)
            }
            false if may_create => Ok(FIRST - 1),
            false => Err(StoreError::Missing { place: session.server.to_string() }),
        }
    };
    if version()? == FORMAT {
        return Ok(());
    }
    if db.one("SELECT current_setting('server_encoding') NOT IN ('UTF8', 'SQL_ASCII')", (), |row| row.get(0))? {
        return Err(StoreError::Database(
            "its encoding cannot hold every language; create it with ENCODING 'UTF8'".into(),
        ));
    }
    db.transaction(|| {
        // Nodes that start together take turns, however long the first one needs.
        db.execute("SET LOCAL lock_timeout = 0", ())?;
        db.lock("migration")?;
        let done = (version()? + 1).saturating_sub(FIRST) as usize;
        MIGRATIONS[done..].iter().try_for_each(|migration| session.script(migration))?;
        db.execute("UPDATE stepwell_format SET version = ?", (FORMAT,))
    })
}
