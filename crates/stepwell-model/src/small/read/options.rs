//! Which of a few options the customer has chosen.

use stepwell_words::{Consent, names_action, read_consent};

use super::{Exchange, Scene};
use crate::small::Try;
use crate::small::english::{after, rules_out, says, spelled, stem, stems, words};

/// With these a message may change a choice, though nobody asked.
const SECOND_THOUGHTS: &str = "instead, rather, prefer, changed my mind";

/// The one option that the reply names and does not rule out. Questions about an option do not choose it.
pub(in crate::small) fn named(options: &[String], exchange: &Exchange) -> Option<usize> {
    let statements = exchange.statements();
    let is_chosen = |&index: &usize| statements.iter().any(|clause| names(clause, options, index));
    let mut chosen = (0..options.len()).filter(is_chosen);
    chosen.next().filter(|_| chosen.next().is_none())
}

fn names(clause: &str, options: &[String], index: usize) -> bool {
    let (option, words) = (spelled(&options[index]), words(clause));
    let mut own = stems(&option);
    for (_, other) in options.iter().enumerate().filter(|(other, _)| *other != index) {
        own = &own - &stems(&spelled(other));
    }
    // "Full" and "new" turn up in any message, so a name of several words counts by its last.
    let head = option.rsplit(' ').find(|word| own.contains(&stem(word)));
    let is_here = |at: usize| {
        let pair = words[at..words.len().min(at + 2)].join(" ");
        let is_synonym = || head.is_some_and(|head| names_action(head, &pair)) && !says(&pair, "return, charge");
        head.map_or(words[at] == option, |head| stem(&words[at]) == stem(head)) || is_synonym()
    };
    (0..words.len()).find(|&at| is_here(at)).is_some_and(|at| !rules_out(&words[..words.len().min(at + 1)]))
}

/// The two things in an offer such as "Offer a voucher or a new date".
pub(in crate::small) fn alternatives(offer: &str) -> Vec<String> {
    let Some(offered) = after(offer, "offer, offer them, offer the customer") else { return Vec::new() };
    let things = offered.split(" or ").flat_map(|part| part.split(", "));
    let things: Vec<String> =
        things.map(|thing| after(thing, "a, an, the, either a, either").unwrap_or(thing).to_owned()).collect();
    if offered.contains(" or ") { things } else { Vec::new() }
}

impl Scene<'_> {
    /// The choice in one reply. The model reads it only if it may be about these options.
    pub async fn choice_in(&self, options: &[String], exchange: &Exchange, was_asked: bool) -> Try<Option<usize>> {
        if let Some(index) = named(options, exchange) {
            return Ok(Some(index));
        }
        let statements = exchange.statements().join(" ");
        let asked = stems(exchange.question());
        let offered = options.iter().filter(|option| !stems(&spelled(option)).is_disjoint(&asked)).count();
        let may_choose = was_asked || offered > 1 || says(&statements, SECOND_THOUGHTS);
        let is_bare = read_consent(&statements, "") == Consent::PlainYes;
        if !may_choose || is_bare || !statements.contains(char::is_alphabetic) {
            return Ok(None);
        }
        let options: Vec<String> = options.iter().map(|option| spelled(option)).collect();
        let question = if was_asked || offered > 1 { exchange.question() } else { "Which would you like?" };
        self.jobs.pick(question, &options, &statements).await
    }

    /// The customer's latest choice in the present matter.
    pub async fn choice(&self, options: &[String], was_asked: bool) -> Try<Option<usize>> {
        for (age, exchange) in self.talk.matter().into_iter().enumerate() {
            if let Some(index) = self.choice_in(options, exchange, was_asked && age == 0).await? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
