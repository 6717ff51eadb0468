//! The events of one commit as they are stored: a JSON array, in which a record leaves out a `seq` that is the next
//! number and an `at` that has not changed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::Error};

use crate::{Event, Record};

#[derive(Serialize, Deserialize)]
struct Entry<E> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seq: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<Timestamp>,
    #[serde(flatten)]
    event: E,
}

pub fn write_batch(records: &[Record]) -> serde_json::Result<String> {
    let before = [None].into_iter().chain(records.iter().map(Some));
    let entries = records.iter().zip(before).map(|(record, before)| Entry {
        seq: Some(record.seq).filter(|seq| before.is_none_or(|before| before.seq + 1 != *seq)),
        at: Some(record.at).filter(|at| before.is_none_or(|before| before.at != *at)),
        event: &record.event,
    });
    serde_json::to_string(&entries.collect::<Vec<_>>())
}

pub fn read_batch(json: &str) -> serde_json::Result<Vec<Record>> {
    let entries: Vec<Entry<Event>> = serde_json::from_str(json)?;
    let mut records: Vec<Record> = Vec::with_capacity(entries.len());
    for Entry { seq, at, event } in entries {
        let before = records.last();
        let seq = seq.or_else(|| before?.seq.checked_add(1)).ok_or_else(|| Error::missing_field("seq"))?;
        let at = at.or_else(|| Some(before?.at)).ok_or_else(|| Error::missing_field("at"))?;
        records.push(Record { seq, at, event });
    }
    Ok(records)
}
