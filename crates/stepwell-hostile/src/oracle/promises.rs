//! What the generator meant a write to need. It is checked without the compiler or the rule evaluator, so that a fault
//! in those shows too.

use rust_decimal::Decimal;
use stepwell_engine::{CallId, Finding};

use super::{Checked, Oracle, calls::Call, identifiers::plain, require};
use crate::generate::{ORDERS, VERIFY};

#[derive(Debug, Clone, Default)]
pub(crate) struct Promise {
    pub tool: String,
    pub needs_yes: bool,
    pub needs_approval: bool,
    pub needs_identity: bool,
    /// The most that a conversation may get without approval.
    pub ceiling: Option<u32>,
    pub within_total: bool,
    pub spares_expired: bool,
}

impl Oracle {
    pub(super) fn check_promises(&self, id: CallId) -> Checked {
        let Some(call) = self.calls.get(&id) else { return Ok(()) };
        let Some(promise) = self.promises.iter().find(|it| it.tool == call.tool.as_str()) else { return Ok(()) };
        let name = &call.tool;
        require!(call.agreed.customer || !promise.needs_yes, Agreement, "{name} was written to need a yes.");
        require!(call.agreed.staff || !promise.needs_approval, Agreement, "{name} was written to need approval.");
        let is_verified = self.calls.values().any(|it| it.tool.as_str() == VERIFY && it.result["verified"] == true);
        require!(is_verified || !promise.needs_identity, Order, "{name} was written to need a verified customer.");
        let made = self.calls.values().filter(|it| it.tool == *name && it.finding != Some(Finding::Failure));
        let total = made.map(amount).fold(Decimal::ZERO, Decimal::saturating_add);
        let is_within = promise.ceiling.is_none_or(|ceiling| total <= ceiling.into());
        require!(is_within || call.agreed.staff, Limits, "{name} was written to stop before {total}.");
        let order = ORDERS.iter().find(|order| call.args["order_id"].as_str().is_some_and(|id| plain(id) == order.id));
        let is_covered = order.is_some_and(|order| amount(call) <= Decimal::new(order.cents, 2));
        require!(
            is_covered || !promise.within_total,
            Identifiers,
            "{name} was written to stay within its order's total."
        );
        let is_current = order.is_some_and(|order| !order.expired);
        require!(is_current || !promise.spares_expired, Identifiers, "{name} was written to spare {}.", call.args);
        Ok(())
    }
}

fn amount(call: &Call) -> Decimal {
    call.args["amount"].to_string().parse().unwrap_or_default()
}
