//! How a command ends: 0 is fine, 1 is findings or a failure, 2 is wrong usage.

use std::{fmt, process::ExitCode};

use crate::output;

pub type Outcome = anyhow::Result<ExitCode>;

/// The command was given something that it cannot work on.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

pub fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub fn fine_if(fine: bool) -> Outcome {
    Ok(if fine { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn status(outcome: Outcome) -> ExitCode {
    let error = match (outcome, output::failure()) {
        (Ok(status), None) => return status,
        (Ok(_), Some(cause)) => anyhow::anyhow!("The output could not be written: {cause}."),
        (Err(error), _) => error,
    };
    output::aside(format_args!("error: {error}"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
