//! Conditions in plain language. Dates, amounts and flags are compared in code, since a small model cannot.

use std::cmp::Reverse;

use stepwell_lang::rules::{decimal, display};
use stepwell_words::numbers;

use super::SURE;
use super::completion::AGREES;
use crate::english::{NEGATIONS, says, shared, spelled, stems, words};
use crate::small::Try;
use crate::small::read::{Field, Known, Scene};

const DECLINES: &str = "declines, declined, refuses, refused, rejects, rejected, says no, said no";
const MOST_FACTS: usize = 6;
const MOST_RECORDS: usize = 50;
const MOST_MESSAGES: usize = 3;
/// Each with whether it holds for a value that is below, at and above the bound. Longer phrases come first.
const COMPARISONS: [(&str, [bool; 3]); 4] = [
    (
        "at most, no more than, not more than, up to, within, or less, or fewer, in the last, in the past",
        [true, true, false],
    ),
    ("at least, no less than, or more, or older, or above", [false, true, true]),
    ("more than, over, above, older than, longer than, greater than, higher than, exceeds", [false, false, true]),
    ("less than, under, below, fewer than, younger than, lower than", [true, false, false]),
];
const DAYS_IN: [(&str, i64); 4] = [("day, days", 1), ("week, weeks", 7), ("month, months", 30), ("year, years", 365)];
/// With these a sentence is about the conversation, whatever fields it seems to name.
const SPEECH: &str =
    "says, said, asks, asked, wants, mentions, mentioned, reports, claims, agrees, agreed, chose, chooses";

/// The fields that share the most words with the sentence, if that is one field, or else the only one there is.
fn meant<'f, 'a>(fields: Vec<&'f Field<'a>>, sentence: &str) -> Option<&'f Field<'a>> {
    // Of "delivered" and "expected delivery", a sentence about delivery means the one with nothing left over.
    let score = |field: &Field| match shared(&field.label, sentence) {
        0 => (0, Reverse(0)),
        count => (count, Reverse(stems(&field.label).len())),
    };
    let best = fields.iter().map(|field| score(field)).max()?;
    let mut rivals = fields.into_iter().filter(|field| score(field) == best);
    let first = rivals.next()?;
    rivals.all(|other| other.label == first.label).then_some(first)
}

impl Scene<'_> {
    /// It is true of some of the records found and false of others.
    pub(super) fn is_undecidable(&self, sentence: &str) -> bool {
        let records = 0..self.known.unsettled.map_or(0, |records| records.len().min(MOST_RECORDS));
        let verdicts: Vec<bool> = records.filter_map(|record| self.known.supposing(record).by_rule(sentence)).collect();
        verdicts.contains(&true) && verdicts.contains(&false)
    }

    pub async fn holds(&self, sentence: &str) -> Try<bool> {
        let is_bound = says(sentence, "or more, or less, or fewer, or older, or above");
        for (joint, settles) in [(" or ", true), (" and ", false)] {
            let parts: Vec<&str> = sentence.split(joint).collect();
            let in_code: Vec<Option<bool>> = parts.iter().map(|part| self.known.by_rule(part)).collect();
            if parts.len() == 1 || (settles && is_bound) || in_code.iter().all(Option::is_none) {
                continue;
            }
            for (part, known) in parts.into_iter().zip(in_code) {
                let holds = if let Some(holds) = known { holds } else { self.by_model(part).await? };
                if holds == settles {
                    return Ok(settles);
                }
            }
            return Ok(!settles);
        }
        if let Some(holds) = self.known.by_rule(sentence) { Ok(holds) } else { self.by_model(sentence).await }
    }

    async fn by_model(&self, sentence: &str) -> Try<bool> {
        let latest = &self.talk.latest;
        let (agrees, declines) = (says(sentence, AGREES), says(sentence, DECLINES));
        if agrees != declines && latest.question().ends_with('?') && !says(sentence, NEGATIONS) {
            // It is about the answer just given only if the question was about the same thing, or was an offer.
            let is_about = shared(latest.question(), sentence) > 0 || says(&latest.asked, "offer, would you like");
            if is_about && let Some(stance) = self.stance(latest).await? {
                return Ok(stance == agrees);
            }
        }
        let mut evidence: Vec<String> = self.known.facts_about(sentence).into_iter().collect();
        let mut exchanges = self.talk.matter();
        // The request that began the matter says the most, so it stays.
        if exchanges.len() > MOST_MESSAGES {
            exchanges.drain(MOST_MESSAGES - 1..exchanges.len() - 1);
        }
        for exchange in exchanges.into_iter().rev().filter(|exchange| !exchange.reply.is_empty()) {
            evidence
                .extend((shared(exchange.question(), sentence) > 0).then(|| format!("Agent: {}", exchange.question())));
            evidence.push(format!("Customer: {}", exchange.reply));
        }
        Ok(!evidence.is_empty() && self.jobs.shows(&evidence, sentence).await? >= SURE)
    }
}

impl Known<'_> {
    pub(super) fn by_rule(&self, sentence: &str) -> Option<bool> {
        if says(sentence, SPEECH) {
            return None;
        }
        let is_negated = says(
            &sentence.replace("no more than", "").replace("not more than", "").replace("no less than", ""),
            NEGATIONS,
        );
        self.compare(sentence)
            .or_else(|| self.deadline(sentence))
            .or_else(|| self.flag(sentence))
            .map(|holds| holds != is_negated)
    }

    fn dates(&self) -> Vec<&Field<'_>> {
        self.fields.iter().filter(|field| self.date(field).is_some()).collect()
    }

    fn compare(&self, sentence: &str) -> Option<bool> {
        let (_, outcomes) = COMPARISONS.iter().find(|(phrases, _)| says(sentence, phrases))?;
        let spelled = || numbers(if says(sentence, "a year, a month, a week, one") { "1" } else { "" });
        let [bound] = Some(numbers(sentence)).filter(|found| !found.is_empty()).unwrap_or_else(spelled)[..] else {
            return None;
        };
        let order = match DAYS_IN.iter().find(|(unit, _)| says(sentence, unit)) {
            Some((_, days)) => {
                let age = self.days_since(self.date(meant(self.dates(), sentence)?)?);
                let distance = if says(sentence, "ago, old, older, since") { age } else { age.abs() };
                decimal(&distance.into())?.cmp(&bound.checked_mul(decimal(&(*days).into())?)?)
            }
            None => {
                let is_money =
                    sentence.contains(['$', '€', '£']) || says(sentence, "dollars, euros, pounds, usd, eur, gbp");
                let fits = |field: &&Field| {
                    field.value.is_number()
                        && if is_money { field.is_money() } else { shared(&field.label, sentence) > 0 }
                };
                decimal(meant(self.fields.iter().filter(fits).collect(), sentence)?.value)?.cmp(&bound)
            }
        };
        outcomes.get((order as i8 + 1).unsigned_abs() as usize).copied()
    }

    /// "The deadline has passed."
    fn deadline(&self, sentence: &str) -> Option<bool> {
        let field = meant(self.dates(), sentence).filter(|field| shared(&field.label, sentence) > 0)?;
        says(sentence, "passed, expired, in the past, overdue").then_some(self.days_since(self.date(field)?) > 0)
    }

    /// A true-or-false field that the sentence names, or a word that it looks for among the values.
    fn flag(&self, sentence: &str) -> Option<bool> {
        let said = stems(sentence);
        let is_named = |name: &str| !stems(name).is_empty() && stems(name).is_subset(&said);
        let fields = &self.fields;
        let flags = fields.iter().filter(|field| is_named(&spelled(field.key)));
        if let Some(holds) = flags.filter_map(|field| field.value.as_bool()).reduce(|first, next| first || next) {
            return Some(holds);
        }
        let texts = || fields.iter().filter(|field| field.value.is_string());
        if let Some(quoted) =
            sentence.split(['"', '“', '”']).nth(1).filter(|_| texts().any(|field| field.call.is_some()))
        {
            return Some(texts().any(|field| says(&display(field.value), &words(quoted).join(" "))));
        }
        let mut states = texts().filter(|field| says(&field.label, "status, state, tier, plan, type, level, tags"));
        states.any(|field| is_named(&display(field.value))).then_some(true)
    }

    /// The fields that share a word with the sentence, and any status.
    pub(super) fn facts_about(&self, sentence: &str) -> Option<String> {
        let is_relevant = |field: &&Field| {
            shared(&format!("{} {}", field.label.trim_end_matches(" number"), display(field.value)), sentence) > 0
                || says(&field.label, "status, state")
        };
        let facts: Vec<String> =
            self.fields.iter().filter(is_relevant).take(MOST_FACTS).map(|field| self.stated_with_age(field)).collect();
        (!facts.is_empty()).then(|| format!("Facts: {}", facts.join("; ")))
    }
}
