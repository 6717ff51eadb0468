//! The only value that a tool runner accepts.

use std::sync::Arc;

use stepwell_lang::{Project, Tool};

use crate::{CallId, Values};

/// Leave to make one call. Only the gate can build one.
#[derive(Debug, Clone)]
pub struct Permit {
    pub(super) project: Arc<Project>,
    pub(super) tool: usize,
    pub(super) call: CallId,
    pub(super) args: Values,
    pub(super) key: String,
    pub(super) retries: u32,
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

    /// How many tries came before this one.
    pub fn retries(&self) -> u32 {
        self.retries
    }
}
