//! Wording replies. A rule rewords what it can exactly; the model words the rest, and code checks what it wrote.

mod grammar;
mod plain;

use stepwell_engine::CallFact;
use stepwell_lang::is_identifier_name;
use stepwell_words::{claims, names_action, numbers};

pub(super) use self::plain::{WHICH_ONE, asking_for, described, which_of};
use super::Try;
use super::examples::WORD;
use super::read::{Act, Field, Instruction, Scene, record_names};
use crate::english::{NEGATIONS, after, capitalised, listed, says, sentences, shared, spelled, stems, words};

const MOST_FACTS: usize = 6;
/// With these an instruction asks for a whole result and not for single fields.
const EVERYTHING: &str = "details, summary, summarise, summarize, result, outcome, next, expect, found, information";
/// Words that a reply may add without adding a fact.
const MANNERS: &str = "sorry thank thanks happy glad help right correct okay sure know let tell give send need agree \
    currently now already still expect expected within day days date set done been made unfortunately afraid here see \
    confirm provide share due only able go ahead arrive receive scheduled all number more ago past outside hello";
const INSTRUCTION_VERBS: &str = "ask tell explain say state confirm offer give provide let know inform mention much \
    details happens next yes choose read back greet";

/// Whether a message is about what the instruction wants said.
pub(super) fn covers(message: &str, instruction: &str) -> bool {
    let wanted = &stems(instruction) - &stems(INSTRUCTION_VERBS);
    wanted.is_empty() || 2 * wanted.intersection(&stems(message)).count() > wanted.len()
}

impl Scene<'_> {
    /// What to say for an instruction. `because` is the condition that led to it, if there is one.
    pub async fn wording(&self, instruction: &Instruction, because: Option<&str>) -> Try<String> {
        let fields = self.fields_for(instruction);
        let exact: Vec<Option<String>> = instruction.parts.iter().map(plain::exactly).collect();
        if exact.iter().all(Option::is_some) {
            return Ok(closed(exact.into_iter().flatten().collect(), instruction));
        }
        let mut facts: Vec<String> = because.map(str::to_owned).into_iter().collect();
        facts.extend(
            fields
                .iter()
                .find_map(|field| field.call.filter(|call| call.writes))
                .map(|call| format!("done: {}", spelled(&call.tool))),
        );
        facts.extend(fields.iter().map(|field| self.known.stated(field)));
        // With nothing to tell from, a model would make something up.
        if !facts.is_empty() || instruction.asks() || says(&instruction.text(), "that") {
            let written = self.jobs.word(&instruction.text(), &facts).await?;
            if self.is_faithful(&written, instruction, &facts, &fields) {
                let reference =
                    fields.iter().find(|field| field.label == "reference").map(|field| self.known.shown(field));
                let untold = reference.filter(|reference| !written.contains(reference) && !instruction.asks());
                return Ok(
                    untold.map_or(written.clone(), |reference| format!("{written} Your reference is {reference}."))
                );
            }
        }
        let records = self.known.unsettled.map(|records| format!("I found {}.", listed(&record_names(records), "and")));
        let mut told = records.or_else(|| self.report(&fields));
        let has_facts = told.is_some();
        let mut roughly = |part| plain::roughly(part, because, has_facts, &mut told);
        let parts = instruction.parts.iter().zip(exact).filter_map(|(part, exact)| exact.or_else(|| roughly(part)));
        Ok(closed(parts.collect(), instruction))
    }

    /// The fields that an instruction names, or those of the latest result if it asks for that. No others are shown.
    fn fields_for(&self, instruction: &Instruction) -> Vec<&Field<'_>> {
        let text = instruction.text();
        let latest = self.known.successes().next();
        let is_latest = |field: &Field| field.call.zip(latest).is_some_and(|(call, latest)| std::ptr::eq(call, latest));
        let wants_all = says(&text, EVERYTHING) || latest.is_some_and(|call| call.writes && call.this_turn);
        let is_wanted = |field: &&Field| {
            let is_named = shared(field.label.trim_end_matches(" number"), &text) > 0
                || (field.is_money() && says(&text, "how much, amount, cost, owed, owe"))
                || (self.known.date(field).is_some() && is_latest(field) && says(&text, "when"));
            let repeats_tool = |call: &CallFact| call.writes && shared(&self.known.shown(field), &call.tool) > 0;
            let is_internal = field.call.is_some_and(repeats_tool)
                || field.value.is_boolean()
                || (is_identifier_name(field.key) && field.label.ends_with(" id"));
            (is_named || (wants_all && is_latest(field) && field.depth <= 1))
                && !is_internal
                && self.known.unsettled.is_none()
                && !field.label.starts_with("customer")
        };
        let mut fields: Vec<&Field> = Vec::new();
        for field in self.known.fields.iter().filter(is_wanted) {
            let is_stale =
                latest.is_some_and(|call| call.writes) && !is_latest(field) && says(&field.label, "status, state");
            if fields.len() < MOST_FACTS && !is_stale && fields.iter().all(|known| known.label != field.label) {
                fields.push(field);
            }
        }
        fields
    }

    /// Whether a message gives every fact that an instruction calls for, and there are some.
    pub fn tells_facts(&self, message: &str, instruction: &Instruction) -> bool {
        let (fields, message) = (self.fields_for(instruction), message.to_lowercase());
        !fields.is_empty() && fields.iter().all(|field| message.contains(&self.known.shown(field).to_lowercase()))
    }

    /// The fields as one sentence.
    fn report(&self, fields: &[&Field]) -> Option<String> {
        let clause = |field: &&Field| match (field.label.as_str(), self.known.shown(field)) {
            ("", value) => value,
            (label, value) if label.ends_with("days") => {
                format!("it should take {value} {}", label.replace("eta ", ""))
            }
            (label, value) if label.ends_with("ed") && self.known.date(field).is_some() => {
                format!("it was {label} on {value}")
            }
            (label, value) => format!("the {label} is {value}"),
        };
        let is_done = self.known.successes().next().is_some_and(|call| call.writes && call.this_turn);
        let clauses: Vec<String> = fields.iter().map(clause).collect();
        let report = (!clauses.is_empty()).then(|| format!("{}.", capitalised(&listed(&clauses, "and"))));
        [is_done.then(|| "That's done.".to_owned()), report]
            .into_iter()
            .flatten()
            .reduce(|done, report| format!("{done} {report}"))
    }

    /// Whether the model's words do what was asked, in its own voice, and add nothing.
    fn is_faithful(&self, written: &str, instruction: &Instruction, facts: &[String], fields: &[&Field]) -> bool {
        let (task, facts) = (instruction.text(), facts.join(" "));
        let given = format!("{task} {facts}");
        let added = &(&stems(written) - &stems(&given)) - &stems(MANNERS);
        let figures = numbers(&given);
        let claimed = claims(written);
        let is_whole = written.ends_with(['.', '!', '?']) && written.contains('?') == instruction.asks();
        let is_own_voice = !says(written, "the customer, the caller, task, facts")
            && !written.contains(['@', '_', '[', '\n'])
            && sentences(written).iter().all(|sentence| after(sentence, "ask, tell them, explain, offer").is_none())
            && instruction
                .parts
                .iter()
                .all(|part| words(&part.text).first() != words(written).first() || says(written, "thank"));
        let is_told = |field: &&Field| written.to_lowercase().contains(&self.known.shown(field).to_lowercase());
        let mut named =
            fields.iter().filter(|field| shared(&field.label, &task) > 0 && !field.label.ends_with(" number"));
        let is_on_topic =
            if fields.is_empty() { covers(written, &task) } else { fields.iter().any(is_told) && named.all(is_told) };
        is_whole
            && is_own_voice
            && is_on_topic
            && added.len() <= usize::from(!facts.is_empty())
            && !added.iter().any(|stem| WORD.has_said(stem))
            && numbers(written).iter().all(|number| figures.contains(number))
            && (!says(written, NEGATIONS) || says(&given, NEGATIONS))
            && !claimed.handoff
            && claimed.actions.iter().all(|action| self.is_on_record(action))
    }

    /// Whether a write has done this, or a result says that it has been done.
    pub fn is_on_record(&self, action: &str) -> bool {
        let mut writes = self.known.successes().filter(|call| call.writes);
        let mut states =
            self.known.fields.iter().filter(|field| field.call.is_some() && says(&field.label, "status, state"));
        writes.any(|call| names_action(action, &call.tool))
            || states.any(|field| field.value.as_str().is_some_and(|state| shared(state, action) > 0))
    }
}

/// The sentences as one message, which ends in a question if an answer is awaited.
fn closed(mut sentences: Vec<String>, instruction: &Instruction) -> String {
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.dedup();
    if instruction.asks() && !sentences.iter().any(|sentence| sentence.contains('?')) {
        let has_choice = sentences.last().is_some_and(|last| last.contains(" or "));
        let question = match instruction.has(Act::Offer) {
            true if has_choice => "Which would you prefer?",
            true => "Would you like that?",
            false => "Is that right?",
        };
        sentences.push(question.to_owned());
    }
    sentences.join(" ")
}
