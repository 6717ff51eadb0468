//! What was checked is what is acted on: a write is tied to the look-ups that allowed it.

use stepwell_lang::{GateTest, Tool};
use stepwell_rules::same;

use super::{
    Candidate,
    arguments::fixed,
    records::{differs, identifiers, identifiers_of, is_unlisted, mentions},
};
use crate::{
    Finding,
    state::Call,
    turn::{Turn, reads_result},
};

/// A call that a write relies on.
struct Checked<'c> {
    call: &'c Call,
    /// A rule has read it, so the write must take an identifier from it. Others only forbid one that differs.
    binds: bool,
}

impl Turn<'_> {
    /// A later step repeats a look-up with other arguments, and its result would reach a write unchecked.
    pub(super) fn would_swap_what_was_checked(&self, candidate: &Candidate<'_>) -> bool {
        let tool = candidate.tool;
        let is_other = |checked: &&Call| !same(&checked.args, &candidate.args.clone().into());
        !tool.writes
            && self.own_use(&tool.name).is_some()
            && self.state.results().get(tool.name.as_str()).is_some_and(is_other)
            && self.is_too_late_to_check(&tool.name)
    }

    pub(super) fn check_tie(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        let Candidate { tool, used, args, chosen, .. } = candidate;
        let from_model = args.iter().filter(|(name, _)| tool.writes && chosen.contains(name));
        let supplied: Vec<_> = from_model.flat_map(|(name, value)| identifiers_of(tool, name, value)).collect();
        if supplied.is_empty() {
            return Ok(());
        }
        let checked = self.checked_look_ups(tool);
        supplied.iter().try_for_each(|(name, id)| check_match(name, id, &checked))?;
        let binding: Vec<&Call> = checked.iter().filter(|checked| checked.binds).map(|checked| checked.call).collect();
        let is_free = supplied.iter().any(|(name, _)| fixed(tool, *used, name).is_none());
        let mut all = args.iter().flat_map(|(name, value)| identifiers_of(tool, name, value));
        match binding.last() {
            Some(last) if is_free && !all.any(|(_, id)| binding.iter().any(|call| mentions(call, &id))) => {
                Err(format!("This call is not about what {} checked. Look that record up first.", last.tool))
            }
            _ => Ok(()),
        }
    }

    fn checked_look_ups(&self, write: &Tool) -> Vec<Checked<'_>> {
        let checked = self.state.results().into_values().filter_map(|call| {
            // To a rule, finding nothing is an answer too, as from a list of blocked orders.
            let is_read = !call.writes && self.is_read_for(write, &call.tool);
            let is_verification = self.state.frozen.results.values().any(|frozen| *frozen == call.id);
            // An empty search leaves a checklist's step ticked, for the record that was found before it.
            let before = self.deciding_call(&call.tool).filter(|_| !is_read && call.finding == Some(Finding::Empty));
            let call = before.unwrap_or(call);
            let succeeded = call.finding == Some(Finding::Success);
            let is_relied_on =
                is_read || (succeeded && (is_verification || self.is_prerequisite_of(&call.tool, &write.name)));
            is_relied_on.then(|| Checked { call, binds: is_read && names_a_record(call) })
        });
        checked.collect()
    }

    /// Whether a gate of the write, or a step on the way to it, reads the look-up's result.
    fn is_read_for(&self, write: &Tool, look_up: &str) -> bool {
        let mut gates = write.gates.iter().filter_map(|gate| match &gate.test {
            GateTest::Holds(test) => test.reads(),
            GateTest::Completed(_) => None,
        });
        let visits = self.state.task().visits().map(|(_, visit)| visit).filter(|visit| !visit.frozen);
        gates.any(|reads| reads.any_tool || reads.tools.contains(look_up))
            || visits.filter_map(|visit| self.step_at(&visit.place)).any(|step| reads_result(step, look_up))
    }
}

/// What one look-up does not list, another may: a new payment method is in the account and not in the order.
fn check_match(name: &str, id: &str, checked: &[Checked<'_>]) -> Result<(), String> {
    let is_vouched_for = checked.iter().any(|checked| mentions(checked.call, id));
    let objects =
        |it: &&Checked| differs(name, id, it.call) || (it.binds && !is_vouched_for && is_unlisted(name, id, it.call));
    match checked.iter().find(objects) {
        Some(other) => Err(format!("The {name} {id} is not the one that {} checked.", other.call.tool)),
        None => Ok(()),
    }
}

/// A look-up that takes nothing and gives no identifier, such as the opening hours, is about no record.
fn names_a_record(call: &Call) -> bool {
    call.args.as_object().is_some_and(|args| !args.is_empty()) || !identifiers("", false, &call.result).is_empty()
}
