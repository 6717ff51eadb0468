//! A conversation as a row of a spreadsheet.

use serde_json::json;
use stepwell_engine::{Event, Record};

use crate::trace::{Ending, transcript, usage, word};

pub(super) const COLUMNS: [&str; 13] = [
    "id",
    "began",
    "last_event",
    "channel",
    "customer",
    "status",
    "procedures",
    "outcome",
    "team",
    "writes",
    "model_calls",
    "tokens",
    "transcript",
];

pub(super) fn conversation(id: &str, records: &[Record]) -> String {
    let (ending, usage) = (Ending::of(records), usage(records));
    let (mut opened, mut procedures) = (Default::default(), Vec::new());
    for record in records {
        match &record.event {
            Event::Opened { customer, channel, .. } => opened = (channel.clone(), json!(customer).to_string()),
            Event::RunStarted { procedure, .. } => procedures.push(procedure.as_str()),
            _ => {}
        }
    }
    let time = |record: Option<&Record>| record.map(|record| format!("{:.0}", record.at)).unwrap_or_default();
    let (channel, customer): (String, String) = opened;
    row([
        id,
        &time(records.first()),
        &time(records.last()),
        &channel,
        &customer,
        ending.status.as_str(),
        &procedures.join(" "),
        &word(ending.outcome),
        ending.team.as_deref().unwrap_or_default(),
        &ending.writes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
        &usage.calls.to_string(),
        &(usage.input_tokens + usage.output_tokens).to_string(),
        &transcript(records).join("\n"),
    ])
}

pub(super) fn row(cells: [&str; COLUMNS.len()]) -> String {
    cells.map(cell).join(",") + "\r\n"
}

/// Always quoted. An apostrophe keeps a spreadsheet from running what begins like a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
