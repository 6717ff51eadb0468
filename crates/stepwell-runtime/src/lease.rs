//! A turn that is under way looks, in the store, just like one that a crash cut short. The node that runs it is therefore
//! named beside it, and gives signs of life for as long as it holds any.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use stepwell_store::{Head, Hold, LEASE, NodeId, Store};
use tokio::time::Instant;

const BEAT_EVERY: Duration = Duration::from_millis(500);

pub(crate) struct Presence {
    pub node: NodeId,
    store: Store,
    /// When the last sign of life that reached the store was sent.
    last_beat: Mutex<Option<Instant>>,
    holding: Mutex<Weak<()>>,
    /// When the store was last seen to fail.
    last_failure: Mutex<Option<Instant>>,
}

/// The node stays alive in the store while one of these exists.
#[derive(Clone)]
pub(crate) struct Holding(#[expect(dead_code, reason = "only counted")] Arc<()>);

impl Presence {
    pub fn new(store: Store) -> Arc<Self> {
        let node = NodeId(uuid::Uuid::new_v4().as_u64_pair().1 as i64);
        let (last_beat, holding, last_failure) = Default::default();
        Arc::new(Self { node, store, last_beat, holding, last_failure })
    }

    pub fn holding(self: &Arc<Self>) -> Holding {
        let mut holding = self.holding.lock().unwrap_or_else(PoisonError::into_inner);
        Holding(holding.upgrade().unwrap_or_else(|| {
            let first = Arc::new(());
            *holding = Arc::downgrade(&first);
            tokio::spawn(keep_beating(Arc::downgrade(self), holding.clone()));
            first
        }))
    }

    /// For a commit that leaves its turn unfinished.
    pub fn hold(&self) -> Hold {
        let last = *self.last_beat.lock().unwrap_or_else(PoisonError::into_inner);
        Hold { node: self.node, beats: last.is_none_or(|last| last.elapsed() >= BEAT_EVERY) }
    }

    pub fn has_beaten(&self, sent: Instant) {
        *self.last_beat.lock().unwrap_or_else(PoisonError::into_inner) = Some(sent);
    }

    pub fn holds(&self, head: &Head) -> bool {
        head.holder == Some(self.node)
    }

    pub fn another_holds(&self, head: &Head) -> bool {
        head.holder.is_some() && !self.holds(head) && (head.holder_lives || self.is_after_outage())
    }

    pub fn note_failure(&self) {
        *self.last_failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    /// After an outage of the database every node looks dead, until it has had time to say otherwise.
    pub fn is_after_outage(&self) -> bool {
        self.last_failure.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|at| at.elapsed() < LEASE)
    }
}

async fn keep_beating(presence: Weak<Presence>, holding: Weak<()>) {
    loop {
        tokio::time::sleep(BEAT_EVERY).await;
        let Some(presence) = presence.upgrade().filter(|_| holding.strong_count() > 0) else { return };
        let sent = Instant::now();
        // The turns report a store that is down.
        if presence.store.beat(presence.node).await.is_ok() {
            presence.has_beaten(sent);
        }
    }
}
