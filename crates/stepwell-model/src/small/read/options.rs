//! Which of a few options the customer has chosen.

use stepwell_words::{Consent, names_action, read_consent};

use super::talk::CHECKING;
use super::{Exchange, Scene, plain_stance};
use crate::english::{
    NEGATIONS, YESES, after, is_in, is_slip_for, rules_out, says, spelled, stem, stems, without_fillers, words,
};
use crate::small::Try;

/// With these a message may change a choice, though nobody asked.
const SECOND_THOUGHTS: &str = "instead, rather, prefer, changed my mind";
/// The model's weight for an option, and that option's share of the weight of all options.
const SURE: (f32, f32) = (0.48, 0.8);
const WORTH_CHECKING: (f32, f32) = (0.3, 0.65);
const MOST_CLAUSES: usize = 8;
const PLACES: [&str; 3] = [
    "first one, first option, the first, former, option 1",
    "second one, second option, the second, option 2",
    "third one, third option, option 3",
];

pub(in crate::small) struct Guess {
    pub option: usize,
    is_sure: bool,
}

pub(in crate::small) fn checking(option: &str) -> String {
    format!("{CHECKING} “{}”?", spelled(option))
}

/// The one option that the reply names and does not rule out. Questions about an option do not choose it.
pub(in crate::small) fn named(options: &[String], exchange: &Exchange) -> Option<usize> {
    let statements = exchange.statements();
    let is_chosen = |&index: &usize| statements.iter().any(|clause| mention(clause, options, index) == Some(true));
    let mut chosen = (0..options.len()).filter(is_chosen);
    chosen.next().filter(|_| chosen.next().is_none())
}

/// Whether the clause is for the option or rules it out, if it names it.
fn mention(clause: &str, options: &[String], index: usize) -> Option<bool> {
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
    (0..words.len()).find(|&at| is_here(at)).map(|at| !rules_out(&words[..words.len().min(at + 1)]))
}

/// With each slip in the name of an option put right.
fn respelled(reply: &str, options: &[String]) -> String {
    let names = words(&spelled(&options.join(" ")));
    let right = |typed: String| names.iter().find(|name| is_slip_for(&typed, name)).cloned().unwrap_or(typed);
    words(reply).into_iter().map(right).collect::<Vec<_>>().join(" ")
}

/// The option that a short reply points at by its place in the question.
fn placed(options: &[String], exchange: &Exchange) -> Option<usize> {
    let (reply, question) = (exchange.statements().join(" "), words(exchange.question()));
    let place = |index| (1..=question.len()).find(|&end| mention(&question[..end].join(" "), options, index).is_some());
    let mut order: Vec<(usize, usize)> =
        (0..options.len()).map(|index| Some((place(index)?, index))).collect::<Option<_>>()?;
    order.sort_unstable();
    let last = says(&reply, "latter, last one, last option").then(|| order.len().saturating_sub(1));
    let meant = PLACES.iter().position(|place| says(&reply, place)).or(last);
    let is_plain = stems(&reply).len() <= 3 && !says(&reply, NEGATIONS);
    order.get(meant.filter(|_| is_plain)?).map(|(_, index)| *index)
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
        if let Some(index) = named(options, exchange).or_else(|| placed(options, exchange)) {
            return Ok(Some(index));
        }
        if let Some(checked) = exchange.checked().filter(|_| plain_stance(exchange) == Some(true)) {
            return Ok(named(options, &Exchange { reply: checked.to_owned(), ..Exchange::default() }));
        }
        let asked = stems(exchange.question());
        let offered = options.iter().filter(|option| !stems(&spelled(option)).is_disjoint(&asked)).count();
        // "Yes, I prefer that" is no second thought.
        let agrees = says(&exchange.reply, YESES) && !says(&exchange.reply, "but, instead");
        if !(was_asked || offered > 1 || (says(&exchange.reply, SECOND_THOUGHTS) && !agrees)) {
            return Ok(None);
        }
        let guess = self.guess(options, exchange).await?;
        Ok(guess.filter(|guess| guess.is_sure && !self.is_final).map(|guess| guess.option))
    }

    /// The option that the model reads in a reply that names none.
    pub async fn guess(&self, options: &[String], exchange: &Exchange) -> Try<Option<Guess>> {
        let mut said = Vec::new();
        for clause in exchange.statements().into_iter().take(MOST_CLAUSES) {
            if self.remark(clause, exchange.question()).await?.is_none() {
                said.push(clause);
            }
        }
        // The model takes a yes for the first option.
        let is_yes = |token: &&str| words(token).iter().any(|word| is_in(word, YESES));
        let tokens = said.iter().flat_map(|clause| clause.split_whitespace());
        let reply = tokens.filter(|token| !is_yes(token)).collect::<Vec<_>>().join(" ");
        let corrected = Exchange { reply: respelled(&reply, options), ..Exchange::default() };
        if let Some(option) = named(options, &corrected).filter(|_| corrected.reply != words(&reply).join(" ")) {
            return Ok(Some(Guess { option, is_sure: true }));
        }
        let is_bare = matches!(read_consent(&reply, ""), Consent::PlainYes | Consent::PlainNo);
        if is_bare || !without_fillers(&reply).contains(char::is_alphabetic) {
            return Ok(None);
        }
        let spelled: Vec<String> = options.iter().map(|option| spelled(option)).collect();
        let weights = self.jobs.pick(&spelled, &reply).await?;
        let best = weights.iter().copied().enumerate().max_by(|first, second| first.1.total_cmp(&second.1));
        let Some((option, weight)) = best else { return Ok(None) };
        let reaches = |(floor, share): (f32, f32)| weight >= floor && weight >= share * weights.iter().sum::<f32>();
        let mentions = |index| said.iter().filter_map(|clause| mention(clause, options, index)).collect::<Vec<_>>();
        // "Both" and "not that one" are no choice of it, whatever the model makes of them.
        let is_contested = (0..options.len()).any(|index| index != option && mentions(index).contains(&true));
        let is_sure = reaches(SURE) && !is_contested;
        Ok((reaches(WORTH_CHECKING) && !mentions(option).contains(&false)).then_some(Guess { option, is_sure }))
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
