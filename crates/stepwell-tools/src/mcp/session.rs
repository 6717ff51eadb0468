//! One connection to a server, in the revision of the protocol that both sides speak.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};
use stepwell_lang::McpServer;
use tokio::time::timeout;

use super::CONNECT_TIMEOUT;
use super::mirror::{self, Mirrored};
use super::remote::Remote;
use super::stdio::Stdio;
use super::wire::{Failure, HEADER_MISMATCH, UNSUPPORTED_VERSION};
use crate::http::Http;

/// It has no handshake: each request says who is asking.
const STATELESS: &str = "2026-07-28";
/// Newest first.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// An older server may never answer a method that it does not know.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const MOST_PAGES: usize = 1000;
const MOST_TOOLS: usize = 10_000;
const LARGEST_LIST: usize = 32 << 20;

enum Transport {
    Stdio(Box<Stdio>),
    Remote(Remote),
}

pub(super) struct Session {
    transport: Transport,
    /// Nothing while the handshake is under way.
    version: Option<&'static str>,
    /// By tool.
    mirrored: HashMap<String, Vec<Mirrored>>,
    last_id: AtomicU64,
    is_stale: AtomicBool,
}

impl Session {
    pub async fn open(server: &McpServer, http: &Http) -> Result<Self, Failure> {
        let mut session = Self::start(server, http)?;
        match session.discover(PROBE_TIMEOUT).await {
            Ok(true) => return session.with_mirrored_arguments().await,
            Err(failure @ Failure::Unsent(_)) => return Err(failure),
            // Some older servers end at a method that they do not know.
            _ if !session.is_open() => session = Self::start(server, http)?,
            _ => {}
        }
        match session.initialize().await {
            // A new server that was slow to start has taken the probe after all.
            Err(failure) if failure.has_code(UNSUPPORTED_VERSION) => match session.discover(CONNECT_TIMEOUT).await {
                Ok(true) => session.with_mirrored_arguments().await,
                _ => Err(failure),
            },
            done => done.map(|()| session),
        }
    }

    fn start(server: &McpServer, http: &Http) -> Result<Self, Failure> {
        let transport = match server {
            McpServer::Http { url, headers } => Remote::new(url, headers, http).map(Transport::Remote),
            McpServer::Stdio { command, args, env } => {
                Stdio::start(command, args, env).map(Box::new).map(Transport::Stdio)
            }
        };
        let transport = transport.map_err(Failure::Unsent)?;
        Ok(Self { transport, version: None, mirrored: HashMap::new(), last_id: 0.into(), is_stale: false.into() })
    }

    pub fn is_open(&self) -> bool {
        !self.is_stale.load(Relaxed) && !matches!(&self.transport, Transport::Stdio(stdio) if stdio.has_ended())
    }

    /// Whether the server speaks the stateless revision.
    async fn discover(&mut self, limit: Duration) -> Result<bool, Failure> {
        self.version = Some(STATELESS);
        let found = self.request("server/discover", json!({}), limit).await?;
        Ok(found["supportedVersions"].as_array().is_some_and(|versions| versions.contains(&STATELESS.into())))
    }

    async fn initialize(&mut self) -> Result<(), Failure> {
        self.version = None;
        let offer = json!({"protocolVersion": WITH_HANDSHAKE[0], "capabilities": {}, "clientInfo": client_info()});
        let agreed = self.request("initialize", offer, CONNECT_TIMEOUT).await?;
        let version = WITH_HANDSHAKE.into_iter().find(|version| agreed["protocolVersion"] == *version);
        self.version = Some(version.ok_or_else(|| {
            let oldest = WITH_HANDSHAKE[WITH_HANDSHAKE.len() - 1];
            Failure::Unsent(format!("The server speaks no revision of MCP from {oldest} to {STATELESS}."))
        })?);
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        match &self.transport {
            Transport::Stdio(stdio) => stdio.notify(&ready),
            Transport::Remote(remote) => remote.notify(&ready, &self.version_header()).await?,
        }
        Ok(())
    }

    async fn with_mirrored_arguments(mut self) -> Result<Self, Failure> {
        if matches!(self.transport, Transport::Remote(_)) {
            let of_tool =
                |tool: &Value| Some((tool["name"].as_str()?.to_owned(), mirror::mirrored(&tool["inputSchema"], "")));
            self.mirrored = self.tools().await?.iter().filter_map(of_tool).collect();
        }
        Ok(self)
    }

    pub async fn tools(&self) -> Result<Vec<Value>, Failure> {
        let (mut tools, mut params, mut bytes) = (Vec::new(), json!({}), 0);
        for _ in 0..MOST_PAGES {
            let page = self.request("tools/list", params, CONNECT_TIMEOUT).await?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            bytes += page.to_string().len();
            // An empty cursor is a cursor too.
            match page["nextCursor"].as_str() {
                _ if tools.len() > MOST_TOOLS || bytes > LARGEST_LIST => break,
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(tools),
            }
        }
        Err(Failure::Lost(format!(
            "The MCP server lists more than {MOST_TOOLS} tools, {MOST_PAGES} pages or {} MiB.",
            LARGEST_LIST >> 20
        )))
    }

    /// `params` is an object.
    pub async fn request(&self, method: &str, mut params: Value, limit: Duration) -> Result<Value, Failure> {
        let mut headers = self.version_header();
        if self.version == Some(STATELESS) {
            let mirrored = params["name"].as_str().and_then(|tool| self.mirrored.get(tool));
            headers.extend(mirror::headers(method, &params, mirrored.map_or(&[], Vec::as_slice)));
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
            params["_meta"]["io.modelcontextprotocol/clientInfo"] = client_info();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        let id = self.last_id.fetch_add(1, Relaxed) + 1;
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let answer = match &self.transport {
            Transport::Stdio(stdio) => timeout(limit, stdio.request(id, &message)).await,
            Transport::Remote(remote) => timeout(limit, remote.request(&message, &headers)).await,
        };
        let late = || format!("The MCP server did not answer within {limit:?}. Check it, or raise the tool's timeout.");
        answer.unwrap_or_else(|_| Err(Failure::Lost(late()))).map_err(|failure| self.noting_staleness(method, failure))
    }

    /// A server that was replaced may speak another revision, or want other headers.
    fn noting_staleness(&self, method: &str, failure: Failure) -> Failure {
        let has_changed = failure.has_code(HEADER_MISMATCH) || failure.has_code(UNSUPPORTED_VERSION);
        if matches!(failure, Failure::Stale(_)) || (has_changed && method == "tools/call") {
            self.is_stale.store(true, Relaxed);
            return Failure::Stale(failure.to_string());
        }
        failure
    }

    fn version_header(&self) -> Vec<(String, String)> {
        self.version.map(|version| ("MCP-Protocol-Version".to_owned(), version.to_owned())).into_iter().collect()
    }
}

fn client_info() -> Value {
    json!({"name": "stepwell", "version": env!("CARGO_PKG_VERSION")})
}
