//! Which conversations have a timer to attend to.

use jiff::Timestamp;

use crate::Store;
use crate::column::Time;
use crate::error::Result;
use crate::store::{all, first};

impl Store {
    /// Earliest first. A conversation stays due until a commit moves or clears its `wake_at`.
    pub async fn due(&self, now: Timestamp, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM conversations WHERE wake_at <= ? ORDER BY wake_at LIMIT ?";
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.read(move |db| all(db, sql, (Time(now), limit), |row| row.get(0))).await
    }

    pub async fn next_wake(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT wake_at FROM conversations WHERE wake_at IS NOT NULL ORDER BY wake_at LIMIT 1";
        self.read(|db| first(db, sql, [], |row| Ok(row.get::<_, Time>(0)?.0))).await
    }
}
