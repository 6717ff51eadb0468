//! Every test but those in `files` runs on SQLite and, where STEPWELL_TEST_POSTGRES names a server, on PostgreSQL.
#![allow(clippy::unwrap_used)]

#[macro_use]
mod places;

mod conversations;
mod copies;
mod erasure;
mod files;
mod nodes;
mod outbox;
mod people;
mod reservations;
mod statistics;
mod versions;

use jiff::Timestamp;
use stepwell_store::{Change, Commit};

fn second(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn commit(conversation: &str, first_seq: u64, count: u64) -> Commit {
    Commit {
        conversation: conversation.into(),
        first_seq,
        count,
        events: format!("{:?}", Vec::from_iter(first_seq..first_seq + count)),
        at: second(first_seq as i64),
        status: "active",
        ..Commit::default()
    }
}

fn opened(id: &str) -> Change {
    Change::ApprovalOpened { id: id.into(), tool: "refund".into(), args: "{}".into() }
}
