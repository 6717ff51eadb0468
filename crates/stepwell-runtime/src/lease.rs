//! A write that is under way looks, in the store, just like one that a crash cut short. The process that makes it
//! therefore keeps pushing the conversation's timer ahead, and any other waits for that timer.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::{Parts, error::Result, followed::Followed, journal::read_trace};

const LASTS: SignedDuration = SignedDuration::from_secs(2);
pub(crate) const RENEW_EVERY: Duration = Duration::from_millis(500);
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub(crate) fn until(now: Timestamp) -> Timestamp {
    now.saturating_add(LASTS).unwrap_or(now)
}

pub(crate) async fn restore(parts: &Parts, id: &str) -> Result<Box<Followed>> {
    Ok(Followed::restore(id, &read_trace(&parts.store, id, 0).await?))
}

/// The conversation, once no other process is in the middle of a write for it.
pub(crate) async fn take_over(parts: &Parts, id: &str) -> Result<Box<Followed>> {
    let mut conversation = restore(parts, id).await?;
    while conversation.state().is_writing() {
        let Some(stored) = parts.store.conversation(id).await? else { break };
        if stored.last_seq != conversation.state().seq() {
            conversation = restore(parts, id).await?;
        } else if stored.wake_at.is_some_and(|until| until > parts.clock.now()) {
            parts.clock.sleep(LOOK_EVERY).await;
        } else {
            break;
        }
    }
    Ok(conversation)
}
