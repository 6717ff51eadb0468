//! What a supervisor sees of a conversation: its runs, and what it needs from staff. Both are folds over its events.

mod runs;
mod tasks;

use jiff::Timestamp;
use stepwell_engine::{Event, Record, RunOutcome, Status};
use stepwell_store::statistics::{Hour, OPEN, SILENT, WAITING};

pub use runs::{Run, Runs};
pub use tasks::{Task, TaskKind, Tasks};

#[derive(Debug, Default)]
pub struct Overview {
    pub runs: Runs,
    pub tasks: Tasks,
    status: Status,
    latest: Timestamp,
}

impl Overview {
    pub fn of(records: &[Record]) -> Self {
        let mut overview = Self::default();
        records.iter().for_each(|record| overview.follow(record));
        overview
    }

    pub(crate) fn follow(&mut self, record: &Record) {
        self.latest = record.at;
        if let Event::TurnEnded { status, .. } = record.event {
            self.status = status;
        }
        self.runs.follow(record);
        self.tasks.follow(record);
    }

    /// The run's outcome or, if it has none yet, whom it waits for.
    pub fn state_at(&self, run: &Run, now: Timestamp) -> &'static str {
        match self.state(run) {
            (OPEN, Hour(moved)) if moved < Hour::of(now).0 - 1 => SILENT,
            (state, _) => state,
        }
    }

    /// As it is stored, with the hour in which it last moved.
    pub(crate) fn state(&self, run: &Run) -> (&'static str, Hour) {
        let needs_customer = matches!(self.status, Status::Active | Status::AwaitingConfirmation);
        match run.ended {
            Some((outcome, at)) => (word(outcome), Hour::of(at)),
            None => (if needs_customer { OPEN } else { WAITING }, Hour::of(self.latest)),
        }
    }
}

fn word(outcome: RunOutcome) -> &'static str {
    match outcome {
        RunOutcome::Completed => "completed",
        RunOutcome::Ended => "ended",
        RunOutcome::Failed => "failed",
        RunOutcome::Cancelled => "cancelled",
        RunOutcome::Switched => "switched",
        RunOutcome::Escalated => "escalated",
        RunOutcome::Error => "error",
    }
}
