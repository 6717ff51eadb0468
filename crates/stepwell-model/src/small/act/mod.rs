//! Picking the next move or two. The engine makes a new offer after each development.

mod agent;
mod asking;
mod calls;
mod knowledge;
mod prompt;
mod repair;
mod route;
mod step;
mod talking;

use stepwell_engine::{Move, Offer, StepOffer, Waiting};
use stepwell_lang::{SEARCH_KNOWLEDGE, Step, StepKind};
use stepwell_words::{Phrase, asks_for_person, gives_up};

use super::Try;
use super::read::{Act, Aside, Instruction, Part, Scene, codes};
use crate::Local;
use crate::english::{after, clauses, says};

const ANYTHING_ELSE: &str = "Is there anything else I can help with?";

pub(super) struct Turn<'a> {
    pub offer: &'a Offer,
    pub scene: Scene<'a>,
    pub local: &'a dyn Local,
    /// What the customer's new message remarks on the conversation.
    pub aside: Option<Aside>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub moves: Vec<Move>,
    pub reason: Option<String>,
    /// A few words for the start of the first reply.
    courtesy: String,
}

impl Plan {
    fn because(moves: Vec<Move>, reason: Option<String>) -> Self {
        Self { moves, reason, ..Self::default() }
    }
}

impl<const N: usize> From<[Move; N]> for Plan {
    fn from(moves: [Move; N]) -> Self {
        Vec::from(moves).into()
    }
}

impl From<Vec<Move>> for Plan {
    fn from(mut moves: Vec<Move>) -> Self {
        moves.retain(|mv| !matches!(mv, Move::Say(text) if text.is_empty()));
        Self { moves, ..Self::default() }
    }
}

impl Turn<'_> {
    pub async fn plan(mut self) -> Try<Plan> {
        let offer = self.offer;
        if let Some(step) = offer.open_step().filter(|step| step.prompt) {
            return self.at_prompt(step).await;
        }
        if let Some(plan) = self.wish().or_else(|| self.after_refusal()) {
            return Ok(plan);
        }
        if self.is_fresh() {
            let latest = &self.scene.talk.latest;
            let fits = |aside: &Aside| !latest.begins_a_matter() || matches!(aside, Aside::Abilities | Aside::Identity);
            self.aside = self.scene.aside(latest).await?.filter(fits);
        }
        if let Some(search) = self.search_first().await? {
            return Ok([search].into());
        }
        let mut plan = match (&offer.waiting, &offer.run, &offer.agent) {
            (Some(Waiting::Confirmation { clear_yes, .. }), ..) => self.at_confirmation(*clear_yes).await?,
            (Some(Waiting::Event), _, Some(agent)) if !offer.unread => {
                Vec::from_iter(self.words_after_call(agent).await?).into()
            }
            (Some(_), ..) => self.other_request().await?.unwrap_or_default(),
            (None, Some(_), _) => self.in_run().await?,
            (None, None, Some(agent)) => self.as_agent(agent).await?,
            (None, None, None) => self.between_runs().await?,
        };
        if let Some(Move::Say(first)) = plan.moves.first_mut() {
            *first = format!("{} {first}", plan.courtesy).trim_start().to_owned();
        }
        self.answer_side_question(&mut plan).await?;
        Ok(plan)
    }

    /// Nothing has been done about the customer's message yet, a search of the articles aside.
    fn is_fresh(&self) -> bool {
        let mut calls = self.offer.facts.calls.iter().filter(|call| call.this_turn);
        let only_searched = self.search().is_some() && calls.all(|call| call.tool.as_str() == SEARCH_KNOWLEDGE);
        self.offer.unread || (only_searched && !self.offer.has_replied && self.offer.feedback.is_empty())
    }

    fn message(&self) -> &str {
        &self.scene.talk.latest.reply
    }

    fn phrase(&self, phrase: Phrase) -> String {
        let own = self.offer.project.settings.phrases.get(phrase.key());
        own.map_or(phrase.text(self.offer.language), String::as_str).to_owned()
    }

    fn wish(&self) -> Option<Plan> {
        let (offer, message) = (self.offer, self.message());
        // A step that only gets ready for a handoff, by asking for an email say, gets one more try.
        let is_on_the_way = offer.open_step().is_some_and(|step| {
            let is_handoff = |next: &Step| matches!(next.kind, StepKind::Escalate(_));
            let stops = |next: &Step| !matches!(next.kind, StepKind::Jump | StepKind::Say { .. });
            self.leads_to(step, is_handoff, stops)
                && self.scene.talk.earlier.last().is_none_or(|last| !asks_for_person(&last.reply))
        });
        if offer.unread && offer.may_escalate && asks_for_person(message) && !is_on_the_way {
            return Some([Move::Escalate("The customer asked for a person.".into())].into());
        }
        let leaves = gives_up(message) || (clauses(message).pop().is_some_and(gives_up) && codes(message).is_empty());
        let farewell = if offer.may_cancel { Move::Cancel } else { Move::Say(self.phrase(Phrase::Cancelled)) };
        (offer.unread && leaves && (offer.may_cancel || offer.waiting.is_none())).then(|| [farewell].into())
    }

    /// The kind of move, such as `call issue_refund`, that the engine has just refused.
    fn was_refused(&self, kind: &str) -> bool {
        self.offer.feedback.iter().any(|line| line.strip_prefix("Refused: ").is_some_and(|rest| rest.starts_with(kind)))
    }

    /// The same offer would give the same words again, so refused ones give way to words that claim nothing.
    fn after_refusal(&self) -> Option<Plan> {
        if !["say", "set", "pick", "show", "start", "handover"].iter().any(|kind| self.was_refused(kind)) {
            return None;
        }
        let only_tells =
            |step: &&StepOffer| step.needs_done && !step.awaits_reply && !self.instruction(&step.text).asks();
        Some(match self.offer.open_step().filter(only_tells) {
            Some(_) if self.was_refused("say") && self.offer.may_escalate => {
                [Move::Escalate("The agent could not word this step truthfully.".into())].into()
            }
            _ if self.offer.has_replied || self.offer.waiting.is_some() => Plan::default(),
            _ => [Move::Say(self.phrase(Phrase::TellMeMore))].into(),
        })
    }

    fn escalate(&self, reason: String) -> Plan {
        [if self.offer.may_escalate { Move::Escalate(reason) } else { Move::Say(self.phrase(Phrase::NotAllowed)) }]
            .into()
    }

    fn instruction(&self, text: &str) -> Instruction {
        let mut instruction = Instruction::read(text, &self.offer.project);
        // Straight after a write, "confirm the change" reports it.
        if self.scene.known.successes().next().is_some_and(|call| call.writes && call.this_turn) {
            let reports = |part: &&mut Part| after(&part.text, "confirm the").is_some() && !says(&part.text, "with");
            instruction.parts.iter_mut().filter(reports).for_each(|part| part.act = Act::Tell);
        }
        instruction
    }
}
