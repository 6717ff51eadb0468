//! Picking the next move or two. The engine makes a new offer after each development.

mod agent;
mod calls;
mod knowledge;
mod prompt;
mod repair;
mod route;
mod step;

use stepwell_engine::{Move, Offer, Waiting};
use stepwell_lang::SEARCH_KNOWLEDGE;
use stepwell_words::{Phrase, asks_for_person, gives_up};

use super::Try;
use super::english::clauses;
use super::read::{Scene, codes};
use crate::Local;

/// After asking the same thing this often in a row, the agent fetches a person.
const PATIENCE: usize = 4;
const ANYTHING_ELSE: &str = "Is there anything else I can help with?";

pub(super) struct Turn<'a> {
    pub offer: &'a Offer,
    pub scene: Scene<'a>,
    pub local: &'a dyn Local,
}

#[derive(Default)]
pub(super) struct Plan {
    pub moves: Vec<Move>,
    pub reason: Option<String>,
}

impl<const N: usize> From<[Move; N]> for Plan {
    fn from(moves: [Move; N]) -> Self {
        Vec::from(moves).into()
    }
}

impl From<Vec<Move>> for Plan {
    fn from(mut moves: Vec<Move>) -> Self {
        moves.retain(|mv| !matches!(mv, Move::Say(text) if text.is_empty()));
        Self { moves, reason: None }
    }
}

impl Turn<'_> {
    pub async fn plan(&self) -> Try<Plan> {
        let offer = self.offer;
        if let Some(step) = offer.open_step().filter(|step| step.prompt) {
            return self.at_prompt(step).await;
        }
        if let Some(plan) = self.wish().or_else(|| self.after_refusal()) {
            return Ok(plan);
        }
        if let Some(search) = self.search_first().await? {
            return Ok([search].into());
        }
        let mut plan = match (&offer.waiting, &offer.run, &offer.agent) {
            (Some(Waiting::Confirmation { clear_yes, .. }), ..) => self.at_confirmation(*clear_yes).await?,
            (Some(_), ..) => self.other_request().await?.unwrap_or_default(),
            (None, Some(_), _) => self.in_run().await?,
            (None, None, Some(agent)) => self.as_agent(agent).await?,
            (None, None, None) => self.between_runs().await?,
        };
        self.answer_side_question(&mut plan);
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
        if offer.unread && offer.may_escalate && asks_for_person(message) {
            return Some([Move::Escalate("The customer asked for a person.".into())].into());
        }
        let leaves = gives_up(message) || (clauses(message).pop().is_some_and(gives_up) && codes(message).is_empty());
        (offer.unread && offer.may_cancel && leaves).then(|| [Move::Cancel].into())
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
        let only_tells = |step: &&stepwell_engine::StepOffer| {
            step.needs_done && !step.awaits_reply && !self.instruction(&step.text).asks()
        };
        Some(match self.offer.open_step().filter(only_tells) {
            Some(_) if self.was_refused("say") && self.offer.may_escalate => {
                [Move::Escalate("The agent could not word this step truthfully.".into())].into()
            }
            _ if self.offer.has_replied || self.offer.waiting.is_some() => Plan::default(),
            _ => [Move::Say(self.phrase(Phrase::TellMeMore))].into(),
        })
    }

    /// Puts a question, unless it has led nowhere too often.
    async fn ask(&self, question: String) -> Try<Plan> {
        let talk = &self.scene.talk;
        if talk.said.ends_with(&question) {
            return Ok(Plan::default());
        }
        let times = talk.times_asked(&question);
        if times >= PATIENCE && self.offer.may_escalate {
            return Ok([Move::Escalate(format!("The agent got no usable answer to: {question}"))].into());
        }
        let has_called = self.offer.facts.calls.iter().any(|call| call.this_turn);
        let is_opening = self.offer.run.as_ref().is_some_and(|run| run.earlier.is_empty())
            && self.offer.open_step().is_some_and(|step| !step.answered);
        let opening = match times {
            _ if self.offer.has_replied || self.search().is_some() || !talk.latest.is_answered() => "",
            0 if is_opening && self.scene.jobs.is_complaint(self.message()).await? => "I'm sorry to hear that. ",
            0 if is_opening => "I can help with that. ",
            0 => "Thanks. ",
            _ if has_called => "Thanks. ",
            1 => "I need one thing before I can go on. ",
            _ => "Sorry, I didn't catch that. ",
        };
        let has_manners = super::english::says(&question, "sorry, thank, thanks, hello");
        Ok([Move::Say(if has_manners { question } else { format!("{opening}{question}") })].into())
    }

    fn instruction(&self, text: &str) -> super::read::Instruction {
        super::read::Instruction::read(text, &self.offer.project)
    }
}
