//! The checks on a model's words before they are sent.

use std::{borrow::Cow, cell::Cell};

use serde_json::Value;
use stepwell_lang::{Next, Procedure, Segment, Step, StepKind};
use stepwell_words::{Figures, claims, names_action};

use super::{LOOKED_AT_FIRST, Try, Turn, any_text};
use crate::{
    Finding, Move, QuestionKind, Waiting,
    state::{Call, Custody},
};

const LARGE_BYTES: usize = 16_000;

impl<'t> Turn<'t> {
    /// Why these words must not be sent, if they must not. `follows` is where the run goes as they are sent.
    pub fn objection_to(&self, text: &str, follows: Option<&Next>) -> Try<Option<String>> {
        let figures = Figures::of(text);
        let unbacked = if figures.is_empty() { Vec::new() } else { figures.unbacked(self.evidence()) };
        if !unbacked.is_empty() {
            let figures = unbacked.join(", ");
            return Ok(Some(format!("Nothing backs {figures}. Use only figures from the customer or the facts.")));
        }
        let claimed = claims(text);
        let false_handoff = claimed.handoff && !self.handoff_is_real(follows);
        // After a write, or where the step says so, "a colleague will call you" may be the plain truth.
        let may_be_true = self.state.writes().any(|call| call.counts())
            || self.open_step().and_then(Step::work).is_some_and(|work| claims(&work.text).handoff);
        if false_handoff && !may_be_true {
            return Ok(Some("Nobody has been asked to take over. Escalate, or do not say so.".into()));
        }
        if !false_handoff && claimed.actions.iter().all(|action| self.has_happened(action)) {
            return Ok(None);
        }
        let unbacked = self.judge(QuestionKind::UnbackedClaim, text, self.state.marks.facts, &[])?;
        let objection = "It claims something that has not happened. Say only what the facts show.";
        Ok(unbacked.unwrap_or(true).then(|| objection.to_owned()))
    }

    fn handoff_is_real(&self, follows: Option<&Next>) -> bool {
        let state = &*self.state;
        let next_move = self.scratch.moves.iter().skip(1).map(|next| &next.mv).find(|mv| !matches!(mv, Move::Note(_)));
        let after_done = self.open_step().filter(|_| next_move == Some(&Move::Done)).map(|step| &step.next);
        let procedure = state.run().and_then(|run| self.procedure_of(run));
        matches!(state.custody, Custody::Escalated(_))
            || state.deferred_handoff.is_some()
            || self.waiting() == Some(Waiting::Approval)
            || matches!(next_move, Some(Move::Handover(_)))
            || (matches!(next_move, Some(Move::Escalate(_))) && self.may_talk())
            || procedure.zip(follows.or(after_done)).is_some_and(|(procedure, next)| self.escalates(procedure, next))
    }

    /// Whether the engine can come from here to an `escalate` step without the model or the customer.
    pub fn escalates(&self, procedure: &Procedure, from: &Next) -> bool {
        let stops = |step: &Step| match &step.kind {
            StepKind::Work(work) => !work.automatic,
            kind => matches!(kind, StepKind::Prompt(_) | StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_)),
        };
        self.project().reaches(procedure, from, |step| matches!(step.kind, StepKind::Escalate(_)), stops)
    }

    /// `action` is a stem such as "refund", or empty for a bare "it's done".
    fn has_happened(&self, action: &str) -> bool {
        if action.is_empty() {
            return self.wrote_this_turn();
        }
        let did_it = |call: &Call| call.finding == Some(Finding::Success) && (call.writes || action == "verify");
        (self.state.tools_called().filter_map(|name| self.tool(name)))
            .filter(|tool| names_action(action, &format!("{} {}", tool.name, tool.description)))
            .any(|tool| self.state.calls_of(&tool.name).rev().any(did_it))
    }

    /// Every text that a figure may come from, the likeliest first. What is old or large is seldom reached.
    fn evidence(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let state = &*self.state;
        let calls = || state.calls.values().rev().filter(|call| call.finding.is_some());
        let signals = || state.signals.iter().rev().map(|signal| &*signal.data);
        let lines = || state.lines.iter().rev().map(|line| Cow::Borrowed(&*line.text));
        let at_hand = || {
            (calls().take(LOOKED_AT_FIRST).flat_map(values_of))
                .chain(state.task().drafts.iter().flat_map(|draft| draft.args.values()))
                .chain(state.variables().into_values().map(|value| &**value))
                .chain(signals().take(LOOKED_AT_FIRST))
                .chain([&*state.customer])
        };
        let older = calls().skip(LOOKED_AT_FIRST).flat_map(values_of).chain(signals().skip(LOOKED_AT_FIRST));
        let rest = at_hand().filter(|value| is_large(value)).chain(older);
        (at_hand().map(|value| without_large_parts(value).into()))
            .chain(lines().take(LOOKED_AT_FIRST))
            .chain(self.authors_words())
            .chain(rest.map(|value| value.to_string().into()))
            .chain(lines().skip(LOOKED_AT_FIRST))
    }

    fn authors_words(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let live = self.live();
        let runs = self.state.task().place.runs.iter().filter_map(|run| self.procedure_of(run));
        let steps = runs.flat_map(|procedure| procedure.steps.values()).flat_map(words_of);
        let prompts = self.agents().flat_map(|agent| &agent.prompt);
        let checklists = || self.active_checklists();
        let prose =
            prompts.chain(checklists().flat_map(|checklist| &checklist.prompt)).filter_map(|segment| match segment {
                Segment::Text(text) => Some(text),
                _ => None,
            });
        let guidance = live.settings.guidance.iter().map(|guidance| &guidance.text);
        let checklist_steps = checklists().flat_map(|checklist| checklist.steps.values()).map(|step| &step.text);
        let limits = live.tools.values().flat_map(|tool| &tool.limits).map(|limit| limit.max.to_string().into());
        steps.chain(prose.chain(checklist_steps).chain(guidance).map(|text| text.as_str().into())).chain(limits)
    }
}

fn values_of(call: &Call) -> impl Iterator<Item = &Value> {
    [&*call.result].into_iter().chain(call.counts().then_some(&*call.args))
}

/// As JSON. Of a large record that is its small fields, such as its total.
fn without_large_parts(value: &Value) -> String {
    if !is_large(value) {
        return value.to_string();
    }
    let fields = value.as_object().into_iter().flatten().take(LOOKED_AT_FIRST).filter(|(_, field)| !is_large(field));
    Value::from_iter(fields.map(|(name, field)| (name.clone(), field.clone()))).to_string()
}

fn is_large(value: &Value) -> bool {
    let bytes = Cell::new(0);
    any_text(value, &|text| {
        bytes.set(bytes.get() + text.len() + 1);
        bytes.get() > LARGE_BYTES
    })
}

fn words_of(step: &Step) -> Vec<Cow<'_, str>> {
    match &step.kind {
        StepKind::Work(work) => {
            let limits = work.tools.iter().flat_map(|used| &used.limits).map(|limit| limit.max.to_string().into());
            [&work.text].into_iter().chain(&work.on_empty).map(Cow::from).chain(limits).collect()
        }
        StepKind::Decide(arms) => arms.iter().map(|arm| arm.when.to_string().into()).collect(),
        StepKind::Prompt(prompt) => vec![prompt.text.as_str().into()],
        _ => Vec::new(),
    }
}
