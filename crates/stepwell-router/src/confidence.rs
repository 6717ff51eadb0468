//! Turns the evidence for each intent into confidences that mean the same in a project of any size.
//!
//! The weights are two logistic regressions, fitted on routers of 1 to 150 intents with 0 to 10 examples each.
//! They belong to the kernel in `vote.rs`: a change to it needs a new fit.

/// A wrong start costs more than a question, so the odds of the runner-up, and of being out of scope, count this
/// many times.
const CAUTION: f32 = 2.4;

/// Things people say that ask for nothing yet.
pub(crate) const SMALL_TALK: [&str; 20] = [
    "Hello",
    "Hi",
    "Hey, good morning",
    "How are you?",
    "How is the weather today?",
    "Say something funny",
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
        let against = 7.5 + 0.2 * (rivals as f32).ln() + 20.7 * (small_talk - nearest).max(0.0);
        // Short, plain requests resemble small talk too: it counts against a message only where it is nearer.
        let log_odds = 13.0 * nearest + 9.5 * vote + 5.1 * scarcity + 7.3 * small_talk - against;
        1.0 / (1.0 + (-log_odds).exp())
    }
}

/// Shares out `in_scope` by scores, which come best first. A close race leaves part of it to nobody.
pub(crate) fn confidences(scores: &[f32], in_scope: f32) -> Vec<f32> {
    let odds: Vec<f32> = scores.iter().map(|score| (score - scores[0]).exp()).collect();
    let runner_up = odds.get(1).map_or(0.0, |odds| CAUTION * odds);
    let total = odds.iter().sum::<f32>().max(1.0 + runner_up);
    let at_stake = in_scope / (in_scope + CAUTION * (1.0 - in_scope));
    odds.iter().map(|odds| at_stake * odds / total).collect()
}
