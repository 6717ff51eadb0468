//! A conversation's only record. State, the trace and recovery are all folds over these.

use std::{ops::Not, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_lang::{AgentId, ChecklistId, ProcedureId, ReleaseId, StepId, ToolName};

use crate::{CallId, Finding, Mark, Message, Move, Proposal, StepRef, Usage, Values, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Counts from 1, without gaps.
    pub seq: u64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Opened {
        customer: Arc<Value>,
        channel: String,
    },
    CustomerSaid(Message),
    Replied {
        #[serde(flatten)]
        reply: Reply,
        by: Voice,
    },
    Noted {
        text: String,
    },
    StaffSaid {
        text: String,
    },
    HandedBack,
    Signalled {
        name: String,
        data: Arc<Value>,
    },
    /// An outside event has had its effect, and has no other.
    SignalUsed {
        signal: u64,
    },
    Escalated(Handoff),
    /// The handoff follows when the customer's other requests are dealt with.
    EscalationDeferred(Handoff),
    Closed,
    TurnEnded {
        status: Status,
    },

    ModelAnswered {
        moves: Vec<Proposal>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        verdicts: Vec<Verdict>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        usage: Usage,
    },
    MoveRefused {
        #[serde(rename = "move")]
        mv: Move,
        reason: String,
    },
    /// The checker's verdicts on the conversation up to the event `basis`.
    Judged {
        basis: u64,
        verdicts: Vec<Verdict>,
        usage: Usage,
    },
    /// The checker found that the agent had drifted.
    Corrected {
        text: String,
    },
    /// A model gave no usable answer.
    ModelFailed {
        error: String,
        /// What the unusable answers cost.
        #[serde(default, skip_serializing_if = "Usage::is_nothing")]
        usage: Usage,
        #[serde(default, skip_serializing_if = "Not::not")]
        by_checker: bool,
    },

    RunStarted {
        procedure: ProcedureId,
        release: ReleaseId,
        how: Start,
    },
    RunQueued {
        procedure: ProcedureId,
    },
    /// The customer was asked which of these they mean.
    Clarified {
        procedures: Vec<ProcedureId>,
    },
    /// An interrupted run comes to the front. Without `task`, the agent does, until the turn ends.
    Resumed {
        task: Option<usize>,
    },
    RunEnded {
        procedure: ProcedureId,
        outcome: RunOutcome,
        why: String,
        /// What a `once` procedure leaves for every later run.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        keeps: Option<Kept>,
    },
    StepOpened {
        step: StepId,
        why: String,
        /// Values that an earlier pass collected here, which are asked for anew.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        forgets: Vec<String>,
        /// A `for_each` goes on to its next item.
        #[serde(default, skip_serializing_if = "Not::not")]
        repeats: bool,
    },
    /// The open step has failed for good. Nothing before it can be corrected any more.
    StepFailed(Failure),
    Decided {
        condition: String,
        holds: bool,
        by: Decider,
    },
    LoopBegan {
        items: Arc<Vec<Value>>,
    },
    LoopAdvanced {
        name: String,
    },
    /// A correction: the run is again as it was when it opened `step`, at `visit` on its path.
    WentBack {
        visit: usize,
        step: StepId,
        why: String,
        /// A look-up that need not be made again when the run returns to its step.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        credit: Option<CallId>,
    },
    VariablesSet {
        values: Values,
        by: Setter,
    },
    /// An attempt at a step came to nothing. For a checklist's step, `at.procedure` is the checklist.
    Missed {
        #[serde(rename = "step")]
        at: StepRef,
        kind: FailureKind,
        attempt: u32,
    },
    CheckpointArmed(Guard),
    /// The armed checkpoint has done its work at the open step, and covers no later one.
    CheckpointSpent,
    /// Output that is held back until the checkpoint before it is settled.
    Deferred(Deferred),
    DeferredReleased,

    CallDrafted {
        call: CallId,
        tool: ToolName,
        args: Values,
        chosen: Vec<String>,
    },
    ConfirmationAsked {
        calls: Vec<CallId>,
        until: Timestamp,
    },
    /// The question no longer stands, and is asked again before anything runs.
    ConfirmationLapsed,
    ConsentGiven {
        calls: Vec<CallId>,
        by: Decider,
    },
    ApprovalRequested {
        call: CallId,
        tool: ToolName,
        args: Values,
        why: String,
        until: Timestamp,
    },
    ApprovalDecided {
        call: CallId,
        approved: bool,
    },
    DraftDropped {
        call: CallId,
        why: String,
    },
    /// The gate turned down a call that the engine had made or drafted.
    CallRefused {
        tool: ToolName,
        args: Values,
        reason: String,
    },
    CallStarted {
        call: CallId,
        tool: ToolName,
        args: Values,
        #[serde(default, skip_serializing_if = "Not::not")]
        writes: bool,
        by: Caller,
    },
    CallRetried {
        call: CallId,
        why: String,
    },
    /// Without a body, a failure's `result` is its message.
    CallFinished {
        call: CallId,
        finding: Finding,
        result: Arc<Value>,
    },
    /// Asynchronous work was confirmed, or was not in time.
    CallSettled {
        call: CallId,
        confirmed: bool,
    },
    /// Staff said what became of a write whose outcome was unknown.
    OutcomeSettled {
        call: CallId,
        happened: bool,
    },
    /// The call's result is now its tool's entry in `results`.
    ResultAdopted {
        call: CallId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pick: Option<usize>,
        /// It is not the open step's own call.
        #[serde(default, skip_serializing_if = "Not::not")]
        aside: bool,
    },

    HandedOver {
        agent: AgentId,
    },
    ChecklistMarked {
        checklist: ChecklistId,
        step: StepId,
        mark: Mark,
    },
}

impl Event {
    /// What a model cost here, and whether it was the checker.
    pub fn usage(&self) -> Option<(&Usage, bool)> {
        match self {
            Self::ModelAnswered { usage, .. } => Some((usage, false)),
            Self::Judged { usage, .. } => Some((usage, true)),
            Self::ModelFailed { usage, by_checker, .. } => Some((usage, *by_checker)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// Buttons. Pressing one sends its text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<Shown>,
}

pub(crate) fn is_question(text: &str) -> bool {
    text.contains(['?', '？'])
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub name: String,
    pub args: Values,
}

/// Whose words a reply is in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    Model,
    Procedure,
    Engine,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Active,
    AwaitingConfirmation,
    AwaitingApproval,
    /// For an outside event.
    Waiting,
    Escalated,
    WithStaff,
    Closed,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::AwaitingConfirmation => "awaiting_confirmation",
            Self::AwaitingApproval => "awaiting_approval",
            Self::Waiting => "waiting",
            Self::Escalated => "escalated",
            Self::WithStaff => "with_staff",
            Self::Closed => "closed",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    pub reason: String,
    /// Where things stand, for the person who takes over.
    pub summary: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meanwhile: Option<ProcedureId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Intent,
    FirstMessage,
    Idle,
    Event,
    Queued,
    Meanwhile,
    /// A `run` step called it.
    Run,
    Switch,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    /// It reached the end of `main`.
    Completed,
    Ended,
    Failed,
    Cancelled,
    Switched,
    Escalated,
    /// It was escalated because something broke.
    Error,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub variables: Vec<String>,
    pub results: Vec<ToolName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Engine,
    Model,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setter {
    Procedure,
    /// The open step collects them.
    Customer,
    /// A later step collects them. No rule sees them until it opens.
    Early,
    /// They replace what an earlier step collected.
    Correction,
    /// They are the agent's, which every run sees.
    Agent,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    Model,
    Engine,
    Code,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<String>,
    pub why: String,
    /// Without an `otherwise`, it ends the procedure and needs no staff.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub settled: bool,
}

/// What an `otherwise` sees as `failure.kind`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Empty,
    Failed,
    Gate,
    Limit,
    /// The customer said no.
    Declined,
    /// Staff said no.
    Rejected,
    Timeout,
}

/// The checkpoints that a write must pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// The checkpoint step whose wording and timeout apply to the customer's confirmation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<StepRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staff: Option<StepRef>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deferred {
    Reply(Reply),
    Note(String),
}
