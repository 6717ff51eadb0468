//! Turns the evidence for each intent into confidences that mean the same in a project of any size.
//!
//! The weights are two logistic regressions, fitted on routers of 1 to 150 intents with 0 to 10 examples each.
//! They belong to the kernel in `vote.rs` and to `SMALL_TALK`: a change to either needs a new fit.

/// A wrong start costs more than a question, so the runner-up's odds count this many times.
const CAUTION: f32 = std::f32::consts::E;

/// Things people say that ask for nothing yet.
pub(crate) const SMALL_TALK: [&str; 18] = [
    "Hello",
    "Hi",
    "Hey, good morning",
    "How are you?",
    "Is anyone there?",
    "Thank you",
    "Thanks, that is all",
    "Great",
    "OK",
    "Yes",
    "No",
    "Sorry",
    "Never mind",
    "One moment",
    "Goodbye",
    "I need help",
    "I have a question",
    "Who am I talking to?",
];

/// What speaks for one intent.
pub(crate) struct Evidence {
    /// The sum of its texts' votes.
    pub vote: f32,
    /// The similarity of its nearest text.
    pub nearest: f32,
    /// One over the number of its texts that voted. The fewer there are, the further off the nearest is expected.
    pub scarcity: f32,
}

impl Evidence {
    /// Log odds, which only compare with those of other intents.
    pub fn score(&self) -> f32 {
        let Self { vote, nearest, scarcity } = self;
        12.5 * vote + 5.4 * nearest + scarcity * (1.9 + 1.7 * vote + 9.8 * nearest)
    }

    /// For the best of `rivals` intents: the probability that the message is about any of them. `small_talk` is the
    /// similarity of the nearest small talk.
    pub fn in_scope(&self, rivals: usize, small_talk: f32) -> f32 {
        let Self { vote, nearest, scarcity } = self;
        let against = 6.9 + 0.2 * (rivals as f32).ln() + 11.6 * (small_talk - nearest).max(0.0);
        let log_odds = 14.6 * nearest + 9.4 * vote + 5.2 * scarcity - against;
        1.0 / (1.0 + (-log_odds).exp())
    }
}

/// Shares out `in_scope` by scores, which come best first. A close race leaves part of it to nobody.
pub(crate) fn confidences(scores: &[f32], in_scope: f32) -> Vec<f32> {
    let odds: Vec<f32> = scores.iter().map(|score| (score - scores[0]).exp()).collect();
    let runner_up = odds.get(1).map_or(0.0, |odds| CAUTION * odds);
    let total = odds.iter().sum::<f32>().max(1.0 + runner_up);
    odds.iter().map(|odds| in_scope * odds / total).collect()
}
