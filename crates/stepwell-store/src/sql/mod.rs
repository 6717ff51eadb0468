//! One connection to either database. Statements are written once, in the SQL that both speak, with `?` or `?1`.

mod value;

use std::ops::ControlFlow;

pub(crate) use value::{FromValue, Params, ToValue, Value, digest};

use crate::error::{Result, StoreError};
use crate::{postgres, sqlite};

pub(crate) enum Db {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Session>),
}

pub(crate) enum Row<'r> {
    Sqlite(&'r rusqlite::Row<'r>),
    Postgres(&'r tokio_postgres::Row),
}

pub(crate) type FromRow<T> = fn(&Row) -> Result<T>;
pub(crate) type Visit<'v> = &'v mut dyn FnMut(&Row) -> Result<ControlFlow<()>>;

impl Db {
    /// On PostgreSQL it travels with the next query or the commit, which report its failure.
    pub fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        match self {
            Self::Sqlite(db) => sqlite::execute(db, sql, &params.values()),
            Self::Postgres(session) => session.execute(sql, &params.values()),
        }
    }

    /// Rows are read as they are visited, so there may be any number.
    pub fn each(&self, sql: &str, params: impl Params, visit: Visit) -> Result<()> {
        match self {
            Self::Sqlite(db) => sqlite::each(db, sql, &params.values(), visit),
            Self::Postgres(session) => session.each(sql, &params.values(), visit),
        }
    }

    pub fn first<T>(&self, sql: &str, params: impl Params, from_row: FromRow<T>) -> Result<Option<T>> {
        let mut first = None;
        self.each(sql, params, &mut |row| from_row(row).map(|item| first = Some(item)).map(ControlFlow::Break))?;
        Ok(first)
    }

    /// For a statement that always gives a row.
    pub fn one<T>(&self, sql: &str, params: impl Params, from_row: FromRow<T>) -> Result<T> {
        self.first(sql, params, from_row)?.ok_or_else(|| StoreError::Database("a row is missing".into()))
    }

    pub fn any(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.first(sql, params, |_| Ok(()))?.is_some())
    }

    pub fn all<T>(&self, sql: &str, params: impl Params, from_row: FromRow<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, params, &mut |row| from_row(row).map(|item| all.push(item)).map(ControlFlow::Continue))?;
        Ok(all)
    }

    /// Keeps other writers who ask for the same name out, until the transaction ends. SQLite has one writer anyway.
    pub fn lock(&self, name: &str) -> Result<()> {
        match self {
            Self::Sqlite(_) => Ok(()),
            Self::Postgres(_) => self.execute("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", (name,)),
        }
    }

    /// For the few things that the two databases spell differently.
    pub fn either<T>(&self, on_sqlite: T, on_postgres: T) -> T {
        if self.is_postgres() { on_postgres } else { on_sqlite }
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Ends a SELECT whose rows are being handed out, so that nodes take different ones.
    pub fn skip_locked(&self) -> &'static str {
        self.either("", "FOR UPDATE SKIP LOCKED")
    }

    /// Selects each text of the JSON array in the first parameter.
    pub fn listed(&self) -> &'static str {
        self.either("SELECT value FROM json_each(?1)", "SELECT json_array_elements_text(CAST(?1 AS text)::json)")
    }

    pub fn begin(&self) -> Result<()> {
        self.execute(self.either("BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED"), ())
    }

    pub fn commit(&self) -> Result<()> {
        self.each("COMMIT", (), &mut |_| Ok(ControlFlow::Break(())))
    }

    /// Should it fail, the next use of the connection says why.
    pub fn roll_back(&self) {
        match self {
            Self::Sqlite(db) if db.is_autocommit() => {}
            Self::Sqlite(_) => _ = self.execute("ROLLBACK", ()),
            Self::Postgres(session) => session.roll_back(),
        }
    }

    /// All of `work` lasts, or none of it.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let done = self.begin().and_then(|()| work()).and_then(|answer| self.commit().map(|()| answer));
        done.inspect_err(|_| self.roll_back())
    }
}

pub(crate) trait Column: Copy + std::fmt::Display {
    fn index(self, row: &Row) -> Option<usize>;
}

impl Column for usize {
    fn index(self, _: &Row) -> Option<usize> {
        Some(self)
    }
}

impl Column for &str {
    fn index(self, row: &Row) -> Option<usize> {
        row.names().iter().position(|name| *name == self)
    }
}

impl Row<'_> {
    pub fn get<T: FromValue>(&self, column: impl Column) -> Result<T> {
        T::from_value(self.value(column)?).ok_or_else(|| unreadable(column))
    }

    pub fn value(&self, column: impl Column) -> Result<Value<'_>> {
        let value = column.index(self).and_then(|index| match self {
            Self::Sqlite(row) => sqlite::value(row, index),
            Self::Postgres(row) => row.try_get(index).ok(),
        });
        value.ok_or_else(|| unreadable(column))
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Sqlite(row) => row.as_ref().column_names().collect(),
            Self::Postgres(row) => row.columns().iter().map(tokio_postgres::Column::name).collect(),
        }
    }
}

fn unreadable(column: impl Column) -> StoreError {
    StoreError::Database(format!("the column {column} holds something that cannot be read"))
}
