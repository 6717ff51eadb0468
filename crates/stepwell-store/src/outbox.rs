//! What is still to be sent to other systems. It is filled from the commits, in their order, so no turn pays for it.

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use crate::Store;
use crate::column::{Seq, Time};
use crate::error::Result;
use crate::store::{all, execute, first};

/// Small enough that a turn which shares the write does not notice.
const BATCHES_AT_ONCE: i64 = 256;

/// A commit that the outbox has not been filled from.
#[derive(Debug)]
pub struct Unsent {
    /// Its place among all commits.
    pub batch: i64,
    pub conversation: String,
    /// The events of the conversation's first commit.
    pub opening: String,
    pub events: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parcel {
    pub endpoint: String,
    pub conversation: String,
    /// The event that it is about.
    pub seq: u64,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    pub number: i64,
    pub parcel: Parcel,
    /// When it was queued.
    pub since: Timestamp,
    /// How many have failed.
    pub attempts: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Attempt {
    Delivered,
    Failed { error: String, again_at: Timestamp },
    GivenUp { error: String },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Backlog {
    pub waiting: u32,
    pub given_up: u32,
    pub last_error: Option<String>,
}

impl Store {
    /// The last commit that the outbox was filled from. None unless it follows the commits.
    pub async fn outbox_until(&self) -> Result<Option<i64>> {
        self.read(until).await
    }

    /// Follows the commits after `batch`, unless it is following already.
    pub async fn start_outbox(&self, batch: i64) -> Result<()> {
        let sql = "INSERT INTO outbox_until SELECT ? WHERE NOT EXISTS (SELECT 1 FROM outbox_until)";
        self.write(move |db| execute(db, sql, [batch])).await
    }

    /// Deliveries that are queued stay.
    pub async fn stop_outbox(&self) -> Result<()> {
        self.write(|db| execute(db, "DELETE FROM outbox_until", [])).await
    }

    /// Some of the commits after `batch`, in order.
    pub async fn unsent(&self, batch: i64) -> Result<Vec<Unsent>> {
        let sql = "SELECT b.rowid, c.id,
                          (SELECT events FROM batches WHERE conversation = c.number ORDER BY last_seq LIMIT 1), b.events
                   FROM batches b JOIN conversations c ON c.number = b.conversation
                   WHERE b.rowid > ? ORDER BY b.rowid LIMIT ?";
        let unsent = |row: &Row| {
            Ok(Unsent { batch: row.get(0)?, conversation: row.get(1)?, opening: row.get(2)?, events: row.get(3)? })
        };
        self.read(move |db| all(db, sql, (batch, BATCHES_AT_ONCE), unsent)).await
    }

    /// Queues the parcels of the commits after `from`, up to `to`, unless another process has done so.
    pub async fn fill_outbox(&self, (from, to): (i64, i64), parcels: Vec<Parcel>, now: Timestamp) -> Result<()> {
        let sql = "INSERT INTO deliveries (endpoint, conversation, seq, body, since) VALUES (?, ?, ?, ?, ?)";
        self.write(move |db| {
            if until(db)? != Some(from) {
                return Ok(());
            }
            for Parcel { endpoint, conversation, seq, body } in &parcels {
                execute(db, sql, (endpoint, conversation, Seq(*seq), body, Time(now)))?;
                make_first_due(db, endpoint, conversation, now)?;
            }
            execute(db, "UPDATE outbox_until SET batch = ?", [to])
        })
        .await
    }

    /// Takes deliveries that are due. Any that is not settled by `lease` is due again then.
    pub async fn claim_deliveries(
        &self,
        endpoint: &str,
        (now, lease): (Timestamp, Timestamp),
        most: u32,
    ) -> Result<Vec<Delivery>> {
        let due = "SELECT number FROM deliveries WHERE endpoint = ?1 AND due_at <= ?2 ORDER BY due_at LIMIT ?3";
        let (look, endpoint) = ((endpoint.to_owned(), Time(now), most), endpoint.to_owned());
        if self.read(move |db| first(db, due, look, |_| Ok(()))).await?.is_none() {
            return Ok(Vec::new());
        }
        let sql = format!(
            "UPDATE deliveries SET due_at = ?4 WHERE number IN ({due})
             RETURNING number, endpoint, conversation, seq, body, since, attempts"
        );
        self.write(move |db| all(db, &sql, (&endpoint, Time(now), most, Time(lease)), delivery)).await
    }

    pub async fn settle_delivery(&self, delivery: Delivery, attempt: Attempt, now: Timestamp) -> Result<()> {
        let failed =
            "UPDATE deliveries SET attempts = attempts + 1, error = ?, due_at = ?, given_up = ? WHERE number = ?";
        self.write(move |db| {
            let number = delivery.number;
            match &attempt {
                Attempt::Delivered => execute(db, "DELETE FROM deliveries WHERE number = ?", [number]),
                Attempt::Failed { error, again_at } => execute(db, failed, (error, Time(*again_at), false, number)),
                Attempt::GivenUp { error } => execute(db, failed, (error, None::<Time>, true, number)),
            }?;
            make_first_due(db, &delivery.parcel.endpoint, &delivery.parcel.conversation, now)
        })
        .await
    }

    /// Switches every endpoint on, and makes every delivery due as if it were new.
    pub async fn retry_deliveries(&self, now: Timestamp) -> Result<()> {
        self.write(move |db| {
            execute(db, "DELETE FROM gone_endpoints", [])?;
            execute(db, "UPDATE deliveries SET given_up = 0, attempts = 0, due_at = NULL, since = ?", [Time(now)])?;
            make_all_due(db, now)
        })
        .await
    }

    /// Deletes the deliveries that were queued before `before`.
    pub async fn forget_deliveries(&self, before: Timestamp) -> Result<()> {
        let old = "SELECT 1 FROM deliveries WHERE since < ? LIMIT 1";
        if self.read(move |db| first(db, old, [Time(before)], |_| Ok(()))).await?.is_none() {
            return Ok(());
        }
        self.write(move |db| {
            execute(db, "DELETE FROM deliveries WHERE since < ?", [Time(before)])?;
            make_all_due(db, before)
        })
        .await
    }

    pub async fn backlog(&self, endpoint: &str) -> Result<Backlog> {
        let sql = "SELECT count(*) FILTER (WHERE NOT given_up), count(*) FILTER (WHERE given_up),
                          (SELECT error FROM deliveries WHERE endpoint = ?1 AND error NOT NULL ORDER BY number DESC)
                   FROM deliveries WHERE endpoint = ?1";
        let backlog = |row: &Row| Ok(Backlog { waiting: row.get(0)?, given_up: row.get(1)?, last_error: row.get(2)? });
        let endpoint = endpoint.to_owned();
        self.report(move |db| Ok(db.prepare_cached(sql)?.query_row([endpoint], backlog)?)).await
    }

    pub async fn mark_gone(&self, endpoint: &str, settings: &str) -> Result<()> {
        let row = [endpoint.to_owned(), settings.to_owned()];
        self.write(move |db| execute(db, "REPLACE INTO gone_endpoints VALUES (?, ?)", (&row[0], &row[1]))).await
    }

    /// Whether the endpoint was marked as gone under these very settings.
    pub async fn is_gone(&self, endpoint: &str, settings: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM gone_endpoints WHERE endpoint = ? AND settings = ?";
        let row = (endpoint.to_owned(), settings.to_owned());
        Ok(self.read(move |db| first(db, sql, row, |_| Ok(()))).await?.is_some())
    }

    pub async fn channel_note(&self, conversation: &str, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM channel_notes WHERE conversation = ? AND name = ?";
        let key = (conversation.to_owned(), name.to_owned());
        self.read(move |db| first(db, sql, key, |row| row.get(0))).await
    }

    pub async fn set_channel_note(&self, conversation: &str, name: &str, value: String) -> Result<()> {
        let (conversation, name) = (conversation.to_owned(), name.to_owned());
        self.write(move |db| execute(db, "REPLACE INTO channel_notes VALUES (?, ?, ?)", (&conversation, &name, &value)))
            .await
    }
}

fn until(db: &Connection) -> Result<Option<i64>> {
    first(db, "SELECT batch FROM outbox_until", [], |row| row.get(0))
}

fn make_first_due(db: &Connection, endpoint: &str, conversation: &str, now: Timestamp) -> Result<()> {
    let sql = "UPDATE deliveries SET due_at = ? WHERE due_at IS NULL AND number =
               (SELECT min(number) FROM deliveries WHERE endpoint = ? AND given_up = 0 AND conversation = ?)";
    execute(db, sql, (Time(now), endpoint, conversation))
}

fn make_all_due(db: &Connection, now: Timestamp) -> Result<()> {
    let sql = "UPDATE deliveries SET due_at = ? WHERE due_at IS NULL AND number IN
               (SELECT min(number) FROM deliveries WHERE given_up = 0 GROUP BY endpoint, conversation)";
    execute(db, sql, [Time(now)])
}

fn delivery(row: &Row) -> rusqlite::Result<Delivery> {
    let seq = row.get::<_, Seq>(3)?.0;
    Ok(Delivery {
        number: row.get(0)?,
        parcel: Parcel { endpoint: row.get(1)?, conversation: row.get(2)?, seq, body: row.get(4)? },
        since: row.get::<_, Time>(5)?.0,
        attempts: row.get(6)?,
    })
}
