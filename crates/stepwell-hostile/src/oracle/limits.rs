//! Sums what each tool has been asked for, within a conversation and across them.

use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use serde_json::Value;
use stepwell_engine::{CallId, Finding};
use stepwell_lang::{Limit, ToolName};

use super::{Checked, Oracle, breach, calls::Starting, require};
use crate::Guarantee;

/// A share is reserved a moment before its call starts, so it leaves a window that much earlier.
const RESERVED_AHEAD: SignedDuration = SignedDuration::from_mins(1);

/// The calls under a limit with `per`, from all conversations that run side by side.
#[derive(Default)]
pub(crate) struct Spending(Vec<Spent>);

struct Spent {
    by: (usize, CallId),
    tool: ToolName,
    /// The value of each `per`.
    owners: Vec<String>,
    args: Value,
    at: Timestamp,
}

impl Spending {
    pub(super) fn release(&mut self, conversation: usize, call: CallId) {
        self.0.retain(|spent| spent.by != (conversation, call));
    }
}

impl Oracle {
    pub(super) fn check_limits(&self, call: &Starting, spending: &mut Spending) -> Checked {
        let name = &call.tool.name;
        let mut owners = Vec::new();
        for limit in call.tool.limits.iter().chain(call.used.iter().flat_map(|used| &used.limits)) {
            let unfit =
                || breach(Guarantee::Limits, format!("{name} ran with {}, which its limit cannot count.", call.json));
            let amount = share(limit, call.json).filter(|amount| *amount >= Decimal::ZERO).ok_or_else(unfit)?;
            let owner =
                limit.per.as_ref().map(|per| per.text(&self.view(Some(call.json)))).transpose().map_err(|_| unfit())?;
            let earlier: Vec<(&Value, Timestamp)> = match &owner {
                Some(owner) => {
                    let shared = spending.0.iter().filter(|it| it.tool == *name && it.owners.contains(owner));
                    shared.map(|it| (&it.args, it.at)).collect()
                }
                None => {
                    let own = self.calls.values().filter(|it| it.tool == *name && it.finding != Some(Finding::Failure));
                    own.map(|it| (&it.args, it.at)).collect()
                }
            };
            let is_recent =
                |at| limit.within.is_none_or(|within| self.now.duration_since(at) + RESERVED_AHEAD < within);
            let shares =
                earlier.into_iter().filter(|(_, at)| is_recent(*at)).filter_map(|(args, _)| share(limit, args));
            let total = shares.fold(amount, Decimal::saturating_add);
            let is_allowed = total <= limit.max || (limit.approval_above && call.agreed.staff);
            require!(is_allowed, Limits, "{name} has reached {total}, past its limit of {}.", limit.max);
            owners.extend(owner);
        }
        if !owners.is_empty() {
            let by = (self.conversation, call.id);
            spending.0.push(Spent { by, tool: name.clone(), owners, args: call.json.clone(), at: self.now });
        }
        Ok(())
    }
}

fn share(limit: &Limit, args: &Value) -> Option<Decimal> {
    match &limit.parameter {
        Some(name) => args.get(name).map_or(Some(Decimal::ZERO), stepwell_rules::decimal),
        None => Some(Decimal::ONE),
    }
}
