//! Runs conversations one turn at a time: commit, then act. It holds no policy.

mod actor;
mod effects;
mod error;
mod journal;
mod lease;
mod parts;
mod releases;
mod runtime;
mod slots;
mod timers;

pub use error::RuntimeError;
pub use journal::read_trace;
pub use parts::{Clock, Parts, SystemClock, ToolRunner};
pub use releases::Release;
pub use runtime::Runtime;
