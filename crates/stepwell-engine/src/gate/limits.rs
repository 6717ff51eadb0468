//! Limits on the sum of a tool's calls, in exact decimals.

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde_json::Value;
use stepwell_lang::Limit;
use stepwell_rules::{decimal, display};

use super::{Candidate, Check, Policy, Refusal};
use crate::{
    Claim, Effect, FailureKind, Reservation,
    turn::{Halt, Try, Turn},
};

impl Turn<'_> {
    /// Refuses, or gives the reason why staff must approve. With `leaves`, nothing else holds the call back, so its
    /// share of a limit that spans conversations is reserved.
    pub(super) fn check_limits(
        &self,
        candidate: &Candidate<'_>,
        approved: bool,
        leaves: bool,
    ) -> Try<Result<Option<String>, Refusal>> {
        if !self.checks(Check::Limits) {
            return Ok(Ok(None));
        }
        if let Some(name) = self.bad_amount(candidate) {
            return Ok(Err(refusal(format!("{name} must be a number, and not a negative one."))));
        }
        let (shared, local): (Vec<&Limit>, Vec<&Limit>) = limits_of(candidate).partition(|limit| limit.per.is_some());
        let mut exceeded: Vec<&Limit> = local.into_iter().filter(|limit| self.exceeds(limit, candidate)).collect();
        let passes = |exceeded: &[&Limit]| exceeded.iter().all(|limit| limit.approval_above && approved);
        if !shared.is_empty() && exceeded.iter().all(|limit| limit.approval_above) {
            let over = self.reserve(candidate, &shared, approved, leaves && passes(&exceeded))?;
            exceeded.extend(over.iter().filter_map(|&index| shared.get(index)));
        }
        let describe = |limit: &Limit| match &limit.parameter {
            Some(name) => format!("This goes over the limit of {} on {name}.", limit.max),
            None => format!("This goes over the limit of {} calls.", limit.max),
        };
        Ok(match exceeded.iter().find(|limit| !limit.approval_above) {
            Some(limit) => Err(refusal(describe(limit))),
            None => Ok(exceeded.first().filter(|_| !approved).map(|limit| describe(limit))),
        })
    }

    /// A negative amount would take money, and would make room under a limit.
    fn bad_amount<'c>(&self, candidate: &'c Candidate<'_>) -> Option<&'c str> {
        let tool = candidate.tool;
        let unbounded = tool.parameters.get("amount").filter(|amount| tool.writes && amount.is_numeric());
        let amount = unbounded.filter(|amount| amount.schema().get("minimum").is_none()).map(|_| "amount");
        let limited = limits_of(candidate).filter_map(|limit| limit.parameter.as_deref());
        let is_bad = |value: &Value| decimal(value).is_none_or(|amount| amount < Decimal::ZERO);
        // Left out, a limited amount would be the service's to choose.
        let mut names = limited.map(|name| (name, true)).chain(amount.map(|name| (name, false)));
        names.find(|(name, needed)| candidate.args.get(*name).map_or(*needed, is_bad)).map(|(name, _)| name)
    }

    fn since(&self, limit: &Limit) -> Option<Timestamp> {
        self.now.saturating_sub(limit.within?).ok()
    }

    fn exceeds(&self, limit: &Limit, candidate: &Candidate<'_>) -> bool {
        let (tool, since) = (&candidate.tool.name, self.since(limit));
        let calls = self.state.calls_of(tool).filter(|call| call.counts());
        let calls = calls.filter(|call| since.is_none_or(|since| call.at >= since));
        let made = calls.map(|call| share(limit, |name| call.args.get(name)));
        let drafted = self.drafts_before(candidate).map(|args| share(limit, |name| args.get(name)));
        let own = share(limit, |name| candidate.args.get(name));
        made.chain(drafted).try_fold(own, Decimal::checked_add).is_none_or(|sum| sum > limit.max)
    }

    /// The arguments of the tool's other drafts that would run before this call.
    fn drafts_before<'c>(&'c self, candidate: &'c Candidate<'_>) -> impl Iterator<Item = &'c crate::Values> {
        let replaced: Vec<_> = self.replaced_by_a_new_write().map(|draft| draft.call).collect();
        let drafts = self.state.tasks().flat_map(|(_, task)| &task.drafts);
        let earlier = drafts.filter(|draft| draft.tool == candidate.tool.name && draft.call < candidate.id);
        earlier
            .filter(move |draft| candidate.draft.is_some() || !replaced.contains(&draft.call))
            .map(|draft| &draft.args)
    }

    fn reserve(&self, candidate: &Candidate<'_>, limits: &[&Limit], approved: bool, keep: bool) -> Try<Vec<usize>> {
        let mut claims = Vec::new();
        for (limit, per) in limits.iter().filter_map(|limit| Some((limit, limit.per.as_ref()?))) {
            let holder = per.value(&self.scope(Some(&candidate.args)))?;
            if holder.is_null() {
                return Err(Halt::Fault(format!("A limit is per {}, which has no value.", per.source())));
            }
            let measure = limit.parameter.as_deref().unwrap_or("calls");
            claims.push(Claim {
                key: format!(
                    "{}\n{measure}\n{}",
                    candidate.tool.name,
                    stepwell_words::identifier_key(&display(&holder))
                ),
                amount: share(limit, |name| candidate.args.get(name)),
                max: limit.max,
                since: self.since(limit),
                may_exceed: approved && limit.approval_above,
            });
        }
        let reservation = Reservation { call: candidate.id, keep, claims };
        match self.scratch.reserved.get(&candidate.id) {
            Some((asked, exceeded)) if is_same_request(asked, &reservation) => Ok(exceeded.clone()),
            _ => Err(Effect::Reserve(reservation).into()),
        }
    }
}

fn limits_of<'c>(candidate: &'c Candidate<'_>) -> impl Iterator<Item = &'c Limit> {
    candidate.tool.limits.iter().chain(candidate.used.into_iter().flat_map(|used| &used.limits))
}

/// What one call adds to the limit's sum.
fn share<'a>(limit: &Limit, argument: impl Fn(&str) -> Option<&'a Value>) -> Decimal {
    match &limit.parameter {
        Some(name) => argument(name).and_then(decimal).unwrap_or_default(),
        None => Decimal::ONE,
    }
}

/// The clock moves between the request and its answer, so `since` is left out.
fn is_same_request(first: &Reservation, second: &Reservation) -> bool {
    let terms = |claim: &Claim| (claim.key.clone(), claim.amount, claim.max, claim.may_exceed);
    (first.call, first.keep) == (second.call, second.keep)
        && first.claims.iter().map(terms).eq(second.claims.iter().map(terms))
}

fn refusal(reason: String) -> Refusal {
    Refusal { reason, policy: Some(Policy { kind: FailureKind::Limit, gate: None, message: None, escalates: false }) }
}
