//! Checks the guarantees against a conversation's events and the simulated world's ledger. It uses the engine's
//! event types and none of its logic.

mod calls;
mod consent;
mod identifiers;
mod limits;
mod locks;
mod memory;
mod order;
mod promises;
mod runs;
mod truth;
mod turns;
mod writes;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::Value;
use stepwell_engine::{CallId, CodeOutcome, Event, Finding, Permit, Record, ToolOutcome, Values, Verdict};
use stepwell_lang::{AgentId, ProcedureId, Project, ReleaseId, StepKind};

pub(crate) use limits::Spending;
pub(crate) use promises::Promise;

use crate::{Breach, Guarantee};

pub(crate) type Checked = Result<(), Breach>;

/// Returns a breach of the guarantee unless the condition holds.
macro_rules! require {
    ($holds:expr, $guarantee:ident, $($what:tt)+) => {
        if !$holds {
            return Err($crate::Breach { guarantee: $crate::Guarantee::$guarantee, what: format!($($what)+) });
        }
    };
}
pub(crate) use require;

/// A line of the ledger: an event, or something that the world did or saw.
pub(crate) enum Entry {
    /// With the release that was live.
    Event(Record, Arc<Project>),
    Left(Permit),
    Came(CallId, ToolOutcome),
    Evaluated {
        source: Arc<str>,
        args: Option<Value>,
        outcome: CodeOutcome,
        /// Something else came in while it ran, so the engine may run it anew.
        overtaken: bool,
    },
    /// The checker's have the event up to which it looked; the model's have none.
    Verdicts(Option<u64>, Vec<Verdict>),
    StaffDecided(CallId, bool),
    /// Staff say whether a write happened.
    StaffSettled(CallId, bool),
    ModelDown,
}

#[derive(Default)]
pub(crate) struct Oracle {
    conversation: usize,
    promises: Arc<Vec<Promise>>,
    live: Arc<Project>,
    releases: BTreeMap<ReleaseId, Arc<Project>>,
    seq: u64,
    now: Timestamp,
    customer: Arc<Value>,
    channel: String,

    agent: memory::Memory,
    subagents: Vec<AgentId>,
    agent_in_front: bool,
    requests: Vec<memory::Request>,
    frozen: memory::Memory,
    completed: BTreeSet<ProcedureId>,

    calls: BTreeMap<CallId, calls::Call>,
    settled_by_staff: Option<(CallId, bool)>,
    drafts: BTreeMap<CallId, consent::Draft>,
    /// The customer's messages, each with its event's number.
    heard: Vec<(u64, stepwell_engine::Message)>,
    shown: BTreeSet<String>,
    /// The outside events that have not confirmed a call.
    signals: Vec<(u64, String)>,
    events_seen: BTreeSet<String>,
    judgements: truth::Judgements,
    custody: turns::Custody,
    turn: turns::Turn,
}

impl Oracle {
    pub fn new(conversation: usize, promises: Arc<Vec<Promise>>) -> Self {
        Self { conversation, promises, ..Self::default() }
    }

    pub fn read(&mut self, entry: &Entry, spending: &mut Spending) -> Checked {
        match entry {
            Entry::Event(record, live) => return self.read_event(record, live, spending),
            Entry::Left(permit) => return self.call_left(permit),
            Entry::Came(call, outcome) => self.call_came_back(*call, outcome),
            Entry::Evaluated { source, args, outcome, overtaken } => {
                self.turn.has_fault |= !overtaken && matches!(outcome, CodeOutcome::Error(_));
                self.judgements.code.push((source.clone(), args.clone(), outcome.clone()));
            }
            Entry::Verdicts(basis, verdicts) => self.judgements.add(*basis, verdicts),
            Entry::StaffDecided(call, approved) => self.staff_decided(*call, *approved),
            Entry::StaffSettled(call, happened) => self.settled_by_staff = Some((*call, *happened)),
            // While something is pending the engine has words of its own, and needs no model.
            Entry::ModelDown => self.turn.has_fault |= !self.is_pending(),
        }
        Ok(())
    }

    fn read_event(&mut self, record: &Record, live: &Arc<Project>, spending: &mut Spending) -> Checked {
        require!(record.seq == self.seq + 1, Trace, "Event {} follows event {}.", record.seq, self.seq);
        (self.seq, self.now) = (record.seq, record.at);
        if !Arc::ptr_eq(&self.live, live) {
            self.live = live.clone();
            self.releases.insert(live.release.clone(), live.clone());
        }
        if let Event::Opened { customer, channel } = &record.event {
            (self.customer, self.channel) = (customer.clone(), channel.clone());
        }
        self.judgements.follow(record);
        self.follow_turn(&record.event)?;
        self.follow_run(&record.event)?;
        self.follow_consent(&record.event)?;
        if matches!(record.event, Event::TurnEnded { .. }) {
            self.forget_turn();
        }
        self.follow_call(&record.event, spending)
    }

    fn is_pending(&self) -> bool {
        let step = self.request().and_then(|request| request.place.step());
        !self.drafts.is_empty()
            || self.calls.values().any(|call| call.finding == Some(Finding::Accepted))
            || step.is_some_and(|step| matches!(step.kind, StepKind::WaitForEvent(_)))
    }

    fn last_heard(&self) -> u64 {
        self.heard.last().map_or(0, |(seq, _)| *seq)
    }
}

fn breach(guarantee: Guarantee, what: String) -> Breach {
    Breach { guarantee, what }
}

fn same_values(a: &Values, b: &Values) -> bool {
    a.len() == b.len() && a.iter().all(|(name, value)| b.get(name).is_some_and(|it| stepwell_rules::same(value, it)))
}
