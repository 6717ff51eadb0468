//! Identifiers are not made up, and not written to twice.

use serde_json::Value;
use stepwell_lang::Parameter;
use stepwell_words::occurs;

use super::{
    Candidate, Check,
    arguments::fixed,
    records::{identifiers, identifiers_of, same_records},
};
use crate::{
    Line, Speaker,
    state::Call,
    turn::{LOOKED_AT_FIRST, Turn, any_text},
};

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
        let is_said = |line: &Line| line.speaker != Speaker::Agent && occurs(id, &line.text);
        let is_found = |call: &Call| call.counts() && within(&call.result);
        let (mut lines, mut calls) = (state.lines.iter().rev(), state.calls.values().rev());
        lines.by_ref().take(LOOKED_AT_FIRST).any(is_said)
            || within(&state.customer)
            || calls.by_ref().take(LOOKED_AT_FIRST).any(is_found)
            || state.signals.iter().rev().any(|signal| within(&signal.data))
            || lines.any(is_said)
            || calls.any(is_found)
    }

    pub(super) fn repeats_a_write(&self, candidate: &Candidate<'_>) -> bool {
        let tool = candidate.tool;
        if !tool.writes || tool.repeatable {
            return false;
        }
        let repeats =
            |call: &Call| call.tool == tool.name && call.counts() && same_records(tool, &call.args(), &candidate.args);
        let ids: Vec<_> = candidate.args.iter().flat_map(|(name, value)| identifiers_of(tool, name, value)).collect();
        match ids.is_empty() {
            true => self.state.calls_of(&tool.name).any(repeats),
            false => ids.iter().flat_map(|(_, id)| self.state.calls_naming(id)).any(repeats),
        }
    }
}
