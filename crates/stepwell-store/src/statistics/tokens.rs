//! What the models have been asked, by the hour.

use rusqlite::{Connection, Row};

use super::Hour;
use crate::Store;
use crate::column::Seq;
use crate::error::Result;
use crate::store::{all, execute};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tokens {
    pub calls: u64,
    /// Cached ones included.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Spending {
    /// Of a sum, the earliest.
    pub hour: Hour,
    pub by_checker: bool,
    pub model: String,
    pub tokens: Tokens,
}

impl Store {
    /// The sum for each model and role, from the hour `since` on. The agent's come first.
    pub async fn spending(&self, since: Hour) -> Result<Vec<Spending>> {
        let sql = "SELECT min(hour), checker, model, sum(calls), sum(input), sum(cached), sum(output)
                   FROM tokens WHERE hour >= ? GROUP BY checker, model ORDER BY checker, model";
        self.report(move |db| all(db, sql, [since.0], spending)).await
    }
}

fn spending(row: &Row) -> rusqlite::Result<Spending> {
    let sum = |column| row.get::<_, Seq>(column).map(|sum| sum.0);
    let tokens = Tokens { calls: sum(3)?, input: sum(4)?, cached: sum(5)?, output: sum(6)? };
    Ok(Spending { hour: Hour(row.get(0)?), by_checker: row.get(1)?, model: row.get(2)?, tokens })
}

pub(crate) fn spend(db: &Connection, Spending { hour, by_checker, model, tokens }: &Spending) -> Result<()> {
    let sql =
        "INSERT INTO tokens (hour, checker, model, calls, input, cached, output) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
               ON CONFLICT DO UPDATE
               SET calls = calls + ?4, input = input + ?5, cached = cached + ?6, output = output + ?7";
    // A provider's count is not trusted so far that an overflow could fail the turn.
    let [calls, input, cached, output] =
        [tokens.calls, tokens.input, tokens.cached, tokens.output].map(|n| u32::try_from(n).unwrap_or(u32::MAX));
    execute(db, sql, (hour.0, by_checker, model, calls, input, cached, output))
}
