//! The model's `set`: which values it may give, and where each one goes.

use serde_json::Value;
use stepwell_lang::{Parameter, Step};
use stepwell_rules::same;

use super::{Turn, moves::Tried};
use crate::{Event, Move, Setter, Values};

impl<'t> Turn<'t> {
    /// Each value stands alone, so that a bad email does not cost a good name.
    pub fn try_set(&mut self, values: &Values) -> Tried {
        for (name, value) in values.iter().filter(|(_, value)| !value.is_null()) {
            if let Err(reason) = self.set_one(name, value) {
                self.refuse(Move::Set(one(name, value)), reason);
            }
        }
        Ok(Ok(()))
    }

    fn set_one(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let unchanged = self.state.variable(name).is_some_and(|old| same(old, value));
        let Some((variable, by)) = self.settable(name) else {
            return Err(format!("Nothing collects {name}."));
        };
        if unchanged && !self.is_a_new_try(name) {
            return Ok(());
        }
        if self.state.frozen.variables.contains_key(name) {
            return Err(format!("{name} is settled and cannot change."));
        }
        if value.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Err(format!("{name} is empty."));
        }
        variable.check(value).map_err(|error| format!("{name} is not valid: {error}. Ask for it again."))?;
        self.check_origin(name, Some(variable), value)?;
        if by != Setter::Early && self.state.variable(name).is_some() {
            self.undo_uses_of(name)?;
        }
        self.emit(Event::VariablesSet { values: one(name, value), by });
        Ok(())
    }

    /// The customer insists on a value that found nothing in an earlier turn.
    fn is_a_new_try(&self, name: &str) -> bool {
        let missed = self.state.task().progress.missed.as_ref();
        missed.is_some_and(|miss| miss.seq < self.state.turn_began())
            && self.waits_for_another_value()
            && self
                .open_step()
                .is_some_and(|step| step.work().is_some_and(|work| work.automatic) && self.reads_variable(step, name))
    }

    fn settable(&self, name: &str) -> Option<(&'t Parameter, Setter)> {
        let collects = |step: &'t Step| step.work()?.collect.get(name);
        let by = |by: Setter| move |variable| (variable, by);
        let earlier = || {
            let is_collected = self.state.task().supplied.contains(name) || self.state.variable(name).is_none();
            self.steps_visited().rev().find_map(collects).filter(|_| is_collected)
        };
        let agents = || self.agents().find_map(|agent| agent.variables.get(name));
        (self.open_step().and_then(collects).map(by(Setter::Customer)))
            .or_else(|| earlier().map(by(Setter::Correction)))
            .or_else(|| agents().map(by(Setter::Agent)))
            .or_else(|| self.collected_ahead(name).map(by(Setter::Early)))
    }

    fn collected_ahead(&self, name: &str) -> Option<&'t Parameter> {
        let collects = |step: &Step| step.work().is_some_and(|work| work.collect.contains_key(name));
        if !self.lies_ahead(collects, |_| false) {
            return None;
        }
        // The step that opens checks the value against its own schema, so any declaration serves here.
        let running = self.state.task().place.runs.iter().rev().filter_map(|run| self.procedure_of(run));
        let steps = running.chain(self.project().procedures.values()).flat_map(|procedure| procedure.steps.values());
        steps.filter_map(Step::work).find_map(|work| work.collect.get(name))
    }
}

pub(super) fn one(name: &str, value: &Value) -> Values {
    Values::from_iter([(name.to_owned(), value.clone())])
}
