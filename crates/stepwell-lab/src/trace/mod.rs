//! What can be read from a conversation's events alone.

mod calls;
mod ending;
mod place;
mod turns;

pub(crate) use calls::{RecordedCall, calls};
pub use ending::{Ending, Write};
pub(crate) use place::Place;
use serde_json::Value;
use stepwell_engine::{Event, Line, Record, Speaker};
pub(crate) use turns::{Arrival, Cue, RecordedTurn, Said, turns};

/// The messages of a conversation.
pub(crate) fn lines(records: &[Record]) -> Vec<Line> {
    let line = |record: &Record| {
        let (speaker, text) = match &record.event {
            Event::CustomerSaid(message) => (Speaker::Customer, message.text.clone()),
            Event::Replied { reply, .. } => match &reply.component {
                Some(shown) => (Speaker::Agent, format!("[{} {}]", shown.name, Value::from(shown.args.clone()))),
                None => (Speaker::Agent, reply.text.clone()),
            },
            Event::StaffSaid { text, .. } => (Speaker::Staff, text.clone()),
            _ => return None,
        };
        Some(Line { seq: record.seq, speaker, text: text.into(), attachments: 0 })
    };
    records.iter().filter_map(line).collect()
}

/// The messages, each as in `Customer: Hello`.
pub(crate) fn transcript(records: &[Record]) -> Vec<String> {
    lines(records).iter().map(|line| format!("{:?}: {}", line.speaker, line.text)).collect()
}

/// What the models' answers and checks cost.
pub(crate) fn usage(records: &[Record]) -> stepwell_engine::Usage {
    let mut total = stepwell_engine::Usage::default();
    records.iter().filter_map(|record| record.event.usage()).for_each(|(usage, _)| total += usage);
    total
}

/// A status, outcome or the like, by the name that it has in JSON.
pub(crate) fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}
