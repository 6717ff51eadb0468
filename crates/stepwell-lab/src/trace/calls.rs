//! A conversation's calls, with the answers that lead the engine to the same findings again.

use serde_json::Value;
use stepwell_engine::{CallId, Event, Finding, Record, ToolOutcome, Values};
use stepwell_lang::ToolName;

#[derive(Debug)]
pub(crate) struct RecordedCall<'r> {
    pub tool: &'r ToolName,
    pub args: &'r Values,
    pub writes: bool,
    pub finding: Option<Finding>,
    /// One for each try.
    pub outcomes: Vec<ToolOutcome>,
    id: CallId,
}

pub(crate) fn calls(records: &[Record]) -> Vec<RecordedCall<'_>> {
    let mut calls: Vec<RecordedCall> = Vec::new();
    for record in records {
        match (&record.event, calls.last_mut()) {
            (Event::CallStarted { call, tool, args, writes, .. }, _) => {
                let (id, writes) = (*call, *writes);
                calls.push(RecordedCall { id, tool, args, writes, finding: None, outcomes: Vec::new() });
            }
            // A read is tried again only after a crash, which does not repeat itself.
            (Event::CallRetried { call, why, .. }, Some(last)) if last.id == *call && last.writes => {
                last.outcomes.push(ToolOutcome::Unknown(why.clone()));
            }
            (Event::CallFinished { call, finding, result, .. }, Some(last)) if last.id == *call => {
                last.finding = Some(*finding);
                last.outcomes.push(outcome(*finding, result, last.outcomes.is_empty()));
            }
            _ => {}
        }
    }
    calls
}

fn outcome(finding: Finding, result: &Value, is_first_try: bool) -> ToolOutcome {
    match (finding, result) {
        (Finding::Empty, Value::Null) => ToolOutcome::NotFound,
        (Finding::Unknown, Value::String(why)) if is_first_try => ToolOutcome::Unknown(why.clone()),
        // After a try that may have gone through, a refusal leaves the outcome unknown and ends the tries.
        (Finding::Failure | Finding::Unknown, Value::String(why)) => ToolOutcome::Refused(why.clone()),
        _ => ToolOutcome::Returned(result.clone()),
    }
}
