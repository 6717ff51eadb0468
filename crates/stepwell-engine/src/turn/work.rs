//! Instructions and `call` steps: when they are done, and when the engine makes the call itself.

use stepwell_lang::{Predicate, Step, Tool, ToolUse, Work};

use super::{Halt, Try, Turn};
use crate::{Caller, Event, FailureKind, Finding, QuestionKind, Setter, Values, state::Call};

/// Nothing but the model's word can end this step.
pub(crate) fn needs_done(work: &Work) -> bool {
    let collects = work.collect.values().any(|variable| !variable.optional);
    work.many || (work.tools.is_empty() && work.done_when.is_none() && !collects)
}

/// Whether the author has left the model nothing that it must choose.
pub(crate) fn engine_can_call(tool: &Tool, used: &ToolUse) -> bool {
    let is_fixed = |name: &String| tool.with.contains_key(name) || used.with.contains_key(name);
    let some_fixed = tool.parameters.is_empty() || tool.parameters.keys().any(is_fixed);
    some_fixed && tool.parameters.iter().all(|(name, parameter)| parameter.optional || is_fixed(name))
}

impl Turn<'_> {
    pub fn run_work(&mut self, step: &Step, work: &Work) -> Try<bool> {
        if self.take_up_early_values(work) || self.take_up_credit() {
            return Ok(true);
        }
        if !needs_done(work) && self.lacks(work).is_none() {
            if self.condition_is_met(work, false)? {
                self.go(&step.next, self.why_done(step, work));
                return Ok(true);
            }
            if self.result_falls_short(work) {
                self.miss(FailureKind::Empty, None, "What was found does not meet the step's condition.");
                return Ok(true);
            }
        }
        let is_off = |used: &ToolUse| self.tool(&used.tool).is_none_or(|tool| !tool.enabled);
        let progress = &self.state.task().progress;
        if progress.succeeded.or(progress.accepted).is_none() && !work.tools.is_empty() && work.tools.iter().all(is_off)
        {
            return Err(Halt::Fault(format!("Step {} has no tool that is switched on.", step.id)));
        }
        match self.call_to_make(work) {
            Some(used) => self.make_call(&used.tool, &Values::new(), Caller::Engine).map(|_| true),
            None => Ok(false),
        }
    }

    /// The model's `done`. The error is why it is refused.
    pub fn declare_done(&mut self) -> Try<Result<(), String>> {
        let Some((step, work)) = self.open_step().and_then(|step| Some((step, step.work()?))) else {
            return Ok(Err("No step is open that `done` can end.".into()));
        };
        if let Some(lack) = self.lacks(work) {
            return Ok(Err(lack));
        }
        if let Some(condition) = work.done_when.as_ref()
            && !self.condition_is_met(work, true)?
        {
            return Ok(Err(format!("This step ends only when this holds: {condition}")));
        }
        self.go(&step.next, format!("the model said that {} is done", step.id));
        Ok(Ok(()))
    }

    fn take_up_early_values(&mut self, work: &Work) -> bool {
        let early = self.state.task().early.iter().filter(|(name, _)| work.collect.contains_key(*name));
        let values: Values = early.map(|(name, value)| (name.clone(), (**value).clone())).collect();
        let any = !values.is_empty();
        if any {
            self.emit(Event::VariablesSet { values, by: Setter::Customer });
        }
        any
    }

    /// A look-up that sent the run back counts for its own step, unless the conditions have passed a later one.
    fn take_up_credit(&mut self) -> bool {
        let task = self.state.task();
        let fits =
            |call: &&Call| call.step == task.place.at() && task.place.memory.results.get(&call.tool) == Some(&call.id);
        let credited = task.credit.and_then(|id| self.state.calls.get(&id));
        let Some(call) = credited.filter(fits).map(|call| call.id) else { return false };
        self.emit(Event::ResultAdopted { call, pick: None, aside: false });
        true
    }

    pub fn missing_values<'w>(&self, work: &'w Work) -> Vec<&'w str> {
        let required = work.collect.iter().filter(|(_, variable)| !variable.optional);
        let missing =
            required.filter(|(name, variable)| self.value_of(name).is_none_or(|v| variable.check(v).is_err()));
        missing.map(|(name, _)| name.as_str()).collect()
    }

    /// The agent has spoken at the open step, and the customer has written since that went out.
    pub fn was_answered(&self) -> bool {
        let spoke = self.state.task().progress.spoke;
        spoke.is_some_and(|spoke| spoke < self.state.turn_began() && spoke < self.state.marks.heard)
            && !self.state.is_early()
    }

    /// What the step still needs, apart from its `done_when`.
    fn lacks(&self, work: &Work) -> Option<String> {
        let (task, missing) = (self.state.task(), self.missing_values(work));
        if !missing.is_empty() {
            Some(format!("This step still needs: {}.", missing.join(", ")))
        } else if task.progress.several.is_some() {
            Some("Pick one of the records first.".into())
        } else if !task.drafts.is_empty() || task.progress.accepted.is_some() {
            Some("A call of this step is still pending.".into())
        } else if !work.tools.is_empty() && task.progress.succeeded.is_none() {
            let tools: Vec<&str> = work.tools.iter().map(|used| used.tool.as_str()).collect();
            Some(format!("This step ends only when {} has succeeded.", tools.join(" or ")))
        } else if work.awaits_reply && !self.was_answered() {
            Some("Put this to the customer and wait for their answer first.".into())
        } else {
            None
        }
    }

    fn condition_is_met(&self, work: &Work, claimed: bool) -> Try<bool> {
        let sentence = match &work.done_when {
            None => return Ok(true),
            Some(Predicate::Language(sentence)) => sentence,
            Some(predicate) => return self.holds(predicate, None),
        };
        let marks = self.state.marks;
        match self.opinion(sentence) {
            Some(holds) if holds || !claimed => return Ok(holds),
            // The model is about to be asked anyway, and its answer has a verdict.
            None if !claimed && self.scratch.moves.is_empty() && self.wants_model() => return Ok(false),
            _ => {}
        }
        let since = if claimed { marks.evidence } else { marks.facts };
        Ok(self.judge(QuestionKind::Completion, sentence, since, &[])?.unwrap_or(false))
    }

    /// A look-up has succeeded, a rule is not content with it, and that has not been counted yet.
    fn result_falls_short(&self, work: &Work) -> bool {
        let progress = &self.state.task().progress;
        let call = progress.succeeded.and_then(|id| self.state.calls.get(&id));
        work.done_when.as_ref().is_some_and(|condition| condition.reads().is_some())
            && call.is_some_and(|call| progress.missed.as_ref().is_none_or(|miss| miss.seq < call.seq))
    }

    fn why_done(&self, step: &Step, work: &Work) -> String {
        let call = self.state.task().progress.succeeded.and_then(|id| self.state.calls.get(&id));
        let given = work.collect.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        match (&work.done_when, call) {
            (Some(condition), _) => format!("{} is done: {condition}", step.id),
            (None, Some(call)) => format!("{} succeeded", call.tool),
            (None, None) => format!("the customer gave {given}"),
        }
    }

    fn call_to_make<'w>(&self, work: &'w Work) -> Option<&'w ToolUse> {
        let (task, [used]) = (self.state.task(), work.tools.as_slice()) else { return None };
        let (tool, progress) = (self.tool(&used.tool), &task.progress);
        let is_engines = work.automatic || tool.is_some_and(|tool| tool.writes && task.guard().is_some());
        let wrote = progress.succeeded.is_some() && tool.is_some_and(|tool| tool.writes);
        let fell_short = progress.missed.is_some() && !work.many && !wrote;
        let is_due = (progress.succeeded.is_none() || (fell_short && self.lacks(work).is_none()))
            && task.drafts.is_empty()
            && progress.several.or(progress.accepted).is_none()
            && self.missing_values(work).is_empty()
            && (!work.awaits_reply || self.was_answered());
        // A tool that has left the live release goes to the gate too, which refuses it.
        let can = tool.is_none_or(|tool| engine_can_call(tool, used));
        (is_engines && is_due && can && !self.waits_for_another_value()).then_some(used)
    }

    /// The step's tool has answered no to what the customer gave, so the same call again would be wasted.
    pub fn waits_for_another_value(&self) -> bool {
        let task = self.state.task();
        let last = task.path.last().and_then(|visit| self.state.calls.get(visit.calls.last()?));
        let Some(call) = last.filter(|_| task.progress.missed.is_some()) else { return false };
        let was_answered = call.finding != Some(Finding::Failure) || !call.result.is_string();
        was_answered
            && self.open_step().is_some_and(|step| task.supplied.iter().any(|name| self.reads_variable(step, name)))
    }
}
