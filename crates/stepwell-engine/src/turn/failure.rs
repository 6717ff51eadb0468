//! Counting attempts, and what happens when a step cannot be done.

use serde_json::json;
use stepwell_lang::{DEFAULT_ATTEMPTS, Ending, Next, Step, StepId};
use stepwell_words::Phrase;

use super::Turn;
use crate::{Event, Failure, FailureKind, RunOutcome, Setter, StepRef, Values, Voice};

impl<'t> Turn<'t> {
    /// An attempt at the open step came to nothing.
    pub fn miss(&mut self, kind: FailureKind, gate: Option<String>, why: &str) {
        if let Some((at, step)) = self.state.task().place.at().zip(self.open_step()) {
            self.count_miss(at, step.attempts, Failure { kind, gate, why: why.to_owned(), settled: false });
        }
    }

    /// The same for a tool that the agent called. It counts against the checklist step that names the tool.
    pub fn miss_as_agent(&mut self, tool: &str, failure: Failure) {
        match self.checklist_step_using(tool) {
            Some((checklist, step)) => {
                let at = StepRef { procedure: checklist.id.as_str().into(), step: step.id.clone() };
                self.count_miss(at, step.attempts, failure);
            }
            // Outside a step, finding nothing is an answer like any other.
            None if failure.kind == FailureKind::Empty => {}
            None => {
                let at = StepRef { procedure: Default::default(), step: StepId::from(tool) };
                self.count_miss(at, DEFAULT_ATTEMPTS, failure);
            }
        }
    }

    fn count_miss(&mut self, at: StepRef, attempts: u32, failure: Failure) {
        let attempt = self.state.attempts.get(&at).map_or(1, |earlier| earlier + 1);
        self.scratch.surprised = true;
        self.emit(Event::Missed { at, kind: failure.kind, attempt });
        if attempt >= attempts {
            let why = format!("Attempt {attempt} of {attempts}: {}", failure.why);
            self.fail(Failure { why, ..failure });
        }
    }

    /// The open step has failed for good: on to its `otherwise`, or out of the procedure.
    pub fn fail(&mut self, failure: Failure) {
        self.scratch.surprised = true;
        let otherwise = self.otherwise_for(&failure);
        if self.state.run().is_some() {
            self.drop_drafts(&failure.why, |_| true);
            self.spend_checkpoint();
            self.emit(Event::StepFailed(failure.clone()));
        }
        if let Some(next) = otherwise {
            let seen = json!({ "kind": failure.kind, "gate": failure.gate, "message": failure.why });
            let values = Values::from_iter([("failure".to_owned(), seen)]);
            self.emit(Event::VariablesSet { values, by: Setter::Procedure });
            self.scratch.owed = None;
            self.go(next, failure.why);
        } else if failure.settled {
            self.owe_explanation(failure.kind);
            if self.state.run().is_some() {
                self.go(&Next::Finish(Ending::Failed), failure.why);
            }
        } else if self.a_caller_handles_failure() {
            self.go(&Next::Finish(Ending::Failed), failure.why);
        } else {
            // A tool that answers "not verified" has worked. One that gives only an error message has not.
            let broke = self.state.calls.values().next_back().is_some_and(|call| call.result.is_string());
            let notice = if failure.kind == FailureKind::Failed && broke { Phrase::Trouble } else { Phrase::Handoff };
            self.hand_off_with(failure.why, RunOutcome::Escalated, notice);
        }
    }

    fn a_caller_handles_failure(&self) -> bool {
        let mut callers = self.state.task().place.runs.iter().rev().skip(1);
        callers.any(|run| self.step_of(run).is_some_and(|step| step.otherwise.is_some()))
    }

    fn owe_explanation(&mut self, kind: FailureKind) {
        let explained = matches!(self.state.replies().last(), Some((Voice::Procedure, _)))
            && self.state.marks.answered > self.state.marks.news;
        self.scratch.owed = match kind {
            _ if explained => None,
            FailureKind::Declined => Some(Phrase::Declined),
            FailureKind::Rejected => Some(Phrase::Rejected),
            _ => Some(Phrase::NotAllowed),
        };
    }

    /// A no or a timeout is the checkpoint's to handle first, any other failure the step's own.
    fn otherwise_for(&self, failure: &Failure) -> Option<&'t Next> {
        let step = self.open_step()?;
        let guard = self.state.task().guard().filter(|_| self.writes_at(step));
        let (customer, staff) = guard.map_or((None, None), |guard| (guard.customer.as_ref(), guard.staff.as_ref()));
        let otherwise = |at: Option<&StepRef>| self.step_in_this_run(at?)?.otherwise.as_ref();
        let (customers, staffs, own) = (otherwise(customer), otherwise(staff), step.otherwise.as_ref());
        match failure.kind {
            FailureKind::Declined => customers.or(own),
            FailureKind::Rejected => staffs.or(own).or(customers),
            FailureKind::Timeout => staffs.or(customers).or(own),
            FailureKind::Gate | FailureKind::Limit => own.or(customers).or(staffs),
            FailureKind::Empty | FailureKind::Failed => own,
        }
    }

    fn step_in_this_run(&self, at: &StepRef) -> Option<&'t Step> {
        let run = self.state.run().filter(|run| run.procedure == at.procedure)?;
        self.procedure_of(run)?.steps.get(&at.step)
    }

    pub fn spend_checkpoint(&mut self) {
        if self.state.task().place.armed.is_some() && self.open_step().is_some_and(|step| self.writes_at(step)) {
            self.emit(Event::CheckpointSpent);
        }
    }
}
