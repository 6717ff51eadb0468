//! The only value that a tool runner accepts.

use std::sync::Arc;

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use stepwell_lang::{Project, Tool};

use super::{Candidate, Ruling, refuse};
use crate::{CallId, Values, state::Call, turn::Turn};

/// Leave to make one call. Only the gate can build one.
#[derive(Debug, Clone)]
pub struct Permit {
    project: Arc<Project>,
    tool: usize,
    call: CallId,
    args: Values,
    key: String,
    retries: u32,
    now: Timestamp,
}

impl Permit {
    pub fn project(&self) -> &Arc<Project> {
        &self.project
    }

    pub fn tool(&self) -> &Tool {
        &self.project.tools[self.tool]
    }

    pub fn call(&self) -> CallId {
        self.call
    }

    pub fn args(&self) -> &Values {
        &self.args
    }

    /// The same for every try of this call, also after a restart.
    pub fn idempotency_key(&self) -> &str {
        &self.key
    }

    /// The engine's time when the gate gave it.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// How many tries came before this one.
    pub fn retries(&self) -> u32 {
        self.retries
    }
}

impl Turn<'_> {
    pub(super) fn admit(&self, candidate: Candidate<'_>) -> Ruling {
        let name = &candidate.tool.name;
        let permit = self.permit(name, candidate.id, candidate.args, 0);
        permit.map_or_else(|| refuse(format!("There is no tool {name}.")), Ruling::Admit)
    }

    /// Leave to try again a call that has passed the gate, if a second try can do no harm.
    pub fn renew(&self, call: &Call) -> Option<Permit> {
        let harmless = self.tool(&call.tool).is_some_and(|tool| tool.enabled && (!call.writes || tool.idempotent));
        self.permit(&call.tool, call.id, call.args(), call.retries + 1).filter(|_| harmless)
    }

    fn permit(&self, tool: &str, call: CallId, args: Values, retries: u32) -> Option<Permit> {
        // With the time, a conversation that gets an old one's id in a new store does not get its keys.
        let digest = Sha256::digest(format!("{} {} {call}", self.id, self.state.opened_at));
        let key = format!("{digest:.32x}");
        let project = self.library.live.clone();
        Some(Permit { tool: project.tools.get_index_of(tool)?, project, call, args, key, retries, now: self.now })
    }
}
