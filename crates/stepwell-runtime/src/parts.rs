//! What the runtime is put together from. A scenario swaps these and nothing else.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;
use stepwell_engine::{CodeJob, CodeOutcome, Permit, ToolOutcome};
use stepwell_model::Model;
use stepwell_store::Store;
use stepwell_tools::Tools;

#[derive(Clone)]
pub struct Parts {
    pub store: Store,
    pub model: Arc<dyn Model>,
    pub tools: Arc<dyn ToolRunner>,
    pub clock: Arc<dyn Clock>,
}

impl Parts {
    /// Real tools, on the real clock.
    pub fn real(store: Store, model: Arc<dyn Model>) -> Self {
        Self { store, model, tools: Arc::new(Tools::new()), clock: Arc::new(SystemClock) }
    }
}

#[async_trait]
pub trait ToolRunner: Send + Sync {
    async fn call(&self, permit: &Permit) -> ToolOutcome;
    async fn run_code(&self, job: &CodeJob) -> CodeOutcome;
}

#[async_trait]
impl ToolRunner for Tools {
    async fn call(&self, permit: &Permit) -> ToolOutcome {
        Tools::call(self, permit).await
    }

    async fn run_code(&self, job: &CodeJob) -> CodeOutcome {
        Tools::run_code(self, job).await
    }
}

#[async_trait]
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    async fn sleep(&self, duration: Duration);
}

pub struct SystemClock;

#[async_trait]
impl Clock for SystemClock {
    /// In whole milliseconds, which is all that a trace needs.
    fn now(&self) -> Timestamp {
        let now = Timestamp::now();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}
