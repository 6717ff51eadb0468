//! Limits that several conversations share.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::Connection;
use rust_decimal::Decimal;

use crate::Store;
use crate::column::{Amount, Time};
use crate::error::Result;
use crate::store::{all, execute};

/// What one call would use of the shared limits.
#[derive(Debug, Clone, PartialEq)]
pub struct Reservation {
    pub conversation: String,
    pub call: u32,
    pub at: Timestamp,
    /// False only asks.
    pub keep: bool,
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub key: String,
    pub amount: Decimal,
    pub max: Decimal,
    /// Reservations made at this time or later count. Without it, all do.
    pub since: Option<Timestamp>,
    /// The reservation is kept even if this claim goes over its `max`.
    pub may_exceed: bool,
}

impl Store {
    /// The indexes of the claims that go over their `max`, with what other calls have reserved under the same key.
    ///
    /// With `keep`, and unless one of those may not exceed, the claims replace this call's earlier ones in the same
    /// transaction. Claims that share a key are stored once, at the largest amount.
    pub async fn reserve(&self, reservation: Reservation) -> Result<Vec<usize>> {
        self.write(move |db| {
            let mut exceeded = Vec::new();
            for (index, claim) in reservation.claims.iter().enumerate() {
                if exceeds(db, &reservation, claim)? {
                    exceeded.push(index);
                }
            }
            if reservation.keep && exceeded.iter().all(|index| reservation.claims[*index].may_exceed) {
                keep(db, &reservation)?;
            }
            Ok(exceeded)
        })
        .await
    }
}

fn exceeds(db: &Connection, reservation: &Reservation, claim: &Claim) -> Result<bool> {
    let sql = "SELECT amount FROM reservations WHERE key = ? AND at >= ? AND NOT (conversation = ? AND call = ?)";
    let params = (&claim.key, Time(claim.since.unwrap_or(Timestamp::MIN)), &reservation.conversation, reservation.call);
    let reserved = all(db, sql, params, |row| Ok(row.get::<_, Amount>(0)?.0))?;
    let total = reserved.into_iter().try_fold(claim.amount, Decimal::checked_add);
    Ok(total.is_none_or(|total| total > claim.max))
}

fn keep(db: &Connection, reservation: &Reservation) -> Result<()> {
    let mut amounts = BTreeMap::new();
    for claim in &reservation.claims {
        let amount = amounts.entry(&claim.key).or_insert(claim.amount);
        *amount = claim.amount.max(*amount);
    }
    release(db, &reservation.conversation, reservation.call)?;
    amounts.into_iter().try_for_each(|(key, amount)| {
        let sql = "INSERT INTO reservations (conversation, call, key, amount, at) VALUES (?, ?, ?, ?, ?)";
        execute(db, sql, (&reservation.conversation, reservation.call, key, Amount(amount), Time(reservation.at)))
    })
}

pub(crate) fn release(db: &Connection, conversation: &str, call: u32) -> Result<()> {
    execute(db, "DELETE FROM reservations WHERE conversation = ? AND call = ?", (conversation, call))
}
