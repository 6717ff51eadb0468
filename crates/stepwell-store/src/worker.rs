//! A thread that owns a connection.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use rusqlite::Connection;

use crate::error::{Result, StoreError};

/// Bounds how long the first job of a group waits for the last.
const MAX_GROUP: usize = 512;

pub(crate) struct Worker<Job> {
    // Dropped in this order: closing the queue is what ends the thread.
    queue: mpsc::Sender<Job>,
    _thread: JoinOnDrop,
}

impl<Job: Send + 'static> Worker<Job> {
    /// `work` gets all the jobs that came while it was busy. It never waits for more.
    pub fn start(name: &str, db: Connection, work: fn(&Connection, Vec<Job>)) -> std::io::Result<Self> {
        let (queue, jobs) = mpsc::channel();
        let thread = thread::Builder::new().name(name.to_owned()).spawn(move || {
            while let Ok(first) = jobs.recv() {
                work(&db, std::iter::once(first).chain(jobs.try_iter()).take(MAX_GROUP).collect());
            }
        })?;
        Ok(Self { queue, _thread: JoinOnDrop(Some(thread)) })
    }

    pub fn send(&self, job: Job) -> Result<()> {
        self.queue.send(job).map_err(|_| stopped())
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
