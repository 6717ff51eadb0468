//! How a scenario came out.

use std::fmt;

use serde::Serialize;
use stepwell_engine::Record;

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub name: String,
    pub passed: bool,
    pub file: String,
    /// All from the first turn that failed, since later turns build on it.
    pub failures: Vec<Failure>,
    /// What happened in that turn.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(skip)]
    pub trace: Vec<Record>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    /// Counts from 1. It is 0 for a mistake in the file.
    pub turn: usize,
    pub line: usize,
    pub message: String,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.passed { "ok    " } else { "FAILED" }, self.name)?;
        for Failure { turn, line, message } in &self.failures {
            let turn = if *turn == 0 { String::new() } else { format!("turn {turn}: ") };
            write!(f, "\n       {}:{line}: {turn}{message}", self.file)?;
        }
        self.context.iter().try_for_each(|line| write!(f, "\n         {}", line.replace('\n', " ")))
    }
}
