//! What a model is shown: the open step, the few that can follow, and what it may do. Never the whole manual.

mod build;
mod inquiry;
mod outline;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_lang::{AgentId, ChecklistId, Parameter, Parameters, ProcedureId, Project, StepId, ToolName};
use stepwell_words::Language;

pub use inquiry::*;

use crate::{StepRef, Values};

#[derive(Debug, Clone, Default)]
pub struct Offer {
    /// The live release.
    pub project: Arc<Project>,
    pub now: Timestamp,
    /// The customer's, as far as code can tell.
    pub language: Language,
    /// The guidance that applies to this customer.
    pub guidance: Vec<String>,
    /// The project's own agent, when no flow is running on top of it.
    pub agent: Option<AgentOffer>,
    pub run: Option<RunOffer>,
    /// Every procedure that `start`, `queue` and `clarify` may name.
    pub startable: Vec<ProcedureId>,
    /// The `once` procedures that have completed, which a `run` step skips.
    pub skipped: Vec<ProcedureId>,
    /// The tools allowed now. Those of the steps ahead are in the outline.
    pub tools: Vec<ToolOffer>,
    /// The variables that `set` may name now. Those of the steps ahead are in the outline.
    pub variables: Vec<VariableOffer>,
    /// The components that `show` may name.
    pub components: Vec<String>,
    /// The records among which `pick` must choose.
    pub records: Vec<Value>,
    pub waiting: Option<Waiting>,
    pub may_say: bool,
    pub may_escalate: bool,
    pub may_cancel: bool,
    pub facts: Facts,
    /// The recent messages, oldest first, this turn's replies included.
    pub messages: Vec<Line>,
    /// The customer has written, and no model has seen it yet.
    pub unread: bool,
    /// Something has been said in this turn, so the model may stay silent.
    pub has_replied: bool,
    /// What the model must know since it last answered: refusals, misses, reminders, the checker's corrections.
    pub feedback: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct RunOffer {
    pub procedure: ProcedureId,
    pub name: String,
    /// The words of branches taken earlier, which still hold.
    pub in_force: Vec<String>,
    /// The first step is the open one. It has no steps while the run is at a wait or confirms values.
    pub outline: Outline,
    /// The steps that `back` may name, with their text.
    pub earlier: Vec<(StepId, String)>,
}

/// A few steps at which a model has something to do, nearest first.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub steps: Vec<StepOffer>,
    /// The language conditions among them, on which an answer may give verdicts.
    pub conditions: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct StepOffer {
    pub at: StepRef,
    /// The instruction. For a `call` step, a sentence made of the tool's name.
    pub text: String,
    /// The branches that lead here from the first step, such as `not: someone was hurt`.
    pub when: Vec<String>,
    pub tools: Vec<ToolOffer>,
    pub collect: Vec<VariableOffer>,
    /// The step ends when the model says `done`. Otherwise its values, tool or condition end it.
    pub needs_done: bool,
    /// It cannot end until the agent has spoken at it and the customer has answered.
    pub awaits_reply: bool,
    /// The agent has spoken at this step in an earlier turn, and the customer has written since.
    pub answered: bool,
    /// Its tools may run several times.
    pub many: bool,
    /// A prompt step: the only move is to call one of its tools.
    pub prompt: bool,
    /// The procedure's own words have just put this step's question, so the model need not.
    pub introduced: bool,
    /// The step's tool has come back empty or failed in this turn. This is its `on_empty`, or a general sentence.
    pub missed: Option<String>,
    /// Once the step is done the engine takes over: the run ends or is handed to staff.
    pub last: bool,
}

#[derive(Debug, Clone)]
pub struct ToolOffer {
    pub name: ToolName,
    pub description: String,
    /// Only those that the model chooses.
    pub parameters: Parameters,
    /// A prompt tool's use cases, or the label of an alternative.
    pub use_cases: Vec<String>,
    pub writes: bool,
    /// The engine itself asks the customer before this runs, so the model calls it without asking.
    pub confirmed_by_engine: bool,
    /// The titles of the checklist steps that must be done first.
    pub prerequisites: Vec<String>,
    pub source: Source,
}

#[derive(Debug, Clone)]
pub struct VariableOffer {
    pub name: String,
    pub parameter: Parameter,
    pub value: Option<Arc<Value>>,
    pub source: Source,
}

/// Why a tool or variable is on offer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    Step,
    /// An earlier step's: using it again is a correction.
    Earlier,
    Agent,
    Anytime,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Waiting {
    /// The customer's answer was not a plain yes or no, so the model gives `consent`, or a correction. Unless that
    /// settles it, the engine asks again by itself. `clear_yes` is code's reading: without it a yes is refused.
    Confirmation { question: String, clear_yes: bool },
    /// The engine tells the customer that it is being reviewed.
    Approval,
    /// The engine tells the customer that it is still waiting, if nothing else is said.
    Event,
}

#[derive(Debug, Clone)]
pub struct AgentOffer {
    pub id: AgentId,
    /// With its steps and armed sections written out.
    pub prompt: String,
    pub checklist: Vec<ChecklistItem>,
    /// The agents that `handover` may name, with their descriptions.
    pub handovers: Vec<(AgentId, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChecklistItem {
    pub checklist: ChecklistId,
    pub step: StepId,
    pub title: String,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub tools: Vec<ToolName>,
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Open,
    /// It is irreversible, and an earlier step is not done.
    Locked,
    /// Its asynchronous work was accepted and is not confirmed yet.
    Accepted,
    Done,
    /// It does not apply.
    Skipped,
}

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub customer: Arc<Value>,
    pub variables: Vec<(String, Arc<Value>)>,
    /// The calls whose results are in use, and every call of this turn, oldest first.
    pub calls: Vec<CallFact>,
}

#[derive(Debug, Clone)]
pub struct CallFact {
    pub tool: ToolName,
    pub args: Values,
    pub writes: bool,
    pub finding: Finding,
    /// For a failure without a body, its message. It can be large.
    pub result: Arc<Value>,
    pub this_turn: bool,
}

/// How a call came out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Success,
    Empty,
    /// One record was expected.
    Several,
    /// Asynchronous work has begun.
    Accepted,
    Failure,
    /// A write that may or may not have happened.
    Unknown,
}

/// One message of a conversation.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub seq: u64,
    pub speaker: Speaker,
    pub text: Arc<str>,
    /// How many files came with it.
    pub attachments: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Speaker {
    Customer,
    Agent,
    Staff,
}

impl Offer {
    /// The step that is open, if a model has anything to do at it.
    pub fn open_step(&self) -> Option<&StepOffer> {
        self.run.as_ref()?.outline.steps.first()
    }

    /// The first steps of a procedure that can be started.
    pub fn first_steps(&self, procedure: &str) -> Outline {
        let (project, skipped) = (&*self.project, &self.skipped);
        let lookout = outline::Lookout { project, live: project, skipped, open: None };
        let first = project.procedures.get(procedure).map(|it| outline::Way::from(it, it.entry.clone()));
        first.map(|way| lookout.outline(way)).unwrap_or_default()
    }
}
