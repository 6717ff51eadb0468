//! What requests share, whichever nodes they reach. It is kept in the store, and lapses by itself.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use stepwell_runtime::{Clock, Parts};
use stepwell_store::{Store, StoreError};
use tokio::sync::oneshot;

type Result<T> = std::result::Result<T, StoreError>;

/// How long a dead node's lock holds the others up.
const LEASE: Duration = Duration::from_secs(6);
const RENEW_EVERY: Duration = Duration::from_secs(2);
const ASK_EVERY: Duration = Duration::from_millis(40);

/// A value under a name.
pub struct Memo {
    store: Store,
    clock: Arc<dyn Clock>,
    name: String,
}

impl Memo {
    pub fn named(parts: &Parts, name: impl Into<String>) -> Self {
        Self { store: parts.store.clone(), clock: parts.clock.clone(), name: name.into() }
    }

    pub async fn get<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        Ok(self.store.memo(&self.name, self.clock.now()).await?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// Returns the value that was replaced. `change` is asked again if another node wrote meanwhile.
    pub async fn change<T: Serialize + DeserializeOwned>(
        &self,
        lasts: Duration,
        change: impl Fn(Option<&T>) -> Option<T>,
    ) -> Result<Option<T>> {
        loop {
            let json = self.store.memo(&self.name, self.clock.now()).await?;
            let old = json.as_deref().and_then(|json| serde_json::from_str(json).ok());
            let new = change(old.as_ref()).map(|new| serde_json::json!(new).to_string());
            if self.swap(json.as_deref(), new.as_deref(), lasts).await? {
                return Ok(old);
            }
        }
    }

    pub async fn set(&self, value: impl Serialize, lasts: Duration) -> Result<()> {
        let value = serde_json::json!(value);
        self.change(lasts, |_| Some(value.clone())).await.map(drop)
    }

    pub async fn remove(&self) -> Result<()> {
        self.change::<()>(Duration::ZERO, |_| None).await.map(drop)
    }

    async fn swap(&self, old: Option<&str>, new: Option<&str>, lasts: Duration) -> Result<bool> {
        let now = self.clock.now();
        self.store.swap_memo(&self.name, old, new.map(|new| (new, now + lasts)), now).await
    }
}

/// Each is held by one request at a time, across all nodes. Those of one node wait in their order.
#[derive(Default)]
pub struct Locks(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

/// Dropping it frees the lock.
pub struct Held {
    _keeper: oneshot::Receiver<()>,
}

impl Locks {
    pub async fn take(&self, parts: &Parts, name: &str) -> Result<Held> {
        let first_in_line = self.line(name).lock_owned().await;
        let (memo, (mut wanted, held), (grant, granted)) =
            (Memo::named(parts, format!("lock {name}")), oneshot::channel(), oneshot::channel());
        // On a task of its own, so that a caller who leaves at any point leaves no lock behind.
        tokio::spawn(async move {
            let holder = uuid::Uuid::now_v7().to_string();
            let claimed = claim(&memo, &holder, &wanted).await;
            let is_held = claimed == Ok(true);
            _ = grant.send(claimed);
            if is_held {
                keep(&memo, &holder, &mut wanted).await;
            }
            drop(first_in_line);
        });
        let stopped = || StoreError::Database("the server is stopping".to_owned());
        granted.await.map_err(|_| stopped())?.map(|_| Held { _keeper: held })
    }

    fn line(&self, name: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines.get(name).and_then(Weak::upgrade) {
            return line;
        }
        // Sweeping only when the table is about to grow keeps the cost per request constant.
        if lines.len() == lines.capacity() {
            lines.retain(|_, line| line.strong_count() > 0);
        }
        let line = Arc::default();
        lines.insert(name.to_owned(), Arc::downgrade(&line));
        line
    }
}

/// False if the lock is no longer wanted.
async fn claim(memo: &Memo, holder: &str, wanted: &oneshot::Sender<()>) -> Result<bool> {
    while !memo.swap(None, Some(holder), LEASE).await? {
        while memo.store.memo(&memo.name, memo.clock.now()).await?.is_some() {
            if wanted.is_closed() {
                return Ok(false);
            }
            memo.clock.sleep(ASK_EVERY).await;
        }
    }
    Ok(true)
}

/// If the store fails, the lease runs out.
async fn keep(memo: &Memo, holder: &str, wanted: &mut oneshot::Sender<()>) {
    loop {
        tokio::select! {
            biased;
            () = wanted.closed() => break,
            () = memo.clock.sleep(RENEW_EVERY) => drop(memo.swap(Some(holder), Some(holder), LEASE).await),
        }
    }
    _ = memo.swap(Some(holder), None, LEASE).await;
}
