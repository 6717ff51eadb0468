//! Limits that conversations share. What the others had used is not on the record, only where a limit was met.

use std::collections::BTreeMap;

use stepwell_engine::{CallId, Claim, Reservation, Values};
use stepwell_rules::decimal;

#[derive(Default)]
pub(super) struct SharedLimits {
    asked: Vec<Claim>,
    kept: BTreeMap<CallId, Vec<Claim>>,
}

impl SharedLimits {
    /// `holds` are the recorded calls that were held back at this point, with their reasons.
    pub fn reserve(&mut self, reservation: Reservation, holds: Vec<(&Values, &str)>) -> Vec<usize> {
        let Reservation { call, keep, claims, .. } = reservation;
        let others = self.kept.iter().filter(|(other, _)| **other != call);
        let exceeds = |claim: &Claim| {
            let own = others.clone().filter_map(|(_, kept)| kept.iter().find(|kept| kept.key == claim.key));
            let total = own.fold(claim.amount, |total, kept| total.saturating_add(kept.amount));
            total > claim.max || holds.iter().any(|(args, reason)| was_met(claim, args, reason))
        };
        let exceeded: Vec<usize> = (0..claims.len()).filter(|index| exceeds(&claims[*index])).collect();
        self.asked.extend(claims.iter().cloned());
        if keep && exceeded.iter().all(|index| claims[*index].may_exceed) {
            self.kept.insert(call, claims);
        }
        exceeded
    }

    /// A call that failed gives its share back.
    pub fn release(&mut self, call: CallId) {
        self.kept.remove(&call);
    }

    /// Whether something was asked here that the other run did not ask, so that the record cannot answer it.
    pub fn goes_beyond(&self, other: &Self) -> bool {
        let same = |a: &Claim, b: &Claim| (&a.key, a.amount, a.max, a.since) == (&b.key, b.amount, b.max, b.since);
        self.asked.iter().any(|claim| !other.asked.iter().any(|theirs| same(claim, theirs)))
    }
}

/// The reason names this limit, and the call that was held back asked for no more than the claim does.
fn was_met(claim: &Claim, args: &Values, reason: &str) -> bool {
    let limited = args.iter().find(|(name, _)| reason.contains(&format!(" on {name}.")));
    let amount = limited.and_then(|(_, amount)| decimal(amount));
    reason.contains(&format!("limit of {} ", claim.max)) && amount.is_none_or(|amount| amount <= claim.amount)
}
