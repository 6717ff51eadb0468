//! The counters that all conversations share.

use std::collections::BTreeMap;

use super::{Spending, Tokens};
use crate::error::Result;
use crate::sql::Db;

/// On PostgreSQL a row stays locked until its commit is on disk, so each counter is spread over this many.
const LANES: i64 = 32;

/// The hour, state, procedure, release and step.
pub(super) type RunKey = (i64, String, String, String, String);

/// What one commit adds. The rows are taken in one order, so that two commits never wait for each other.
#[derive(Default)]
pub(crate) struct Counts {
    runs: BTreeMap<RunKey, i64>,
    tokens: BTreeMap<(i64, bool, String), [u32; 4]>,
}

impl Counts {
    pub(super) fn count(&mut self, key: RunKey, runs: i64) {
        *self.runs.entry(key).or_default() += runs;
    }

    pub fn spend(&mut self, Spending { hour, by_checker, model, tokens }: &Spending) {
        let Tokens { calls, input, cached, output } = *tokens;
        let sums = self.tokens.entry((hour.0, *by_checker, model.clone())).or_default();
        // A provider's count is not trusted so far that an overflow could fail the turn.
        for (sum, more) in sums.iter_mut().zip([calls, input, cached, output]) {
            *sum = sum.saturating_add(more.try_into().unwrap_or(u32::MAX));
        }
    }

    pub fn add_up(self, db: &Db, conversation: i64) -> Result<()> {
        let lane = db.either(0, conversation % LANES);
        for ((hour, state, procedure, release, step), runs) in self.runs.iter().filter(|(_, runs)| **runs != 0) {
            let sql = "INSERT INTO run_counts VALUES (?, ?, ?, ?, ?, ?, ?)
                       ON CONFLICT (hour, state, procedure, release, step, lane)
                       DO UPDATE SET runs = run_counts.runs + excluded.runs";
            db.execute(sql, (hour, state, procedure, release, step, lane, runs))?;
            if *runs < 0 {
                let sql = "DELETE FROM run_counts
                           WHERE (hour, state, procedure, release, step, lane, runs) = (?, ?, ?, ?, ?, ?, 0)";
                db.execute(sql, (hour, state, procedure, release, step, lane))?;
            }
        }
        self.tokens.iter().try_for_each(|((hour, by_checker, model), [calls, input, cached, output])| {
            let sql = "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                       ON CONFLICT (hour, checker, model, lane) DO UPDATE
                       SET calls = tokens.calls + excluded.calls, input = tokens.input + excluded.input,
                           cached = tokens.cached + excluded.cached, output = tokens.output + excluded.output";
            db.execute(sql, (hour, by_checker, model, lane, calls, input, cached, output))
        })
    }
}
