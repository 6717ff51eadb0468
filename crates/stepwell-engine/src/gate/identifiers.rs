//! What was checked is what is acted on: identifiers are not made up, not swapped, and not written to twice.

use std::collections::BTreeSet;

use serde_json::Value;
use stepwell_lang::{GateTest, Parameter, Step, Tool, is_identifier_name};
use stepwell_rules::{display, same};
use stepwell_words::{identifier_key, occurs, same_identifier};

use super::{Candidate, Check, arguments::fixed};
use crate::{
    Finding, Speaker, Values,
    state::Call,
    turn::{Turn, any_text, reads_result},
};

/// A look-up that a rule has read.
struct Checked<'c> {
    call: &'c Call,
    /// A write must take an identifier from such a look-up. Others only forbid one that differs.
    binds: bool,
}

impl Turn<'_> {
    /// The checks on what the model itself has put into a call.
    pub(super) fn check_proposal(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        let (tool, used) = (candidate.tool, candidate.used);
        for (name, value) in candidate.args.iter().filter(|(name, _)| fixed(tool, used, name).is_none()) {
            self.check_origin(name, tool.parameters.get(name), value)?;
        }
        let replaced: Vec<_> = self.replaced_by_a_new_write().map(|draft| draft.call).collect();
        let mut pending = self.state.task().drafts.iter().filter(|draft| !replaced.contains(&draft.call));
        if pending.any(|draft| {
            draft.tool == tool.name && same_records(tool, &draft.args, &candidate.args) && !tool.repeatable
        }) {
            return Err("That call is pending already.".into());
        }
        if self.checks(Check::Tie) && self.would_swap_what_was_checked(candidate) {
            return Err(format!("The run has checked another result of {} and cannot change to this one.", tool.name));
        }
        Ok(())
    }

    /// An identifier from the model must occur in the customer's words, in `customer` or in a result.
    pub fn check_origin(&self, name: &str, parameter: Option<&Parameter>, value: &Value) -> Result<(), String> {
        if !self.checks(Check::Origin) || parameter.is_some_and(|parameter| !parameter.options().is_empty()) {
            return Ok(());
        }
        let is_identifier = parameter.is_some_and(|parameter| parameter.identifier);
        match identifiers(name, is_identifier, value).into_iter().find(|(_, id)| !self.has_come_up(id)) {
            Some((name, id)) => Err(format!("The {name} {id} has not come up in this conversation. Ask for it.")),
            None => Ok(()),
        }
    }

    fn has_come_up(&self, id: &str) -> bool {
        let state = &*self.state;
        let within = |value: &Value| any_text(value, &|text| occurs(id, text));
        state.lines.iter().rev().any(|line| line.speaker != Speaker::Agent && occurs(id, &line.text))
            || within(&state.customer)
            || state.calls.values().rev().any(|call| call.counts() && within(&call.result))
            || state.signals.iter().any(|signal| within(&signal.data))
    }

    /// A later step repeats a look-up with other arguments, the run cannot go back through the conditions that read
    /// the first, and a write would follow with no new one.
    fn would_swap_what_was_checked(&self, candidate: &Candidate<'_>) -> bool {
        let tool = candidate.tool;
        let checked = self.state.results().get(tool.name.as_str()).map(|call| call.args.clone());
        let rechecks = |step: &Step| reads_result(step, &tool.name);
        !tool.writes
            && self.own_use(&tool.name).is_some()
            && self.first_reader(&tool.name).is_some_and(|visit| visit < self.correctable_from())
            && checked.is_some_and(|args| !same(&args, &candidate.args.clone().into()))
            && !self.open_step().is_some_and(rechecks)
            && self.lies_ahead(|step| self.writes_at(step), rechecks)
    }

    pub(super) fn check_tie(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        let Candidate { tool, used, args, chosen, .. } = candidate;
        if !tool.writes {
            return Ok(());
        }
        let from_model = args.iter().filter(|(name, _)| chosen.contains(name));
        let supplied: Vec<_> = from_model.flat_map(|(name, value)| identifiers_of(tool, name, value)).collect();
        if supplied.is_empty() {
            return Ok(());
        }
        let checked = self.checked_look_ups(tool);
        for (name, id) in &supplied {
            if let Some(other) = checked.iter().find(|checked| differs(name, id, checked.call)) {
                return Err(format!("The {name} {id} is not the one that {} checked.", other.call.tool));
            }
        }
        let mentions = |call: &Call, id: &str| {
            [&call.args, &call.result].into_iter().any(|value| any_text(value, &|text| same_identifier(text, id)))
        };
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
        let gate_reads = |tool: &str| {
            write.gates.iter().any(|gate| match &gate.test {
                GateTest::Holds(test) => test.reads().is_some_and(|reads| reads.any_tool || reads.tools.contains(tool)),
                GateTest::Completed(_) => false,
            })
        };
        let mut checked = Vec::new();
        for (tool, call) in self.state.results() {
            if call.finding != Some(Finding::Success) {
                continue;
            }
            let path = self.state.task().path.iter();
            let mut readers =
                path.filter(|visit| self.step_at(&visit.place).is_some_and(|step| reads_result(step, tool)));
            let is_read = gate_reads(tool) || readers.any(|visit| !visit.frozen);
            // One that takes and gives no identifier, such as the opening hours, is about no record.
            let names_a_record = call.args.as_object().is_some_and(|args| !args.is_empty())
                || !identifiers("", false, &call.result).is_empty();
            let is_verification = self.state.frozen.results.values().any(|frozen| *frozen == call.id);
            if (is_read && !call.writes) || is_verification || self.is_prerequisite_of(tool, &write.name) {
                checked.push(Checked { call, binds: is_read && names_a_record && !call.writes });
            }
        }
        checked
    }

    pub(super) fn repeats_a_write(&self, candidate: &Candidate<'_>) -> bool {
        let tool = candidate.tool;
        let mut earlier = self.state.calls.values().filter(|call| call.tool == tool.name && call.counts());
        tool.writes && !tool.repeatable && earlier.any(|call| same_records(tool, &call.args(), &candidate.args))
    }
}

/// Whether two calls of a tool are about the same records. Without identifiers, whether they are the same call.
fn same_records(tool: &Tool, first: &Values, second: &Values) -> bool {
    let keys = |args: &Values| -> BTreeSet<(String, String)> {
        let ids = args.iter().flat_map(|(name, value)| identifiers_of(tool, name, value));
        ids.map(|(name, id)| (name.to_owned(), identifier_key(&id))).collect()
    };
    let (ours, theirs) = (keys(first), keys(second));
    if ours.is_empty() && theirs.is_empty() {
        return same(&first.clone().into(), &second.clone().into());
    }
    // Leaving out an optional identifier, or some items of a list, does not make it another write.
    !ours.is_disjoint(&theirs) && (ours.is_subset(&theirs) || theirs.is_subset(&ours))
}

fn identifiers_of<'v>(tool: &Tool, name: &'v str, value: &'v Value) -> Vec<(&'v str, String)> {
    identifiers(name, tool.parameters.get(name).is_some_and(|parameter| parameter.identifier), value)
}

/// The identifiers in a value, each under the name of its own field.
fn identifiers<'v>(name: &'v str, is_identifier: bool, value: &'v Value) -> Vec<(&'v str, String)> {
    match value {
        Value::String(_) | Value::Number(_) if is_identifier => vec![(name, display(value))],
        Value::Array(items) => items.iter().flat_map(|item| identifiers(name, is_identifier, item)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| identifiers(key, is_identifier_name(key), field)).collect()
        }
        _ => Vec::new(),
    }
}

/// `order` for `order_id`, `order_ids` and `order_number`.
fn stem(name: &str) -> &str {
    ["_id", "_ids", "_number"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The call names a record of this kind, and it is another one.
fn differs(name: &str, id: &str, call: &Call) -> bool {
    let records = call.result.as_array().map_or(std::slice::from_ref(&*call.result), Vec::as_slice);
    let fields = || records.iter().chain([&*call.args]).filter_map(Value::as_object).flatten();
    let is_about_it = call.tool.split('_').any(|word| word.trim_end_matches('s') == stem(name));
    let named = |wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
        let values = fields().filter(|(key, _)| wanted(key)).flat_map(|(key, value)| identifiers(key, true, value));
        values.map(|(_, id)| id).collect()
    };
    let mut known = named(&|key| key == name && name != "id");
    if known.is_empty() {
        known = named(&|key| (is_identifier_name(key) && stem(key) == stem(name)) || (key == "id" && is_about_it));
        // An order's number and its id may be two things. Without an id to compare with, nothing is contradicted.
        if name == "id" || records.iter().all(|record| identifiers("", false, record).is_empty()) && !is_about_it {
            return false;
        }
    }
    !known.is_empty() && !known.iter().any(|known| same_identifier(known, id))
}

/// Whether an outside event names another record than the call does.
pub(crate) fn contradicts(data: &Value, call: &Call) -> bool {
    let fields =
        data.as_object().into_iter().flatten().filter(|(key, _)| is_identifier_name(key) || *key == "reference");
    fields.flat_map(|(key, value)| identifiers(key, true, value)).any(|(name, id)| differs(name, &id, call))
}
