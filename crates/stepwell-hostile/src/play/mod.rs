//! Everyone and everything around the engine.

mod director;
mod mischief;
mod model;
mod reservations;
mod services;
mod world;

pub(crate) use director::Director;
use jiff::SignedDuration;
use stepwell_engine::{Findings, Input, Message, Outcome};
use stepwell_lang::ToolName;
pub(crate) use world::World;

/// One thing that happens to a conversation.
#[derive(Debug, Clone)]
pub(crate) enum Act {
    Input(Input),
    /// A message that is committed at once, because its sender does not wait for the reply.
    StoredMessage(Message),
    Outcome(Outcome),
    /// The reservation table answers.
    Reserve,
    /// The background check with this place in the queue comes back.
    Checked(usize, Findings),
    Advance(SignedDuration),
    Restart,
    Publish,
}

/// An act as it was played. A list of these is all that a replay needs.
#[derive(Debug, Clone)]
pub(crate) struct Cue {
    /// Which of the conversations.
    pub seat: usize,
    pub act: Act,
    pub mid_turn: bool,
    /// The tool that the turn was waiting for.
    pub tool: Option<ToolName>,
}
