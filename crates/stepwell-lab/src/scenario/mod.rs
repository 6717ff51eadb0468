//! A conversation written down with what should happen in it.

mod expect;
mod read;
mod report;
mod run;
mod script;
mod stubs;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use stepwell_engine::{Message, Move, ToolOutcome, Values};

pub use expect::Expectation;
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
    pub tools: Stubs,
    pub judge: Judgements,
    pub expect: Vec<Expectation>,
}

#[derive(Debug, Clone)]
pub enum Action {
    Customer(Message),
    /// Decides the approval that has waited longest.
    Approval(bool),
    Staff(String),
    HandBack,
    Event {
        name: String,
        data: Value,
    },
    Advance(SignedDuration),
}
