//! Many writes in one transaction, so that they share one sync to disk.

use crate::error::Result;
use crate::sql::Db;
use crate::worker::{Job, Jobs};

pub(crate) fn commit(db: &Db, mut writes: Jobs) {
    let committed = db.transaction(|| match writes.as_mut_slice() {
        [only] => only.apply(db),
        several => several.iter_mut().try_for_each(|write| apply_isolated(db, write.as_mut())),
    });
    writes.into_iter().for_each(|write| write.answer(committed.clone()));
}

/// Undoes a write that fails, and leaves its neighbours standing.
fn apply_isolated(db: &Db, write: &mut dyn Job) -> Result<()> {
    db.execute("SAVEPOINT write", ())?;
    if let Err(error) = write.apply(db) {
        // On a full or failing disk SQLite has given up the whole transaction.
        db.execute("ROLLBACK TO write", ()).map_err(|_| error)?;
    }
    db.execute("RELEASE write", ())
}
