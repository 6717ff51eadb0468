//! Limits that several conversations share.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rust_decimal::Decimal;

use crate::Store;
use crate::error::{Result, StoreError};
use crate::sql::{Db, digest};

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
        match reservation.keep {
            true => self.write_apart(move |db| reserve(db, &reservation)).await,
            false => self.read(move |db| reserve(db, &reservation)).await,
        }
    }

    /// Reserves unless the conversation has events after `seq`: a node that lost its turn must not replace the claims of
    /// the one that took it over.
    pub async fn reserve_at(&self, seq: u64, reservation: Reservation) -> Result<Vec<usize>> {
        self.write_apart(move |db| {
            db.lock(&reservation.conversation)?;
            let sql = "SELECT 1 FROM conversations WHERE id = ? AND last_seq = ?";
            if db.any(sql, (&reservation.conversation, seq))? {
                reserve(db, &reservation)
            } else {
                Err(StoreError::Conflict)
            }
        })
        .await
    }
}

fn reserve(db: &Db, reservation: &Reservation) -> Result<Vec<usize>> {
    // In one order, so that two nodes never wait for each other.
    let keys = BTreeSet::from_iter(reservation.claims.iter().filter(|_| reservation.keep).map(|claim| &claim.key));
    keys.into_iter().try_for_each(|key| db.lock(&format!("limit {key}")))?;
    let mut exceeded = Vec::new();
    for (index, claim) in reservation.claims.iter().enumerate() {
        if exceeds(db, reservation, claim)? {
            exceeded.push(index);
        }
    }
    if reservation.keep && exceeded.iter().all(|index| reservation.claims[*index].may_exceed) {
        keep(db, reservation)?;
    }
    Ok(exceeded)
}

fn exceeds(db: &Db, reservation: &Reservation, claim: &Claim) -> Result<bool> {
    let sql = "SELECT amount FROM reservations WHERE key = ? AND at >= ? AND NOT (conversation = ? AND call = ?)";
    let params =
        (digest(&claim.key), claim.since.unwrap_or(Timestamp::MIN), &reservation.conversation, reservation.call);
    let reserved = db.all(sql, params, |row| row.get(0))?;
    let total = reserved.into_iter().try_fold(claim.amount, Decimal::checked_add);
    Ok(total.is_none_or(|total| total > claim.max))
}

fn keep(db: &Db, reservation: &Reservation) -> Result<()> {
    let mut amounts = BTreeMap::new();
    for claim in &reservation.claims {
        let amount = amounts.entry(&claim.key).or_insert(claim.amount);
        *amount = claim.amount.max(*amount);
    }
    release(db, &reservation.conversation, reservation.call)?;
    amounts.into_iter().try_for_each(|(key, amount)| {
        let sql = "INSERT INTO reservations (conversation, call, key, amount, at) VALUES (?, ?, ?, ?, ?)";
        db.execute(sql, (&reservation.conversation, reservation.call, digest(key), amount, reservation.at))
    })
}

pub(crate) fn release(db: &Db, conversation: &str, call: u32) -> Result<()> {
    db.execute("DELETE FROM reservations WHERE conversation = ? AND call = ?", (conversation, call))
}
