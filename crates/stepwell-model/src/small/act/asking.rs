//! Putting a question, with a few words of courtesy before it, and explaining it to a customer who asks.

use stepwell_engine::Move;

use super::{Plan, Turn};
use crate::english::{is_in, says, stems};
use crate::small::Try;
use crate::small::read::{Aside, checking, codes};
use crate::small::speak::described;

/// After asking the same thing this often in a row, the agent fetches a person.
const PATIENCE: usize = 4;
/// A customer who asks about the question, or for time, is not stuck yet.
const PATIENCE_WITH_ASIDES: usize = 6;
/// A record's `name` is left out: it may be a person's, who has not been verified.
const THINGS: &str = "item, product, item name, product name";
const WAY_OUT: &str = "If you're stuck, you can ask for a person.";

impl Turn<'_> {
    pub(super) async fn ask(&self, question: String) -> Try<Plan> {
        self.ask_among(&[], question).await
    }

    /// If the last answer leaned to one of the `options`, that one is checked with the customer.
    pub(super) async fn ask_among(&self, options: &[String], question: String) -> Try<Plan> {
        let talk = &self.scene.talk;
        if talk.said.ends_with(&question) {
            return Ok(Plan::default());
        }
        let times = talk.times_asked(&question);
        if times >= if self.aside.is_some() { PATIENCE_WITH_ASIDES } else { PATIENCE } && self.offer.may_escalate {
            return Ok(self.escalate(format!("The agent got no usable answer to: {question}")));
        }
        if times > 0 && self.aside == Some(Aside::Drops) && self.offer.may_cancel {
            return Ok([Move::Cancel].into());
        }
        if times > 0
            && options.len() > 1
            && self.is_fresh()
            && let Some(guess) = self.scene.guess(options, &talk.latest).await?
            && talk.latest.question() != checking(&options[guess.option])
        {
            return Ok([Move::Say(checking(&options[guess.option]))].into());
        }
        let is_under_way = self.offer.has_replied || !self.passages().is_empty() || !talk.latest.is_answered();
        let has_manners = says(&question, "sorry, thank, thanks, hello");
        let courtesy = match times {
            _ if is_under_way || has_manners => String::new(),
            0 => self.courtesy().await?,
            _ => self.apology(!options.is_empty()),
        };
        Ok(Plan { courtesy, ..[Move::Say(question)].into() })
    }

    async fn courtesy(&self) -> Try<String> {
        let (known, message) = (&self.scene.known, self.message());
        let is_request =
            self.scene.talk.matter().len() == 1 && (self.offer.run.is_some() || self.offer.agent.is_some());
        let found = self.found().filter(|_| known.unsettled.is_none());
        let opening = match is_request {
            true if says(message, "hi, hello, hey") && stems(message).len() <= 2 => "Hello!",
            true if self.scene.jobs.is_complaint(message).await? => "I'm sorry to hear that.",
            true if found.is_none() => "I can help with that.",
            _ if found.is_some() || !codes(message).is_empty() => "Thanks.",
            _ => "",
        };
        Ok(format!("{opening} {}", found.unwrap_or_default()).trim_end().to_owned())
    }

    fn found(&self) -> Option<String> {
        let known = &self.scene.known;
        let mut found = known.fields.iter().filter(|field| field.call.is_some_and(|call| call.this_turn));
        let found = found.find(|field| is_in(&field.label, THINGS) && field.depth == 1)?;
        Some(format!("I've found your {}.", known.shown(found)))
    }

    /// What goes before a question that is put again.
    fn apology(&self, is_choice: bool) -> String {
        if let Some(found) = self.found() {
            return format!("Thanks. {found}");
        }
        match (says(&self.scene.talk.latest.asked, "not sure which, one thing, youre stuck"), is_choice) {
            _ if self.aside.is_some() || self.search().is_some() => String::new(),
            (false, true) => "Sorry, I'm not sure which you'd like.".to_owned(),
            (false, false) => "I just need one thing to go on.".to_owned(),
            (true, true) => format!("I'm afraid these are the only choices I have. {WAY_OUT}"),
            (true, false) => format!("I'm sorry to ask again. {WAY_OUT}"),
        }
    }

    /// The answer to a remark that no article answers. The open question follows it.
    pub(super) fn explanation(&self, aside: Aside) -> String {
        let step = self.offer.open_step();
        let mut collected = step.into_iter().flat_map(|step| &step.collect).filter(|it| it.value.is_none());
        let described = collected.find_map(|it| described(&it.parameter));
        let looks_up = step.is_some_and(|step| step.tools.iter().any(|tool| !tool.writes));
        match aside {
            Aside::Identity => "I'm an automated assistant. You can ask for a person at any time.".to_owned(),
            Aside::Abilities => self.abilities(),
            Aside::Drops => String::new(),
            Aside::Wait => "Take your time.".to_owned(),
            _ if self.offer.waiting.is_some() => "Nothing happens unless you say yes.".to_owned(),
            Aside::Offers => "Please go ahead.".to_owned(),
            Aside::Why if looks_up => "I need it to look up the right details.".to_owned(),
            Aside::Why => "It helps me get this right for you.".to_owned(),
            Aside::Puzzled => described.unwrap_or_else(|| "Sorry, let me ask that again.".to_owned()),
            Aside::Compare => described.unwrap_or_else(|| "I have no more detail on that, so it's up to you.".into()),
            Aside::Where => {
                described.unwrap_or_else(|| format!("I have no more detail on that, I'm afraid. {WAY_OUT}"))
            }
            Aside::Lacks => format!("That's all right. {WAY_OUT}"),
        }
    }
}
