//! A prompt step, at which the only move is to pick one of its tools.

use stepwell_engine::{Move, StepOffer, ToolOffer, Values};
use stepwell_words::{Phrase, asks_for_person};

use super::calls::slots_of;
use super::{Plan, Turn};
use crate::english::{NEGATIONS, says, spelled};
use crate::small::Try;
use crate::small::read::Slot;

const WORDS_FOR_CUSTOMER: &str = "content, text, message, answer, reply, response, suggestion, question";
const PEOPLE: &str = "person, human, escalate, colleague, staff, operator, hand off";
const SOURCES: &str = "article, articles, source, sources, knowledge, docs, documentation";

fn about(tool: &ToolOffer) -> String {
    format!("{} {} {}", spelled(&tool.name), tool.description, tool.use_cases.join(" "))
}

fn is_for_words(slot: &Slot) -> bool {
    slot.parameter.kind() == Some("string") && slot.options().is_empty() && says(&slot.label(), WORDS_FOR_CUSTOMER)
}

/// It sends words of the model's own, for which a small model needs a passage.
fn speaks(tool: &ToolOffer) -> bool {
    slots_of(&tool.parameters).iter().any(is_for_words) && !fetches_person(tool)
}

fn fetches_person(tool: &ToolOffer) -> bool {
    says(&about(tool), PEOPLE)
}

/// It is for when the articles have nothing.
fn admits_gap(tool: &ToolOffer) -> bool {
    let is_gap = |text: &String| says(text, SOURCES) && says(text, NEGATIONS);
    tool.use_cases.iter().chain([&tool.description]).any(is_gap)
}

impl Turn<'_> {
    pub(super) async fn at_prompt(&self, step: &StepOffer) -> Try<Plan> {
        let wants_person = asks_for_person(self.message());
        if let Some(search) = self.search_for(self.message()).filter(|_| !wants_person && step.tools.iter().any(speaks))
        {
            return Ok([search].into());
        }
        let is_new =
            |passage: &String| self.scene.talk.newest_first().all(|exchange| !exchange.asked.contains(passage));
        let passage = self.passages().into_iter().find(is_new);
        // After a refusal, only a tool that takes nothing is sure not to be refused too.
        let tools: Vec<&ToolOffer> =
            step.tools.iter().filter(|tool| !self.was_refused("call") || tool.parameters.is_empty()).collect();
        let person = tools.iter().copied().find(|tool| fetches_person(tool));
        let chosen = match person.filter(|_| wants_person) {
            Some(person) => Some(person),
            None => self.fitting(&tools, passage.is_some()).await?,
        };
        let gap = tools.iter().copied().find(|tool| admits_gap(tool));
        let has_tried = !self.scene.talk.earlier.is_empty();
        let last_resort = gap.or(person.filter(|_| has_tried)).or(tools.iter().copied().find(|tool| speaks(tool)));
        // Any other choice could set off a write that nobody asked for.
        let Some(tool) = chosen.or(last_resort).or(person).or(tools.first().copied().filter(|_| tools.len() == 1))
        else {
            return Ok(Plan::default());
        };
        let args = self.prompt_arguments(tool, passage).await?;
        Ok([Move::Call { tool: tool.name.clone(), args }].into())
    }

    /// With a passage at hand, the tools that pass it on compete with those that need none.
    async fn fitting<'t>(&self, tools: &[&'t ToolOffer], has_passage: bool) -> Try<Option<&'t ToolOffer>> {
        let mut speaking: Vec<&ToolOffer> = tools.iter().copied().filter(|tool| speaks(tool) && has_passage).collect();
        let is_question = self.scene.talk.latest.side_question().is_some();
        speaking.sort_by_key(|tool| says(&about(tool), "answer") != is_question);
        let others = tools.iter().copied().filter(|tool| !speaks(tool) && !admits_gap(tool));
        let is_first = self.scene.talk.earlier.is_empty();
        let others: Vec<&ToolOffer> =
            others.filter(|tool| !(fetches_person(tool) && (has_passage || is_first))).collect();
        if others.is_empty() || (has_passage && is_question) {
            return Ok(speaking.first().copied());
        }
        let topic = |tool: &&ToolOffer| {
            (
                spelled(&tool.name),
                if tool.use_cases.is_empty() { tool.description.clone() } else { tool.use_cases.join(" ") },
            )
        };
        let is_thanks = says(self.message(), "thanks, thank")
            && !says(self.message(), "but, still")
            && !says(self.message(), NEGATIONS);
        let closing =
            others.iter().position(|tool| is_thanks && says(&about(tool), "thanks, goodbye, resolved, solved"));
        let chosen = match closing {
            None => self.scene.jobs.sort(&others.iter().map(topic).collect::<Vec<_>>(), self.message()).await?,
            closing => closing,
        };
        Ok(chosen.map(|index| others[index]).or(speaking.first().copied()))
    }

    async fn prompt_arguments(&self, tool: &ToolOffer, passage: Option<String>) -> Try<Values> {
        let (worded, given): (Vec<Slot>, Vec<Slot>) = slots_of(&tool.parameters).into_iter().partition(is_for_words);
        let mut args = self.scene.values(&given, &self.scene.talk.matter(), false).await?;
        for slot in given.iter().filter(|slot| !slot.parameter.optional) {
            let known = self
                .scene
                .known_value(*slot)
                .or_else(|| slot.fitted(&self.message().into()).filter(|_| !slot.is_code()));
            if let Some(known) = known {
                args.entry(slot.name).or_insert(known);
            }
        }
        let words = match passage {
            _ if fetches_person(tool) => self.phrase(Phrase::Handoff),
            Some(passage) => passage,
            None if self.search().is_some() && self.message().contains('?') => self.phrase(Phrase::NoAnswer),
            None => self.phrase(Phrase::TellMeMore),
        };
        args.extend(worded.iter().map(|slot| (slot.name.to_owned(), words.clone().into())));
        Ok(args)
    }
}
