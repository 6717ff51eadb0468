//! Starting and ending runs, and moving from step to step.

use stepwell_lang::{Ending, Next, Procedure, ProcedureId, Project, Starts, StepId, StepKind};

use super::{Halt, Try, Turn};
use crate::{Event, Kept, RunOutcome, Start, state::Task};

const MAX_DEPTH: usize = 32;
const MAX_INTERRUPTIONS: usize = 8;

impl<'t> Turn<'t> {
    pub fn start(&mut self, project: &Project, procedure: &Procedure, how: Start, why: String) {
        self.emit(Event::RunStarted { procedure: procedure.id.clone(), release: project.release.clone(), how });
        self.go(&procedure.entry, why);
    }

    /// Whether this customer may have the procedure started now.
    pub fn is_open_to_customer(&self, procedure: &Procedure) -> Try<bool> {
        if self.is_spent(procedure) || self.state.flows.len() >= MAX_INTERRUPTIONS || self.state.task().meanwhile {
            return Ok(false);
        }
        procedure.audience.as_ref().map_or(Ok(true), |audience| self.holds(audience, None))
    }

    pub fn is_spent(&self, procedure: &Procedure) -> bool {
        procedure.once && self.state.completed.contains(&procedure.id)
    }

    /// The procedure, if the model may start it.
    pub fn startable(&self, id: &str) -> Try<Option<&'t Procedure>> {
        match self.live().procedures.get(id) {
            Some(procedure) if self.is_startable(procedure)? => Ok(Some(procedure)),
            _ => Ok(None),
        }
    }

    pub fn is_startable(&self, procedure: &Procedure) -> Try<bool> {
        Ok(procedure.starts == Starts::Intent && self.is_open_to_customer(procedure)?)
    }

    /// The first procedure, by id, that is `wanted` and open to this customer.
    pub fn first_open(&self, wanted: impl Fn(&Procedure) -> bool) -> Try<Option<&'t Procedure>> {
        for procedure in self.live().procedures.values().filter(|procedure| wanted(procedure)) {
            if self.is_open_to_customer(procedure)? {
                return Ok(Some(procedure));
            }
        }
        Ok(None)
    }

    /// Where the procedure is among the flows, if it is running.
    pub fn running_at(&self, id: &ProcedureId) -> Option<usize> {
        self.state.flows.iter().rposition(|task| task.place.runs.iter().any(|run| run.procedure == *id))
    }

    /// A `run` or `switch` step.
    pub fn enter(&mut self, id: &ProcedureId, how: Start, next: &Next) -> Try<()> {
        let project = self.project();
        let called = project.procedures.get(id).ok_or_else(|| Halt::Fault(format!("There is no procedure {id}.")))?;
        if self.state.task().place.runs.len() >= MAX_DEPTH {
            return Err(Halt::Fault(format!("Procedures run one another more than {MAX_DEPTH} deep.")));
        }
        if self.is_spent(called) {
            let why = format!("{id} is already done");
            match how {
                Start::Run => self.go(next, why),
                _ => {
                    self.release_deferred();
                    self.end_task(RunOutcome::Ended, &why);
                }
            }
            return Ok(());
        }
        let from = self.state.run().map(|run| run.procedure.clone()).unwrap_or_default();
        if how == Start::Switch {
            self.scratch.jumps += 1;
            // For good: a caller does not get the conversation back, so it cannot take a switch for a success.
            for _ in 0..self.state.task().place.runs.len() {
                self.end_run(RunOutcome::Switched, &format!("It switched to {id}."));
            }
        }
        self.start(project, called, how, format!("{from} led here"));
        Ok(())
    }

    /// Leaves the open step. `why` is what the trace says of it.
    pub fn go(&mut self, next: &Next, why: String) {
        match next {
            Next::Step(step) => self.open(step, false, why),
            Next::NextItem(step) => self.open(step, true, why),
            Next::Finish(ending) => self.finish(*ending, why),
        }
    }

    fn open(&mut self, id: &StepId, repeats: bool, why: String) {
        let forgets = self.collected_on_an_earlier_pass(id);
        self.emit(Event::StepOpened { step: id.clone(), why, forgets, repeats });
    }

    fn collected_on_an_earlier_pass(&self, id: &StepId) -> Vec<String> {
        let (task, Some(run)) = (self.state.task(), self.state.run()) else { return Vec::new() };
        let work = self.procedure_of(run).and_then(|procedure| procedure.steps.get(id)?.work());
        let Some(work) = work.filter(|work| !work.collect.is_empty()) else { return Vec::new() };
        let mut earlier = task.visits().filter_map(|(_, visit)| visit.place.runs.last());
        if !earlier.any(|earlier| earlier.step == *id && earlier.procedure == run.procedure) {
            return Vec::new();
        }
        work.collect.keys().cloned().collect()
    }

    fn finish(&mut self, ending: Ending, why: String) {
        let task = self.state.task();
        let (is_called, failure) = (task.place.runs.len() > 1, task.failure.clone());
        let id = self.state.run().map(|run| run.procedure.clone()).unwrap_or_default();
        if !is_called {
            self.release_deferred();
        }
        let outcome = match ending {
            Ending::Completed => RunOutcome::Completed,
            Ending::Ended => RunOutcome::Ended,
            Ending::Failed => RunOutcome::Failed,
        };
        self.end_run(outcome, &why);
        let Some(caller) = self.open_step().filter(|_| is_called) else { return };
        match failure.filter(|_| ending == Ending::Failed) {
            Some(failure) => self.fail(failure),
            None => self.go(&caller.next, format!("{id} returned")),
        }
    }

    pub fn end_run(&mut self, outcome: RunOutcome, why: &str) {
        let Some(run) = self.state.run() else { return };
        let once = outcome == RunOutcome::Completed && self.procedure_of(run).is_some_and(|procedure| procedure.once);
        let keeps = once.then(|| self.produced_since(self.state.task(), run.first_visit));
        self.emit(Event::RunEnded { procedure: run.procedure.clone(), outcome, why: why.to_owned(), keeps });
    }

    fn produced_since(&self, task: &Task, first_visit: usize) -> Kept {
        let mut kept = Kept::default();
        for step in task.path.iter().skip(first_visit).filter_map(|visit| self.step_at(&visit.place)) {
            match &step.kind {
                StepKind::Set(values) => kept.variables.extend(values.keys().cloned()),
                StepKind::Work(work) => {
                    kept.variables.extend(work.collect.keys().cloned());
                    kept.results.extend(work.tools.iter().map(|used| used.tool.clone()));
                }
                _ => {}
            }
        }
        kept
    }

    /// Ends the task in front, with every run in it.
    pub fn end_task(&mut self, outcome: RunOutcome, why: &str) {
        self.drop_drafts(why, |_| true);
        for _ in 0..self.state.task().place.runs.len() {
            self.end_run(outcome, why);
        }
    }

    pub fn end_everything(&mut self, outcome: RunOutcome, why: &str) {
        if let Some(last) = self.state.flows.len().checked_sub(1).filter(|_| self.state.agent_in_front) {
            self.emit(Event::Resumed { task: Some(last) });
        }
        for _ in 0..=self.state.flows.len() {
            self.end_task(outcome, why);
        }
    }

    /// When no flow is running: the customer's next request, or the handoff that waited for their requests.
    pub fn take_up_next_request(&mut self) -> Try<bool> {
        if !self.state.flows.is_empty() || !self.state.task().drafts.is_empty() || self.scratch.over {
            return Ok(false);
        }
        for id in self.state.queued.clone() {
            if let Some(procedure) = self.startable(&id)? {
                self.pay_owed();
                self.start(self.live(), procedure, Start::Queued, "the customer asked for this too".into());
                return Ok(true);
            }
        }
        let Some(handoff) = self.state.deferred_handoff.clone() else { return Ok(false) };
        self.hand_off_as_planned(handoff);
        Ok(true)
    }
}
