//! What the models have been asked, by the hour.

use super::Hour;
use crate::Store;
use crate::error::Result;
use crate::sql::Row;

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
        self.report(move |db| db.all(SPENDING, (since.0,), spending)).await
    }

    /// The same for a turn that waits, which a long report must not hold up.
    pub async fn recent_spending(&self, since: Hour) -> Result<Vec<Spending>> {
        self.read(move |db| db.all(SPENDING, (since.0,), spending)).await
    }
}

const SPENDING: &str = "SELECT min(hour), checker, model, CAST(sum(calls) AS BIGINT), CAST(sum(input) AS BIGINT),
                               CAST(sum(cached) AS BIGINT), CAST(sum(output) AS BIGINT)
                        FROM tokens WHERE hour >= ? GROUP BY checker, model ORDER BY checker, model";

fn spending(row: &Row) -> Result<Spending> {
    let tokens = Tokens { calls: row.get(3)?, input: row.get(4)?, cached: row.get(5)?, output: row.get(6)? };
    Ok(Spending { hour: Hour(row.get(0)?), by_checker: row.get(1)?, model: row.get(2)?, tokens })
}
