//! What one way to a call knows, and whether that is as good as some other guard.

use stepwell_rules::{Template, decimal};

use super::formula::Formula;
use crate::{
    Limit,
    proof::{Condition, Guard, Party, Prerequisite},
    spelling::spelled_value,
};

/// How many times a comparison may split into "if this holds" and "if it does not".
const MOST_CASES: usize = 512;

#[derive(Clone)]
pub(super) struct Held<'g> {
    /// All but the conditions.
    guards: Vec<&'g Guard>,
    conditions: Vec<&'g Guard>,
    /// All conditions, and those that are current.
    checked: Formula,
    current: Formula,
    /// The conditions that pick out one case of the way.
    pub case: Vec<Condition>,
}

/// A case of a new way that is as safe as no old way, and what the nearest old way had that it lacks.
pub(super) struct Shortfall<'g> {
    pub case: Vec<Condition>,
    pub lacking: Vec<&'g Guard>,
}

impl<'g> Held<'g> {
    pub fn new(guards: Vec<&'g Guard>) -> Self {
        let (conditions, others) = guards.iter().partition(|guard| matches!(guard, Guard::Condition(_)));
        let none = || Formula::All(Vec::new());
        let mut held = Self { guards: others, conditions, checked: none(), current: none(), case: Vec::new() };
        for guard in guards {
            match guard {
                Guard::Condition(condition) => held.assume(condition),
                Guard::Prerequisite(step) if step.only_if.is_none() && !step.waived => held.guards.push(&step.done),
                _ => {}
            }
        }
        held
    }

    fn assume(&mut self, condition: &Condition) {
        let formula = Formula::of(condition);
        for known in [Some(&mut self.checked), condition.current.then_some(&mut self.current)].into_iter().flatten() {
            if let Formula::All(parts) = known {
                parts.push(formula.clone());
            }
        }
    }

    fn knows(&self, condition: &Condition) -> bool {
        (if condition.current { &self.current } else { &self.checked }).implies(&Formula::of(condition))
    }

    fn rules_out(&self, guard: &Guard) -> bool {
        matches!(guard, Guard::Condition(condition) if self.knows(&Condition { current: false, ..condition.opposite() }))
    }

    pub fn ensures(&self, wanted: &Guard) -> bool {
        let by_conditions = match wanted {
            Guard::Condition(condition) => self.knows(condition),
            Guard::ApprovalWhen(when) => self.knows(&when.opposite()),
            Guard::Prerequisite(_) => self.conditions.iter().any(|guard| is_as_tight(guard, wanted)),
            _ => false,
        };
        by_conditions || self.guards.iter().any(|guard| is_as_tight(guard, wanted))
    }

    /// `None` if in every case this way has all the guards of one of the old ways.
    pub fn shortfall<'o>(&self, old_ways: &[Vec<&'o Guard>]) -> Option<Shortfall<'o>> {
        let (mut open, mut splits) = (vec![self.clone()], 0);
        while let Some(held) = open.pop() {
            let lacks = |way: &Vec<&'o Guard>| way.iter().copied().filter(|guard| !held.ensures(guard)).collect();
            let lacking: Vec<Vec<&Guard>> = old_ways.iter().map(lacks).collect();
            if lacking.iter().any(Vec::is_empty) {
                continue;
            }
            let may_be_met = |lacking: &&Vec<&Guard>| {
                lacking.iter().all(|guard| matches!(guard, Guard::Condition(_)) && !held.rules_out(guard))
            };
            match lacking.iter().find(may_be_met).and_then(|lacking| lacking.first()) {
                Some(Guard::Condition(condition)) if splits < MOST_CASES && old_ways.len() > 1 => {
                    splits += 1;
                    open.extend([held.in_case(condition), held.in_case(&condition.opposite())]);
                }
                _ => {
                    let distance = |lacking: &Vec<&Guard>| {
                        (lacking.iter().filter(|guard| held.rules_out(guard)).count(), lacking.len())
                    };
                    return Some(Shortfall { lacking: lacking.into_iter().min_by_key(distance)?, case: held.case });
                }
            }
        }
        None
    }

    fn in_case(&self, condition: &Condition) -> Self {
        let (mut held, condition) = (self.clone(), Condition { current: true, ..condition.clone() });
        held.assume(&condition);
        held.case.push(condition);
        held
    }
}

pub(super) fn implies(one: &Condition, other: &Condition) -> bool {
    Formula::of(one).implies(&Formula::of(other))
}

fn is_as_tight(new: &Guard, old: &Guard) -> bool {
    match (new, old) {
        (Guard::Consent(new), Guard::Consent(old)) => new == old,
        (Guard::Consent(Party::Customer) | Guard::Reply, Guard::Reply) => true,
        (Guard::Consent(Party::Staff), Guard::ApprovalWhen(_)) => true,
        (Guard::Consent(Party::Staff), Guard::Limit(old)) => old.approval_above,
        (Guard::Completed(new), Guard::Completed(old)) => new == old,
        (Guard::Succeeded(new), Guard::Succeeded(old)) => new.iter().all(|tool| old.contains(tool)),
        (Guard::Event(new), Guard::Event(old)) | (Guard::Shown(new), Guard::Shown(old)) => new == old,
        (Guard::Condition(new), Guard::Condition(old)) => new.current >= old.current && implies(new, old),
        (Guard::ApprovalWhen(new), Guard::ApprovalWhen(old)) => implies(old, new),
        (Guard::Limit(new), Guard::Limit(old)) => limit_is_as_tight(new, old),
        (Guard::Fixed(name, new), Guard::Fixed(old_name, old)) => name == old_name && is_as_fixed(new, old),
        (Guard::Prerequisite(new), Guard::Prerequisite(old)) => step_is_as_tight(new, old),
        (_, Guard::Prerequisite(old)) => !matches!(old.done, Guard::Talk(_)) && is_as_tight(new, &old.done),
        _ => false,
    }
}

fn limit_is_as_tight(new: &Limit, old: &Limit) -> bool {
    let spans_as_much = match (&new.per, &old.per) {
        (None, None) => true,
        (Some(new), Some(old)) => spelled_value(new) == spelled_value(old),
        // A conversation has one customer. Any other `per` would split its sum.
        (Some(new), None) => new.reads().names.iter().all(|name| name == "customer"),
        (None, Some(_)) => false,
    };
    new.parameter == old.parameter
        && new.max <= old.max
        && new.approval_above <= old.approval_above
        && spans_as_much
        && new.within.is_none_or(|new| old.within.is_some_and(|old| new >= old))
}

/// One written-out value in place of another is still fixed, unless it is a larger number.
fn is_as_fixed(new: &Template, old: &Template) -> bool {
    let are_literal = [new, old].iter().all(|value| !spelled_value(value).contains("{ {"));
    let is_larger = old.source().is_number() && decimal(new.source()) > decimal(old.source());
    spelled_value(new) == spelled_value(old) || (are_literal && !is_larger)
}

fn step_is_as_tight(new: &Prerequisite, old: &Prerequisite) -> bool {
    let is_done_alike = match (&new.done, &old.done) {
        (Guard::Talk(text), Guard::Talk(old_text)) if text == old_text => true,
        (_, Guard::Talk(_)) => new.step == old.step,
        (new, old) => is_as_tight(new, old),
    };
    let applies_as_often =
        new.only_if.as_ref().is_none_or(|new| old.only_if.as_ref().is_some_and(|old| implies(old, new)));
    is_done_alike && applies_as_often && new.waived <= old.waived
}

/// Whether the new guard has taken the old one's place, however much looser it is.
pub(super) fn replaces(new: &Guard, old: &Guard) -> bool {
    match (new, old) {
        (Guard::Limit(new), Guard::Limit(old)) => new.parameter == old.parameter,
        (Guard::Fixed(new, _), Guard::Fixed(old, _)) => new == old,
        (Guard::Prerequisite(new), Guard::Prerequisite(old)) => new.step == old.step,
        (Guard::ApprovalWhen(_), Guard::ApprovalWhen(_) | Guard::Consent(Party::Staff)) => true,
        (Guard::Condition(new), Guard::Condition(old)) => {
            new.is_judged() || new.predicate.reads() == old.predicate.reads()
        }
        _ => false,
    }
}
