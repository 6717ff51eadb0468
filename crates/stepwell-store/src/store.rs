//! The handle, and how its reads and writes reach the database.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, iter};

use tokio::sync::oneshot;

use crate::error::{Result, StoreError};
use crate::format::{FORMAT, readable};
use crate::postgres::{self, Server, Session};
use crate::sql::Db;
use crate::worker::{Job, Jobs, Workers, stopped};
use crate::{Address, sqlite, transaction};

/// With the reporter and the pulse, a node has ten connections to PostgreSQL at most.
const READERS: usize = 3;
const WRITERS: usize = 5;
/// The name of a lock. No conversation's id has a space.
pub(crate) const ONE_AT_A_TIME: &str = "one at a time";
const PATIENCE: Duration = Duration::from_secs(20);
pub(crate) const LONG_PATIENCE: Duration = Duration::from_secs(600);

/// Cheap to clone. Dropping the last clone finishes the waiting writes and closes the connections.
#[derive(Clone)]
pub struct Store(Arc<Backend>);

enum Backend {
    /// Reads have their own connections, so they never wait for the disk to sync. So have long ones, which no turn waits
    /// for, and on PostgreSQL the signs of life, which a queue of commits must not hold up.
    Threads { readers: Workers, reporter: Workers, writers: Workers, pulse: Option<Workers> },
    /// Works on the caller's thread, so a virtual clock never runs ahead of it.
    Memory(Mutex<Db>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    Read,
    Report,
    Write,
    Pulse,
}

impl Store {
    /// Opens the store at `address`, making it if need be.
    pub async fn connect(address: &Address) -> Result<Self> {
        match address {
            Address::File(path) => Self::open(path),
            Address::Postgres(server) => Self::on_postgres(server, true).await,
        }
    }

    /// For commands that look into a store, where a mistyped address should not leave a new one behind.
    pub async fn connect_existing(address: &Address) -> Result<Self> {
        match address {
            Address::File(path) => Self::open_existing(path),
            Address::Postgres(server) => Self::on_postgres(server, false).await,
        }
    }

    /// Opens the SQLite file at `path`, making it and its folders if need be.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        sqlite::create(path.as_ref())?;
        Self::open_existing(path)
    }

    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::on_sqlite(path).map_err(|error| match error {
            StoreError::Database(cause) => sqlite::cannot_open(path, cause),
            other => other,
        })
    }

    /// A store that lasts as long as its handles.
    pub fn in_memory() -> Result<Self> {
        Ok(Self(Arc::new(Backend::Memory(Mutex::new(sqlite::in_memory()?)))))
    }

    fn on_sqlite(path: &Path) -> Result<Self> {
        Ok(Self(Arc::new(Backend::Threads {
            writers: Workers::start("store-writer", [sqlite::open_writer(path)?], transaction::commit)?,
            readers: Workers::start("store-reader", [sqlite::open_reader(path)?], read_each)?,
            reporter: Workers::start("store-reporter", [sqlite::open_reader(path)?], read_each)?,
            pulse: None,
        })))
    }

    async fn on_postgres(server: &Arc<Server>, may_create: bool) -> Result<Self> {
        let sessions = |count, patience| {
            iter::repeat_with(move || Db::Postgres(Box::new(Session::new(server.clone(), patience)))).take(count)
        };
        let store = Self(Arc::new(Backend::Threads {
            writers: Workers::start("store-writer", sessions(WRITERS, PATIENCE), transaction::commit)?,
            readers: Workers::start("store-reader", sessions(READERS, PATIENCE), read_each)?,
            reporter: Workers::start("store-reporter", sessions(1, LONG_PATIENCE), read_each)?,
            pulse: Some(Workers::start("store-pulse", sessions(1, PATIENCE), transaction::commit)?),
        }));
        store.report(move |db| postgres::schema::migrate(db, may_create)).await?;
        Ok(store)
    }

    /// Fails unless the database answers, in a format that this Stepwell reads.
    pub async fn ping(&self) -> Result<()> {
        self.read(|db| {
            let sql = db.either("SELECT user_version FROM pragma_user_version", "SELECT version FROM stepwell_format");
            readable("The database", db.one(sql, (), |row| row.get(0))?, FORMAT).map(drop)
        })
        .await
    }

    pub(crate) async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.run(Lane::Read, work).await
    }

    /// A read that may take long.
    pub(crate) async fn report<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.run(Lane::Report, work).await
    }

    /// All of `work` lasts, or none of it. Such writes happen one at a time, across all nodes.
    pub(crate) async fn write<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.write_apart(|db| db.lock(ONE_AT_A_TIME).and_then(|()| work(db))).await
    }

    /// A write that is frequent, and locks what it needs by itself.
    pub(crate) async fn write_apart<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.run(Lane::Write, work).await
    }

    pub(crate) async fn run<T: Send + 'static>(&self, lane: Lane, work: impl Work<T>) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        let job: Box<dyn Job> = Box::new(Pending { work: Some(work), outcome: None, caller });
        match (&*self.0, lane) {
            (Backend::Threads { readers, .. }, Lane::Read) => readers.send(job)?,
            (Backend::Threads { reporter, .. }, Lane::Report) => reporter.send(job)?,
            (Backend::Threads { pulse: Some(pulse), .. }, Lane::Pulse) => pulse.send(job)?,
            (Backend::Threads { writers, .. }, _) => writers.send(job)?,
            (Backend::Memory(db), _) => {
                let work = if matches!(lane, Lane::Read | Lane::Report) { read_each } else { transaction::commit };
                work(&*db.lock().map_err(|_| stopped())?, vec![job]);
            }
        }
        answer.await.map_err(|_| stopped())?
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Store").finish_non_exhaustive()
    }
}

pub(crate) trait Work<T>: FnOnce(&Db) -> Result<T> + Send + 'static {}
impl<T, F: FnOnce(&Db) -> Result<T> + Send + 'static> Work<T> for F {}

struct Pending<W, T> {
    work: Option<W>,
    outcome: Option<Result<T>>,
    caller: oneshot::Sender<Result<T>>,
}

impl<W: Work<T>, T: Send> Job for Pending<W, T> {
    fn apply(&mut self, db: &Db) -> Result<()> {
        self.outcome = self.work.take().map(|work| work(db));
        if let Some(Err(error)) = &self.outcome { Err(error.clone()) } else { Ok(()) }
    }

    fn answer(self: Box<Self>, lasts: Result<()>) {
        if let Some(outcome) = lasts.err().map(Err).or(self.outcome) {
            // The caller may have stopped waiting.
            let _ = self.caller.send(outcome);
        }
    }
}

fn read_each(db: &Db, reads: Jobs) {
    for mut read in reads {
        let done = read.apply(db);
        read.answer(done);
    }
}
