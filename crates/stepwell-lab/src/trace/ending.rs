//! How a conversation came out.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use stepwell_engine::{Event, Finding, Record, RunOutcome, Status, Values};
use stepwell_lang::{ProcedureId, ToolName};
use stepwell_rules::same;

use super::{Place, calls, word};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Ending {
    pub status: Status,
    /// The one that is still running.
    pub procedure: Option<ProcedureId>,
    /// How the last procedure ended.
    pub outcome: Option<RunOutcome>,
    /// Those that happened or may have. One that the service refused is not among them.
    pub writes: Vec<Write>,
    /// It went to staff at some point.
    pub handoff: bool,
    /// The team of the last handoff.
    pub team: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Write {
    pub tool: ToolName,
    pub args: Values,
}

impl Ending {
    pub fn of(records: &[Record]) -> Self {
        let (mut ending, mut place) = (Self::default(), Place::default());
        for record in records {
            place.follow(&record.event);
            match &record.event {
                Event::TurnEnded { status, .. } => ending.status = *status,
                Event::Escalated(handoff) => (ending.handoff, ending.team) = (true, handoff.team.clone()),
                _ => {}
            }
        }
        let writes = calls(records).into_iter().filter(|call| call.writes && call.finding != Some(Finding::Failure));
        let writes = writes.map(|call| Write { tool: call.tool.clone(), args: call.args.clone() }).collect();
        Self { writes, procedure: place.step().map(|at| at.procedure.clone()), outcome: place.outcome, ..ending }
    }
}

impl PartialEq for Write {
    fn eq(&self, other: &Self) -> bool {
        let has = |(name, value): (&String, &Value)| other.args.get(name).is_some_and(|theirs| same(value, theirs));
        self.tool == other.tool && self.args.len() == other.args.len() && self.args.iter().all(has)
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tool, Value::from(self.args.clone()))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.status.as_str())?;
        self.procedure.iter().try_for_each(|procedure| write!(f, " in {procedure}"))?;
        self.outcome.iter().try_for_each(|outcome| write!(f, "; outcome {}", word(outcome)))?;
        if self.handoff {
            write!(f, "; handed to {}", self.team.as_deref().unwrap_or("staff"))?;
        }
        if self.writes.is_empty() {
            f.write_str("; no writes")?;
        }
        self.writes.iter().try_for_each(|write| write!(f, "; {write}"))
    }
}
