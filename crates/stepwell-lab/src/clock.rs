//! A clock that moves only when told to, so that a three-day timeout takes no time.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use jiff::Timestamp;
use stepwell_runtime::{Clock, Runtime, RuntimeError};

pub(crate) struct VirtualClock(Mutex<Timestamp>);

impl VirtualClock {
    pub fn at(now: Timestamp) -> Self {
        Self(Mutex::new(now))
    }

    /// Moves on to `target`, and fires each timer on the way at its own time.
    pub async fn advance(&self, runtime: &Runtime, target: Timestamp) -> Result<(), RuntimeError> {
        while let Some(due) = runtime.parts().store.next_wake().await?.filter(|due| *due <= target) {
            *locked(&self.0) = due.max(self.now());
            runtime.wake_due().await?;
            runtime.settled().await;
        }
        *locked(&self.0) = target;
        Ok(())
    }
}

#[async_trait]
impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        *locked(&self.0)
    }

    async fn sleep(&self, _: Duration) {}
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
