//! Where each run stands, and how many stand there.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row};

use super::Hour;
use crate::Store;
use crate::error::Result;
use crate::store::{all, execute, first};

/// The next move is the customer's.
pub const OPEN: &str = "open";
/// For staff, or for an outside event.
pub const WAITING: &str = "waiting";
/// Open, and a whole clock hour has passed with no move. It is never stored, since the customer may come back.
pub const SILENT: &str = "silent";

/// A row's state at the hour `:now`.
pub(super) const STATE: &str = "iif(state = 'open' AND hour < :now - 1, 'silent', state)";

#[derive(Debug, Clone, PartialEq)]
pub struct RunMark {
    /// When it last moved.
    pub hour: Hour,
    pub procedure: String,
    /// The one that it is first stored with stands.
    pub release: String,
    pub step: String,
    /// Its outcome, [`OPEN`] or [`WAITING`].
    pub state: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RunCount {
    pub procedure: String,
    pub release: String,
    pub step: String,
    pub state: String,
    pub runs: u32,
}

/// The same runs, counted in two ways.
#[derive(Debug, Clone, PartialEq)]
pub struct RunCounts {
    /// With their state.
    pub by_hour: Vec<(Hour, String, u32)>,
    pub by_step: Vec<RunCount>,
}

impl Store {
    /// The runs that last moved in the hour `since` or later.
    pub async fn run_counts(&self, since: Hour, now: Hour, procedure: Option<String>) -> Result<RunCounts> {
        self.report(move |db| {
            let from = "FROM run_counts WHERE hour >= :since AND (:procedure IS NULL OR procedure = :procedure)";
            let params = rusqlite::named_params! {":since": since.0, ":now": now.0, ":procedure": procedure};
            let hours = format!("SELECT hour, {STATE}, sum(runs) {from} GROUP BY hour, state");
            let steps = format!("SELECT procedure, release, step, {STATE}, sum(runs) {from} GROUP BY 3, 4, 1, 2");
            Ok(RunCounts {
                by_hour: all(db, &hours, params, |row| Ok((Hour(row.get(0)?), row.get(1)?, row.get(2)?)))?,
                by_step: all(db, &steps, params, run_count)?,
            })
        })
        .await
    }

    /// The number under which each release was last published.
    pub async fn release_numbers(&self) -> Result<BTreeMap<String, u32>> {
        let sql = "SELECT release, max(number) FROM publications GROUP BY release";
        Ok(self.report(|db| all(db, sql, [], |row| Ok((row.get(0)?, row.get(1)?)))).await?.into_iter().collect())
    }
}

fn run_count(row: &Row) -> rusqlite::Result<RunCount> {
    Ok(RunCount {
        procedure: row.get(0)?,
        release: row.get(1)?,
        step: row.get(2)?,
        state: row.get(3)?,
        runs: row.get(4)?,
    })
}

/// Moves the run from the count that it was in to the one that it is in now.
pub(crate) fn mark_run(db: &Connection, conversation: i64, number: u32, mark: &RunMark) -> Result<()> {
    let sql = "SELECT hour, state, procedure, release, step FROM runs WHERE conversation = ? AND number = ?";
    let old: Option<Key> = first(db, sql, (conversation, number), |row| row.try_into())?;
    old.iter().try_for_each(|old| uncount(db, old))?;
    let release = old.as_ref().map_or(&mark.release, |(_, _, _, release, _)| release);
    let RunMark { hour: Hour(hour), state, procedure, step, .. } = mark;
    let sql = "REPLACE INTO runs (conversation, number, hour, state, procedure, release, step)
               VALUES (?, ?, ?, ?, ?, ?, ?)";
    execute(db, sql, (conversation, number, hour, state, procedure, release, step))?;
    let sql = "INSERT INTO run_counts (hour, state, procedure, release, step, runs) VALUES (?, ?, ?, ?, ?, 1)
               ON CONFLICT DO UPDATE SET runs = runs + 1";
    execute(db, sql, (hour, state, procedure, release, step))
}

/// The key of `run_counts`.
type Key = (i64, String, String, String, String);

fn uncount(db: &Connection, (hour, state, procedure, release, step): &Key) -> Result<()> {
    let key = (hour, state, procedure, release, step);
    let lower = "UPDATE run_counts SET runs = runs - 1
                 WHERE (hour, state, procedure, release, step) = (?, ?, ?, ?, ?) AND runs > 1";
    if db.prepare_cached(lower)?.execute(key)? > 0 {
        return Ok(());
    }
    execute(db, "DELETE FROM run_counts WHERE (hour, state, procedure, release, step) = (?, ?, ?, ?, ?)", key)
}
