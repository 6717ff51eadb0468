//! What every channel, command and test calls.

use std::sync::{Arc, OnceLock};

use stepwell_engine::{Input, Message, Receipt, Record, Standing, Values};
use stepwell_lang::{Project, ReleaseId};
use stepwell_store::Erasure;
use tokio::sync::{oneshot, watch};

use crate::{
    Parts, Release, RuntimeError,
    actor::{Actor, Command, Request},
    budget::Today,
    error::Result,
    journal::{parse_approval_id, read_trace},
    lease::Presence,
    masking,
    releases::Releases,
    slots::Slots,
    waiters::{Until, Waiter},
};

const LONGEST_ID: usize = 128;

/// Cheap to clone. A turn goes on to its end even if the caller stops waiting for it.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    parts: Parts,
    releases: Releases,
    slots: Slots,
    presence: Arc<Presence>,
    today: Today,
    observer: OnceLock<Observer>,
    /// Every running task holds a receiver.
    working: watch::Sender<()>,
}

type Observer = Box<dyn Fn(&str, &[Record]) + Send + Sync>;

impl Runtime {
    /// Timers fire only while [`Self::run_timers`] runs.
    pub async fn new(parts: Parts, live: Release) -> Result<Self> {
        let releases = Releases::new(parts.store.clone(), live).await?;
        Ok(Self(Arc::new(Shared {
            presence: Presence::new(parts.store.clone()),
            parts,
            releases,
            slots: Slots::new(),
            today: Today::default(),
            observer: OnceLock::new(),
            working: watch::Sender::new(()),
        })))
    }

    pub fn parts(&self) -> &Parts {
        &self.0.parts
    }

    pub fn live(&self) -> Release {
        self.0.releases.live()
    }

    /// New runs, and all tools, use this release from now on. Unfinished runs keep their steps.
    pub async fn publish(&self, release: Release) -> Result<()> {
        self.0.releases.publish(release).await
    }

    /// Stores a release ahead of its publication, so that every node can load it from then on.
    pub async fn keep(&self, release: &Release) -> Result<()> {
        self.0.releases.keep(release).await
    }

    /// From now on, the live release is the one that the store has as published, by whichever node.
    pub fn follow_publications(&self) {
        self.0.releases.follow();
    }

    /// Takes up what other nodes have published or switched. Each turn does so by itself.
    pub async fn refresh_live(&self) -> Result<()> {
        self.0.releases.obey(self.parts().store.orders().await?).await
    }

    /// Any release that has been live.
    pub async fn project(&self, release: &ReleaseId) -> Result<Option<Arc<Project>>> {
        self.0.releases.project(release).await
    }

    /// Opens a conversation and returns its id.
    pub async fn open(&self, id: Option<String>, customer: Values, channel: String) -> Result<String> {
        let id = id.unwrap_or_else(|| uuid::Uuid::now_v7().simple().to_string());
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:@+=".contains(c);
        if id.len() > LONGEST_ID || id.chars().all(|c| c == '.') || !id.chars().all(is_plain) {
            return Err(RuntimeError::BadId);
        }
        self.post(&id, Input::Open { customer, channel }).await?;
        Ok(id)
    }

    /// A customer's message, answered when its turn has ended. A repeated id gets the first answer.
    pub async fn send(&self, id: &str, message: Message) -> Result<Receipt> {
        self.apply(id, Input::Message(message)).await
    }

    /// Any input from outside, answered when its turn has ended.
    pub async fn apply(&self, id: &str, input: Input) -> Result<Receipt> {
        self.request(id, input, Until::TurnEnded).await
    }

    /// Returns as soon as the input is durable. The receipt has no replies.
    pub async fn post(&self, id: &str, input: Input) -> Result<Receipt> {
        self.request(id, input, Until::Stored).await
    }

    /// Staff's decision on an approval, by the id that the store lists.
    pub async fn decide(&self, approval: &str, approved: bool) -> Result<Receipt> {
        let known = self.parts().store.approval(approval).await?.and(parse_approval_id(approval));
        let (conversation, call) = known.ok_or_else(|| RuntimeError::NoApproval(approval.to_owned()))?;
        self.apply(conversation, Input::Decision { call, approved }).await
    }

    pub async fn standing(&self, id: &str) -> Result<Standing> {
        let (answer, standing) = oneshot::channel();
        self.deliver(id, Command::Inspect(answer));
        standing.await.unwrap_or(Err(RuntimeError::Interrupted))
    }

    /// The committed events after the one numbered `after`.
    pub async fn trace(&self, id: &str, after: u64) -> Result<Vec<Record>> {
        read_trace(&self.parts().store, id, after).await
    }

    /// Changes whenever the conversation commits. Subscribe first and read the trace second, and no event is missed.
    pub fn watch(&self, id: &str) -> watch::Receiver<u64> {
        self.0.slots.watch(id)
    }

    /// Calls `observer` with the events of each commit that this node makes. Only the first observer counts.
    pub fn observe(&self, observer: impl Fn(&str, &[Record]) + Send + Sync + 'static) {
        _ = self.0.observer.set(Box::new(observer));
    }

    /// How many conversations have work on this node.
    pub fn busy(&self) -> usize {
        self.0.slots.busy_count()
    }

    /// The text as it would be stored.
    pub fn mask(&self, text: &str) -> String {
        let mut text = text.to_owned();
        masking::mask_text(&mut text, &self.live().project.settings.privacy);
        text
    }

    /// Deletes conversations for good, and returns their ids.
    pub async fn erase(&self, erasure: Erasure) -> Result<Vec<String>> {
        let erased = self.parts().store.erase(erasure).await?;
        erased.iter().for_each(|id| self.0.slots.forget(id));
        Ok(erased)
    }

    /// Resolves when no turn and no background check is running.
    pub async fn settled(&self) {
        self.0.working.closed().await;
    }

    async fn request(&self, id: &str, input: Input, until: Until) -> Result<Receipt> {
        let (answer, receipt) = oneshot::channel();
        self.deliver(id, Command::Input(Request::new(input, Some(Waiter { until, answer }))));
        receipt.await.unwrap_or(Err(RuntimeError::Interrupted))
    }

    pub(crate) fn deliver(&self, id: &str, command: Command) {
        if let Some((inbox, conversation)) = self.0.slots.deliver(id, command) {
            self.spawn(Actor::new(self.clone(), id.to_owned(), inbox, conversation).run());
        }
    }

    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let working = self.0.working.subscribe();
        tokio::spawn(async move {
            work.await;
            drop(working);
        });
    }

    pub(crate) fn committed(&self, id: &str, records: &[Record]) {
        records.last().into_iter().for_each(|last| self.0.slots.announce(id, last.seq));
        self.0.today.add(records);
        self.0.observer.get().into_iter().for_each(|observer| observer(id, records));
    }

    pub(crate) fn presence(&self) -> &Arc<Presence> {
        &self.0.presence
    }

    pub(crate) fn today(&self) -> &Today {
        &self.0.today
    }

    pub(crate) fn slots(&self) -> &Slots {
        &self.0.slots
    }

    pub(crate) fn releases(&self) -> &Releases {
        &self.0.releases
    }
}
