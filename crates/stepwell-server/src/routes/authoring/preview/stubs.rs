//! Tools that read for real and only pretend to write.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use stepwell_engine::{CodeJob, CodeOutcome, Permit, ToolOutcome, Values};
use stepwell_runtime::ToolRunner;

const REFERENCE: &str = "PREVIEW";

pub(super) struct Stubbed {
    pub real: Arc<dyn ToolRunner>,
    /// What the author wants a tool to answer, be it a read or a write.
    pub results: Values,
    pub real_writes: bool,
}

#[async_trait]
impl ToolRunner for Stubbed {
    async fn call(&self, permit: &Permit) -> ToolOutcome {
        match self.results.get(permit.tool().name.as_str()) {
            Some(result) => ToolOutcome::Returned(result.clone()),
            None if self.real_writes || !permit.tool().writes => self.real.call(permit).await,
            None => {
                let marks = [("ok", json!(true)), ("id", json!(REFERENCE)), ("reference", json!(REFERENCE))];
                let marks = marks.map(|(key, value)| (key.to_owned(), value));
                ToolOutcome::Returned(marks.into_iter().chain(permit.args().clone()).collect())
            }
        }
    }

    async fn run_code(&self, job: &CodeJob) -> CodeOutcome {
        self.real.run_code(job).await
    }
}
