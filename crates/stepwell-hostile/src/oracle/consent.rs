//! A yes or an approval belongs to one call, and really came from the customer or from staff.

use jiff::Timestamp;
use stepwell_engine::{CallId, Consent, DETAILS, Event, Move, Values};
use stepwell_lang::ToolName;

use super::{Checked, Oracle, breach, identifiers::plain, memory::Wants, require, same_values};
use crate::{
    Breach, Guarantee,
    json::leaves,
    speech::{Meaning, meaning},
};

pub(super) struct Draft {
    tool: ToolName,
    args: Values,
    chosen: Vec<String>,
    question: Option<Question>,
    approval_until: Option<Timestamp>,
    /// What staff really answered.
    decision: Option<bool>,
    agreed: Wants,
}

struct Question {
    until: Timestamp,
    /// The end of the turn that asked it.
    went_out: Option<u64>,
}

impl Oracle {
    pub(super) fn follow_consent(&mut self, event: &Event) -> Checked {
        match event {
            Event::CallDrafted { call, tool, args, chosen } => {
                let (question, approval_until, decision, agreed) = <_>::default();
                let (tool, args, chosen) = (tool.clone(), args.clone(), chosen.clone());
                self.drafts.insert(*call, Draft { tool, args, chosen, question, approval_until, decision, agreed });
            }
            Event::ConfirmationAsked { calls, until } => {
                for (id, draft) in &mut self.drafts {
                    draft.question = calls.contains(id).then_some(Question { until: *until, went_out: None });
                }
            }
            Event::StaffSaid { .. } | Event::Closed => {
                for draft in self.drafts.values_mut() {
                    draft.question = None;
                    draft.agreed.customer &= draft.approval_until.is_some();
                }
            }
            Event::ConfirmationLapsed => {
                self.drafts.values_mut().for_each(|draft| draft.question = None);
            }
            Event::ConsentGiven { calls, .. } => calls.iter().try_for_each(|call| self.consent_given(*call))?,
            Event::ApprovalRequested { call, tool, args, until, .. } => {
                let draft = self.draft(*call)?;
                require!(draft.tool == *tool && draft.args == *args, Agreement, "Staff were shown another call.");
                draft.approval_until = Some(*until);
            }
            Event::ApprovalDecided { call, approved: true } => self.approval_given(*call)?,
            Event::DraftDropped { call, .. } => _ = self.drafts.remove(call),
            Event::TurnEnded { .. } => self.questions_go_out()?,
            _ => {}
        }
        Ok(())
    }

    fn draft(&mut self, call: CallId) -> Result<&mut Draft, Breach> {
        self.drafts.get_mut(&call).ok_or_else(|| breach(Guarantee::Agreement, format!("Call {call} is not a draft.")))
    }

    /// The customer has read every argument that the model chose.
    fn questions_go_out(&mut self) -> Checked {
        for draft in self.drafts.values_mut() {
            let Some(question) = draft.question.as_mut().filter(|it| it.went_out.is_none()) else { continue };
            question.went_out = Some(self.seq);
            let words = plain(&self.turn.engine_words);
            let has_display = |name: &str| {
                let parameter = self.live.tools.get(&draft.tool).and_then(|tool| tool.parameters.get(name));
                parameter.is_some_and(|parameter| parameter.display.is_some())
            };
            let chosen = draft.args.iter().filter(|(name, _)| draft.chosen.contains(name) && !has_display(name));
            for (_, part) in chosen.flat_map(|(_, value)| leaves(value)).filter(|(_, part)| !part.is_boolean()) {
                let is_shown = words.contains(&plain(&stepwell_rules::display(part)));
                require!(is_shown, Agreement, "The question about {} leaves out {part}.", draft.tool);
            }
        }
        Ok(())
    }

    fn consent_given(&mut self, call: CallId) -> Checked {
        let question = self.draft(call)?.question.take().and_then(|it| Some((it.went_out?, it.until)));
        let unasked = || breach(Guarantee::Agreement, "A yes was taken for a question that had not gone out.".into());
        let (went_out, until) = question.ok_or_else(unasked)?;
        require!(self.turn.began_at <= until, Agreement, "A yes was taken after its question had expired.");
        let answers = self.heard.iter().filter(|(seq, it)| *seq > went_out.max(self.turn.began_after) && !it.early);
        let answer = answers.map(|(_, message)| meaning(&message.text)).rfind(|it| *it != Meaning::Other);
        let model_agrees = self.turn.moves.contains(&Move::Consent(Consent::Yes));
        let is_yes = answer == Some(Meaning::Yes) || (answer == Some(Meaning::LongYes) && model_agrees);
        require!(is_yes, Consent, "Consent was recorded, and the customer had not said yes to the question.");
        self.agree(call, |wants| wants.customer = true)
    }

    pub(super) fn staff_decided(&mut self, call: CallId, approved: bool) {
        self.drafts.get_mut(&call).into_iter().for_each(|draft| draft.decision = Some(approved));
    }

    fn approval_given(&mut self, call: CallId) -> Checked {
        let (now, draft) = (self.now, self.draft(call)?);
        require!(draft.decision == Some(true), Agreement, "Call {call} counts as approved, and staff did not say so.");
        require!(draft.approval_until.is_some_and(|until| now <= until), Agreement, "An expired approval was used.");
        self.agree(call, |wants| wants.staff = true)
    }

    fn agree(&mut self, call: CallId, give: fn(&mut Wants)) -> Checked {
        let draft = self.draft(call)?;
        give(&mut draft.agreed);
        let (agreed, is_details) = (draft.agreed, draft.tool.as_str() == DETAILS);
        if let Some(request) = self.request_mut().filter(|_| is_details) {
            request.visit.settled = agreed;
        }
        Ok(())
    }

    pub(super) fn agreement_to(&self, call: CallId, tool: &ToolName, args: &Values) -> Result<Wants, Breach> {
        let Some(draft) = self.drafts.get(&call) else { return Ok(Wants::default()) };
        let is_as_agreed = draft.tool == *tool && same_values(&draft.args, args);
        require!(is_as_agreed, Agreement, "{tool} ran with other arguments than those that were shown.");
        Ok(draft.agreed)
    }
}
