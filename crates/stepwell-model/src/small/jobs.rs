//! The model's jobs for one answer, and what they cost.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use stepwell_engine::Usage;

use super::examples::{self, Job};
use super::{Small, Try};
use crate::english::{NEGATIONS, says, shared};
use crate::text::cut;
use crate::{ModelError, NOTHING};

/// Of any one text in a prompt. A processor reads only some tens of tokens a second.
const READ_BYTES: usize = 500;
const WRITTEN_TOKENS: usize = 70;
const SURE_OF_CHOICE: f32 = 0.6;
const SURE_OF_COPY: f32 = 0.3;

pub(super) struct Jobs<'a> {
    small: &'a Small,
    usage: Mutex<Usage>,
    /// By input and labels. Several parts of one plan may want the same reply read.
    weighed: Mutex<HashMap<String, Vec<f32>>>,
}

/// On one line, so that a customer's words cannot pose as another part of the prompt.
fn line(text: &str) -> String {
    cut(text, READ_BYTES).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl<'a> Jobs<'a> {
    pub fn new(small: &'a Small) -> Self {
        Self { small, usage: Mutex::default(), weighed: Mutex::default() }
    }

    pub fn usage(&self) -> Usage {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Adds the cost of the jobs that came before the failure.
    pub fn charge(&self, error: ModelError) -> ModelError {
        let mut usage = error.usage.clone();
        let earlier = self.usage();
        if earlier.calls > 0 {
            usage += &earlier;
        }
        error.with_usage(usage)
    }

    fn meter<T: std::fmt::Debug>(&self, input: &str, (outcome, usage): (T, Usage)) -> T {
        tracing::trace!("{input:?} gave {outcome:?}");
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner) += &usage;
        outcome
    }

    async fn weigh(&self, job: &Job, input: String, labels: &[&str]) -> Try<Vec<f32>> {
        let weighed = || self.weighed.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{input}{labels:?}");
        if let Some(weights) = weighed().get(&key) {
            return Ok(weights.clone());
        }
        let chat = job.chat(input);
        let weights = self.meter(&chat.input, self.small.model().await?.choose(&chat, labels).await?);
        weighed().insert(key, weights.clone());
        Ok(weights)
    }

    async fn yes(&self, job: &Job, input: String) -> Try<f32> {
        Ok(self.weigh(job, input, &["yes", "no"]).await?.first().copied().unwrap_or_default())
    }

    /// How likely the reply is to choose each of `options`. What is left over is the chance that it chooses none.
    pub async fn pick(&self, options: &[String], reply: &str) -> Try<Vec<f32>> {
        let (reply, mut listed) = (line(reply), options.to_vec());
        let asked = format!("Agent: Which would you like: {}?\nCustomer: {reply}", listed.join(" or "));
        let echo = |option: &str| format!("So you would like the {option}.");
        let first = self.among(&examples::PICK, asked, options, echo, "Sorry, which would you like?").await?;
        // The other order, so that a liking for the first or the last cancels out.
        listed.reverse();
        let told = format!("Offered {}, the customer said: \"{reply}\"", listed.join(" or "));
        let plainly = |option: &str| format!("\"The {option}, please.\"");
        let second = self.among(&examples::REPHRASE, told, options, plainly, "\"I have not chosen.\"").await?;
        Ok(first.iter().zip(second).map(|(first, second)| first.midpoint(second)).collect())
    }

    /// The weight of each option as the answer, when it is `worded` and competes with `none`.
    async fn among(
        &self,
        job: &Job,
        input: String,
        options: &[String],
        worded: fn(&str) -> String,
        none: &str,
    ) -> Try<Vec<f32>> {
        let answers: Vec<String> = options.iter().map(|option| worded(option)).collect();
        let mut labels: Vec<&str> = answers.iter().map(String::as_str).chain([none]).collect();
        labels.sort_unstable();
        labels.dedup();
        let weights = self.weigh(job, input, &labels).await?;
        let weight = |answer: &String| labels.iter().zip(&weights).find(|(label, _)| *label == answer).map(|it| *it.1);
        Ok(answers.iter().map(|answer| weight(answer).unwrap_or_default()).collect())
    }

    /// How likely it is that the reply gives what the question asks for.
    pub async fn answers(&self, question: &str, reply: &str) -> Try<f32> {
        let labels = ["Thank you, I have noted that.", "Sorry, I still need an answer to my question."];
        let input = format!("Agent: {}\nCustomer: {}", line(question), line(reply));
        Ok(self.weigh(&examples::ANSWERS, input, &labels).await?.first().copied().unwrap_or_default())
    }

    pub async fn likeness(&self, text: &str, examples: &[&'static str]) -> Try<Vec<f32>> {
        self.small.local.likeness(&line(text), examples).await
    }

    /// Which of the named and described `topics` the message is about, if the model is sure.
    pub async fn sort(&self, topics: &[(String, String)], message: &str) -> Try<Option<usize>> {
        // The model leans to "none", so two words in common settle it first.
        let scores: Vec<usize> = topics.iter().map(|(_, about)| shared(about, message)).collect();
        let mut plain = (0..topics.len()).filter(|&at| scores[at] >= 2 && !says(message, NEGATIONS));
        if let (Some(only), None) = (plain.next(), plain.next()) {
            return Ok(Some(only));
        }
        let listed: String = topics.iter().map(|(name, about)| format!("{name}: {}\n", line(about))).collect();
        let names: Vec<String> = topics.iter().map(|(name, _)| name.clone()).collect();
        let input = format!("{listed}Message: {}", line(message));
        let weights = self.among(&examples::SORT, input, &names, str::to_owned, NOTHING).await?;
        Ok(weights.iter().position(|weight| *weight >= SURE_OF_CHOICE))
    }

    /// Whether the reply to a yes-or-no question is a yes or a no, if the model is sure.
    pub async fn stance(&self, question: &str, reply: &str) -> Try<Option<bool>> {
        let input = format!("Question: {}\nReply: {}", line(question), line(reply));
        let weights = self.weigh(&examples::STANCE, input, &["yes", "no", "other"]).await?;
        Ok([true, false]
            .into_iter()
            .zip(weights)
            .find(|(_, weight)| *weight >= SURE_OF_CHOICE)
            .map(|(is_yes, _)| is_yes))
    }

    /// How likely it is that `evidence` shows `statement` to be true.
    pub async fn shows(&self, evidence: &[String], statement: &str) -> Try<f32> {
        let evidence: String = evidence.iter().map(|text| line(text) + "\n").collect();
        self.yes(&examples::SHOWS, format!("{evidence}Is it true that {}?", line(statement).trim_end_matches('.')))
            .await
    }

    pub async fn is_complaint(&self, message: &str) -> Try<bool> {
        Ok(self.yes(&examples::COMPLAINT, line(message)).await? >= SURE_OF_CHOICE)
    }

    /// The words of `message` that give `wanted`.
    pub async fn copy(&self, wanted: &str, message: &str) -> Try<Option<String>> {
        let source = line(message);
        let chat = examples::COPY.chat(format!("Message: {source}\nCopy the {}.", line(wanted)));
        let copied = self.meter(&chat.input, self.small.model().await?.copy(&chat, &source).await?);
        Ok(copied.filter(|copied| copied.probability >= SURE_OF_COPY).map(|copied| copied.text))
    }

    /// A message that carries out the instruction. It is unchecked.
    pub async fn word(&self, instruction: &str, facts: &[String]) -> Try<String> {
        let facts = if facts.is_empty() { String::new() } else { format!("Facts: {}\n", line(&facts.join("; "))) };
        let chat = examples::WORD.chat(format!("{facts}Task: {}", line(instruction)));
        Ok(self.meter(&chat.input, self.small.model().await?.write(&chat, WRITTEN_TOKENS).await?))
    }
}
