//! Waiting for a message, an outside event or the clock.

use jiff::{SignedDuration, Timestamp};
use stepwell_lang::{Procedure, Starts, Step, StepKind};
use stepwell_words::{Consent as Reading, Phrase};

use super::{Try, Turn, calls::is_failure, variables::one};
use crate::{
    CallId, Event, Failure, FailureKind, RunOutcome, Setter, Start, Status, Waiting,
    gate::contradicts,
    state::{Call, Custody, Signal, Task},
};

/// What runs out at a deadline.
enum Timer {
    Draft(CallId),
    Step,
    Work(CallId),
    Silence,
}

impl<'t> Turn<'t> {
    pub fn is_due(&self, deadline: Option<Timestamp>) -> bool {
        deadline.is_some_and(|deadline| deadline <= self.now)
    }

    pub fn waits_for_event(&self) -> bool {
        self.state.task().progress.accepted.is_some()
            || self.open_step().is_some_and(|step| matches!(step.kind, StepKind::WaitForEvent(_)))
    }

    pub fn waiting(&self) -> Option<Waiting> {
        match self.state.status() {
            Status::AwaitingConfirmation => Some(Waiting::Confirmation {
                question: self.question_asked().to_owned(),
                clear_yes: matches!(self.reading(), Some(Reading::PlainYes | Reading::ClearYes)),
            }),
            Status::AwaitingApproval => Some(Waiting::Approval),
            _ => self.waits_for_event().then_some(Waiting::Event),
        }
    }

    pub fn end_wait(&mut self, step: &Step) -> bool {
        let (state, task) = (&*self.state, self.state.task());
        let StepKind::WaitForEvent(awaited) = &step.kind else {
            let answered = state.customer_wrote() && task.progress.opened < state.turn_began();
            if answered {
                self.go(&step.next, "the customer wrote".into());
            }
            return answered;
        };
        // It may have come while the run was on its way here.
        let fits = |signal: &&Signal| !signal.used && signal.name == awaited.event && signal.seq > task.began;
        let Some(signal) = state.signals.iter().find(fits).cloned() else { return false };
        self.emit(Event::SignalUsed { signal: signal.seq });
        self.expose(&signal);
        self.go(&step.next, format!("the event {} came", signal.name));
        true
    }

    fn expose(&mut self, signal: &Signal) {
        let event = serde_json::json!({ "name": signal.name, "data": signal.data });
        self.emit(Event::VariablesSet { values: one("event", &event), by: Setter::Procedure });
    }

    /// Gives a new outside event to whatever waits for it, or starts the procedure that it is for.
    pub fn use_signal(&mut self) -> Try<bool> {
        let began = self.state.turn_began();
        let unused: Vec<Signal> = self.state.signals.iter().filter(|signal| !signal.used).cloned().collect();
        for signal in unused {
            if self.confirm_work(&signal) {
                return Ok(true);
            }
            let awaits = |task: &Task| match self.step_at(&task.place).map(|step| &step.kind) {
                Some(StepKind::WaitForEvent(awaited)) => awaited.event == signal.name && signal.seq > task.began,
                _ => false,
            };
            let waiting = self.state.tasks().find(|(_, task)| awaits(task)).map(|(index, _)| index);
            if let Some(index) = waiting {
                return Ok(self.bring_forward(index));
            }
            if signal.seq >= began && self.start_on(&signal)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn start_on(&mut self, signal: &Signal) -> Try<bool> {
        let starts = Starts::Event(signal.name.clone());
        let procedure = self.first_open(|procedure| procedure.starts == starts)?;
        if procedure.is_none() && !self.checklist_awaits(&signal.name) {
            return Ok(false);
        }
        self.emit(Event::SignalUsed { signal: signal.seq });
        if let Some(procedure) = procedure {
            let release = self.live().release.clone();
            self.emit(Event::RunStarted { procedure: procedure.id.clone(), release, how: Start::Event });
            self.expose(signal);
            self.go(&procedure.entry, format!("the event {} came", signal.name));
        }
        Ok(true)
    }

    fn confirm_work(&mut self, signal: &Signal) -> bool {
        let completes = |call: &&Call| {
            let awaited = self.tool(&call.tool).and_then(|tool| tool.completes_on.as_ref());
            awaited.is_some_and(|awaited| awaited.event == signal.name) && is_about(signal, call)
        };
        let Some(call) = self.state.accepted_work().find(completes).map(|call| call.id) else { return false };
        self.emit(Event::SignalUsed { signal: signal.seq });
        self.settle_work(call, !is_failure(&signal.data));
        true
    }

    fn settle_work(&mut self, call: CallId, confirmed: bool) {
        let owner = self.state.tasks().find(|(_, task)| task.progress.accepted == Some(call)).map(|(index, _)| index);
        owner.into_iter().for_each(|index| _ = self.bring_forward(index));
        self.emit(Event::CallSettled { call, confirmed });
        let why = "Work that was accepted has not been confirmed.".to_owned();
        match owner {
            _ if confirmed => {}
            Some(_) => self.fail(Failure { kind: FailureKind::Timeout, gate: None, why, settled: false }),
            None => self.hand_off_with(why, RunOutcome::Escalated, Phrase::OutcomeUnknown),
        }
    }

    fn timers(&self) -> Vec<(Timestamp, Option<usize>, Timer)> {
        let after = |start: Timestamp, wait: Option<SignedDuration>| start.saturating_add(wait?).ok();
        let mut timers = Vec::new();
        for (index, task) in self.state.tasks() {
            timers.extend(task.drafts.iter().filter_map(|draft| Some((draft.until?, index, Timer::Draft(draft.call)))));
            let timeout = match self.step_at(&task.place).map(|step| &step.kind) {
                Some(StepKind::WaitForMessage { timeout }) => *timeout,
                Some(StepKind::WaitForEvent(awaited)) => awaited.timeout,
                _ => None,
            };
            timers.extend(after(task.progress.opened_at, timeout).map(|at| (at, index, Timer::Step)));
        }
        for call in self.state.accepted_work().filter(|_| self.state.custody == Custody::Agent) {
            let timeout = self.tool(&call.tool).and_then(|tool| tool.completes_on.as_ref()?.timeout);
            timers.extend(after(call.at, timeout).map(|at| (at, None, Timer::Work(call.id))));
        }
        timers.extend(
            self.live()
                .settings
                .close_after
                .and_then(|wait| self.silent_for(wait))
                .map(|at| (at, None, Timer::Silence)),
        );
        timers
    }

    /// When the customer will have been silent for this long. They are not idle while they wait for us.
    fn silent_for(&self, silence: SignedDuration) -> Option<Timestamp> {
        let waits_for_us = |task: &Task| task.drafts.iter().any(|draft| draft.approval.is_asked());
        let their_move = matches!(self.status(), Status::Active | Status::AwaitingConfirmation)
            && !self.state.in_turn()
            && !self.state.tasks().any(|(_, task)| waits_for_us(task));
        self.state.quiet_since.filter(|_| their_move)?.saturating_add(silence).ok()
    }

    /// When the procedure starts if the customer stays silent.
    fn idle_at(&self, procedure: &Procedure) -> Option<Timestamp> {
        let Starts::Idle(silence) = procedure.starts else { return None };
        self.silent_for(silence).filter(|_| !self.state.idled.contains(&procedure.id))
    }

    pub fn next_deadline(&self) -> Option<Timestamp> {
        if matches!(self.state.custody, Custody::Staff | Custody::Closed) {
            return None;
        }
        // One that is overdue and has not started is not for this customer.
        let idle = self.live().procedures.values().filter_map(|procedure| self.idle_at(procedure));
        self.timers().into_iter().map(|(at, ..)| at).chain(idle.filter(|at| *at > self.now)).min()
    }

    pub fn meet_deadline(&mut self) -> Try<bool> {
        let due = self.timers().into_iter().filter(|(at, ..)| *at <= self.now).min_by_key(|(at, ..)| *at);
        match due {
            Some((_, _, Timer::Work(call))) => self.settle_work(call, false),
            Some((_, _, Timer::Silence)) => {
                if !self.state.flows.is_empty() || !self.state.agent.drafts.is_empty() {
                    self.say_phrase(Phrase::Closing);
                }
                self.emit(Event::Closed);
            }
            Some((_, task, Timer::Step)) => self.time_out(task, "Nothing came in time."),
            Some((_, task, Timer::Draft(call))) => {
                let is_question = self.state.task().asked().any(|draft| draft.call == call);
                if is_question && self.checkpoint(false).is_none_or(|checkpoint| checkpoint.timeout.is_none()) {
                    self.emit(Event::ConfirmationLapsed);
                } else {
                    let who = if is_question { "The customer" } else { "Staff" };
                    self.time_out(task, &format!("{who} did not answer in time."));
                }
            }
            None if self.state.in_turn() => return Ok(false),
            None => {
                let idle = self.first_open(|procedure| self.is_due(self.idle_at(procedure)))?;
                let Some(procedure) = idle else { return Ok(false) };
                self.start(self.live(), procedure, Start::Idle, "the customer has been silent".into());
            }
        }
        Ok(true)
    }

    fn time_out(&mut self, task: Option<usize>, why: &str) {
        self.bring_forward(task);
        self.fail(Failure { kind: FailureKind::Timeout, gate: None, why: why.to_owned(), settled: false });
    }
}

/// The event came after the call left, and names no other record than the call does.
pub(crate) fn is_about(signal: &Signal, call: &Call) -> bool {
    signal.seq > call.seq && !contradicts(&signal.data, call)
}
