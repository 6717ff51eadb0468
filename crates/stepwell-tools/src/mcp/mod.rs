//! Tools on a Model Context Protocol server, over standard streams or streamable HTTP.

mod answer;
mod mirror;
mod process;
mod remote;
mod session;
mod stdio;
mod wire;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use stepwell_engine::ToolOutcome;
use stepwell_lang::McpServer;
use tokio::time::timeout;

use crate::http::{DEFAULT_TIMEOUT, Http};
use session::Session;
use wire::Failure;

/// The key in a write's `_meta` whose value is the same for every try.
pub const IDEMPOTENCY_KEY: &str = "stepwell/idempotency-key";
/// A server may have to be installed or woken first. None of this counts against a call's own time.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// When a new server comes into use, one that has been idle this long is taken to be replaced, and is closed.
const RETIRED_AFTER: Duration = Duration::from_secs(3600);

/// One call of a server's tool.
#[derive(Debug, Clone, Copy)]
pub struct McpCall<'a> {
    pub server: &'a McpServer,
    pub tool: &'a str,
    pub args: &'a Map<String, Value>,
    pub timeout: Option<Duration>,
    /// A write has one.
    pub idempotency_key: Option<&'a str>,
}

/// Calls servers, keeping one connection to each.
#[derive(Default)]
pub struct Mcp {
    http: Http,
    servers: Mutex<HashMap<McpServer, (Slot, Instant)>>,
}

/// Locked while it connects, so that calls which arrive together start one process.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Session>>>>;

impl Mcp {
    /// Has the server run `call` at most once.
    pub async fn call(&self, call: &McpCall<'_>) -> ToolOutcome {
        let mut params = json!({"name": call.tool, "arguments": call.args});
        if let Some(key) = call.idempotency_key {
            params["_meta"] = json!({IDEMPOTENCY_KEY: key});
        }
        let limit = call.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let answer = match self.send(call.server, params.clone(), limit).await {
            Err(Failure::Stale(_)) => self.send(call.server, params, limit).await,
            answer => answer,
        };
        answer.map_or_else(Failure::outcome, answer::outcome)
    }

    /// Every tool as the server describes it, or why they could not be listed.
    pub async fn list_tools(&self, server: &McpServer) -> Result<Vec<Value>, String> {
        let listed = async { self.session(server).await?.tools().await };
        let mut tools = listed.await.map_err(|failure| failure.to_string())?;
        tools.iter_mut().for_each(stepwell_net::secrets::redact_result);
        Ok(tools)
    }

    async fn send(&self, server: &McpServer, params: Value, limit: Duration) -> Result<Value, Failure> {
        self.session(server).await?.request("tools/call", params, limit).await
    }

    async fn session(&self, server: &McpServer) -> Result<Arc<Session>, Failure> {
        let slot = self.slot(server);
        let connect = async {
            let mut slot = slot.lock().await;
            if let Some(session) = slot.as_ref().filter(|session| session.is_open()) {
                return Ok(session.clone());
            }
            *slot = None;
            let opened = Session::open(server, &self.http).await;
            Ok(slot.insert(Arc::new(opened.map_err(|failure| Failure::Unsent(failure.to_string()))?)).clone())
        };
        let late = || format!("The MCP server was not ready within {CONNECT_TIMEOUT:?}. Check its url or command.");
        timeout(CONNECT_TIMEOUT, connect).await.unwrap_or_else(|_| Err(Failure::Unsent(late())))
    }

    fn slot(&self, server: &McpServer) -> Slot {
        let mut servers = self.servers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((slot, used)) = servers.get_mut(server) {
            *used = Instant::now();
            return slot.clone();
        }
        servers.retain(|_, (_, used)| used.elapsed() < RETIRED_AFTER);
        servers.entry(server.clone()).or_insert((Slot::default(), Instant::now())).0.clone()
    }
}
