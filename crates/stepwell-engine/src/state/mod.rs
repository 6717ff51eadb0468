//! What is known of a conversation. It changes only by folding an event.

mod fold;
mod index;
mod task;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use stepwell_lang::{AgentId, ChecklistId, ProcedureId, ReleaseId, StepId, ToolName};
use stepwell_words::Language;

use index::CallIndex;
pub(crate) use task::*;

use crate::{
    CallId, Caller, Finding, Handoff, Line, Mark, Reply, RunOutcome, Speaker, Status, StepRef, Values, Verdict, Voice,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub(crate) seq: u64,
    pub(crate) opened_at: Timestamp,
    pub(crate) customer: Arc<Value>,
    pub(crate) channel: String,
    pub(crate) language: Language,
    pub(crate) custody: Custody,
    pub(crate) lines: Vec<Line>,
    pub(crate) attachments: Vec<Value>,
    /// The buttons of the last reply.
    pub(crate) choices: Vec<String>,
    pub(crate) shown: BTreeSet<String>,
    /// By the id of the customer's message. `None` while its turn runs.
    pub(crate) receipts: BTreeMap<String, Option<Receipt>>,
    pub(crate) last_turn: Receipt,
    pub(crate) turn: Option<TurnState>,
    pub(crate) marks: Marks,

    /// The agent's own variables, results and drafts. It has no runs.
    pub(crate) agent: Task,
    pub(crate) agent_in_front: bool,
    /// The subagents handed over to, the current one last.
    pub(crate) subagents: Vec<AgentId>,
    pub(crate) checklist: BTreeMap<(ChecklistId, StepId), Mark>,
    /// Each interrupts the one before it.
    pub(crate) flows: Vec<Task>,
    pub(crate) queued: Vec<ProcedureId>,
    pub(crate) clarifying: Vec<ProcedureId>,
    pub(crate) completed: BTreeSet<ProcedureId>,
    /// What `once` procedures have left.
    pub(crate) frozen: Memory,
    /// Kept here and not on the run, so that starting over gives no fresh tries.
    pub(crate) attempts: BTreeMap<StepRef, u32>,
    pub(crate) last_outcome: Option<RunOutcome>,
    /// What that run ended with. People may see it, and no rule does.
    pub(crate) last_memory: Memory,
    pub(crate) has_run: bool,
    pub(crate) deferred_handoff: Option<Handoff>,
    /// When the agent last answered the customer, and the idle procedures that have run since.
    pub(crate) quiet_since: Option<Timestamp>,
    pub(crate) idled: BTreeSet<ProcedureId>,

    pub(crate) calls: BTreeMap<CallId, Call>,
    index: CallIndex,
    pub(crate) last_call: u32,
    pub(crate) running: Option<CallId>,
    pub(crate) signals: Vec<Signal>,
    /// The checker's latest verdict on each question, with the event up to which it looked.
    pub(crate) verdicts: BTreeMap<String, (u64, Verdict)>,
    /// The same from the agent's own model, which counts for a flow's conditions and never for a lock.
    pub(crate) opinions: BTreeMap<String, (u64, Verdict)>,
    pub(crate) feedback: Vec<String>,
}

/// Who holds the conversation.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Custody {
    #[default]
    Agent,
    Escalated(Handoff),
    Staff,
    Closed,
}

/// The latest event of each kind that makes something else out of date.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Marks {
    /// A message from the customer.
    pub heard: u64,
    /// Anything that a condition could rest on.
    pub facts: u64,
    /// Facts, and the agent's own messages.
    pub evidence: u64,
    /// Something that the customer should hear about, or the model react to.
    pub news: u64,
    /// An answer of the model.
    pub modelled: u64,
    /// A reply by the model or the procedure.
    pub answered: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TurnState {
    pub began: u64,
    /// The customer's messages in it, by their index among the lines.
    pub messages: Vec<usize>,
    /// How many of them were sent before the last turn's replies went out.
    pub early: usize,
    /// Each with whether the replies go to it.
    pub message_ids: Vec<(String, bool)>,
    pub replies: Vec<(Voice, Reply)>,
    pub spent: Spent,
}

/// What a turn has used of its budgets since the customer last wrote.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Spent {
    pub steps: u32,
    pub model_calls: u32,
    pub checks: u32,
    pub refusals: u32,
}

/// The answer to a customer's message.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Receipt {
    pub replies: Vec<Reply>,
    pub status: Status,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub id: CallId,
    pub tool: ToolName,
    /// An object.
    pub args: Arc<Value>,
    pub writes: bool,
    pub by: Caller,
    pub step: Option<StepRef>,
    pub seq: u64,
    pub at: Timestamp,
    pub retries: u32,
    /// `None` while it runs.
    pub finding: Option<Finding>,
    pub result: Arc<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Signal {
    pub seq: u64,
    pub name: String,
    pub data: Arc<Value>,
    pub used: bool,
}

impl Call {
    /// It has happened, or may have.
    pub fn counts(&self) -> bool {
        self.finding != Some(Finding::Failure)
    }

    pub fn args(&self) -> Values {
        self.args.as_object().cloned().unwrap_or_default()
    }
}

impl State {
    /// The number of the last event.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// A write has left, and its outcome is not on the record.
    pub fn is_writing(&self) -> bool {
        self.running.and_then(|id| self.calls.get(&id)).is_some_and(|call| call.writes)
    }

    pub fn in_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub fn status(&self) -> Status {
        let task = self.task();
        let asked = |permission: fn(&Draft) -> Permission| task.drafts.iter().any(|d| permission(d).is_asked());
        match self.custody {
            Custody::Escalated(_) => Status::Escalated,
            Custody::Staff => Status::WithStaff,
            Custody::Closed => Status::Closed,
            Custody::Agent if asked(|draft| draft.consent) => Status::AwaitingConfirmation,
            Custody::Agent if asked(|draft| draft.approval) => Status::AwaitingApproval,
            Custody::Agent => Status::Active,
        }
    }

    /// `Some(None)` while the turn for that message is still running.
    pub fn receipt(&self, message_id: &str) -> Option<Option<&Receipt>> {
        self.receipts.get(message_id).map(Option::as_ref)
    }

    pub fn last_turn(&self, with_replies: bool) -> Receipt {
        let replies = if with_replies { self.last_turn.replies.clone() } else { Vec::new() };
        Receipt { replies, status: self.last_turn.status }
    }

    /// The releases that running procedures started with.
    pub fn releases(&self) -> impl Iterator<Item = &ReleaseId> {
        self.flows.iter().flat_map(|task| &task.place.runs).map(|run| &run.release)
    }

    /// The task in front.
    pub(crate) fn task(&self) -> &Task {
        self.flows.last().filter(|_| !self.agent_in_front).unwrap_or(&self.agent)
    }

    fn task_mut(&mut self) -> &mut Task {
        self.flows.last_mut().filter(|_| !self.agent_in_front).unwrap_or(&mut self.agent)
    }

    /// Every task with its place among the flows; the agent has none.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = (Option<usize>, &Task)> {
        self.flows.iter().enumerate().rev().map(|(index, task)| (Some(index), task)).chain([(None, &self.agent)])
    }

    fn tasks_mut(&mut self) -> impl Iterator<Item = &mut Task> {
        self.flows.iter_mut().chain([&mut self.agent])
    }

    pub(crate) fn run(&self) -> Option<&Run> {
        self.task().place.runs.last()
    }

    pub(crate) fn next_call(&self) -> CallId {
        CallId(self.last_call + 1)
    }

    /// A frozen value wins, then the run's own, then the agent's.
    pub(crate) fn variable(&self, name: &str) -> Option<&Arc<Value>> {
        [&self.frozen, &self.task().place.memory, &self.agent.place.memory]
            .into_iter()
            .find_map(|memory| memory.variables.get(name))
    }

    pub(crate) fn variables(&self) -> BTreeMap<&str, &Arc<Value>> {
        [&self.agent.place.memory, &self.task().place.memory, &self.frozen]
            .into_iter()
            .flat_map(|memory| &memory.variables)
            .map(|(name, value)| (name.as_str(), value))
            .collect()
    }

    /// The run's own result wins, then a frozen one, then the agent's.
    pub(crate) fn results(&self) -> BTreeMap<&str, &Call> {
        let own = self.run().map(|_| &self.task().place.memory);
        [Some(&self.agent.place.memory), Some(&self.frozen), own]
            .into_iter()
            .flatten()
            .flat_map(|memory| &memory.results)
            .filter_map(|(tool, id)| Some((tool.as_str(), self.calls.get(id)?)))
            .collect()
    }

    /// The number of the turn's first event, or of the next event between turns.
    pub(crate) fn turn_began(&self) -> u64 {
        self.turn.as_ref().map_or(self.seq + 1, |turn| turn.began)
    }

    pub(crate) fn replies(&self) -> &[(Voice, Reply)] {
        self.turn.as_ref().map_or(&[], |turn| &turn.replies)
    }

    /// What the customer has written in this turn.
    pub(crate) fn new_messages(&self) -> impl Iterator<Item = &str> {
        self.turn.iter().flat_map(|turn| &turn.messages).filter_map(|&index| Some(&*self.lines.get(index)?.text))
    }

    /// A message of this turn was sent before the last turn's replies went out.
    pub(crate) fn is_early(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.early > 0)
    }

    /// The customer has written in this turn after reading the last replies.
    pub(crate) fn customer_answered(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.messages.len() > turn.early)
    }

    pub(crate) fn customer_wrote(&self) -> bool {
        self.marks.heard >= self.turn_began()
    }

    pub(crate) fn lines_of(&self, speaker: Speaker) -> impl DoubleEndedIterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.speaker == speaker)
    }
}
