//! What goes into the engine, and what it asks the runtime to do.

use std::{fmt, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_lang::ToolName;

use crate::{Answer, Findings, Inquiry, Offer, Permit, Proposal, Record, Usage, Values};

/// Counts a conversation's calls, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CallId(pub u32);

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone)]
pub enum Input {
    Open {
        customer: Values,
        channel: String,
    },
    Message(Message),
    /// Staff write to the customer, which takes the conversation over.
    Staff {
        text: String,
    },
    HandBack,
    Decision {
        call: CallId,
        approved: bool,
    },
    /// Staff have found out whether a write with an unknown outcome happened.
    Settle {
        call: CallId,
        happened: bool,
    },
    /// An event from outside.
    Signal {
        name: String,
        data: Value,
    },
    Close,
    /// A timer is due, or the conversation was loaded in the middle of a turn.
    Wake,
    /// Moves that are known before the turn that they are for, as a scenario's are.
    Script(Vec<Proposal>),
    /// The outcome of the one effect that the turn is waiting for.
    Outcome(Outcome),
    /// The outcome of [`Effect::Check`].
    Checked {
        basis: u64,
        findings: Findings,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The sender's own id for it. A second message with the same id is not handled again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Value>,
    /// It was sent before the last replies went out, so it does not answer them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub early: bool,
    /// It joins a turn whose replies go to an earlier message, so that nobody shows them twice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub joins: bool,
}

/// Errors are sentences for the trace.
#[derive(Debug, Clone)]
pub enum Outcome {
    Answered(Result<Answer, Unanswered>),
    Judged(Result<Findings, Unanswered>),
    Called(ToolOutcome),
    Evaluated(CodeOutcome),
    /// The indexes of the claims that go past their limit.
    Reserved(Result<Vec<usize>, String>),
}

/// Why a model gave no usable answer, and what its tries cost.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Unanswered {
    pub error: String,
    pub usage: Usage,
}

impl From<String> for Unanswered {
    fn from(error: String) -> Self {
        Self { error, usage: Usage::default() }
    }
}

#[derive(Debug, Default)]
pub struct Output {
    pub events: Vec<Record>,
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone)]
pub enum Effect {
    Ask(Box<Offer>),
    Judge(Box<Inquiry>),
    /// The events so far must be durable before a write leaves.
    Call(Permit),
    Evaluate(CodeJob),
    Reserve(Reservation),
    /// Runs beside the conversation: no turn waits for it.
    Check(Box<Inquiry>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ToolOutcome {
    /// A success status. The engine decides whether the body is a result, empty or a failure.
    Returned(Value),
    NotFound,
    /// The service answered that it did not do it.
    Refused(String),
    /// The call never left.
    Unreachable(String),
    /// It may or may not have happened: a timeout, a 5xx, a broken answer.
    Unknown(String),
}

#[derive(Debug, Clone)]
pub struct CodeJob {
    pub source: Arc<str>,
    /// The code's globals, but for `now` and `tools`.
    pub scope: Values,
    pub now: Timestamp,
    pub zone: TimeZone,
    /// The reads that this evaluation has asked for so far, in order.
    pub tool_calls: Vec<CodeCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CodeCall {
    pub tool: ToolName,
    pub args: Values,
    pub result: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CodeOutcome {
    Value {
        value: Value,
        truthy: bool,
    },
    /// The code called a tool that is not among the job's `tool_calls`.
    NeedsTool {
        tool: ToolName,
        args: Values,
    },
    Error(String),
}

/// A call's share of limits that span conversations.
#[derive(Debug, Clone, PartialEq)]
pub struct Reservation {
    pub call: CallId,
    /// The call leaves next, so its share is to be held if it fits.
    pub keep: bool,
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub key: String,
    pub amount: Decimal,
    pub max: Decimal,
    pub since: Option<Timestamp>,
    /// Staff have approved going past it.
    pub may_exceed: bool,
}

/// An input that does not fit the conversation as it stands. Nothing was recorded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Rejected {
    #[error("This approval is no longer pending.")]
    NotPending,
    #[error("Staff do not hold this conversation, so there is nothing to hand back.")]
    NotWithStaff,
    #[error("This is not a write with an unknown outcome. It may have been settled already.")]
    NotUnknown,
}
