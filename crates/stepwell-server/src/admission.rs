//! Turning work away at the door, so that what is let in can be finished.

use crate::{
    pace::{Limit, MINUTE, NONE},
    problem::{Problem, Result},
    server::Shared,
};

/// The count starts again when a turn ends. The period is for one that ends on another node.
const UNANSWERED: Limit = Limit::new("unanswered messages in this conversation", 30, [100, NONE, NONE]);
/// The agent's model and the checker take 4,096 each, and further turns queue without a connection.
const CALLS_AT_ONCE: usize = 8_192;
/// For the database, the log and the tools' processes.
const FILES_KEPT_FREE: usize = 64;

impl Shared {
    /// Before a customer's message or an outside event.
    pub fn admit_input(&self, conversation: &str) -> Result<()> {
        self.admit_turn()?;
        let inputs = Limit::new("inputs to this conversation", MINUTE, [self.options.inputs_per_minute, NONE, NONE]);
        let now = self.now();
        self.pace.count(inputs, conversation, now)?;
        self.pace.count(UNANSWERED, conversation, now)
    }

    pub fn answered(&self, conversation: &str) {
        self.pace.start_again(UNANSWERED, conversation);
    }

    /// A waiting turn usually holds a connection to its model, and would go to staff if it could not open one.
    pub fn admit_turn(&self) -> Result<()> {
        let waiting = self.runtime.busy();
        let files = waiting.min(CALLS_AT_ONCE) + self.connections.receiver_count() + FILES_KEPT_FREE;
        match waiting < self.options.waiting_turns as usize && files < self.most_files {
            true => Ok(()),
            false => Err(Problem::overloaded("waiting turns", "Too many conversations are waiting for an answer.")),
        }
    }

    /// Some of the process's files are left for the turns' own calls.
    pub fn most_connections(&self) -> usize {
        (self.most_files - self.most_files / 8).min(self.options.connections as usize)
    }
}

/// Raises the limit on open files as far as this process may, and returns it.
#[cfg(unix)]
pub(crate) fn most_files() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // macOS refuses a number above its own ceiling, even where the hard limit is higher.
    const TRIED: [u64; 3] = [1 << 20, 1 << 16, 10_240];
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let mut higher = TRIED.into_iter().map(|files| files.min(maximum.unwrap_or(files))).filter(|it| *it > current);
    let raised = higher.find(|files| setrlimit(Resource::Nofile, Rlimit { current: Some(*files), maximum }).is_ok());
    raised.unwrap_or(current).try_into().unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
pub(crate) fn most_files() -> usize {
    usize::MAX
}
