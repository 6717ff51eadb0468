//! What is still to be sent to other systems. It is filled from the commits, in their order, so no turn pays for it.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::Store;
use crate::error::Result;
use crate::sql::{Db, Row};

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
        self.write(move |db| db.execute(sql, (batch,))).await
    }

    /// Deliveries that are queued stay.
    pub async fn stop_outbox(&self) -> Result<()> {
        self.write(|db| db.execute("DELETE FROM outbox_until", ())).await
    }

    /// Some of the commits after `batch`, in order.
    pub async fn unsent(&self, batch: i64) -> Result<Vec<Unsent>> {
        let last = self.last_batch().await?;
        let sql = "SELECT b.number, c.id,
                          (SELECT events FROM batches WHERE conversation = c.number ORDER BY last_seq LIMIT 1), b.events
                   FROM batches b JOIN conversations c ON c.number = b.conversation
                   WHERE b.number > ? AND b.number <= ? ORDER BY b.number LIMIT ?";
        let unsent = |row: &Row| {
            Ok(Unsent { batch: row.get(0)?, conversation: row.get(1)?, opening: row.get(2)?, events: row.get(3)? })
        };
        self.read(move |db| db.all(sql, (batch, last, BATCHES_AT_ONCE), unsent)).await
    }

    /// Queues the parcels of the commits after `from`, up to `to`, unless another process has done so.
    pub async fn fill_outbox(&self, (from, to): (i64, i64), parcels: Vec<Parcel>, now: Timestamp) -> Result<()> {
        let sql = "INSERT INTO deliveries (endpoint, conversation, seq, body, since)
                   SELECT ?, id, ?, ?, ? FROM conversations WHERE id = ?";
        self.write(move |db| {
            if until(db)? != Some(from) {
                return Ok(());
            }
            let conversations = BTreeSet::from_iter(parcels.iter().map(|parcel| &parcel.conversation));
            conversations.into_iter().try_for_each(|conversation| db.lock(conversation))?;
            for Parcel { endpoint, conversation, seq, body } in &parcels {
                db.execute(sql, (endpoint, seq, body, now, conversation))?;
                make_first_due(db, endpoint, conversation, now)?;
            }
            db.execute("UPDATE outbox_until SET batch = ?", (to,))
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
        let (look, endpoint) = ((endpoint.to_owned(), now, most), endpoint.to_owned());
        if !self.read(move |db| db.any(due, look)).await? {
            return Ok(Vec::new());
        }
        self.write_apart(move |db| {
            let sql = format!(
                "WITH taken AS MATERIALIZED ({due} {})
                 UPDATE deliveries SET due_at = ?4 WHERE number IN (SELECT number FROM taken)
                 RETURNING number, endpoint, conversation, seq, body, since, attempts",
                db.skip_locked()
            );
            db.all(&sql, (endpoint, now, most, lease), delivery)
        })
        .await
    }

    pub async fn settle_delivery(&self, delivery: Delivery, attempt: Attempt, now: Timestamp) -> Result<()> {
        let failed =
            "UPDATE deliveries SET attempts = attempts + 1, error = ?, due_at = ?, given_up = ? WHERE number = ?";
        self.write_apart(move |db| {
            db.lock(&delivery.parcel.conversation)?;
            let number = delivery.number;
            match &attempt {
                Attempt::Delivered => db.execute("DELETE FROM deliveries WHERE number = ?", (number,)),
                Attempt::Failed { error, again_at } => db.execute(failed, (error, *again_at, false, number)),
                Attempt::GivenUp { error } => db.execute(failed, (error, None::<Timestamp>, true, number)),
            }?;
            make_first_due(db, &delivery.parcel.endpoint, &delivery.parcel.conversation, now)
        })
        .await
    }

    /// Switches every endpoint on, and makes every delivery due as if it were new.
    pub async fn retry_deliveries(&self, now: Timestamp) -> Result<()> {
        self.write(move |db| {
            db.execute("DELETE FROM gone_endpoints", ())?;
            db.execute("UPDATE deliveries SET given_up = 0, attempts = 0, due_at = NULL, since = ?", (now,))?;
            make_all_due(db, now)
        })
        .await
    }

    /// Deletes the deliveries that were queued before `before`.
    pub async fn forget_deliveries(&self, before: Timestamp) -> Result<()> {
        let old = "SELECT 1 FROM deliveries WHERE since < ? LIMIT 1";
        if !self.read(move |db| db.any(old, (before,))).await? {
            return Ok(());
        }
        self.write(move |db| {
            db.execute("DELETE FROM deliveries WHERE since < ?", (before,))?;
            make_all_due(db, before)
        })
        .await
    }

    pub async fn backlog(&self, endpoint: &str) -> Result<Backlog> {
        let sql = "SELECT count(*) FILTER (WHERE given_up = 0), count(*) FILTER (WHERE given_up = 1),
                          (SELECT error FROM deliveries WHERE endpoint = ?1 AND error IS NOT NULL
                           ORDER BY number DESC LIMIT 1)
                   FROM deliveries WHERE endpoint = ?1";
        let backlog = |row: &Row| Ok(Backlog { waiting: row.get(0)?, given_up: row.get(1)?, last_error: row.get(2)? });
        let endpoint = endpoint.to_owned();
        self.report(move |db| db.one(sql, (endpoint,), backlog)).await
    }

    pub async fn mark_gone(&self, endpoint: &str, settings: &str) -> Result<()> {
        let sql = "INSERT INTO gone_endpoints VALUES (?, ?)
                   ON CONFLICT (endpoint) DO UPDATE SET settings = excluded.settings";
        let row = (endpoint.to_owned(), settings.to_owned());
        self.write(move |db| db.execute(sql, row)).await
    }

    /// Whether the endpoint was marked as gone under these very settings.
    pub async fn is_gone(&self, endpoint: &str, settings: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM gone_endpoints WHERE endpoint = ? AND settings = ?";
        let row = (endpoint.to_owned(), settings.to_owned());
        self.read(move |db| db.any(sql, row)).await
    }
}

fn until(db: &Db) -> Result<Option<i64>> {
    db.first("SELECT batch FROM outbox_until", (), |row| row.get(0))
}

fn make_first_due(db: &Db, endpoint: &str, conversation: &str, now: Timestamp) -> Result<()> {
    let sql = "UPDATE deliveries SET due_at = ? WHERE due_at IS NULL AND number =
               (SELECT min(number) FROM deliveries WHERE endpoint = ? AND given_up = 0 AND conversation = ?)";
    db.execute(sql, (now, endpoint, conversation))
}

fn make_all_due(db: &Db, now: Timestamp) -> Result<()> {
    let sql = "UPDATE deliveries SET due_at = ? WHERE due_at IS NULL AND number IN
               (SELECT min(number) FROM deliveries WHERE given_up = 0 GROUP BY endpoint, conversation)";
    db.execute(sql, (now,))
}

fn delivery(row: &Row) -> Result<Delivery> {
    let seq = row.get(3)?;
    Ok(Delivery {
        number: row.get(0)?,
        parcel: Parcel { endpoint: row.get(1)?, conversation: row.get(2)?, seq, body: row.get(4)? },
        since: row.get(5)?,
        attempts: row.get(6)?,
    })
}
