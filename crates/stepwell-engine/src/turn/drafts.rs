//! Calls that wait for the customer's yes or for staff, and go through the gate again before they leave.

use jiff::{SignedDuration, Timestamp};
use stepwell_lang::{Checkpoint, StepKind};
use stepwell_words::Phrase;

use super::{Try, Turn};
use crate::{
    Caller, Event, Failure, FailureKind, Move, StepRef,
    gate::{Needs, Ruling},
    state::{Draft, Permission},
};

/// Stands for the tool in a draft that only shows the collected values. No real tool can have this name.
pub const DETAILS: &str = "(details)";

const APPROVAL_LASTS: SignedDuration = SignedDuration::from_hours(7 * 24);

impl<'t> Turn<'t> {
    pub fn drop_drafts(&mut self, why: &str, wanted: impl Fn(&Draft) -> bool) {
        let calls: Vec<_> = self.state.task().drafts.iter().filter(|draft| wanted(draft)).map(|d| d.call).collect();
        calls.into_iter().for_each(|call| self.emit(Event::DraftDropped { call, why: why.to_owned() }));
    }

    /// The drafts that the customer has not agreed to in an earlier turn. Any change asks again.
    pub fn replaced_by_a_new_write(&self) -> impl Iterator<Item = &Draft> {
        let began = self.state.turn_began();
        let is_open = |draft: &Draft| draft.consent != Permission::Given && draft.approval == Permission::NotAsked;
        self.state.task().drafts.iter().filter(move |draft| draft.seq < began && is_open(draft))
    }

    /// Several calls of a `many` step, or of one of the agent's tools, share one question.
    pub fn more_calls_to_draft(&self) -> bool {
        let Some(Move::Call { tool, .. }) = self.scratch.moves.front().map(|next| &next.mv) else { return false };
        match self.open_step() {
            Some(step) => step.work().is_some_and(|work| work.many) && self.own_use(tool).is_some(),
            None => self.state.task().drafts.iter().any(|draft| draft.tool == *tool),
        }
    }

    /// The checkpoint that asks the customer, or staff, about the drafts in front.
    pub fn checkpoint(&self, staff: bool) -> Option<&'t Checkpoint> {
        let of = |kind: &'t StepKind| match kind {
            StepKind::Checkpoint(checkpoint) => Some(checkpoint),
            _ => None,
        };
        let covering = || {
            let guard = self.state.task().guard()?;
            let StepRef { procedure, step } = if staff { &guard.staff } else { &guard.customer }.as_ref()?;
            of(&self.project().procedures.get(procedure)?.steps.get(step)?.kind)
        };
        of(&self.open_step()?.kind).or_else(covering)
    }

    pub fn after(&self, wait: SignedDuration) -> Timestamp {
        self.now.saturating_add(wait).unwrap_or(Timestamp::MAX)
    }

    pub fn settle_drafts(&mut self) -> Try<bool> {
        if self.bring_decided_draft_forward() {
            return Ok(true);
        }
        if self.more_calls_to_draft() && self.state.task().drafts.iter().any(|d| d.seq >= self.state.turn_began()) {
            return Ok(false);
        }
        for draft in self.state.task().drafts.clone() {
            if !draft.consent.is_asked() && !draft.approval.is_asked() && self.settle(&draft)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each decision reaches its own call, whatever the customer has turned to since.
    fn bring_decided_draft_forward(&mut self) -> bool {
        let is_decided = |draft: &Draft| matches!(draft.approval, Permission::Given | Permission::Denied);
        let found = self.state.tasks().find(|(_, task)| task.drafts.iter().any(is_decided));
        found.map(|(index, _)| index).is_some_and(|index| self.bring_forward(index))
    }

    pub fn bring_forward(&mut self, task: Option<usize>) -> bool {
        let in_front = self.state.flows.len().checked_sub(1).filter(|_| !self.state.agent_in_front);
        if task != in_front {
            self.emit(Event::Resumed { task });
        }
        task != in_front
    }

    fn settle(&mut self, draft: &Draft) -> Try<bool> {
        if draft.approval == Permission::Denied {
            self.reject(draft);
            return Ok(true);
        }
        let needs = if draft.tool.as_str() == DETAILS {
            self.details_need(draft)
        } else {
            match self.rule_on_draft(draft)? {
                Ruling::Hold(held) => Some(held.needs),
                Ruling::Admit(permit) => {
                    self.send(permit, Caller::Engine);
                    return Ok(true);
                }
                Ruling::Refuse(refusal) => {
                    self.drop_drafts(&refusal.reason, |other| other.call == draft.call);
                    self.turn_down(&draft.tool, &draft.args, Caller::Engine, refusal);
                    return Ok(true);
                }
            }
        };
        match needs {
            Some(Needs::Consent) => return Ok(false),
            Some(Needs::Approval(why)) => self.request_approval(draft, why),
            None => {
                self.drop_drafts("The details are confirmed.", |_| true);
                self.open_step().into_iter().for_each(|step| self.go_on(step));
            }
        }
        Ok(true)
    }

    fn details_need(&self, draft: &Draft) -> Option<Needs> {
        let checkpoint = self.checkpoint(false)?;
        if checkpoint.customer && draft.consent != Permission::Given {
            return Some(Needs::Consent);
        }
        let why = || Needs::Approval("The procedure asks staff to approve these details.".into());
        (checkpoint.staff && draft.approval != Permission::Given).then(why)
    }

    fn request_approval(&mut self, draft: &Draft, why: String) {
        let until = self.after(self.checkpoint(true).and_then(|at| at.timeout).unwrap_or(APPROVAL_LASTS));
        let (call, tool, args) = (draft.call, draft.tool.clone(), draft.args.clone());
        self.emit(Event::ApprovalRequested { call, tool, args, why, until });
        self.say_phrase(Phrase::UnderReview);
        self.scratch.over = true;
    }

    fn reject(&mut self, draft: &Draft) {
        let why = format!("Staff rejected {}.", draft.tool);
        self.drop_drafts(&why, |other| other.call == draft.call);
        self.emit(Event::CallRefused { tool: draft.tool.clone(), args: draft.args.clone(), reason: why.clone() });
        let task = self.state.task();
        if task.drafts.is_empty() && (task.progress.succeeded.is_none() || self.state.run().is_none()) {
            self.fail(Failure { kind: FailureKind::Rejected, gate: None, why, settled: true });
        } else {
            // The step's other calls stand.
            self.say_phrase(Phrase::Rejected);
        }
    }
}
