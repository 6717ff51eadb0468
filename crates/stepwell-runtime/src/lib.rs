//! Runs conversations one turn at a time: commit, then act. It holds no policy.

mod actor;
mod budget;
mod cards;
mod commit;
mod effects;
mod error;
mod followed;
mod import;
mod journal;
mod lease;
mod masking;
mod overview;
mod parts;
mod releases;
mod runtime;
mod slots;
mod timers;
mod upkeep;
mod waiters;
mod words;

pub use error::RuntimeError;
pub use journal::{approval_id, read_trace};
pub use overview::{Overview, Run, Runs, Task, TaskKind, Tasks};
pub use parts::{Clock, Parts, SystemClock, ToolRunner};
pub use releases::Release;
pub use runtime::Runtime;
