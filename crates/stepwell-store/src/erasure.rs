//! Deleting conversations, with all that was derived from them. The dashboards' counts name nobody, and stay.

use std::time::Duration;

use jiff::Timestamp;

use crate::Store;
use crate::error::{Result, StoreError};
use crate::sql::{Db, digest};
use crate::sqlite::LOCK_PATIENCE;
use crate::statistics::{WORDS, forget_words, purge_words};

/// Few enough that the turns which wait for the write do not notice.
const AT_ONCE: u32 = 100;
const LOG_PAUSE: Duration = Duration::from_millis(100);
const LOG_TRIES: u32 = 50;

#[derive(Debug, Clone, PartialEq)]
pub enum Erasure {
    /// Every conversation that was opened with this `customer.id`.
    Customer(String),
    Conversation(String),
}

impl Store {
    /// Returns the ids of the conversations that are gone. In SQLite, their bytes are overwritten as well.
    pub async fn erase(&self, erasure: Erasure) -> Result<Vec<String>> {
        let ids = match erasure {
            Erasure::Conversation(id) => vec![id],
            Erasure::Customer(id) => {
                let sql = "SELECT id FROM conversations WHERE customer = ? ORDER BY number";
                self.read(move |db| db.all(sql, (digest(&id),), |row| row.get(0))).await?
            }
        };
        let mut erased = Vec::new();
        for some in ids.chunks(AT_ONCE as usize) {
            erased.extend(self.remove(some.to_vec(), None).await?);
        }
        let mut goes_on = false;
        while self.write_apart(move |db| purge_words(db, goes_on)).await? {
            goes_on = true;
        }
        for _ in 0..LOG_TRIES {
            if self.report(empty_log).await? {
                return Ok(erased);
            }
            tokio::time::sleep(LOG_PAUSE).await;
        }
        let cause = "the conversations are deleted, but a backup or another long read keeps their bytes in the log; \
                     erase again when it has ended";
        Err(StoreError::Database(cause.into()))
    }

    /// Deletes the conversations in which nothing has happened since `before`, and nothing is due to. Returns how many.
    pub async fn expire(&self, before: Timestamp) -> Result<usize> {
        // Conversations are numbered as they begin, so the old ones are at the start.
        let sql = "SELECT number, id, created_at < ?1, updated_at < ?1 FROM conversations
                   WHERE number > ?2 ORDER BY number LIMIT ?3";
        let (mut after, mut count) = (0_i64, 0);
        loop {
            let row = |row: &crate::sql::Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?));
            let rows: Vec<(i64, String, bool, bool)> =
                self.report(move |db| db.all(sql, (before, after, AT_ONCE), row)).await?;
            let Some((last, ..)) = rows.last().filter(|_| rows.iter().any(|(_, _, is_old, _)| *is_old)) else {
                return Ok(count);
            };
            after = *last;
            let quiet = Vec::from_iter(rows.into_iter().filter(|(.., is_quiet)| *is_quiet).map(|(_, id, ..)| id));
            if !quiet.is_empty() {
                count += self.remove(quiet, Some(before)).await?.len();
            }
        }
    }

    async fn remove(&self, mut ids: Vec<String>, quiet_since: Option<Timestamp>) -> Result<Vec<String>> {
        // Everyone who locks several conversations does it in this order.
        ids.sort();
        self.write_apart(move |db| {
            db.lock(WORDS)?;
            let mut removed = Vec::new();
            for id in ids {
                removed.extend(remove(db, &id, quiet_since)?.then_some(id));
            }
            Ok(removed)
        })
        .await
    }
}

fn remove(db: &Db, id: &str, quiet_since: Option<Timestamp>) -> Result<bool> {
    db.lock(id)?;
    let sql = "DELETE FROM conversations WHERE id = ?1
               AND (CAST(?2 AS BIGINT) IS NULL OR (updated_at < ?2 AND wake_at IS NULL AND holder IS NULL))
               RETURNING number";
    let Some(number) = db.first::<i64>(sql, (id, quiet_since), |row| row.get(0))? else { return Ok(false) };
    // The last batch stays, empty. SQLite would otherwise give its number again, and followers would miss that commit.
    let sql = "UPDATE batches SET conversation = -number, events = '[]'
               WHERE conversation = ? AND number = (SELECT max(number) FROM batches) RETURNING number";
    let kept: Option<i64> = db.first(sql, (number,), |row| row.get(0))?;
    kept.into_iter()
        .try_for_each(|kept| db.execute("DELETE FROM batches WHERE conversation < 0 AND number < ?", (kept,)))?;
    for table in ["batches", "runs", "inbox", "words_behind"] {
        db.execute(&format!("DELETE FROM {table} WHERE conversation = ?"), (number,))?;
    }
    for table in ["approvals", "deliveries", "channel_notes", "attachments"] {
        db.execute(&format!("DELETE FROM {table} WHERE conversation = ?"), (id,))?;
    }
    forget_words(db, number)?;
    // The audit log keeps who did what and when. Its subject is the conversation's id, or that followed by `~`.
    let sql = "UPDATE deeds SET subject = '(erased)'
               WHERE substr(subject, 1, 130) = ?1 OR (substr(subject, 1, 130) > ?2 AND substr(subject, 1, 130) < ?3)";
    db.execute(sql, (id, format!("{id}~"), format!("{id}\x7f")))?;
    // What was paid still counts towards a limit, under a name that leads nowhere.
    let nobody = db.either("hex(randomblob(16))", "md5(random()::text)");
    db.execute(&format!("UPDATE reservations SET conversation = '~' || {nobody} WHERE conversation = ?"), (id,))?;
    Ok(true)
}

/// SQLite's log holds earlier copies of the pages. Writers wait while it is emptied, so it waits for no reader.
fn empty_log(db: &Db) -> Result<bool> {
    let Db::Sqlite(file) = db else { return Ok(true) };
    file.busy_timeout(LOG_PAUSE)?;
    let is_busy = db.one::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", (), |row| row.get(0));
    file.busy_timeout(LOCK_PATIENCE)?;
    is_busy.map(|is_busy| !is_busy)
}
