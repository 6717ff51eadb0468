//! Reading events: one conversation's, or those of all in the order of their commits.

use std::time::Duration;

use crate::Store;
use crate::error::Result;
use crate::format::{EVENT_FORMAT, readable};
use crate::sql::{Db, Row};

const LOOK_EVERY: Duration = Duration::from_millis(2);

/// The events of one commit.
#[derive(Debug, Clone, PartialEq)]
pub struct Batch {
    pub first_seq: u64,
    pub events: String,
}

impl Store {
    /// The batches that hold events after `after_seq`, in order. The first may hold earlier ones too.
    pub async fn load(&self, conversation: &str, after_seq: u64) -> Result<Vec<Batch>> {
        let sql = "SELECT first_seq, events, format FROM batches
                   WHERE conversation = (SELECT number FROM conversations WHERE id = ?) AND last_seq > ?
                   ORDER BY last_seq";
        let params = (conversation.to_owned(), after_seq);
        self.read(move |db| db.all(sql, params, batch)).await
    }

    /// It grows with each commit of events, whichever node makes it. No commit up to it can still appear.
    pub async fn last_batch(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(number), 0) FROM batches";
        let (last, mut awaited) = self.read(|db| Ok((db.one(sql, (), |row| row.get(0))?, appending(db)?))).await?;
        while !awaited.is_empty() {
            tokio::time::sleep(LOOK_EVERY).await;
            let still = self.read(appending).await?;
            awaited.retain(|transaction| still.contains(transaction));
        }
        Ok(last)
    }
}

/// PostgreSQL numbers a batch before it commits, so these transactions may yet fill a gap.
fn appending(db: &Db) -> Result<Vec<String>> {
    let sql = "SELECT virtualtransaction FROM pg_locks
               WHERE relation = 'batches'::regclass AND mode = 'RowExclusiveLock'
               AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    if db.is_postgres() { db.all(sql, (), |row| row.get(0)) } else { Ok(Vec::new()) }
}

fn batch(row: &Row) -> Result<Batch> {
    readable("This conversation", row.get(2)?, EVENT_FORMAT)?;
    Ok(Batch { first_seq: row.get(0)?, events: row.get(1)? })
}
