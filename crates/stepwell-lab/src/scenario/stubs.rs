//! The tools of a scenario. Python and the project's articles are real; nothing reaches the network.

use std::sync::{LazyLock, Mutex};

use async_trait::async_trait;
use stepwell_engine::{CodeJob, CodeOutcome, Permit, ToolOutcome, Values};
use stepwell_runtime::ToolRunner;
use stepwell_tools::Tools;

use super::Stubs;
use crate::clock::locked;

pub(super) struct StubbedTools {
    stubs: Mutex<Stubs>,
    calls: Mutex<Vec<MadeCall>>,
    real: LazyLock<Tools>,
}

pub(crate) struct MadeCall {
    pub tool: String,
    pub args: Values,
    pub unstubbed: bool,
}

impl StubbedTools {
    pub fn new(stubs: Stubs) -> Self {
        Self { stubs: Mutex::new(stubs), calls: Mutex::default(), real: LazyLock::new(Tools::new) }
    }

    pub fn replace(&self, stubs: &Stubs) {
        locked(&self.stubs).extend(stubs.clone());
    }

    /// The calls since this was last asked.
    pub fn take_calls(&self) -> Vec<MadeCall> {
        std::mem::take(&mut locked(&self.calls))
    }

    fn next_answer(&self, tool: &str) -> Option<ToolOutcome> {
        next_or_last(locked(&self.stubs).get_mut(tool)?)
    }
}

/// Takes the first of a list whose last entry repeats.
pub(super) fn next_or_last<T: Clone>(answers: &mut Vec<T>) -> Option<T> {
    if answers.len() > 1 { Some(answers.remove(0)) } else { answers.first().cloned() }
}

#[async_trait]
impl ToolRunner for StubbedTools {
    async fn call(&self, permit: &Permit) -> ToolOutcome {
        let tool = permit.tool();
        let answer = match self.next_answer(&tool.name) {
            None if !tool.runner.is_remote() => Some(self.real.call(permit).await),
            answer => answer,
        };
        let call = MadeCall { tool: tool.name.to_string(), args: permit.args().clone(), unstubbed: answer.is_none() };
        locked(&self.calls).push(call);
        answer.unwrap_or_else(|| ToolOutcome::Unreachable("The scenario has no stub for it.".into()))
    }

    async fn run_code(&self, job: &CodeJob) -> CodeOutcome {
        self.real.run_code(job).await
    }
}
