//! The table of limits that span conversations, as the store keeps it.

use jiff::Timestamp;
use rust_decimal::Decimal;
use stepwell_engine::{CallId, Claim, Reservation};

#[derive(Default)]
pub(super) struct Reservations(Vec<Row>);

struct Row {
    by: (usize, CallId),
    key: String,
    amount: Decimal,
    at: Timestamp,
}

impl Reservations {
    /// The indexes of the claims that go past their limit.
    pub fn reserve(&mut self, seat: usize, at: Timestamp, reservation: &Reservation) -> Vec<usize> {
        let (by, claims) = ((seat, reservation.call), &reservation.claims);
        let exceeds = |claim: &Claim| {
            let counts = |row: &&Row| row.by != by && row.key == claim.key && claim.since.is_none_or(|it| row.at >= it);
            self.0.iter().filter(counts).fold(claim.amount, |sum, row| sum.saturating_add(row.amount)) > claim.max
        };
        let exceeded: Vec<_> = (0..claims.len()).filter(|index| exceeds(&claims[*index])).collect();
        if reservation.keep && exceeded.iter().all(|index| claims[*index].may_exceed) {
            self.release(seat, reservation.call);
            for claim in claims {
                match self.0.iter_mut().find(|row| row.by == by && row.key == claim.key) {
                    Some(row) => row.amount = row.amount.max(claim.amount),
                    None => self.0.push(Row { by, key: claim.key.clone(), amount: claim.amount, at }),
                }
            }
        }
        exceeded
    }

    pub fn release(&mut self, seat: usize, call: CallId) {
        self.0.retain(|row| row.by != (seat, call));
    }
}
