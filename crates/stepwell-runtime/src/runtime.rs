//! What every channel, command and test calls.

use std::sync::Arc;

use stepwell_engine::{Input, Message, Receipt, Record, Standing, Values};
use stepwell_lang::{Project, ReleaseId};
use tokio::sync::{oneshot, watch};

use crate::{
    Parts, Release, RuntimeError,
    actor::{Actor, Command, Until, Waiter},
    error::Result,
    journal::{parse_approval_id, read_trace},
    releases::Releases,
    slots::Slots,
};

const LONGEST_ID: usize = 128;

/// Cheap to clone. A turn goes on to its end even if the caller stops waiting for it.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    parts: Parts,
    releases: Releases,
    slots: Slots,
    /// Every running task holds a receiver.
    working: watch::Sender<()>,
}

impl Runtime {
    /// Timers fire only while [`Self::run_timers`] runs.
    pub async fn new(parts: Parts, live: Release) -> Result<Self> {
        let releases = Releases::new(parts.store.clone(), live).await?;
        Ok(Self(Arc::new(Shared { parts, releases, slots: Slots::new(), working: watch::Sender::new(()) })))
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

    /// Resolves when no turn and no background check is running.
    pub async fn settled(&self) {
        self.0.working.closed().await;
    }

    async fn request(&self, id: &str, input: Input, until: Until) -> Result<Receipt> {
        let (answer, receipt) = oneshot::channel();
        self.deliver(id, Command::Input(input, Some(Waiter { until, answer })));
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

    pub(crate) fn slots(&self) -> &Slots {
        &self.0.slots
    }

    pub(crate) fn releases(&self) -> &Releases {
        &self.0.releases
    }
}
