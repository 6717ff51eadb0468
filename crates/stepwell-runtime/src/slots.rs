//! Which conversations have an actor, and which are kept warm between turns.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use lru::LruCache;
use tokio::sync::{mpsc, watch};

use crate::{actor::Command, followed::Followed};

/// The conversations that are kept between turns, and the bytes that their events take in the store.
const MOST_WARM: usize = 2_000;
const MOST_WARM_BYTES: usize = 24 << 20;

/// Boxed, since a channel makes room for 32 at once.
pub(crate) type Inbox = mpsc::UnboundedReceiver<Box<Command>>;

pub(crate) struct Slots(Mutex<Tables>);

struct Tables {
    busy: HashMap<String, mpsc::UnboundedSender<Box<Command>>>,
    warm: LruCache<String, Box<Followed>>,
    warm_bytes: usize,
    /// Tells a stream the number of the last committed event.
    watched: HashMap<String, watch::Sender<u64>>,
}

impl Tables {
    fn take_warm(&mut self, id: &str) -> Option<Box<Followed>> {
        self.warm.pop(id).inspect(|conversation| self.warm_bytes -= conversation.bytes)
    }

    /// Returns those that had to make room. The latest stays, however large.
    fn keep_warm(&mut self, id: &str, conversation: Box<Followed>) -> Vec<Followed> {
        let mut evicted = Vec::new();
        self.warm_bytes += conversation.bytes;
        while (self.warm.len() >= MOST_WARM || self.warm_bytes > MOST_WARM_BYTES)
            && let Some((_, oldest)) = self.warm.pop_lru()
        {
            self.warm_bytes -= oldest.bytes;
            evicted.push(*oldest);
        }
        self.warm.put(id.to_owned(), conversation);
        evicted
    }
}

impl Slots {
    pub fn new() -> Self {
        let (busy, watched) = Default::default();
        Self(Mutex::new(Tables { busy, warm: LruCache::unbounded(), warm_bytes: 0, watched }))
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
        Some((inbox, tables.take_warm(id)))
    }

    /// Ends an actor, unless a command has come meanwhile.
    pub fn retire(&self, id: &str, inbox: &Inbox, conversation: &mut Option<Box<Followed>>) -> bool {
        let mut tables = self.tables();
        if !inbox.is_empty() {
            return false;
        }
        tables.busy.remove(id);
        let evicted = conversation.take().map(|conversation| tables.keep_warm(id, conversation));
        drop(tables);
        drop(evicted);
        true
    }

    pub fn busy_count(&self) -> usize {
        self.tables().busy.len()
    }

    pub fn is_busy(&self, id: &str) -> bool {
        self.tables().busy.get(id).is_some_and(|sender| !sender.is_closed())
    }

    pub fn forget(&self, id: &str) {
        let mut tables = self.tables();
        tables.take_warm(id);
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
