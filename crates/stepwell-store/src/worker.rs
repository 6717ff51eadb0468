//! Threads that each own a connection, and share a queue.

use std::thread::{self, JoinHandle};

use crate::error::{Result, StoreError};
use crate::sql::Db;

/// Bounds how long the first job of a group waits for the last.
const MAX_GROUP: usize = 512;

pub(crate) trait Job: Send {
    /// Does the work, and keeps the answer until it is known whether that lasts.
    fn apply(&mut self, db: &Db) -> Result<()>;
    fn answer(self: Box<Self>, lasts: Result<()>);
}

pub(crate) type Jobs = Vec<Box<dyn Job>>;

pub(crate) struct Workers {
    // Dropped in this order: closing the queue is what ends the threads.
    queue: crossbeam_channel::Sender<Box<dyn Job>>,
    _threads: Vec<JoinOnDrop>,
}

impl Workers {
    /// On SQLite, `work` gets all the jobs that came while it was busy. It never waits for more.
    pub fn start(name: &str, connections: impl IntoIterator<Item = Db>, work: fn(&Db, Jobs)) -> Result<Self> {
        let (queue, jobs) = crossbeam_channel::unbounded();
        let start = |db: Db| {
            let jobs = jobs.clone();
            let thread = thread::Builder::new().name(name.to_owned()).spawn(move || serve(&db, &jobs, work));
            thread.map(|thread| JoinOnDrop(Some(thread))).map_err(|error| StoreError::Database(error.to_string()))
        };
        Ok(Self { _threads: connections.into_iter().map(start).collect::<Result<_>>()?, queue })
    }

    pub fn send(&self, job: Box<dyn Job>) -> Result<()> {
        self.queue.send(job).map_err(|_| stopped())
    }
}

fn serve(db: &Db, jobs: &crossbeam_channel::Receiver<Box<dyn Job>>, work: fn(&Db, Jobs)) {
    for first in jobs {
        let waiting = std::iter::once(first).chain(jobs.try_iter());
        match db {
            Db::Sqlite(_) => work(db, waiting.take(MAX_GROUP).collect()),
            Db::Postgres(session) => match session.revive() {
                // PostgreSQL groups the commits of its connections by itself.
                Ok(()) => work(db, waiting.take(1).collect()),
                // Each would wait as long to find out the same.
                Err(error) => waiting.take(jobs.len() + 1).for_each(|job| job.answer(Err(error.clone()))),
            },
        }
    }
}

pub(crate) fn stopped() -> StoreError {
    StoreError::Database("its thread has stopped, and Stepwell needs a restart".into())
}

/// Lets waiting writes finish, and the connection close, before the process can exit.
struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            // A panic there has already reached every caller, as an error.
            let _ = thread.join();
        }
    }
}
