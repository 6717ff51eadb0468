//! Events on their way into the store and out of it.

use serde_json::Value;
use stepwell_engine::{CallId, Event, Finding, Record, read_batch, write_batch};
use stepwell_store::{Change, Store};

use crate::{RuntimeError, error::Result};

/// A conversation's events after the one numbered `after`.
pub async fn read_trace(store: &Store, conversation: &str, after: u64) -> Result<Vec<Record>> {
    Ok(read_weighed(store, conversation, after).await?.0)
}

/// With the bytes that those events take in the store.
pub(crate) async fn read_weighed(store: &Store, conversation: &str, after: u64) -> Result<(Vec<Record>, usize)> {
    let (mut records, mut bytes) = (Vec::new(), 0);
    for batch in store.load(conversation, after).await? {
        bytes += if batch.first_seq > after { batch.events.len() } else { 0 };
        let batch = read_batch(&batch.events).map_err(|cause| unreadable(conversation, &cause))?;
        records.extend(batch.into_iter().filter(|record| record.seq > after));
    }
    if records.is_empty() && store.conversation(conversation).await?.is_none() {
        return Err(RuntimeError::NoConversation(conversation.to_owned()));
    }
    Ok((records, bytes))
}

pub(crate) fn encode(conversation: &str, records: &[Record]) -> Result<String> {
    write_batch(records).map_err(|cause| unreadable(conversation, &cause))
}

fn unreadable(conversation: &str, cause: &serde_json::Error) -> RuntimeError {
    RuntimeError::Unreadable { conversation: conversation.to_owned(), cause: cause.to_string() }
}

/// No conversation's id holds a `~`, so this is unique across the store.
pub fn approval_id(conversation: &str, call: CallId) -> String {
    format!("{conversation}~{call}")
}

pub(crate) fn parse_approval_id(id: &str) -> Option<(&str, CallId)> {
    let (conversation, call) = id.split_once('~')?;
    Some((conversation, CallId(call.parse().ok()?)))
}

/// What the events change in the tables that span conversations.
pub(crate) fn index(conversation: &str, records: &[Record]) -> Vec<Change> {
    let close =
        |call, outcome: &str| Change::ApprovalClosed { id: approval_id(conversation, call), outcome: outcome.into() };
    let mut changes = Vec::new();
    for record in records {
        match &record.event {
            Event::ApprovalRequested { call, tool, args, .. } => changes.push(Change::ApprovalOpened {
                id: approval_id(conversation, *call),
                tool: tool.to_string(),
                args: Value::from(args.clone()).to_string(),
            }),
            Event::ApprovalDecided { call, approved } => {
                changes.push(close(*call, if *approved { "approved" } else { "rejected" }));
            }
            Event::DraftDropped { call, .. } => {
                changes.extend([close(*call, "withdrawn"), Change::ReservationReleased { call: call.0 }]);
            }
            Event::CallFinished { call, finding: Finding::Failure, .. }
            | Event::OutcomeSettled { call, happened: false } => {
                changes.push(Change::ReservationReleased { call: call.0 });
            }
            _ => {}
        }
    }
    changes
}
