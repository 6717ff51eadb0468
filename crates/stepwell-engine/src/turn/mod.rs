//! One turn: everything that happens between an input and the next wait.
//!
//! [`Turn::drive`] looks at the state, does the one thing that is due, and looks again. An action that needs something
//! from outside stops with [`Halt::Need`] before it has recorded anything, and is tried again from its beginning when
//! the outcome is in. The same loop therefore finishes a turn that a crash cut short.

mod calls;
mod conditions;
mod consent;
mod corrections;
mod drafts;
mod drive;
mod failure;
mod handoff;
mod intake;
mod moves;
mod question;
mod replies;
mod runs;
mod scope;
mod steps;
mod variables;
mod vetting;
mod waits;
mod work;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::Timestamp;
use serde_json::Value;
use stepwell_lang::{Procedure, Project, Step, Tool};
use stepwell_rules::RuleError;
use stepwell_words::Phrase;

pub(crate) use conditions::Evaluation;
pub(crate) use corrections::reads_result;
pub use drafts::DETAILS;
pub use drive::STUCK;
pub(crate) use waits::is_about;
pub(crate) use work::{engine_can_call, needs_done};

use crate::{
    CallId, Effect, Event, Library, Output, Proposal, Record, Reservation, State,
    state::{Place, Run},
};

/// A search of the record takes this many of the latest messages and calls before any older one.
pub(crate) const LOOKED_AT_FIRST: usize = 40;

pub(crate) struct Turn<'t> {
    pub id: &'t str,
    pub state: &'t mut State,
    pub scratch: &'t mut Scratch,
    pub library: &'t Library,
    pub now: Timestamp,
    pub output: Output,
}

/// Work in progress that is not worth keeping: after a crash it is done again.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// The effect that the turn is waiting for.
    pub awaited: Option<Awaited>,
    /// The model's moves that have not been tried yet.
    pub moves: VecDeque<Proposal>,
    /// Something has turned out otherwise than the model assumed.
    pub surprised: bool,
    /// Moves were dropped, so the model must be asked again.
    pub replan: bool,
    /// The last event that the model, or code in its place, has dealt with.
    pub seen: u64,
    /// The engine has begun to wait, so no more moves are tried.
    pub over: bool,
    pub jumps: u32,
    /// What the engine says unless the model says something first.
    pub owed: Option<Phrase>,
    /// Questions that the checker did not answer in time.
    pub late: BTreeSet<String>,
    pub evaluations: Vec<Evaluation>,
    /// The latest answer for each call, since a draft and a new call may both be at the gate.
    pub reserved: BTreeMap<CallId, (Reservation, Vec<usize>)>,
    /// What has been sent to the checker in the background, and on which evidence.
    pub checking: (u64, BTreeSet<String>),
}

#[derive(Debug)]
pub(crate) enum Awaited {
    Answer { basis: u64 },
    Verdicts { basis: u64, questions: Vec<String> },
    Call,
    Code,
    Reservation(Reservation),
}

/// Why an action did not get to its end.
#[derive(Debug)]
pub(crate) enum Halt {
    Need(Box<Effect>),
    /// Something broke. The conversation goes to staff with this reason.
    Fault(String),
}

pub(crate) type Try<T> = Result<T, Halt>;

impl From<Effect> for Halt {
    fn from(effect: Effect) -> Self {
        Self::Need(Box::new(effect))
    }
}

impl From<RuleError> for Halt {
    fn from(error: RuleError) -> Self {
        Self::Fault(format!("A rule or value could not be worked out: {error}"))
    }
}

impl<'t> Turn<'t> {
    pub fn emit(&mut self, event: Event) {
        if changes_what_code_sees(&event) {
            self.scratch.evaluations.clear();
        }
        let record = Record { seq: self.state.seq + 1, at: self.now, event };
        self.state.fold(&record);
        self.output.events.push(record);
    }

    pub fn live(&self) -> &'t Project {
        &self.library.live
    }

    /// A tool is always the live one, so that a tighter limit acts at once.
    pub fn tool(&self, name: &str) -> Option<&'t Tool> {
        self.live().tools.get(name)
    }

    pub fn project_of(&self, run: &Run) -> Option<&'t Project> {
        self.library.release(&run.release).map(|project| &**project)
    }

    /// The release of the run in front, or the live one.
    pub fn project(&self) -> &'t Project {
        self.state.run().and_then(|run| self.project_of(run)).unwrap_or(self.live())
    }

    pub fn procedure_of(&self, run: &Run) -> Option<&'t Procedure> {
        self.project_of(run)?.procedures.get(&run.procedure)
    }

    pub fn step_of(&self, run: &Run) -> Option<&'t Step> {
        self.procedure_of(run)?.steps.get(&run.step)
    }

    pub fn step_at(&self, place: &Place) -> Option<&'t Step> {
        self.step_of(place.runs.last()?)
    }

    pub fn open_step(&self) -> Option<&'t Step> {
        self.step_at(&self.state.task().place)
    }

    /// Whether the step offers a tool that writes in the live release.
    pub fn writes_at(&self, step: &Step) -> bool {
        self.live().writes_at(step)
    }
}

fn changes_what_code_sees(event: &Event) -> bool {
    matches!(
        event,
        Event::CustomerSaid(_)
            | Event::StepOpened { .. }
            | Event::RunEnded { .. }
            | Event::Resumed { .. }
            | Event::WentBack { .. }
            | Event::VariablesSet { .. }
            | Event::LoopAdvanced { .. }
            | Event::ResultAdopted { .. }
            | Event::TurnEnded { .. }
    )
}

/// Whether `wanted` holds for any text or number in `value`, or for any key.
pub(crate) fn any_text(value: &Value, wanted: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => wanted(text),
        Value::Number(_) => wanted(&stepwell_rules::display(value)),
        Value::Array(items) => items.iter().any(|item| any_text(item, wanted)),
        Value::Object(fields) => fields.iter().any(|(key, field)| wanted(key) || any_text(field, wanted)),
        Value::Null | Value::Bool(_) => false,
    }
}
