//! A model plays the customer against the configured agent, several times over, and the runs are scored in code.

mod customer;
mod derive;
mod read;
mod report;
mod run;
mod score;

pub use customer::Player;
pub use derive::derive;
pub use read::parse;
pub use report::{Report, Run, Summary};
pub use run::run;

use crate::scenario::{Action, Expectation, Scenario};

const DEFAULT_TURNS: u32 = 12;

#[derive(Debug, Clone, Default)]
pub struct Simulation {
    /// The name, time, customer, channel and stubs. It has no turns.
    pub setting: Scenario,
    pub goal: String,
    pub persona: Option<String>,
    /// Facts, one a line, that the customer gives when asked.
    pub knows: Vec<String>,
    /// The first message, in place of the model's.
    pub opening: Option<String>,
    /// The most messages that the customer sends.
    pub max_turns: u32,
    /// What staff decide on every approval. Without it the run ends at the first.
    pub approvals: Option<bool>,
    /// Each is sent in turn when the conversation waits for an event.
    pub events: Vec<Action>,
    pub expect: Expected,
}

#[derive(Debug, Clone, Default)]
pub struct Expected {
    /// `called`, `status`, `outcome` and `vars`, as in a scenario but of the whole conversation.
    pub ending: Vec<Expectation>,
    pub started: Vec<String>,
    pub handoff: Option<bool>,
    pub team: Option<String>,
    /// Each a step's id, or `PROCEDURE/STEP`.
    pub steps: Vec<String>,
}
