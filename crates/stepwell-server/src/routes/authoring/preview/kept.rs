//! The previews that are open. They exist only in this process's memory.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use stepwell_runtime::Runtime;

use crate::{
    access::Caller,
    problem::{Problem, Result},
};

const MOST: usize = 32;
const LIFETIME: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone)]
pub(super) struct Preview {
    /// Also that of its one conversation.
    pub id: String,
    pub owner: Arc<str>,
    pub opened: Timestamp,
    pub runtime: Runtime,
    pub real_writes: bool,
}

/// The oldest first.
#[derive(Default)]
pub(crate) struct Previews(Mutex<VecDeque<Preview>>);

impl Previews {
    fn alive(&self, now: Timestamp) -> MutexGuard<'_, VecDeque<Preview>> {
        let mut previews = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        previews.retain(|preview| now.duration_since(preview.opened) < LIFETIME);
        previews
    }

    /// When there is no room, the owner's oldest goes before anyone else's.
    pub(super) fn add(&self, preview: Preview) {
        let mut previews = self.alive(preview.opened);
        if previews.len() >= MOST {
            let oldest = previews.iter().position(|other| other.owner == preview.owner);
            previews.remove(oldest.unwrap_or(0));
        }
        previews.push_back(preview);
    }

    pub(super) fn get(&self, id: &str, caller: &Caller, now: Timestamp) -> Result<Preview> {
        let found = self.alive(now).iter().find(|preview| preview.id == id && preview.owner == caller.name).cloned();
        found.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "This preview has ended. Start a new one."))
    }
}
