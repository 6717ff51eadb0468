//! What every source format lowers to, and all that the engine reads.

mod agent;
mod channels;
mod flow;
mod hours;
mod ids;
mod parameter;
mod paths;
mod predicate;
mod project;
mod settings;
mod tool;

pub use agent::*;
pub use channels::*;
pub use flow::*;
pub use hours::*;
pub use ids::*;
pub use parameter::*;
pub use predicate::*;
pub use project::*;
pub use settings::*;
pub use tool::*;

/// Bytes of a source file.
pub type Span = std::ops::Range<usize>;
