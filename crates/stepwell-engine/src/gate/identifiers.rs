//! Identifiers are not made up, and not written to twice.

use serde_json::Value;
use stepwell_lang::Parameter;
use stepwell_words::occurs;

use super::{
    Candidate, Check,
    arguments::fixed,
    records::{identifiers, same_records},
};
use crate::{
    Speaker,
    turn::{Turn, any_text},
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
        state.lines.iter().rev().any(|line| line.speaker != Speaker::Agent && occurs(id, &line.text))
            || within(&state.customer)
            || state.calls.values().rev().any(|call| call.counts() && within(&call.result))
            || state.signals.iter().any(|signal| within(&signal.data))
    }

    pub(super) fn repeats_a_write(&self, candidate: &Candidate<'_>) -> bool {
        let tool = candidate.tool;
        let mut earlier = self.state.calls.values().filter(|call| call.tool == tool.name && call.counts());
        tool.writes && !tool.repeatable && earlier.any(|call| same_records(tool, &call.args(), &candidate.args))
    }
}
