//! Runs HTTP and MCP tools, jailed Python and knowledge search.

pub mod http;
pub mod knowledge;
mod limits;
pub mod mcp;
pub mod python;
mod syntax;

use serde_json::{Map, json};
use stepwell_engine::{CodeJob, CodeOutcome, Permit, ToolOutcome};
use stepwell_lang::{Code, HttpTool, McpTool, Runner};

use http::{Http, HttpCall, Write};
use knowledge::Library;
use mcp::{Mcp, McpCall};
use python::{EarlierCall, Evaluation, Python, PythonError, Snippet};
pub use syntax::check_code;

const UNNAMED_ZONE: &str = "Code needs a named time zone. Set `timezone` to one like Europe/Berlin.";

/// Carries out the calls and the code that the engine asks for.
#[derive(Default)]
pub struct Tools {
    http: Http,
    library: Library,
    mcp: Mcp,
    python: Python,
}

impl Tools {
    /// Starts nothing: connections, indexes and Python wait for their first use.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the call that the gate permitted, once. Whether to try again is the engine's decision.
    pub async fn call(&self, permit: &Permit) -> ToolOutcome {
        match &permit.tool().runner {
            Runner::Http(tool) => self.http.call(&http_call(tool, permit)).await,
            Runner::Mcp(tool) => self.mcp.call(&mcp_call(tool, permit)).await,
            Runner::Python(code) => self.run_tool(code, permit).await,
            Runner::Knowledge => self.search(permit).await,
        }
    }

    /// Evaluates a code predicate or value.
    pub async fn run_code(&self, job: &CodeJob) -> CodeOutcome {
        let Some(zone) = job.zone.iana_name() else {
            return CodeOutcome::Error(UNNAMED_ZONE.into());
        };
        let calls = job.tool_calls.iter();
        let calls =
            calls.map(|call| EarlierCall { tool: &call.tool, args: &call.args, result: &call.result }).collect();
        let snippet = Snippet { source: &job.source, names: &job.scope, now: job.now.as_microsecond(), zone, calls };
        match self.python.evaluate(&snippet).await {
            Ok(Evaluation::Answer { truthy, value }) => CodeOutcome::Value { value, truthy },
            Ok(Evaluation::NeedsTool { tool, args }) => CodeOutcome::NeedsTool { tool: tool.into(), args },
            Err(error) => CodeOutcome::Error(error.to_string()),
        }
    }

    /// Jailed code changes nothing, so no way of failing leaves its outcome unknown.
    async fn run_tool(&self, code: &Code, permit: &Permit) -> ToolOutcome {
        let Some(zone) = permit.project().settings.timezone.iana_name() else {
            return ToolOutcome::Unreachable(UNNAMED_ZONE.into());
        };
        let (parameters, given) = (permit.tool().parameters.keys(), permit.args());
        let args: Map<_, _> = parameters.map(|name| (name.clone(), given.get(name).cloned().into())).collect();
        let mut names = args.clone();
        names.insert("args".into(), args.into());
        let now = permit.now().as_microsecond();
        match self
            .python
            .evaluate(&Snippet { source: code.source(), names: &names, now, zone, calls: Vec::new() })
            .await
        {
            Ok(Evaluation::Answer { value, .. }) => ToolOutcome::Returned(value),
            Ok(Evaluation::NeedsTool { tool, .. }) => ToolOutcome::Refused(format!(
                "A tool's code cannot call {tool}. Call it in an earlier step, and pass its result in by `with`."
            )),
            Err(error @ (PythonError::NotInstalled | PythonError::DidNotStart(_))) => {
                ToolOutcome::Unreachable(error.to_string())
            }
            Err(error) => ToolOutcome::Refused(error.to_string()),
        }
    }

    async fn search(&self, permit: &Permit) -> ToolOutcome {
        let query = permit.args().get("query").and_then(|query| query.as_str()).unwrap_or_default();
        match self.library.index(permit.project()).await {
            Ok(index) => ToolOutcome::Returned(json!(index.search(query))),
            Err(error) => ToolOutcome::Unreachable(format!("The articles could not be indexed: {error}.")),
        }
    }
}

fn http_call<'a>(tool: &'a HttpTool, permit: &'a Permit) -> HttpCall<'a> {
    let write = Write { idempotency_key: permit.idempotency_key(), is_repeat: permit.retries() > 0 };
    HttpCall {
        method: &tool.method,
        url: &tool.url,
        headers: tool.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        timeout: tool.timeout.map(|timeout| timeout.unsigned_abs()),
        args: permit.args(),
        write: permit.tool().writes.then_some(write),
    }
}

fn mcp_call<'a>(tool: &'a McpTool, permit: &'a Permit) -> McpCall<'a> {
    McpCall {
        server: &tool.server,
        tool: &tool.tool,
        args: permit.args(),
        timeout: tool.timeout.map(|timeout| timeout.unsigned_abs()),
        idempotency_key: permit.tool().writes.then(|| permit.idempotency_key()),
    }
}
