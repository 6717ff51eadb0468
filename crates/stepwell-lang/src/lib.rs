//! Parses and checks a project's sources. It does no I/O: text in, a [`Project`] and diagnostics out.

mod agent;
mod check;
mod compile;
mod diagnostic;
mod explain;
mod flow;
mod program;
mod read;
mod text;
pub mod yaml;

pub use compile::{Compiled, compile, is_source};
pub use diagnostic::{Diagnostic, Report, Reported, Severity, closest, did_you_mean, render};
pub use explain::*;
pub use program::*;
pub use stepwell_rules as rules;
