//! Which conversations have an actor, and which are kept warm between turns.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    sync::{Mutex, MutexGuard, PoisonError},
};

use lru::LruCache;
use tokio::sync::{mpsc, watch};

use crate::{actor::Command, followed::Followed};

const KEPT_WARM: NonZeroUsize = NonZeroUsize::MIN.saturating_add(1_999);

/// Boxed, since a channel makes room for 32 at once.
pub(crate) type Inbox = mpsc::UnboundedReceiver<Box<Command>>;

pub(crate) struct Slots(Mutex<Tables>);

struct Tables {
    busy: HashMap<String, mpsc::UnboundedSender<Box<Command>>>,
    warm: LruCache<String, Box<Followed>>,
    /// Tells a stream the number of the last committed event.
    watched: HashMap<String, watch::Sender<u64>>,
}

impl Slots {
    pub fn new() -> Self {
        Self(Mutex::new(Tables { busy: HashMap::new(), warm: LruCache::sparse(KEPT_WARM), watched: HashMap::new() }))
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the command to the conversation's actor. If it has none, returns what a new one starts with.
    pub fn deliver(&self, id: &str, command: Command) -> Option<(Inbox, Option<Box<Followed>>)> {
        let (mut command, mut tables) = (Box::new(command), self.tables());
        if let Some(sender) = tables.busy.get(id) {
            command = sender.send(command).err()?.0;
        }
        let (sender, inbox) = mpsc::unbounded_channel();
        _ = sender.send(command);
        tables.busy.insert(id.to_owned(), sender);
        Some((inbox, tables.warm.pop(id)))
    }

    /// Ends an actor, unless a command has come meanwhile.
    pub fn retire(&self, id: &str, inbox: &Inbox, conversation: &mut Option<Box<Followed>>) -> bool {
        let mut tables = self.tables();
        if !inbox.is_empty() {
            return false;
        }
        tables.busy.remove(id);
        let evicted = conversation.take().and_then(|conversation| tables.warm.push(id.to_owned(), conversation));
        drop(tables);
        drop(evicted);
        true
    }

    pub fn busy_count(&self) -> usize {
        self.tables().busy.len()
    }

    pub fn forget(&self, id: &str) {
        let mut tables = self.tables();
        tables.warm.pop(id);
        // This ends its streams.
        tables.watched.remove(id);
    }

    pub fn watched(&self) -> Vec<String> {
        let watched = &mut self.tables().watched;
        watched.retain(|_, sender| !sender.is_closed());
        watched.keys().cloned().collect()
    }

    pub fn watch(&self, id: &str) -> watch::Receiver<u64> {
        let watched = &mut self.tables().watched;
        // Sweeping only when the table is about to grow keeps the cost per stream constant.
        if watched.len() == watched.capacity() {
            watched.retain(|_, sender| !sender.is_closed());
        }
        watched.entry(id.to_owned()).or_default().subscribe()
    }

    pub fn announce(&self, id: &str, seq: u64) {
        let is_news = |told: &mut u64| std::mem::replace(told, seq) != seq;
        self.tables().watched.get(id).into_iter().for_each(|sender| _ = sender.send_if_modified(is_news));
    }
}
