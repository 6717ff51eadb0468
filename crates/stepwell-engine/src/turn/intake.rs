//! Recording an input. Acting on it is the business of `drive`.

use std::sync::Arc;

use super::{Awaited, Turn};
use crate::{Answer, Event, Finding, Findings, Input, Outcome, Rejected, Unanswered, state::Custody};

impl Turn<'_> {
    pub fn take_in(&mut self, input: Input) -> Result<(), Rejected> {
        match input {
            Input::Open { customer, channel } => {
                self.emit(Event::Opened { customer: Arc::new(customer.into()), channel });
            }
            Input::Message(message) if message.id.as_ref().is_some_and(|id| self.state.receipt(id).is_some()) => {}
            Input::Message(message) => {
                // What the model planned, it planned without this message.
                if self.state.in_turn() {
                    self.scratch.moves.clear();
                }
                self.emit(Event::CustomerSaid(message));
            }
            Input::Staff { text } => self.emit(Event::StaffSaid { text }),
            Input::HandBack if matches!(self.state.custody, Custody::Agent | Custody::Closed) => {
                return Err(Rejected::NotWithStaff);
            }
            Input::HandBack => self.emit(Event::HandedBack),
            Input::Decision { call, approved } => {
                let draft = self.state.tasks().flat_map(|(_, task)| &task.drafts).find(|draft| draft.call == call);
                if !draft.is_some_and(|draft| draft.approval.is_asked() && !self.is_due(draft.until)) {
                    return Err(Rejected::NotPending);
                }
                self.emit(Event::ApprovalDecided { call, approved });
            }
            Input::Settle { call, happened } => {
                let known = self.state.calls.get(&call);
                if !known.is_some_and(|call| call.writes && call.finding == Some(Finding::Unknown)) {
                    return Err(Rejected::NotUnknown);
                }
                self.emit(Event::OutcomeSettled { call, happened });
            }
            Input::Signal { name, data } => self.emit(Event::Signalled { name, data: Arc::new(data) }),
            Input::Close if self.state.custody == Custody::Closed => {}
            Input::Close => self.emit(Event::Closed),
            Input::Wake => {}
            Input::Script(moves) => self.scratch.moves = moves.into(),
            Input::Outcome(outcome) => self.take_outcome(outcome),
            Input::Checked { basis, findings } => self.take_check(basis, findings),
        }
        Ok(())
    }

    fn take_outcome(&mut self, outcome: Outcome) {
        match (self.scratch.awaited.take(), outcome) {
            (Some(Awaited::Answer { basis }), Outcome::Answered(answer)) => self.take_answer(basis, answer),
            (Some(Awaited::Verdicts { basis, questions }), Outcome::Judged(findings)) => {
                self.take_verdicts(basis, questions, findings);
            }
            (Some(Awaited::Call), Outcome::Called(outcome)) => self.take_result(outcome),
            (Some(Awaited::Code), Outcome::Evaluated(outcome)) => self.take_evaluation(outcome),
            (Some(Awaited::Reservation(reservation)), Outcome::Reserved(exceeded)) => match exceeded {
                Ok(exceeded) => _ = self.scratch.reserved.insert(reservation.call, (reservation, exceeded)),
                Err(_) if !self.agent_holds() => {}
                Err(error) => self.break_down(format!("A limit could not be checked: {error}")),
            },
            (awaited, _) => self.scratch.awaited = awaited,
        }
    }

    fn take_answer(&mut self, basis: u64, answer: Result<Answer, Unanswered>) {
        let Answer { mut moves, mut verdicts, reason, usage } = match answer {
            Ok(answer) => answer,
            Err(error) => return self.do_without_model(error),
        };
        let stale = self.state.marks.facts > basis || self.state.custody == Custody::Staff;
        if stale {
            (moves, verdicts) = (Vec::new(), Vec::new());
        }
        self.emit(Event::ModelAnswered { moves: moves.clone(), verdicts, reason, usage });
        self.scratch.seen = if stale { self.scratch.seen } else { self.state.seq };
        (self.scratch.moves, self.scratch.surprised, self.scratch.replan) = (moves.into(), false, stale);
    }

    /// While something is pending the engine has words of its own. Otherwise the customer needs a person.
    fn do_without_model(&mut self, Unanswered { error, usage }: Unanswered) {
        let pending = self.waiting().is_some();
        self.emit(Event::ModelFailed { error: error.clone(), usage, by_checker: false });
        (self.scratch.seen, self.scratch.replan) = (self.state.seq, false);
        if !pending && self.agent_holds() {
            self.break_down(format!("The model gave no usable answer: {error}"));
        }
    }

    fn take_verdicts(&mut self, basis: u64, questions: Vec<String>, findings: Result<Findings, Unanswered>) {
        let mut verdicts = Vec::new();
        match findings {
            Ok(findings) => {
                verdicts = findings.verdicts;
                verdicts.retain(|verdict| questions.contains(&verdict.question));
                self.emit(Event::Judged { basis, verdicts: verdicts.clone(), usage: findings.usage });
            }
            Err(Unanswered { error, usage }) => self.emit(Event::ModelFailed { error, usage, by_checker: true }),
        }
        let unanswered = questions.into_iter().filter(|question| verdicts.iter().all(|v| v.question != *question));
        self.scratch.late.extend(unanswered);
    }
}
