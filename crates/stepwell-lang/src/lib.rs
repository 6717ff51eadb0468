//! Parses and checks a project's sources. It does no I/O: text in, a [`Project`] and diagnostics out.

mod agent;
mod check;
mod compile;
mod diagnostic;
mod diff;
mod explain;
mod flow;
mod program;
mod proof;
mod read;
mod spelling;
pub mod text;
pub mod yaml;

pub use compile::{Compiled, ProjectSize, compile, is_source};
pub use diagnostic::{Diagnostic, Report, Reported, Severity, closest, count_errors, did_you_mean, render};
pub use diff::{Change, Diff, Edit, Hunk, Line, Loss, Reach, Row, StepChange, diff, text_diff};
pub use explain::*;
pub use program::*;
pub use proof::{Gap, GuardedPlace, Guards, Path, Place, Proof, Proofs, Stated, prove};
pub use read::{amount_parameter, mentions};
pub use stepwell_rules as rules;
