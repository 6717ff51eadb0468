//! Puts the transcripts of another agent through the gate.
//!
//! `transcript` reads a conversation, `auditor` shows it to the engine and fetches what the checks ask for, and
//! `report` words the outcome. No check is made here: they are all the engine's.

mod auditor;
mod report;
mod transcript;

pub use auditor::{Auditor, Options};
pub use report::{Summary, Verdict, Write};
pub use transcript::{Transcript, read_time};
