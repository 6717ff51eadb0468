//! The handle, and how its reads and writes reach the database.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, OptionalExtension, Params, Row};
use tokio::sync::oneshot;

use crate::error::{Result, StoreError};
use crate::transaction::{self, Write};
use crate::worker::{Worker, stopped};
use crate::{file, schema};

type Read = Box<dyn FnOnce(&Connection) + Send>;

/// Cheap to clone. Dropping the last clone finishes the waiting writes and closes the file.
#[derive(Clone)]
pub struct Store(Arc<Backend>);

enum Backend {
    /// Reads have their own connection, so they never wait for the disk to sync. So have long ones, which no turn waits for.
    File { reader: Worker<Read>, reporter: Worker<Read>, writer: Worker<Box<dyn Write>> },
    /// Works on the caller's thread, so a virtual clock never runs ahead of it.
    Memory(Mutex<Connection>),
}

impl Store {
    /// Opens the store at `path`, making it and its folders if need be.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::create(path).map_err(|error| file::cannot_open(path, error))?;
        Self::open_existing(path)
    }

    /// For commands that look into a store, where a mistyped path should not leave a new one behind.
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.try_exists().map_err(|error| file::cannot_open(path, error))? {
            return Err(StoreError::Missing { path: path.into() });
        }
        Self::start(path).map_err(|error| match error {
            StoreError::Database(cause) => file::cannot_open(path, cause),
            other => other,
        })
    }

    fn start(path: &Path) -> Result<Self> {
        let no_thread = |error| file::cannot_open(path, error);
        let writer = Worker::start("store-writer", file::open_writer(path)?, transaction::commit).map_err(no_thread)?;
        let read_each = |db: &Connection, reads: Vec<Read>| reads.into_iter().for_each(|read| read(db));
        let reader = Worker::start("store-reader", file::open_reader(path)?, read_each).map_err(no_thread)?;
        let reporter = Worker::start("store-reporter", file::open_reader(path)?, read_each).map_err(no_thread)?;
        Ok(Self(Arc::new(Backend::File { reader, reporter, writer })))
    }

    /// A store that lasts as long as its handles.
    pub fn in_memory() -> Result<Self> {
        let mut db = Connection::open_in_memory()?;
        db.set_prepared_statement_cache_capacity(file::CACHED_STATEMENTS);
        schema::migrate(&mut db, Path::new(""))?;
        Ok(Self(Arc::new(Backend::Memory(Mutex::new(db)))))
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read_on(false, work).await
    }

    /// A read that may take long.
    pub(crate) async fn report<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read_on(true, work).await
    }

    async fn read_on<T: Send + 'static>(
        &self,
        is_long: bool,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        match &*self.0 {
            Backend::File { reader, reporter, .. } => {
                let worker = if is_long { reporter } else { reader };
                worker.send(Box::new(|db| drop(caller.send(work(db)))))?;
            }
            Backend::Memory(db) => return work(&*db.lock().map_err(|_| stopped())?),
        }
        answer.await.map_err(|_| stopped())?
    }

    /// All of `work` lasts, or none of it.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        work: impl Fn(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        let write = transaction::write(work, caller);
        match &*self.0 {
            Backend::File { writer, .. } => writer.send(write)?,
            Backend::Memory(db) => transaction::commit(&*db.lock().map_err(|_| stopped())?, vec![write]),
        }
        answer.await.map_err(|_| stopped())?
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Store").finish_non_exhaustive()
    }
}

pub(crate) type FromRow<T> = fn(&Row) -> rusqlite::Result<T>;

pub(crate) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

pub(crate) fn first<T>(db: &Connection, sql: &str, params: impl Params, from_row: FromRow<T>) -> Result<Option<T>> {
    Ok(db.prepare_cached(sql)?.query_row(params, from_row).optional()?)
}

pub(crate) fn all<T>(db: &Connection, sql: &str, params: impl Params, from_row: FromRow<T>) -> Result<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(params, from_row)?.collect::<Result<_, _>>()?)
}
