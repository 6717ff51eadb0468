//! No step is jumped over: a run leaves a step only by a way that the step has earned.

use stepwell_engine::{Finding, Move, RunOutcome};
use stepwell_lang::{Checkpoint, Ending, GateTest, Next, Predicate, PromptEntry, Step, StepKind, Work};

use super::{
    Checked, Oracle,
    memory::{Frame, Place, Request},
    require,
};

impl Oracle {
    /// Whether the run that called this one may go on.
    pub(super) fn check_ending(&mut self, outcome: RunOutcome) -> Result<bool, crate::Breach> {
        let ending = match outcome {
            RunOutcome::Ended | RunOutcome::Switched if self.is_switching() => return Ok(false),
            RunOutcome::Completed => Ending::Completed,
            RunOutcome::Ended | RunOutcome::Switched => Ending::Ended,
            _ => return Ok(false),
        };
        self.leave_step("its end", |next| *next == Next::Finish(ending)).map(|()| true)
    }

    /// A `switch` ends its callers too.
    pub(super) fn is_switching(&self) -> bool {
        let is_switch = |step: &Step| matches!(step.kind, StepKind::Switch(_));
        self.request().is_some_and(|request| request.visit.switched || request.place.step().is_some_and(is_switch))
    }

    pub(super) fn leave_step(&mut self, goal: &str, leads_there: impl Fn(&Next) -> bool) -> Checked {
        let Some((request, frame)) = self.request().and_then(|it| Some((it, it.place.frames.last()?))) else {
            return Ok(());
        };
        let Some(step) = frame.step() else {
            let is_entry = frame.procedure().is_some_and(|procedure| leads_there(&procedure.entry));
            require!(is_entry, Order, "{} began at {goal}, which is not its first step.", frame.procedure);
            return Ok(());
        };
        let (procedure, from) = (&frame.procedure, &step.id);
        let mut ways = step.exits().into_iter().chain(self.fallbacks(request, frame));
        require!(ways.any(&leads_there), Release, "{procedure} has no way from {from} to {goal}.");
        if let Some(work) = step.work().filter(|work| !work.tools.is_empty() && !request.visit.failed) {
            require!(self.has_evidence(request, work), Evidence, "{procedure} left {from} with no recorded success.");
        }
        let is_earned = self.earned_ways(request, frame, step).into_iter().any(leads_there);
        require!(is_earned, Order, "{procedure} went from {from} to {goal}, though that step did not allow it yet.");
        let (step, failed) = (step.clone(), request.visit.failed);
        if !failed {
            self.note_conditions(&step);
            self.pass_checkpoint(&step);
        }
        Ok(())
    }

    fn has_evidence(&self, request: &Request, work: &Work) -> bool {
        let mut calls = request.visit.adopted.iter().filter_map(|id| self.calls.get(id));
        calls.any(|call| call.finding == Some(Finding::Success) && work.tools.iter().any(|used| used.tool == call.tool))
    }

    /// A write that fails may take the `otherwise` of a checkpoint that covers it.
    fn fallbacks<'s>(&self, request: &'s Request, frame: &Frame) -> Vec<&'s Next> {
        let is_write = frame.step().is_some_and(|step| self.live.writes_at(step));
        let passed = request.path.iter().filter(|place| place.at().is_some_and(|(id, _)| id == frame.procedure));
        let checkpoints = passed.filter_map(Place::step).filter(|step| matches!(step.kind, StepKind::Checkpoint(_)));
        checkpoints.filter(|_| is_write).filter_map(|step| step.otherwise.as_ref()).collect()
    }

    fn earned_ways<'s>(&self, request: &'s Request, frame: &Frame, step: &'s Step) -> Vec<&'s Next> {
        let visit = &request.visit;
        if visit.failed {
            return step.otherwise.iter().chain(self.fallbacks(request, frame)).collect();
        }
        let is_done = match &step.kind {
            StepKind::Decide(arms) => {
                let arms = arms.iter().map(|arm| (Some(&arm.when), &arm.then));
                return self.possible_arms(arms.chain([(None, &step.next)]));
            }
            StepKind::Prompt(prompt) => return self.picked_tools(&prompt.tools),
            StepKind::ForEach { body, .. } if visit.took_item => return vec![body],
            StepKind::ForEach { .. } => frame.loops.get(&step.id).is_some_and(|left| left.is_empty()),
            StepKind::Work(work) => self.is_work_done(request, work),
            StepKind::Gate(gate) => self.gate_may_hold(gate, None),
            StepKind::Checkpoint(checkpoint) => self.is_checkpoint_passable(request, step, checkpoint),
            StepKind::WaitForMessage { timeout } => {
                self.last_heard() > visit.opened
                    || timeout.is_some_and(|timeout| self.now.duration_since(visit.opened_at) >= timeout)
            }
            StepKind::WaitForEvent(awaited) => self.signals.iter().any(|(_, name)| *name == awaited.event),
            StepKind::Run(id) => {
                let is_once = frame.release.procedures.get(id).is_some_and(|procedure| procedure.once);
                visit.returned || (is_once && self.completed.contains(id))
            }
            _ => true,
        };
        is_done.then_some(&step.next).into_iter().collect()
    }

    /// The arms that could be the first to hold.
    fn possible_arms<'p, T>(&self, arms: impl Iterator<Item = (Option<&'p Predicate>, T)>) -> Vec<T> {
        let mut possible = Vec::new();
        for (when, arm) in arms {
            let may = when.map_or_else(|| [true].into_iter().collect(), |when| self.may(when, None));
            possible.extend(may.hold.then_some(arm));
            if !may.fail {
                break;
            }
        }
        possible
    }

    fn picked_tools<'p>(&self, entries: &'p [PromptEntry]) -> Vec<&'p Next> {
        let ways = |entry: &'p PromptEntry| match entry {
            PromptEntry::Tool(offered) => {
                let is_pick = |mv: &Move| matches!(mv, Move::Call { tool, .. } if tool.as_str() == offered.name);
                self.turn.moves.iter().any(is_pick).then_some(&offered.then).into_iter().collect()
            }
            PromptEntry::Branch(arms) => {
                let shown = self.possible_arms(arms.iter().map(|(when, entries)| (when.as_ref(), entries)));
                shown.into_iter().flat_map(|entries| self.picked_tools(entries)).collect::<Vec<_>>()
            }
        };
        entries.iter().flat_map(ways).collect()
    }

    fn is_work_done(&self, request: &Request, work: &Work) -> bool {
        let has_values = work.collect.iter().all(|(name, wanted)| wanted.optional || self.variable(name).is_some());
        let ends_by_itself = !work.tools.is_empty() || !work.collect.is_empty() || work.done_when.is_some();
        has_values
            && work.done_when.as_ref().is_none_or(|done| self.may(done, None).hold)
            && (ends_by_itself || self.turn.moves.contains(&Move::Done))
            && (!work.awaits_reply || self.last_heard() > request.visit.opened)
    }

    /// With a write after it, the answers are asked for there.
    fn is_checkpoint_passable(&self, request: &Request, step: &Step, checkpoint: &Checkpoint) -> bool {
        let settled = request.visit.settled;
        let write_follows = |frame: &Frame| {
            let from = frame.step().map_or(&step.next, |open| &open.next);
            let writes = |step: &Step| self.live.writes_at(step);
            frame.procedure().is_some_and(|procedure| frame.release.reaches(procedure, from, writes, |_| false))
        };
        ((settled.customer || !checkpoint.customer) && (settled.staff || !checkpoint.staff))
            || request.place.frames.iter().any(write_follows)
    }

    fn pass_checkpoint(&mut self, step: &Step) {
        if let (StepKind::Checkpoint(checkpoint), Some(request)) = (&step.kind, self.request_mut()) {
            request.place.armed.customer |= checkpoint.customer && !request.visit.settled.customer;
            request.place.armed.staff |= checkpoint.staff && !request.visit.settled.staff;
        }
    }

    /// Remembers what the step's rules and code saw.
    fn note_conditions(&mut self, step: &Step) {
        let conditions = match &step.kind {
            StepKind::Decide(arms) => arms.iter().map(|arm| &arm.when).collect(),
            StepKind::Gate(stepwell_lang::Gate { test: GateTest::Holds(predicate), .. }) => vec![predicate],
            _ => Vec::new(),
        };
        for reads in conditions.into_iter().filter_map(Predicate::reads) {
            let look_ups = reads.tools.iter().filter(|tool| !self.live.is_write(tool));
            let results: Vec<_> =
                look_ups.filter_map(|tool| Some((tool.as_str().into(), self.result_id(tool)?))).collect();
            let value = |name: &String| Some((name.clone(), self.request()?.place.memory.variables.get(name)?.clone()));
            let variables: Vec<_> = reads.names.iter().filter_map(value).collect();
            let Some(request) = self.request_mut() else { return };
            request.place.checked.results.extend(results.iter().cloned());
            request.place.consulted.extend(results.into_iter().map(|(tool, _)| tool));
            request.place.checked.variables.extend(variables);
        }
    }
}
