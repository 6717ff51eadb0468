//! Many writes in one transaction, so that they share one sync to disk.

use rusqlite::Connection;
use tokio::sync::oneshot;

use crate::error::Result;

pub(crate) trait Write: Send {
    /// Makes the changes, and keeps the answer until it is known whether they last.
    fn apply(&mut self, db: &Connection) -> Result<()>;
    fn answer(self: Box<Self>, committed: Result<()>);
}

struct Pending<Work, T> {
    work: Work,
    outcome: Option<Result<T>>,
    caller: oneshot::Sender<Result<T>>,
}

pub(crate) fn write<T: Send + 'static>(
    work: impl Fn(&Connection) -> Result<T> + Send + 'static,
    caller: oneshot::Sender<Result<T>>,
) -> Box<dyn Write> {
    Box::new(Pending { work, outcome: None, caller })
}

impl<Work: Fn(&Connection) -> Result<T> + Send, T: Send> Write for Pending<Work, T> {
    fn apply(&mut self, db: &Connection) -> Result<()> {
        self.outcome.insert((self.work)(db)).as_ref().map(|_| ()).map_err(Clone::clone)
    }

    fn answer(self: Box<Self>, committed: Result<()>) {
        if let Some(outcome) = committed.err().map(Err).or(self.outcome) {
            // The caller may have stopped waiting.
            let _ = self.caller.send(outcome);
        }
    }
}

pub(crate) fn commit(db: &Connection, mut writes: Vec<Box<dyn Write>>) {
    let committed = apply_all(db, &mut writes);
    if !db.is_autocommit() {
        // Should this fail too, the next BEGIN reports it.
        let _ = run(db, "ROLLBACK");
    }
    for write in writes {
        write.answer(committed.clone());
    }
}

fn apply_all(db: &Connection, writes: &mut [Box<dyn Write>]) -> Result<()> {
    run(db, "BEGIN IMMEDIATE")?;
    match writes {
        [only] => only.apply(db)?,
        _ => writes.iter_mut().try_for_each(|write| apply_isolated(db, write.as_mut()))?,
    }
    run(db, "COMMIT")
}

/// Undoes a write that fails, and leaves its neighbours standing.
fn apply_isolated(db: &Connection, write: &mut dyn Write) -> Result<()> {
    run(db, "SAVEPOINT write")?;
    match write.apply(db) {
        Ok(()) => {}
        // On a full or failing disk SQLite gives up the whole transaction.
        Err(error) if db.is_autocommit() => return Err(error),
        Err(_) => run(db, "ROLLBACK TO write")?,
    }
    run(db, "RELEASE write")
}

fn run(db: &Connection, sql: &str) -> Result<()> {
    crate::store::execute(db, sql, [])
}
