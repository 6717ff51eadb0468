//! The router's answer for one message, and the decision that follows from it.

use serde::Serialize;

/// Low, because turning a real request away is worse than asking about an idle one.
const OUT_OF_SCOPE_BELOW: f32 = 0.2;
const MAX_CHOICES: usize = 3;
/// A question leaves out a candidate with less than this share of the best one's confidence.
const WORTH_OFFERING: f32 = 0.05;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    /// Every allowed intent, best first.
    pub candidates: Vec<Candidate>,
    /// The probability that the message is about any of them.
    pub in_scope: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub id: String,
    /// A cautious probability that this is what the customer wants.
    pub confidence: f32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Start(String),
    /// Ask about these: one to three ids, best first.
    Clarify(Vec<String>),
    /// The message is small talk, or about something else.
    None,
}

impl Ranking {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.candidates.iter().map(|candidate| candidate.id.as_str())
    }

    pub fn decide(&self, clarify_below: f32) -> Decision {
        let Some(best) = self.candidates.first().filter(|_| self.in_scope >= OUT_OF_SCOPE_BELOW) else {
            return Decision::None;
        };
        if best.confidence >= clarify_below {
            return Decision::Start(best.id.clone());
        }
        let close = self.candidates.iter().filter(|other| other.confidence >= WORTH_OFFERING * best.confidence);
        Decision::Clarify(close.take(MAX_CHOICES).map(|candidate| candidate.id.clone()).collect())
    }
}
