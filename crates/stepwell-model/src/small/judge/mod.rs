//! The checker. Code finds the evidence and settles what it can; the model sees only a few lines, and doubt is a no.

mod completion;
mod conditions;

use stepwell_engine::{CallFact, Finding, Findings, Inquiry, QuestionKind, Source, Values, VariableOffer, Verdict};
use stepwell_lang::rules::same;
use stepwell_words::claims;

pub(super) use self::completion::Progress;
use super::Try;
use super::read::{Scene, Slot, codes};
use crate::english::{says, sentences, stems, words};

const SURE: f32 = 0.7;

impl Scene<'_> {
    pub async fn findings(&self, inquiry: &Inquiry) -> Try<Findings> {
        let mut verdicts = Vec::new();
        for question in &inquiry.questions {
            let holds = match question.kind {
                // With no verdict, the engine hands the conversation to staff.
                QuestionKind::Condition if self.is_undecidable(&question.text) => continue,
                QuestionKind::Condition => self.holds(&question.text).await?,
                QuestionKind::Completion => self.is_complete(&question.text).await?,
                QuestionKind::UnbackedClaim => !self.is_backed(&question.text).await?,
            };
            verdicts.push(Verdict { question: question.text.clone(), holds, missing: None });
        }
        Ok(Findings { verdicts, values: self.extract(&inquiry.extract).await?, ..Findings::default() })
    }

    /// New values for an agent's variables in the latest message.
    pub async fn extract(&self, variables: &[VariableOffer]) -> Try<Values> {
        let (latest, mut values) = (&self.talk.latest, Values::new());
        for variable in variables.iter().filter(|variable| variable.source == Source::Agent) {
            let slot = Slot { name: &variable.name, parameter: &variable.parameter };
            if variable.value.is_some() && slot.options().is_empty() {
                continue;
            }
            let mut found = self.values_in(&[slot], latest, false).await?.remove(slot.name);
            // An opening message says what is wanted, though nobody has listed the options.
            if found.is_none()
                && variable.value.is_none()
                && !slot.options().is_empty()
                && self.talk.matter().len() <= 2
                && stems(&latest.reply).len() > 1
                && codes(&latest.reply).is_empty()
            {
                let chosen = self.choice_in(&slot.options(), latest, true).await?;
                found = chosen.and_then(|index| slot.parameter.options().get(index).cloned());
            }
            let is_new = |value: &serde_json::Value| variable.value.as_ref().is_none_or(|old| !same(old, value));
            values.extend(found.filter(is_new).map(|value| (variable.name.clone(), value)));
        }
        Ok(values)
    }

    /// Whether every claim in a reply is on record, or is quoted from a result such as an article.
    async fn is_backed(&self, reply: &str) -> Try<bool> {
        // By words, since a quotation loses the article's line breaks and emphasis.
        let plain = |text: &str| words(&text.replace("\\n", " ")).join(" ");
        let results: Vec<String> = self.known.facts.calls.iter().map(|call| plain(&call.result.to_string())).collect();
        for sentence in sentences(reply) {
            let claimed = claims(sentence);
            let is_quoted = results.iter().any(|result| result.contains(&plain(sentence)));
            // Accepted work is not done, but a message that begins it has been sent.
            let has_sent = |call: &CallFact| call.finding == Finding::Accepted && call.tool.starts_with("send");
            let is_sent = says(sentence, "sent, on its way")
                && claimed.actions.iter().all(|action| action.is_empty() || action == "send")
                && !claimed.handoff
                && self.known.facts.calls.iter().any(has_sent);
            if is_quoted
                || is_sent
                || (!claimed.handoff && claimed.actions.iter().all(|action| self.is_on_record(action)))
            {
                continue;
            }
            let Some(facts) = self.known.facts_about(sentence).filter(|_| !claimed.handoff) else { return Ok(false) };
            if self.jobs.shows(&[facts], sentence).await? < SURE {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
