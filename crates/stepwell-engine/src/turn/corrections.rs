//! Going back: to the first step that used what has changed, and never past a write.

use serde_json::Value;
use stepwell_lang::{Assigned, GateTest, Predicate, Step, StepId, StepKind};
use stepwell_rules::{Reads, same};

use super::Turn;
use crate::{
    CallId, Event, FailureKind, Finding, Setter, Values,
    gate::is_another_record,
    state::{Call, Visit},
};

const ANOTHER_RECORD: &str = "The run has checked another record and cannot change to this one.";
const TOO_LATE: &str = "That has been acted on and cannot be changed here. Offer a handoff if the customer needs one.";

impl<'t> Turn<'t> {
    /// The earliest visit that a correction may return to.
    pub fn correctable_from(&self) -> usize {
        let task = self.state.task();
        let wrote = |visit: &Visit| self.calls_of(visit).any(|call| call.writes && call.counts());
        task.wrote
            .iter()
            .rfind(|&&index| task.path.get(index).is_some_and(wrote))
            .map_or(0, |index| index + 1)
            .max(task.sealed)
    }

    /// The latest visits that a correction may return to, with their steps.
    pub fn correctable(&self) -> impl DoubleEndedIterator<Item = (usize, &'t Step)> {
        let from = self.correctable_from();
        let visits = self.state.task().visits().filter(move |(index, visit)| *index >= from && !visit.frozen);
        visits.filter_map(|(index, visit)| Some((index, self.step_at(&visit.place)?)))
    }

    /// The steps that the task in front has opened, by their latest visits.
    pub fn steps_visited(&self) -> impl DoubleEndedIterator<Item = &'t Step> {
        self.state.task().visits().filter_map(|(_, visit)| self.step_at(&visit.place))
    }

    fn calls_of<'v>(&'v self, visit: &'v Visit) -> impl Iterator<Item = &'v Call> {
        visit.calls.iter().filter_map(|id| self.state.calls.get(id))
    }

    fn can_return_to(&self, index: usize) -> bool {
        let visit = self.state.task().path.get(index).filter(|_| index >= self.correctable_from());
        visit.is_some_and(|visit| !visit.frozen && self.step_at(&visit.place).is_some())
    }

    fn go_back(&mut self, visit: usize, why: String, credit: Option<CallId>) {
        let step = self.state.task().path.get(visit).and_then(|visit| visit.place.at()).map(|at| at.step);
        self.drop_drafts("The customer changed something that it rests on.", |_| true);
        self.emit(Event::WentBack { visit, step: step.unwrap_or_default(), why, credit });
    }

    /// Goes back for a correction, which does not ask again for what that step has collected.
    fn go_back_keeping_values(&mut self, visit: usize, why: String, credit: Option<CallId>) {
        let task = self.state.task();
        let work = task.path.get(visit).and_then(|visit| self.step_at(&visit.place)?.work());
        let names = work.into_iter().flat_map(|work| work.collect.keys());
        let value = |name: &String| Some((name.clone(), (**task.place.memory.variables.get(name)?).clone()));
        let values: Values = names.filter_map(value).collect();
        self.go_back(visit, why, credit);
        if !values.is_empty() {
            self.emit(Event::VariablesSet { values, by: Setter::Customer });
        }
    }

    pub fn try_back(&mut self, id: &StepId) -> Result<(), String> {
        let Some((visit, _)) = self.correctable().rfind(|(_, step)| step.id == *id) else {
            return Err("The run cannot go back to that step.".into());
        };
        self.go_back(visit, "the model went back".into(), None);
        Ok(())
    }

    /// Makes room for a variable's new value.
    pub fn undo_uses_of(&mut self, name: &str) -> Result<(), String> {
        let task = self.state.task();
        let Some(old) = self.state.variable(name) else { return Ok(()) };
        let collects = |visit: &Visit| {
            self.step_at(&visit.place).and_then(Step::work).is_some_and(|work| work.collect.contains_key(name))
        };
        // Where this value was collected: a later step that found it set already did not collect it.
        let is_origin = |visit: &Visit| collects(visit) && !visit.place.memory.variables.contains_key(name);
        let from = task.path.iter().rposition(is_origin).unwrap_or(0);
        let uses = |visit: &Visit| {
            self.step_at(&visit.place).is_some_and(|step| self.reads_variable(step, name) || asks_model(step))
                || self.calls_of(visit).any(|call| contains(&call.args, old))
        };
        let open = task.path.len().checked_sub(1).filter(|_| !task.drafts.is_empty());
        let Some(first) = (from..task.path.len()).find(|&index| uses(&task.path[index])).or(open) else {
            self.drop_drafts("The customer changed something that it rests on.", |draft| !draft.approval.is_asked());
            return Ok(());
        };
        let used_once = task.path[first..].iter().any(|visit| visit.frozen && uses(visit));
        if used_once || !self.can_return_to(first) {
            return Err(TOO_LATE.into());
        }
        self.go_back_keeping_values(first, format!("{name} was corrected"), None);
        Ok(())
    }

    /// Whether a condition or an argument of the step rests on the variable. Words that were only said do not.
    pub fn reads_variable(&self, step: &Step, name: &str) -> bool {
        let tools = step.work().into_iter().flat_map(|work| &work.tools);
        let fixed = tools.flat_map(|used| {
            used.with.values().chain(self.tool(&used.tool).into_iter().flat_map(|tool| tool.with.values()))
        });
        fixed.map(|template| template.reads()).chain(decided_on(step)).any(|reads| reads.names.contains(name))
    }

    /// The first visit before the open step's at which a rule or code read the tool's result.
    pub fn first_reader(&self, tool: &str) -> Option<usize> {
        let task = self.state.task();
        let here = task.place.at();
        let before = task.path.iter().take_while(|visit| visit.place.at() != here);
        let reads =
            |visit: &Visit| !visit.frozen && self.step_at(&visit.place).is_some_and(|step| reads_result(step, tool));
        before.enumerate().find(|(_, visit)| reads(visit)).map(|(index, _)| index)
    }

    /// The latest earlier step that made this look-up, if the run can still return to it.
    pub fn earlier_look_up(&self, tool: &str) -> Option<(usize, &'t Step)> {
        let open = self.state.task().path.len().saturating_sub(1);
        let names =
            |step: &Step| step.work().is_some_and(|work| work.tools.iter().any(|used| used.tool.as_str() == tool));
        self.correctable().rfind(|(index, step)| *index < open && names(step)).filter(|_| !self.live().is_write(tool))
    }

    /// Puts a finished read to use. One that changes what conditions were decided on sends the run through them again.
    pub fn adopt_read(&mut self, call: &Call, own: bool) {
        let in_use = self.state.results().get(call.tool.as_str()).map(|earlier| earlier.result.clone());
        let (found, several) = (call.finding == Some(Finding::Success), call.finding == Some(Finding::Several));
        let is_new = (found || several) && in_use.is_none_or(|earlier| !same(&earlier, &call.result));
        let reader = self.first_reader(&call.tool);
        let producer = self.earlier_look_up(&call.tool).map(|(index, _)| index).filter(|_| !own);
        // Conditions cannot read several records, so their turn comes when one is picked.
        let target = producer.into_iter().chain(reader.filter(|_| !several)).min();
        let adopt = |aside| Event::ResultAdopted { call: call.id, pick: None, aside };
        match target {
            Some(visit) if is_new && self.can_return_to(visit) => self.go_back_with(call, visit, own),
            _ if own && found && self.swaps_record(&call.tool, &call.result) => {
                self.miss(FailureKind::Empty, None, ANOTHER_RECORD);
            }
            // Finding nothing must not wipe out the record that a write is tied to.
            _ if reader.is_some() && !found && !(several && own) => {}
            _ if own => {
                self.drop_drafts("The record that it rests on is to be picked anew.", |_| several);
                self.emit(adopt(false));
            }
            None if !self.state.frozen.results.contains_key(&call.tool) => self.emit(adopt(true)),
            // The model sees the result, and the run goes on with the one that was checked.
            _ => {}
        }
    }

    fn go_back_with(&mut self, call: &Call, visit: usize, own: bool) {
        self.go_back_keeping_values(visit, format!("{} found something else", call.tool), own.then_some(call.id));
        self.emit(Event::ResultAdopted { call: call.id, pick: None, aside: self.own_use(&call.tool).is_none() });
    }

    /// Picking another record than earlier conditions read is a look-up that found something else.
    pub fn try_pick(&mut self, index: usize) -> Result<(), String> {
        let several = self.state.task().progress.several.and_then(|id| self.state.calls.get(&id));
        let Some((call, record)) = several.and_then(|call| Some((call.clone(), call.result.get(index)?))) else {
            return Err("There is no such record to pick.".into());
        };
        let reader = self.first_reader(&call.tool);
        let outdated = reader.filter(|_| self.checked_result(&call.tool).is_none_or(|read| !same(read, record)));
        if self.swaps_record(&call.tool, record) {
            return Err(ANOTHER_RECORD.into());
        }
        let aside = self.state.run().is_some() && self.own_use(&call.tool).is_none();
        self.emit(Event::ResultAdopted { call: call.id, pick: Some(index), aside });
        if let Some(visit) = outdated.filter(|&visit| self.can_return_to(visit)) {
            self.go_back_with(&call, visit, !aside && call.step == self.state.task().place.at());
        }
        Ok(())
    }

    /// The result that was in use when the step opened, which is the one that the conditions before it have passed.
    fn checked_result(&self, tool: &str) -> Option<&Value> {
        let id = self.state.task().path.last()?.place.memory.results.get(tool)?;
        self.state.calls.get(id).map(|call| &*call.result)
    }

    fn swaps_record(&self, tool: &str, record: &Value) -> bool {
        self.checked_result(tool).is_some_and(|checked| is_another_record(checked, record))
            && self.is_too_late_to_check(tool)
    }

    /// The run cannot go back through the conditions that read the look-up, and a write would follow with no new one.
    pub fn is_too_late_to_check(&self, tool: &str) -> bool {
        let tests =
            |step: &Step| matches!(step.kind, StepKind::Decide(_) | StepKind::Gate(_)) && reads_result(step, tool);
        let was_tested = self.steps_visited().any(tests);
        // A step that only uses the result does not stand in for a branch or a gate.
        let rechecks = |step: &Step| if was_tested { tests(step) } else { reads_result(step, tool) };
        let writes = |step: &Step| self.writes_at(step);
        self.first_reader(tool).is_some_and(|visit| visit < self.correctable_from())
            && !self.open_step().is_some_and(rechecks)
            && (self.open_step().is_some_and(writes) || self.lies_ahead(writes, rechecks))
    }
}

/// What the engine looks at when it decides or computes at this step.
fn decided_on(step: &Step) -> Vec<&Reads> {
    match &step.kind {
        StepKind::Set(values) => (values.values())
            .map(|value| match value {
                Assigned::Value(template) => template.reads(),
                Assigned::Code(code) => code.reads(),
            })
            .collect(),
        StepKind::ForEach { items, .. } => vec![items.reads()],
        _ => predicates(step).into_iter().filter_map(Predicate::reads).collect(),
    }
}

fn predicates(step: &Step) -> Vec<&Predicate> {
    match &step.kind {
        StepKind::Work(work) => work.done_when.iter().collect(),
        StepKind::Decide(arms) => arms.iter().map(|arm| &arm.when).collect(),
        StepKind::Gate(gate) => match &gate.test {
            GateTest::Holds(predicate) => vec![predicate],
            GateTest::Completed(_) => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// A model decides the way on from here, and may have gone by anything.
fn asks_model(step: &Step) -> bool {
    step.work().is_none() && predicates(step).iter().any(|predicate| predicate.reads().is_none())
}

pub(crate) fn reads_result(step: &Step, tool: &str) -> bool {
    decided_on(step).iter().any(|reads| reads.any_tool || reads.tools.contains(tool))
}

fn contains(value: &Value, wanted: &Value) -> bool {
    same(value, wanted)
        || match value {
            Value::Array(items) => items.iter().any(|item| contains(item, wanted)),
            Value::Object(fields) => fields.values().any(|field| contains(field, wanted)),
            _ => false,
        }
}
