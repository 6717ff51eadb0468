//! Putting a question, with a few words of courtesy before it.

use stepwell_engine::Move;

use super::{Plan, Turn};
use crate::small::Try;
use crate::small::english::{is_in, says, stems};
use crate::small::read::codes;

/// After asking the same thing this often in a row, the agent fetches a person.
const PATIENCE: usize = 4;
/// A record's `name` is left out: it may be a person's, who has not been verified.
const THINGS: &str = "item, product, item name, product name";

impl Turn<'_> {
    pub(super) async fn ask(&self, question: String) -> Try<Plan> {
        let talk = &self.scene.talk;
        if talk.said.ends_with(&question) {
            return Ok(Plan::default());
        }
        let times = talk.times_asked(&question);
        if times >= PATIENCE && self.offer.may_escalate {
            return Ok(self.escalate(format!("The agent got no usable answer to: {question}")));
        }
        let is_under_way = self.offer.has_replied || !self.passages().is_empty() || !talk.latest.is_answered();
        let has_manners = says(&question, "sorry, thank, thanks, hello");
        let courtesy = if is_under_way || has_manners { String::new() } else { self.courtesy(times).await? };
        Ok(Plan { courtesy, ..[Move::Say(question)].into() })
    }

    async fn courtesy(&self, times_asked: usize) -> Try<String> {
        let (known, message) = (&self.scene.known, self.message());
        let mut found = known.fields.iter().filter(|field| field.call.is_some_and(|call| call.this_turn));
        let found =
            found.find(|field| is_in(&field.label, THINGS) && field.depth == 1).filter(|_| known.unsettled.is_none());
        let found = found.map(|field| format!("I've found your {}.", known.shown(field)));
        let is_request =
            self.scene.talk.matter().len() == 1 && (self.offer.run.is_some() || self.offer.agent.is_some());
        let opening = match times_asked {
            0 if is_request && says(message, "hi, hello, hey") && stems(message).len() <= 2 => "Hello!",
            0 if is_request && self.scene.jobs.is_complaint(message).await? => "I'm sorry to hear that.",
            0 if is_request && found.is_none() => "I can help with that.",
            _ if found.is_some() || !codes(message).is_empty() => "Thanks.",
            0 => "",
            _ if self.scene.talk.latest.side_question().is_some() => "",
            1 => "I need one thing before I can go on.",
            _ => "Sorry, I can't go on without that.",
        };
        Ok(format!("{opening} {}", found.unwrap_or_default()).trim_end().to_owned())
    }
}
