//! A conversation written down with what should happen in it.

mod answers;
pub(crate) mod expect;
mod junit;
pub(crate) mod read;
mod report;
mod run;
mod script;
pub(crate) mod stage;
mod stubs;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use stepwell_engine::{Answer, CallId, Message, Move, ToolOutcome, Values};

pub use expect::Expectation;
pub use junit::junit;
pub use read::parse;
pub use report::{Failure, Report};
pub use run::{Setup, run};

#[derive(Debug, Clone, Default)]
pub struct Scenario {
    pub name: String,
    pub file: String,
    /// The real time, when it is not given.
    pub now: Option<Moment>,
    pub customer: Values,
    pub channel: String,
    pub live: bool,
    pub tools: Stubs,
    pub judge: Judgements,
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, Copy)]
pub enum Moment {
    Exact(Timestamp),
    /// In the project's time zone.
    Local(jiff::civil::DateTime),
}

/// Each tool's answers, call by call. The last one repeats.
pub type Stubs = BTreeMap<String, Vec<ToolOutcome>>;

/// Verdicts by a part of what is judged, in lower case. `None` is a timeout.
pub type Judgements = BTreeMap<String, Option<bool>>;

#[derive(Debug, Clone)]
pub struct Turn {
    pub line: usize,
    pub action: Action,
    pub moves: Vec<Move>,
    pub recorded: Recorded,
    pub tools: Stubs,
    pub judge: Judgements,
    pub expect: Vec<Expectation>,
}

/// What the models say in one turn, given as a real one gives it: when the engine asks.
#[derive(Debug, Clone, Default)]
pub struct Recorded {
    pub answers: Vec<Result<Answer, String>>,
    /// The checker's, by the whole question and time by time. They take the place of `judge`.
    pub verdicts: Option<BTreeMap<String, Vec<bool>>>,
    /// The agent's variables that the checker reads from the conversation.
    pub extracts: Values,
}

#[derive(Debug, Clone)]
pub enum Action {
    Customer(Message),
    /// Without `call`, it decides the approval that has waited longest.
    Approval {
        approved: bool,
        call: Option<CallId>,
    },
    Staff(String),
    HandBack,
    Close,
    Event {
        name: String,
        data: Value,
    },
    Advance(SignedDuration),
}
