//! Whether a talking step has been carried out. Asked outright, a small model says yes to nearly anything.

use super::SURE;
use crate::english::{NEGATIONS, after, says, sentences, shared};
use crate::small::Try;
use crate::small::read::{Act, Exchange, Instruction, Scene, alternatives, checking, codes, plain_stance};
use crate::small::speak::covers;

pub(super) const AGREES: &str =
    "agreed, agrees, confirmed, confirms, accepted, accepts, consented, consents, said yes, approved";
const ANSWERED: f32 = 0.5;
const VERY_SURE: f32 = 0.9;
const CUSTOMER: &str = "customer, caller, user, client";
const SUMS: &str = "amount, how much, price, balance, total, fee, cost";
const EVADES: &str = "dont know, not sure, no idea, dont have, cant find, cant remember, rather not, think about, wont, later, \
    hold on, hang on, one moment, let me check, let me look";
const TAKES_BACK: &str =
    "changed my mind, dont want, do not want, dont do, actually no, stop, wait, cancel that, hold on";
/// These announce something, and a yes to them is only a yes to hearing it.
const PUTS_OFF: &str = "in a moment, in a minute, shortly, later, let me check, let me look, to hear, to give me, \
    i look, i read, i explain, me to explain, me to read, me to check";
/// A yes to one of these states a fact, and agrees to nothing.
const ASKS_FACT: &str =
    "have, has, had, did, was, were, do you know, do you have, do you need, what, when, where, who, which, how, why";
/// Words that leave the telling to someone else, or leave the thing in doubt.
const WITHHOLDS: &str = "there may be, there might be, not sure, dont know, tell you, show you, explain";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::small) enum Progress {
    Open,
    Declined,
    Done,
}

fn withholds(sentence: &str) -> bool {
    says(sentence, WITHHOLDS)
        && !says(sentence, "that")
        && !sentence.contains(|letter: char| letter == ':' || letter.is_ascii_digit())
}

/// Whether the agent's words say what is `wanted`: with a figure if it is a sum, and not its opposite.
fn delivers(words: &str, wanted: &str) -> bool {
    let words: Vec<&str> =
        sentences(words).into_iter().filter(|sentence| !says(sentence, PUTS_OFF) && !withholds(sentence)).collect();
    let denies = |sentence: &&str| {
        shared(sentence, wanted) > 1 && says(sentence, "not, isnt, arent, never") && !says(wanted, NEGATIONS)
    };
    let (is_denied, words) = (words.iter().any(denies), words.join(" "));
    let has_sum = words.contains(['$', '€', '£']) || says(&words, "dollars, euros, pounds");
    let has_options = alternatives(wanted.trim_end_matches('.')).iter().all(|option| shared(&words, option) > 0);
    !is_denied && has_options && if says(wanted, SUMS) { has_sum } else { !words.is_empty() && covers(&words, wanted) }
}

impl Scene<'_> {
    /// The agent's latest words about `wanted`, with the reply to them, and how many exchanges ago that was.
    fn exchange_about(&self, wanted: &str) -> Option<(usize, Exchange)> {
        let instruction = Instruction::read(wanted, self.project);
        let is_about =
            |exchange: &Exchange| delivers(&exchange.asked, wanted) || self.tells_facts(&exchange.asked, &instruction);
        let unanswered = Exchange { asked: self.talk.said.clone(), ..Exchange::default() };
        let answered = self.talk.newest_first().enumerate().find(|(_, exchange)| is_about(exchange));
        answered.map(|(age, exchange)| (age, exchange.clone())).or(is_about(&unanswered).then_some((0, unanswered)))
    }

    /// A yes stands until a later message takes it back.
    async fn agreement(&self, age: usize, exchange: &Exchange) -> Try<Progress> {
        let last = sentences(exchange.question()).pop().unwrap_or_default();
        if !exchange.is_answered() || says(last, PUTS_OFF) || after(last, ASKS_FACT).is_some() {
            return Ok(Progress::Open);
        }
        let is_taken_back = self.talk.newest_first().take(age).any(|later| says(&later.reply, TAKES_BACK));
        Ok(match plain_stance(exchange) {
            Some(true) if !is_taken_back => Progress::Done,
            Some(_) => Progress::Declined,
            // As at a checkpoint, the model can find a no and never a yes.
            None if self.stance(exchange).await? == Some(false) => Progress::Declined,
            None => Progress::Open,
        })
    }

    pub async fn progress(&self, instruction: &Instruction) -> Try<Progress> {
        let told = instruction.only(|act| act == Act::Tell);
        let is_told =
            told.parts.iter().all(|part| says(&part.text, "greet, thank") || self.exchange_about(&part.text).is_some());
        // In "State the fee and get a yes", the yes must follow the fee.
        let asking = instruction.only(|act| act != Act::Tell);
        let topic = if !told.parts.is_empty() && (says(&told.text(), SUMS) || covers("", &asking.text())) {
            told
        } else {
            asking
        };
        let has_spoken =
            !self.talk.said.is_empty() || self.talk.newest_first().any(|exchange| !exchange.asked.is_empty());
        if !is_told || !has_spoken || !instruction.asks() {
            return Ok(if is_told && has_spoken { Progress::Done } else { Progress::Open });
        }
        let Some((age, exchange)) = self.exchange_about(&topic.text()) else { return Ok(Progress::Open) };
        if instruction.has(Act::Confirm)
            || says(&instruction.text(), "whether they want, if they want, whether they agree")
        {
            return self.agreement(age, &exchange).await;
        }
        let options = instruction.options();
        if !options.is_empty() {
            let check = self
                .talk
                .newest_first()
                .take(age)
                .find(|later| options.iter().any(|it| later.question() == checking(it)));
            let chosen = self.choice_in(&options, check.unwrap_or(&exchange), true).await?;
            return Ok(if chosen.is_some() { Progress::Done } else { Progress::Open });
        }
        let needs_code = says(&topic.text(), "number, code, email, postcode, digits");
        let lacks_code = needs_code && codes(&exchange.reply).is_empty();
        let has_answer = exchange.attachments > 0 || (!lacks_code && self.is_answer(&exchange).await?);
        Ok(if has_answer { Progress::Done } else { Progress::Open })
    }

    /// The reply does not dodge what the agent asked, if it asked anything.
    async fn is_answer(&self, exchange: &Exchange) -> Try<bool> {
        if exchange.statements().is_empty() || says(&exchange.reply, EVADES) || self.aside(exchange).await?.is_some() {
            return Ok(false);
        }
        let is_plain = plain_stance(exchange).is_some() || !codes(&exchange.reply).is_empty();
        Ok(is_plain
            || !exchange.question().contains('?')
            || self.jobs.answers(exchange.question(), &exchange.reply).await? >= ANSWERED)
    }

    /// `criterion` is a step's title and instruction, or a sentence about what has happened.
    pub(super) async fn is_complete(&self, criterion: &str) -> Try<bool> {
        let instruction =
            Instruction::read(criterion.split_once(": ").map_or(criterion, |(_, text)| text), self.project);
        if !instruction.parts.is_empty() {
            return Ok(self.progress(&instruction).await? == Progress::Done);
        }
        if let Some(holds) = self.known.by_rule(criterion).filter(|_| !says(criterion, "agent")) {
            return Ok(holds);
        }
        let (agents, customers) =
            match criterion.split_once(" and the ").filter(|(_, rest)| after(rest, CUSTOMER).is_some()) {
                Some((first, _)) if says(first, "agent") => (Some(first), true),
                _ if after(criterion, "the agent, agent").is_some() => (Some(criterion), false),
                _ => (None, true),
            };
        let found = match agents {
            // What follows "The agent stated" is what its words must be about.
            Some(part) => self.exchange_about(
                after(part, "the agent, agent, the agent has")
                    .and_then(|rest| rest.split_once(' '))
                    .map_or(part, |(_, what)| what),
            ),
            None => self.closest_exchange(criterion),
        };
        let Some((age, exchange)) = found else { return Ok(false) };
        if customers && says(criterion, AGREES) {
            return Ok(self.agreement(age, &exchange).await? == Progress::Done);
        }
        if customers && !self.is_answer(&exchange).await? {
            return Ok(false);
        }
        let mut evidence = vec![format!("Agent: {}", exchange.asked)];
        evidence.extend(customers.then(|| format!("Customer: {}", exchange.reply)));
        // Lines with no word of the criterion may well answer a neighbouring question.
        let is_near = shared(&format!("{} {}", exchange.asked, exchange.reply), criterion) > 0;
        Ok(self.jobs.shows(&evidence, criterion).await? >= if is_near { SURE } else { VERY_SURE })
    }

    /// The latest of those that share the most words with the criterion. A yes to something else is no evidence.
    fn closest_exchange(&self, criterion: &str) -> Option<(usize, Exchange)> {
        let score = |exchange: &Exchange| shared(&format!("{} {}", exchange.asked, exchange.reply), criterion);
        let closest =
            self.talk.newest_first().enumerate().min_by_key(|(_, exchange)| std::cmp::Reverse(score(exchange)));
        closest
            .filter(|(_, exchange)| score(exchange) > 0 || !says(criterion, AGREES))
            .map(|(age, exchange)| (age, exchange.clone()))
    }
}
