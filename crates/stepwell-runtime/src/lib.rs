//! Runs conversations one turn at a time: commit, then act. It holds no policy.

mod actor;
mod cards;
mod effects;
mod error;
mod followed;
mod import;
mod journal;
mod lease;
mod overview;
mod parts;
mod releases;
mod runtime;
mod slots;
mod timers;
mod words;

pub use cards::mask_cards;
pub use error::RuntimeError;
pub use journal::{approval_id, read_trace};
pub use overview::{Overview, Run, Runs, Task, TaskKind, Tasks};
pub use parts::{Clock, Parts, SystemClock, ToolRunner};
pub use releases::Release;
pub use runtime::Runtime;
