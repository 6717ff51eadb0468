#![allow(clippy::unwrap_used)]

mod conversations;
mod files;
mod reservations;
mod versions;

use std::path::PathBuf;

use jiff::Timestamp;
use stepwell_store::{Change, Commit, Store};
use tempfile::TempDir;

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
        wake_at: None,
        index: Vec::new(),
    }
}

fn opened(id: &str) -> Change {
    Change::ApprovalOpened { id: id.into(), tool: "refund".into(), args: "{}".into() }
}

fn on_disk() -> (TempDir, PathBuf, Store) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/folder/store.db");
    let store = Store::open(&path).unwrap();
    (folder, path, store)
}
