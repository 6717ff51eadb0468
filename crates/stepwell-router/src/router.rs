//! Shortlists the intents nearest to a message, and ranks them by their texts' votes.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use stepwell_net::hub;

use crate::cache;
use crate::confidence::{Evidence, SMALL_TALK, confidences};
use crate::encoder::{Encoder, Vectors, tidy};
use crate::error::{Error, Result};
use crate::math::dot;
use crate::ranking::{Candidate, Ranking};
use crate::vote::{Reading, votes};
use crate::words::Vocabulary;

/// Together these bound the cost of a vote, whatever the size of the project.
const SHORTLIST: usize = 16;
const VOTERS_PER_INTENT: usize = 12;

/// Something that a customer can ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intent {
    pub id: String,
    /// Its name, its trigger and examples of what customers write, in any order. With none, the id stands in.
    pub texts: Vec<String>,
}

pub struct Router {
    encoder: Arc<Encoder>,
    vocabulary: Vocabulary,
    intents: Vec<Known>,
    small_talk: Vec<Vectors>,
}

struct Known {
    id: String,
    texts: Vec<Reading>,
}

/// An intent as seen from one message.
struct Nearby<'a> {
    id: &'a str,
    nearest: f32,
    voters: Vec<&'a Reading>,
}

impl Router {
    /// Encodes the intents' texts, or reads them from the cache. The order of intents and texts makes no difference.
    pub fn train(encoder: Arc<Encoder>, intents: &[Intent]) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some(repeated) = intents.iter().find(|intent| !seen.insert(&intent.id)) {
            return Err(Error::RepeatedId(repeated.id.clone()));
        }
        let mut intents: Vec<&Intent> = intents.iter().collect();
        intents.sort_by_key(|intent| &intent.id);

        let mut texts: Vec<Vec<String>> = intents.iter().map(|intent| intent.distinct_texts()).collect();
        let vocabulary = Vocabulary::new(texts.iter().flatten());
        texts.push(SMALL_TALK.map(String::from).into());
        let mut vectors = cache::vectors(&hub::cache_dir().join("routing"), &texts, |new| encoder.vectors(new))?;
        let small_talk = vectors.pop().unwrap_or_default();

        let intents = intents.iter().zip(texts).zip(vectors).map(|((intent, texts), vectors)| Known {
            id: intent.id.clone(),
            texts: readings(&vocabulary, &texts, vectors).collect(),
        });
        Ok(Self { intents: intents.collect(), encoder, vocabulary, small_talk })
    }

    /// Ranks the intents whose ids are `allowed`.
    pub fn rank(&self, text: &str, allowed: impl Fn(&str) -> bool) -> Result<Ranking> {
        Ok(self.rank_all(&[text], allowed)?.pop().unwrap_or_default())
    }

    /// Ranks many messages, faster than one at a time.
    pub fn rank_all(&self, texts: &[&str], allowed: impl Fn(&str) -> bool) -> Result<Vec<Ranking>> {
        let intents: Vec<&Known> = self.intents.iter().filter(|intent| allowed(&intent.id)).collect();
        if intents.is_empty() {
            return Ok(vec![Ranking::default(); texts.len()]);
        }
        let texts: Vec<String> = texts.iter().map(|text| tidy(text)).collect();
        let messages = readings(&self.vocabulary, &texts, self.encoder.vectors(&texts)?);
        // With no word in it, a message would be ranked on the model's start and end marks alone.
        let has_words = texts.iter().map(|text| text.chars().any(char::is_alphanumeric));
        messages.zip(has_words).map(|(message, has_words)| self.rank_among(&intents, &message, has_words)).collect()
    }

    fn rank_among(&self, intents: &[&Known], message: &Reading, has_words: bool) -> Result<Ranking> {
        let mut nearby: Vec<Nearby> = intents.iter().map(|intent| intent.seen_from(message)).collect();
        nearby.sort_by(|a, b| b.nearest.total_cmp(&a.nearest));
        let (shortlist, rest) = nearby.split_at(SHORTLIST.min(nearby.len()));
        let (ids, evidence): (Vec<&str>, Vec<Evidence>) = weigh(message, shortlist)?.into_iter().unzip();

        let small_talk = self.small_talk.iter().map(|vectors| similarity(message, vectors)).fold(0.0, f32::max);
        let in_scope = evidence.first().filter(|_| has_words).map_or(0.0, |best| best.in_scope(ids.len(), small_talk));
        let scores: Vec<f32> = evidence.iter().map(Evidence::score).collect();
        let ranked = ids.into_iter().zip(confidences(&scores, in_scope)).chain(rest.iter().map(|far| (far.id, 0.0)));
        let candidates = ranked.map(|(id, confidence)| Candidate { id: id.to_owned(), confidence }).collect();
        Ok(Ranking { candidates, in_scope })
    }
}

impl Intent {
    /// Never empty.
    fn distinct_texts(&self) -> Vec<String> {
        let texts: BTreeSet<String> = self.texts.iter().map(|text| prose(text)).filter(|t| !t.is_empty()).collect();
        if texts.is_empty() { vec![prose(&self.id)] } else { texts.into_iter().collect() }
    }
}

impl Known {
    fn seen_from(&self, message: &Reading) -> Nearby<'_> {
        let mut texts: Vec<_> = self.texts.iter().map(|text| (similarity(message, &text.vectors), text)).collect();
        texts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let voters = texts.iter().take(VOTERS_PER_INTENT).map(|&(_, text)| text).collect();
        Nearby { id: &self.id, nearest: texts[0].0, voters }
    }
}

/// The evidence for each intent, strongest first.
fn weigh<'a>(message: &Reading, shortlist: &[Nearby<'a>]) -> Result<Vec<(&'a str, Evidence)>> {
    let voters: Vec<&Reading> = shortlist.iter().flat_map(|intent| &intent.voters).copied().collect();
    let mut votes = votes(message, &voters)?.into_iter();
    let evidence = shortlist.iter().map(|Nearby { id, nearest, voters }| {
        let vote = votes.by_ref().take(voters.len()).sum();
        (*id, Evidence { vote, nearest: *nearest, scarcity: 1.0 / voters.len() as f32 })
    });
    let mut evidence: Vec<_> = evidence.collect();
    evidence.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));
    Ok(evidence)
}

fn readings(vocabulary: &Vocabulary, texts: &[String], vectors: Vec<Vectors>) -> impl Iterator<Item = Reading> {
    texts.iter().zip(vectors).map(|(text, vectors)| Reading { vectors, words: vocabulary.words(text) })
}

fn similarity(message: &Reading, other: &Vectors) -> f32 {
    dot(&message.vectors.meaning, &other.meaning)
}

/// Spells out an id such as `damaged-item` or `card_arrival` as words.
fn prose(text: &str) -> String {
    let is_one_word = !text.trim().contains(char::is_whitespace);
    tidy(&text.replace(|c| c == '_' || (c == '-' && is_one_word), " ")).to_lowercase()
}
