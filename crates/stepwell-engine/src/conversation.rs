//! The engine's door: one input in, events and effects out.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::Serialize;
use stepwell_lang::{AgentId, ProcedureId, Project, ReleaseId, StepId};

use crate::{
    Handoff, Input, Mark, Output, Record, Rejected, RunOutcome, State, Status, Values,
    state::Custody,
    turn::{Scratch, Turn},
};

/// The releases that a conversation needs. Tools, settings and new runs come from the live one.
#[derive(Debug, Clone, Default)]
pub struct Library {
    pub live: Arc<Project>,
    /// A run keeps the steps that it started with.
    pub earlier: BTreeMap<ReleaseId, Arc<Project>>,
    /// The operator's switch: whatever would be the agent's turn goes to staff.
    pub staff_only: bool,
    #[cfg(feature = "sabotage")]
    pub disabled_check: Option<crate::Check>,
}

impl Library {
    pub fn new(live: Arc<Project>) -> Self {
        Self { live, ..Self::default() }
    }

    pub fn release(&self, id: &ReleaseId) -> Option<&Arc<Project>> {
        if *id == self.live.release { Some(&self.live) } else { self.earlier.get(id) }
    }
}

#[derive(Debug)]
pub struct Conversation {
    id: String,
    state: State,
    scratch: Scratch,
}

/// Where a conversation stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Standing {
    pub status: Status,
    pub procedure: Option<ProcedureId>,
    pub step: Option<StepId>,
    /// The subagent that is talking.
    pub agent: Option<AgentId>,
    /// While no procedure runs, those of the last one are among them.
    pub variables: Values,
    pub checklist: Vec<ChecklistEntry>,
    /// The tools that the model may ask for now, corrections aside.
    pub offered: Vec<stepwell_lang::ToolName>,
    /// How the last procedure ended.
    pub outcome: Option<RunOutcome>,
    pub handoff: Option<Handoff>,
    pub customer: Arc<serde_json::Value>,
    pub channel: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChecklistEntry {
    pub checklist: stepwell_lang::ChecklistId,
    pub step: StepId,
    pub mark: Mark,
}

impl Conversation {
    /// A conversation as its events left it. If they stop in the middle of a turn, [`Input::Wake`] finishes it.
    pub fn restore<'r>(id: &str, records: impl IntoIterator<Item = &'r Record>) -> Self {
        let mut conversation = Self { id: id.to_owned(), state: State::default(), scratch: Scratch::default() };
        conversation.follow(records);
        conversation
    }

    /// Takes in the next events, which were made elsewhere.
    pub fn follow<'r>(&mut self, records: impl IntoIterator<Item = &'r Record>) {
        records.into_iter().for_each(|record| self.state.fold(record));
        self.scratch = Scratch::default();
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// At most one of the effects is not an [`Effect::Check`](crate::Effect::Check), and the turn waits for its
    /// outcome. Other inputs may come first: they are recorded at once and acted on afterwards.
    pub fn handle(&mut self, library: &Library, now: Timestamp, input: Input) -> Result<Output, Rejected> {
        let mut turn = self.turn(library, now);
        let is_ahead_of_turn = matches!(input, Input::Script(_));
        turn.take_in(input)?;
        Ok(if is_ahead_of_turn { Output::default() } else { turn.drive() })
    }

    /// When the next timer is due.
    pub fn wake_at(&mut self, library: &Library, now: Timestamp) -> Option<Timestamp> {
        self.turn(library, now).next_deadline()
    }

    pub fn status(&mut self, library: &Library) -> Status {
        self.turn(library, Timestamp::default()).status()
    }

    pub fn standing(&mut self, library: &Library) -> Standing {
        let turn = self.turn(library, Timestamp::default());
        let (status, at, offered) = (turn.status(), turn.shown_step(), turn.offered_names().unwrap_or_default());
        let state = &self.state;
        let last = state.last_memory.variables.iter().filter(|_| state.run().is_none());
        let early = last.chain(&state.task().early).map(|(name, value)| (name.as_str(), value));
        let variables = early.chain(state.variables()).map(|(name, value)| (name.to_owned(), (**value).clone()));
        let entry = |((checklist, step), mark): (&(_, StepId), &Mark)| ChecklistEntry {
            checklist: Clone::clone(checklist),
            step: step.clone(),
            mark: *mark,
        };
        Standing {
            status,
            procedure: at.as_ref().map(|at| at.procedure.clone()),
            step: at.map(|at| at.step),
            agent: state.subagents.last().cloned(),
            variables: variables.collect(),
            checklist: state.checklist.iter().map(entry).collect(),
            offered,
            outcome: state.last_outcome,
            handoff: if let Custody::Escalated(handoff) = &state.custody { Some(handoff.clone()) } else { None },
            customer: state.customer.clone(),
            channel: state.channel.clone(),
        }
    }

    pub(crate) fn turn<'t>(&'t mut self, library: &'t Library, now: Timestamp) -> Turn<'t> {
        Turn {
            id: &self.id,
            state: &mut self.state,
            scratch: &mut self.scratch,
            library,
            now,
            output: Output::default(),
        }
    }
}
