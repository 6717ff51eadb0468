//! What the checker is asked, and what it finds.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_lang::{AgentId, Project};

use super::{ChecklistItem, Facts, Line, VariableOffer};
use crate::{Usage, Values, Verdict};

/// Questions for one call of the checker.
#[derive(Debug, Clone, Default)]
pub struct Inquiry {
    pub project: Arc<Project>,
    /// The agent whose `checker` settings apply.
    pub agent: Option<AgentId>,
    pub now: Timestamp,
    /// The event up to which it sees the conversation.
    pub basis: u64,
    pub questions: Vec<Question>,
    /// Variables to read from the conversation, where it gives them.
    pub extract: Vec<VariableOffer>,
    /// When not empty, the checker also looks for an agent that has skipped ahead of it or claimed what did not happen.
    pub checklist: Vec<ChecklistItem>,
    pub facts: Facts,
    pub messages: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub kind: QuestionKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum QuestionKind {
    /// Is this sentence true of the conversation and the facts?
    Condition,
    /// Has this been carried out in full? Missing or contradictory evidence means no.
    Completion,
    /// The text is a reply that has not been sent. Does it claim an action or a handoff that has not happened?
    UnbackedClaim,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings {
    /// A question without a verdict counts as one that could not be decided in time.
    pub verdicts: Vec<Verdict>,
    pub values: Values,
    /// A sentence for the agent, if it has drifted.
    pub correction: Option<String>,
    pub usage: Usage,
}
