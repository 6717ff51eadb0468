//! The confirmation question. The engine words it from the call's own arguments, so the two cannot differ.

use jiff::SignedDuration;
use serde_json::Value;
use stepwell_lang::{Confirm, Tool};
use stepwell_rules::{Template, decimal, display, money};
use stepwell_words::{Phrase, numbers, occurs};

use super::{Try, Turn};
use crate::{
    Event, FailureKind, Reply, Voice,
    state::{Draft, Permission},
};

/// After this long the question is asked anew.
const QUESTION_LASTS: SignedDuration = SignedDuration::from_hours(24);
const MONEY_WORDS: [&str; 7] = ["amount", "total", "price", "fee", "cost", "credit", "balance"];

impl Turn<'_> {
    /// While a call waits for a yes, the question is the last thing in every turn that says anything.
    pub fn ask_for_consent(&mut self) -> Try<bool> {
        let (state, began) = (&*self.state, self.state.turn_began());
        let is_open = |draft: &&Draft| draft.consent != Permission::Given && draft.approval == Permission::NotAsked;
        let drafts: Vec<&Draft> = state.task().drafts.iter().filter(is_open).collect();
        let asked_now = |draft: &&Draft| matches!(draft.consent, Permission::Asked(seq) if seq >= began);
        let is_new = drafts.iter().any(|draft| draft.seq >= began);
        // The answer to "which do you mean?" must not be taken for a yes.
        if !state.clarifying.is_empty() && state.task().asked().next().is_some() {
            self.emit(Event::ConfirmationLapsed);
            return Ok(true);
        }
        let is_due =
            state.clarifying.is_empty() && (is_new || state.customer_answered() || !state.replies().is_empty());
        if drafts.is_empty() || drafts.iter().all(asked_now) || !is_due {
            return Ok(false);
        }
        let mut parts: Vec<String> =
            self.preface(&drafts).map(|phrase| self.phrase(phrase).into()).into_iter().collect();
        parts.extend(self.word_all(&drafts)?);
        let choices = [Phrase::Yes, Phrase::No].map(|label| self.phrase(label).to_owned()).into();
        let until = self.after(self.checkpoint(false).and_then(|at| at.timeout).unwrap_or(QUESTION_LASTS));
        self.emit(Event::ConfirmationAsked { calls: drafts.iter().map(|draft| draft.call).collect(), until });
        self.reply(Reply { text: parts.join("\n"), choices, component: None }, Voice::Engine);
        Ok(true)
    }

    /// Why the customer sees the question again.
    fn preface(&self, drafts: &[&Draft]) -> Option<Phrase> {
        let missed = self.state.task().progress.missed.as_ref().filter(|miss| miss.seq >= self.state.turn_began());
        if missed.is_some_and(|miss| miss.kind == FailureKind::Failed) {
            return Some(Phrase::DidNotWork);
        }
        let again = drafts.iter().all(|draft| draft.consent.is_asked()) && self.state.replies().is_empty();
        again.then_some(Phrase::NeedYesOrNo)
    }

    fn word_all(&self, drafts: &[&Draft]) -> Try<Vec<String>> {
        let mut lines: Vec<String> = Vec::new();
        let mut closing = None;
        for draft in drafts {
            let tool = self.tool(&draft.tool);
            let own = tool.and_then(|tool| match &tool.confirm {
                Some(Confirm::Worded(wording)) => Some(wording),
                _ => None,
            });
            let wording = self.checkpoint(false).and_then(|checkpoint| checkpoint.text.as_ref()).or(own);
            let opening = match (wording, tool) {
                (Some(wording), _) => wording.text(&self.scope(Some(&draft.args)))?,
                (None, Some(tool)) => self.phrase(Phrase::AboutTo).replace("{action}", &action_of(tool)),
                (None, None) => String::new(),
            };
            if wording.is_none() {
                closing =
                    Some(if tool.is_some() || draft.args.is_empty() { Phrase::GoAhead } else { Phrase::IsThisRight });
            }
            let details = self.details(draft, wording.map(|wording| (wording, opening.as_str())))?;
            // Calls that the author words alike stand apart by their details.
            let is_new = !opening.is_empty() && (details.is_none() || !lines.contains(&opening));
            lines.extend(is_new.then_some(opening).into_iter().chain(details));
        }
        lines.extend(closing.map(|phrase| self.phrase(phrase).to_owned()));
        Ok(lines)
    }

    /// All arguments, or under the author's wording those from the model that it leaves out.
    fn details(&self, draft: &Draft, worded: Option<(&Template, &str)>) -> Try<Option<String>> {
        let tool = self.tool(&draft.tool);
        let mut details = Vec::new();
        for (name, value) in &draft.args {
            let parameter = tool.and_then(|tool| tool.parameters.get(name));
            let shown = match parameter.and_then(|parameter| parameter.display.as_ref()) {
                Some(template) => template.text(&self.scope(Some(&draft.args)))?,
                None => self.show_value(name, value),
            };
            let is_left_out = |(wording, text): (&Template, &str)| {
                let is_named = wording.source().to_string().contains(name.as_str()) || !value.is_number();
                draft.chosen.contains(name) && !(is_named && (shows(text, value) || text.contains(&shown)))
            };
            if worded.is_none_or(is_left_out) {
                details.push(format!("{}: {shown}", label(name)));
            }
        }
        Ok((!details.is_empty()).then(|| self.phrase(Phrase::Details).replace("{details}", &details.join(", "))))
    }

    fn show_value(&self, name: &str, value: &Value) -> String {
        let is_money = value.is_number() && MONEY_WORDS.iter().any(|word| name.rsplit('_').next() == Some(word));
        match decimal(value).filter(|amount| is_money && amount.normalize().scale() <= 2) {
            Some(amount) => money(amount, &self.live().settings.currency),
            // One line each, so that a value cannot pose as part of the question.
            None => display(value).replace(['\n', '\r'], " "),
        }
    }
}

fn shows(text: &str, value: &Value) -> bool {
    match value {
        Value::Number(_) => decimal(value).is_some_and(|number| numbers(text).contains(&number)),
        Value::String(part) => occurs(part, text),
        Value::Array(items) => items.iter().all(|item| shows(text, item)),
        _ => false,
    }
}

/// The first sentence of the tool's description, which is written for this, or else its name.
fn action_of(tool: &Tool) -> String {
    let sentence = tool.description.split(". ").next().unwrap_or_default().trim().trim_end_matches('.');
    format!("{}.", if sentence.is_empty() { label(&tool.name) } else { sentence.to_owned() })
}

fn label(name: &str) -> String {
    name.strip_suffix("_id").unwrap_or(name).replace('_', " ")
}
