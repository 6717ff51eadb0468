//! Remarks about the conversation itself, which answer no question. The sentence model finds them by their meaning.

use super::{Exchange, Scene, codes};
use crate::english::{clauses, is_question, shared, stem, stems, without_fillers, words};
use crate::small::Try;

const ALIKE: f32 = 0.6;
/// A statement with a word of its own may be an answer, and must be closer.
const VERY_ALIKE: f32 = 0.7;
/// Enough for a question that the articles have nothing on.
const SOMEWHAT_ALIKE: f32 = 0.45;
const MOST_CLAUSES: usize = 4;
/// With more words of its own, or as many in a question, a remark is about something else, however alike it sounds.
const OWN_TOPIC: usize = 2;
/// A message with more words of substance may well hold an answer too.
const BRIEF: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::small) enum Aside {
    Puzzled,
    Why,
    Where,
    Compare,
    Wait,
    Lacks,
    /// They want nothing done after all.
    Drops,
    /// They ask whether what the agent asked for will do.
    Offers,
    Abilities,
    Identity,
}

/// The ways to say each, with "|" between them.
const REMARKS: [(Aside, &str); 10] = [
    (
        Aside::Puzzled,
        "what?|huh?|pardon?|I don't understand|I don't get it|I'm confused|can you repeat that|say that again|\
         what are my options?|what can I choose from?|what do you mean?|can you explain?|what do you need from me?",
    ),
    (
        Aside::Why,
        "why?|why do you need that?|why are you asking?|what is that for?|do I have to give you that?|\
         is that necessary?|do I really need to?|why does that matter?",
    ),
    (
        Aside::Where,
        "where can I find it?|where is that written?|how do I get that?|what does it look like?|where do I look?|\
         how do I send it?|I don't know what that is",
    ),
    (
        Aside::Compare,
        "what is the difference?|which one is best?|what do you recommend?|how do they compare?|which should I pick?|\
         which is faster?|which is cheaper?",
    ),
    (
        Aside::Wait,
        "one moment|hold on|hang on|just a second|give me a minute|let me check|let me look for it|let me think|\
         be right back|I can't decide|I'll have to ask someone",
    ),
    (
        Aside::Lacks,
        "I don't have it|I don't have one with me|I don't know|no idea|not sure|I can't find it|I lost it|\
         I can't remember|I forgot|I'd rather not say",
    ),
    (
        Aside::Drops,
        "I'll just keep it|I'll live with it|leave it as it is|don't bother|neither|never mind|I don't want either",
    ),
    (Aside::Offers, "can I use that?|can I give you that instead?|is that enough?|will that do?"),
    (Aside::Abilities, "what can you do?|what can you help me with?|what can I ask you?|how does this work?"),
    (Aside::Identity, "are you a bot?|are you a real person?|who are you?|am I talking to an AI?"),
];

fn remarks() -> impl Iterator<Item = (Aside, &'static str)> {
    REMARKS.iter().flat_map(|(aside, ways)| ways.split('|').map(|way| (*aside, way)))
}

pub(in crate::small) fn ways_to_remark() -> Vec<&'static str> {
    remarks().map(|(_, way)| way).collect()
}

/// The words of substance in `text` that are neither in the agent's question nor in any remark.
pub(in crate::small) fn own_words(text: &str, question: &str) -> usize {
    REMARKS.iter().fold(&stems(text) - &stems(question), |own, (_, ways)| &own - &stems(ways)).len()
}

impl Scene<'_> {
    /// The kind of remark that one clause is, in reply to `question`.
    pub(super) async fn remark(&self, clause: &str, question: &str) -> Try<Option<Aside>> {
        let (clause, asked) = (without_fillers(clause), stems(question));
        let own = own_words(clause, question);
        if words(clause).is_empty() || own > OWN_TOPIC - usize::from(is_question(clause)) {
            return Ok(None);
        }
        // "Where is the permit code?" is "where is that?" once the question's own words are out of it.
        let is_asked = |word: &str| words(word).iter().any(|word| asked.contains(&stem(word)));
        let mut general: Vec<&str> = clause.split(' ').map(|word| if is_asked(word) { "that" } else { word }).collect();
        general.dedup_by(|next, last| *next == "that" && *last == "that");
        let general = general.join(" ").replace("the that", "that").replace("my that", "that");
        let floor = if own > 0 && !is_question(clause) && !clause.ends_with('?') { VERY_ALIKE } else { ALIKE };
        let nearest = self.nearest(&general, floor).await?;
        Ok(nearest.filter(|aside| *aside != Aside::Offers || (own == 0 && shared(clause, question) > 0)))
    }

    async fn nearest(&self, text: &str, floor: f32) -> Try<Option<Aside>> {
        let likeness = self.jobs.likeness(text, &ways_to_remark()).await?;
        let nearest = remarks().zip(likeness).max_by(|first, second| first.1.total_cmp(&second.1));
        Ok(nearest.filter(|(_, likeness)| *likeness >= floor).map(|((aside, _), _)| aside))
    }

    /// What a question most likely asks about the step, once it is known to be about nothing in the articles.
    pub async fn likely_aside(&self, question: &str) -> Try<Option<Aside>> {
        let is_about_step = |aside: &Aside| matches!(aside, Aside::Puzzled | Aside::Why | Aside::Compare);
        Ok(self.nearest(without_fillers(question), SOMEWHAT_ALIKE).await?.filter(is_about_step))
    }

    /// The last remark in the reply, unless it also gives a code.
    pub async fn aside(&self, exchange: &Exchange) -> Try<Option<Aside>> {
        let mut clauses = clauses(&exchange.reply);
        if !codes(&exchange.reply).is_empty() {
            return Ok(None);
        }
        // Beside a real question, "hang on" is only a way to begin.
        if clauses.iter().any(|clause| is_question(clause)) {
            clauses.retain(|clause| is_question(clause));
        }
        for clause in clauses.into_iter().rev().take(MOST_CLAUSES) {
            if let Some(aside) = self.remark(clause, exchange.question()).await? {
                return Ok(Some(aside));
            }
        }
        Ok(None)
    }

    /// The reply leaves the question open, as "I don't have one" does not.
    pub async fn stalls(&self, exchange: &Exchange) -> Try<bool> {
        let is_brief = exchange.attachments == 0 && stems(&exchange.reply).len() <= BRIEF;
        Ok(is_brief && self.aside(exchange).await?.is_some_and(|aside| !matches!(aside, Aside::Lacks | Aside::Drops)))
    }
}
