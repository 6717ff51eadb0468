//! Parses and checks a project's sources. It does no I/O: text in, a [`Project`] and diagnostics out.

mod program;

pub use program::*;
pub use stepwell_rules as rules;
