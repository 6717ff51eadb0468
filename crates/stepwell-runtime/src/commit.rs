//! Making a conversation's next events durable.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use stepwell_engine::{Event, Library, Record};
use stepwell_store::{Commit, StoreError};
use tokio::time::Instant;

use crate::{
    Runtime, RuntimeError,
    error::Result,
    followed::Followed,
    journal::{encode, index},
};

const RETRY_EVERY: Duration = Duration::from_millis(250);

#[derive(PartialEq)]
pub(crate) enum Appended {
    Last,
    /// It is stored, and another node has gone on from there.
    Overtaken,
}

impl Followed {
    /// `records` are its last events, which count as committed from here on.
    pub fn commit(&mut self, id: &str, records: &[Record], library: &Library, at: Timestamp) -> Result<Commit> {
        let (count, events) = (records.len() as u64, encode(id, records)?);
        (self.written_at, self.bytes) = (Some(at), self.bytes + events.len());
        Ok(Commit {
            conversation: id.to_owned(),
            first_seq: self.state().seq() + 1 - count,
            count,
            events,
            at,
            status: self.status(library).as_str(),
            // A turn that nobody holds is due at once.
            wake_at: if self.state().in_turn() { Some(at) } else { self.wake_at(library, at) },
            created_at: Some(*self.created_at.get_or_insert(at)),
            hold: None,
            customer: records.first().and_then(customer_id),
            index: [index(id, records), self.changes(records, &library.live.release)].concat(),
        })
    }
}

fn customer_id(record: &Record) -> Option<String> {
    let Event::Opened { customer, .. } = &record.event else { return None };
    match customer.get("id")? {
        Value::Null => None,
        Value::String(id) => Some(id.clone()),
        other => Some(other.to_string()),
    }
}

impl Runtime {
    /// With `holds`, the unfinished turn is this node's. A database that fails is tried again for as long as `patience`.
    pub(crate) async fn append(&self, mut commit: Commit, holds: bool, patience: Duration) -> Result<Appended> {
        let (store, began) = (&self.parts().store, Instant::now());
        commit.wake_at = commit.wake_at.filter(|_| !holds);
        let (id, mut is_retry) = (commit.conversation.clone(), false);
        loop {
            let (sent, hold) = (Instant::now(), holds.then(|| self.presence().hold()));
            let kept = if patience.is_zero() { std::mem::take(&mut commit) } else { commit.clone() };
            match store.append(Commit { hold, ..kept }).await {
                Ok(()) => {
                    hold.filter(|hold| hold.beats).into_iter().for_each(|_| self.presence().has_beaten(sent));
                    return Ok(Appended::Last);
                }
                Err(StoreError::Conflict) if is_retry => return self.find(&commit, holds).await,
                Err(StoreError::Erased) => return Err(RuntimeError::NoConversation(id)),
                Err(error) if error == StoreError::Conflict || began.elapsed() >= patience => return Err(error.into()),
                Err(_) => tokio::time::sleep(RETRY_EVERY).await,
            }
            is_retry = true;
        }
    }

    /// A connection can be lost after its commit went through.
    async fn find(&self, commit: &Commit, holds: bool) -> Result<Appended> {
        let (store, id) = (&self.parts().store, &commit.conversation);
        let batches = store.load(id, commit.first_seq - 1).await?;
        let is_held = store.look(id).await?.head.is_some_and(|head| self.presence().holds(&head));
        match batches.split_first().filter(|(first, _)| first.events == commit.events) {
            Some((_, [])) if is_held || !holds => Ok(Appended::Last),
            Some(_) => Ok(Appended::Overtaken),
            None => Err(StoreError::Conflict.into()),
        }
    }
}
