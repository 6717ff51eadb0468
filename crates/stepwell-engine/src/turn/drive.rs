//! The loop that decides what happens next.

use stepwell_lang::StepKind;
use stepwell_words::Phrase;

use super::{Awaited, Halt, Scratch, Try, Turn};
use crate::{
    Effect, Event, FailureKind, Output, RunOutcome, Status, StepRef, Waiting,
    state::{Custody, Spent},
};

const MAX_JUMPS: u32 = 100;
const MAX_STEPS: u32 = 5_000;
const MAX_MODEL_CALLS: u32 = 10;
const MAX_CHECKS: u32 = 100;
const MAX_REFUSALS: u32 = 8;
/// Far more than the budgets above allow, so that only a fault in the engine gets here.
const MAX_ACTIONS: u32 = 20 * MAX_STEPS;

/// The reason for a handoff when a turn has to be stopped.
pub const STUCK: &str = "Stepwell could not finish this turn. Please report this, with the trace.";

impl Turn<'_> {
    pub fn drive(mut self) -> Output {
        for _ in 0..MAX_ACTIONS {
            if self.scratch.awaited.is_some() {
                return self.output;
            }
            match self.advance() {
                Ok(true) => {}
                Ok(false) => {
                    self.end_turn();
                    return self.output;
                }
                Err(Halt::Need(effect)) => self.wait_for(*effect),
                Err(Halt::Fault(reason)) => self.break_down(reason),
            }
        }
        if self.scratch.awaited.is_none() {
            self.break_down(STUCK.into());
            self.end_turn();
        }
        self.output
    }

    /// Does the one thing that is due, and says whether there was any.
    fn advance(&mut self) -> Try<bool> {
        if self.recover_call() || self.follow_custody() {
            return Ok(true);
        }
        if !self.agent_holds() {
            return Ok(false);
        }
        if self.meet_deadline()? {
            return Ok(true);
        }
        if !self.state.in_turn() {
            return Ok(false);
        }
        if self.library.staff_only {
            self.hand_off_with("Everything goes to staff for now.".into(), RunOutcome::Escalated, Phrase::Handoff);
            return Ok(true);
        }
        self.stay_within_budget()?;
        Ok(self.use_signal()?
            || self.read_in_code()?
            || self.settle_drafts()?
            || self.run_open_step()?
            || self.try_next_move()?
            || self.take_up_next_request()?
            || self.ask_model()?
            || self.conclude()?)
    }

    pub fn agent_holds(&self) -> bool {
        match self.state.custody {
            Custody::Agent => true,
            Custody::Escalated(_) => self.state.task().meanwhile,
            Custody::Staff | Custody::Closed => false,
        }
    }

    /// Ends what cannot go on under the conversation's new holder.
    fn follow_custody(&mut self) -> bool {
        let before = self.state.seq;
        match self.state.custody {
            Custody::Closed => self.end_everything(RunOutcome::Cancelled, "The conversation was closed."),
            Custody::Agent | Custody::Staff if self.state.task().meanwhile => {
                self.end_task(RunOutcome::Ended, "The wait for staff is over.");
            }
            _ => {}
        }
        self.state.seq > before
    }

    fn stay_within_budget(&self) -> Try<()> {
        let Spent { steps, checks, refusals, .. } = self.spent();
        let what = if refusals >= MAX_REFUSALS {
            format!("The model made {MAX_REFUSALS} moves in one turn that were refused.")
        } else if self.scratch.jumps > MAX_JUMPS || steps > MAX_STEPS {
            "The procedure went round in a loop without waiting for the customer.".to_owned()
        } else if checks > MAX_CHECKS {
            format!("The checker was asked more than {MAX_CHECKS} times in one turn.")
        } else {
            return Ok(());
        };
        Err(Halt::Fault(what))
    }

    fn spent(&self) -> Spent {
        self.state.turn.as_ref().map(|turn| turn.spent).unwrap_or_default()
    }

    pub fn wait_for(&mut self, effect: Effect) {
        let basis = self.state.seq;
        self.scratch.awaited = match &effect {
            Effect::Ask(_) => Some(Awaited::Answer { basis }),
            Effect::Judge(inquiry) => {
                let questions = inquiry.questions.iter().map(|question| question.text.clone()).collect();
                Some(Awaited::Verdicts { basis, questions })
            }
            Effect::Call(_) => Some(Awaited::Call),
            Effect::Evaluate(job) => {
                self.begin_evaluation(job);
                Some(Awaited::Code)
            }
            Effect::Reserve(reservation) => Some(Awaited::Reservation(reservation.clone())),
            Effect::Check(_) => None,
        };
        self.output.effects.push(effect);
    }

    /// The customer has written something that neither the model nor code has dealt with.
    pub fn unread(&self) -> bool {
        self.state.customer_wrote() && self.state.marks.heard > self.scratch.seen
    }

    /// Whether the engine has begun to wait in this turn, which ends the model's part in it.
    pub fn is_over(&self) -> bool {
        let (task, began) = (self.state.task(), self.state.turn_began());
        let at_wait = |kind: &StepKind| matches!(kind, StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_));
        self.scratch.over
            || (task.progress.opened >= began && self.open_step().is_some_and(|step| at_wait(&step.kind)))
            || (task.drafts.iter().any(|draft| draft.seq >= began) && !self.more_calls_to_draft())
            || (self.state.is_early() && task.asked().next().is_some())
    }

    pub fn wants_model(&self) -> bool {
        let (state, at_step) = (&*self.state, self.is_at_models_step());
        if self.is_over() || (!at_step && self.scratch.owed.is_some()) {
            return false;
        }
        if self.scratch.replan || (self.unread() && (at_step || state.replies().is_empty())) {
            return true;
        }
        if state.task().drafts.is_empty() {
            return self.has_untold_news() || self.has_moved_in_silence();
        }
        // The engine speaks for a draft itself, unless the model has had a part in this turn.
        state.marks.modelled >= state.turn_began() && self.has_untold_news()
    }

    fn is_at_models_step(&self) -> bool {
        self.open_step().is_some_and(|step| matches!(step.kind, StepKind::Work(_) | StepKind::Prompt(_)))
    }

    /// A result has come or a step has opened in this turn, and neither the model nor the procedure has reacted.
    fn has_untold_news(&self) -> bool {
        let (state, progress, at_step) = (&*self.state, &self.state.task().progress, self.is_at_models_step());
        let opened = if at_step && !progress.introduced { progress.opened } else { 0 };
        let latest = state.marks.news.max(opened);
        let told_in_full = !state.replies().is_empty() && !at_step && state.marks.evidence > latest;
        latest >= state.turn_began() && latest > state.marks.answered.max(self.scratch.seen) && !told_in_full
    }

    /// Something has happened since the model last answered, and the customer still has no reply.
    fn has_moved_in_silence(&self) -> bool {
        self.state.replies().is_empty() && self.state.customer_wrote() && self.state.seq > self.scratch.seen
    }

    fn ask_model(&mut self) -> Try<bool> {
        if !self.wants_model() {
            return Ok(false);
        }
        if self.pay_owed() || self.mark_checklists()? {
            return Ok(true);
        }
        if self.spent().model_calls >= MAX_MODEL_CALLS {
            return Err(Halt::Fault(format!("The model was asked {MAX_MODEL_CALLS} times in one turn.")));
        }
        Err(Effect::Ask(Box::new(self.offer()?)).into())
    }

    /// The engine's own last words in a turn.
    fn conclude(&mut self) -> Try<bool> {
        self.scratch.moves.clear();
        if self.pay_owed() || self.mark_checklists()? || self.ask_for_consent()? {
            self.scratch.over = true;
            return Ok(true);
        }
        let question_answers = !self.state.customer_answered() && self.status() == Status::AwaitingConfirmation;
        let owes_reply = (self.state.customer_wrote() && !question_answers) || self.wrote_this_turn();
        if owes_reply && self.state.replies().is_empty() {
            self.say_phrase(self.last_resort());
        }
        self.check_in_background()?;
        Ok(false)
    }

    /// The reply for a turn in which nothing else was said.
    fn last_resort(&self) -> Phrase {
        let began = self.state.turn_began();
        let missed = self.state.task().progress.missed.as_ref().filter(|miss| miss.seq >= began);
        match (self.waiting(), missed.map(|miss| miss.kind)) {
            (Some(Waiting::Approval), _) => Phrase::UnderReview,
            (Some(Waiting::Event), _) => Phrase::StillWaiting,
            (_, Some(FailureKind::Empty)) => Phrase::NotFound,
            (_, Some(FailureKind::Failed)) => Phrase::DidNotWork,
            (_, Some(_)) => Phrase::NotAllowed,
            _ if self.wrote_this_turn() => Phrase::Finished,
            _ if self.state.has_run || self.state.lines.len() > 1 => Phrase::TellMeMore,
            _ => Phrase::Greeting,
        }
    }

    fn end_turn(&mut self) {
        if self.state.in_turn() {
            self.emit(Event::TurnEnded { status: self.status() });
        }
        *self.scratch = Scratch { checking: std::mem::take(&mut self.scratch.checking), ..Scratch::default() };
    }

    pub fn status(&self) -> Status {
        match self.state.status() {
            Status::Active if self.waits_for_event() => Status::Waiting,
            status => status,
        }
    }

    /// The open step as people see it: a run stays at a checkpoint until the write that it covers has left.
    pub fn shown_step(&self) -> Option<StepRef> {
        let place = &self.state.task().place;
        let armed = place.armed.as_ref().filter(|_| self.open_step().is_some_and(|step| self.writes_at(step)));
        let with_staff = self.state.task().drafts.iter().any(|draft| draft.approval.is_asked());
        let checkpoint = armed.and_then(|guard| match (&guard.customer, &guard.staff) {
            (Some(customer), None) => Some(customer),
            (Some(customer), _) if !with_staff => Some(customer),
            (_, staff) => staff.as_ref(),
        });
        checkpoint.cloned().or_else(|| place.at())
    }
}
