//! Where each run stands, and how many stand there.

use std::collections::BTreeMap;

use super::{Counts, Hour, counts::RunKey};
use crate::Store;
use crate::error::Result;
use crate::sql::{Db, Row};

/// The next move is the customer's.
pub const OPEN: &str = "open";
/// For staff, or for an outside event.
pub const WAITING: &str = "waiting";
/// Open, and a whole clock hour has passed with no move. It is never stored, since the customer may come back.
pub const SILENT: &str = "silent";

/// A row's state at the hour in the first parameter.
pub(super) const STATE: &str = "CASE WHEN state = 'open' AND hour + 1 < ?1 THEN 'silent' ELSE state END";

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
            let from = "CAST(sum(runs) AS BIGINT) FROM run_counts
                        WHERE hour >= ?2 AND (CAST(?3 AS TEXT) IS NULL OR procedure = ?3)";
            let by = |columns| format!("GROUP BY {columns} HAVING sum(runs) > 0 ORDER BY {columns}");
            let params = (now.0, since.0, &procedure);
            let hours = format!("SELECT hour, {STATE}, {from} {}", by("hour, state"));
            let steps = format!("SELECT procedure, release, step, {STATE}, {from} {}", by("3, 4, 1, 2"));
            Ok(RunCounts {
                by_hour: db.all(&hours, params, |row| Ok((Hour(row.get(0)?), row.get(1)?, row.get(2)?)))?,
                by_step: db.all(&steps, params, run_count)?,
            })
        })
        .await
    }

    /// The number under which each release was last published.
    pub async fn release_numbers(&self) -> Result<BTreeMap<String, u32>> {
        let sql = "SELECT release, max(number) FROM publications GROUP BY release";
        Ok(self.report(|db| db.all(sql, (), |row| Ok((row.get(0)?, row.get(1)?)))).await?.into_iter().collect())
    }
}

fn run_count(row: &Row) -> Result<RunCount> {
    Ok(RunCount {
        procedure: row.get(0)?,
        release: row.get(1)?,
        step: row.get(2)?,
        state: row.get(3)?,
        runs: row.get(4)?,
    })
}

/// Moves the run from the count that it was in to the one that it is in now.
pub(crate) fn mark_run(db: &Db, conversation: i64, number: u32, mark: &RunMark, counts: &mut Counts) -> Result<()> {
    let sql = "SELECT hour, state, procedure, release, step FROM runs WHERE conversation = ? AND number = ?";
    let key = |row: &Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?));
    let old: Option<RunKey> = db.first(sql, (conversation, number), key)?;
    let release = old.as_ref().map_or(&mark.release, |(_, _, _, release, _)| release);
    let RunMark { hour: Hour(hour), state, procedure, step, .. } = mark;
    let sql = "INSERT INTO runs (conversation, number, hour, state, procedure, release, step)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
               ON CONFLICT (conversation, number) DO UPDATE
               SET hour = excluded.hour, state = excluded.state, procedure = excluded.procedure, step = excluded.step";
    db.execute(sql, (conversation, number, hour, state, procedure, release, step))?;
    counts.count((*hour, (*state).to_owned(), procedure.clone(), release.clone(), step.clone()), 1);
    old.into_iter().for_each(|old| counts.count(old, -1));
    Ok(())
}
