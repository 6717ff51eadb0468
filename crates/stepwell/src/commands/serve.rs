//! `stepwell serve`

use std::{env, io, time::Duration};

use anyhow::{Result, anyhow};
use clap::value_parser;
use stepwell_lang::Sources;
use stepwell_runtime::Runtime;
use stepwell_server::{Keys, Options, sources::import};
use tokio::net::TcpListener;

use crate::{
    exit::{Outcome, fine_if, usage},
    folder::{self, Folder, yaml_files},
    output,
    running::{Database, name_model},
};

pub const USUAL_ADDRESS: &str = "127.0.0.1:8080";

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    folder: Folder,
    /// The address to listen on. Port 0 takes a free port
    #[arg(long, value_name = "ADDR", default_value = USUAL_ADDRESS)]
    listen: String,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    node: Node,
}

const SHORT_KEY: usize = 12;
const USUAL: Options = Options::USUAL;

#[derive(clap::Args)]
#[command(next_help_heading = "This node")]
struct Node {
    /// The most conversations that may wait for a model or a tool
    #[arg(long, value_name = "N", default_value_t = USUAL.waiting_turns, value_parser = value_parser!(u32).range(1..))]
    waiting_turns: u32,
    /// The most open connections
    #[arg(long, value_name = "N", default_value_t = USUAL.connections, value_parser = value_parser!(u32).range(1..))]
    connections: u32,
    /// The most requests of one API key
    #[arg(long, value_name = "N", default_value_t = USUAL.requests_per_second)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    requests_per_second: u32,
    /// The most messages and events for one conversation
    #[arg(long, value_name = "N", default_value_t = USUAL.inputs_per_minute)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    inputs_per_minute: u32,
    /// How long a client may be idle, or take over its headers, its body or the answer
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL.client_timeout.as_secs())]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    client_timeout: u64,
    /// How long to go on serving after SIGTERM, while a load balancer sees that this node is not ready
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL.stop_delay.as_secs())]
    #[arg(value_parser = value_parser!(u64).range(..=3_600))]
    stop_delay: u64,
}

impl From<Node> for Options {
    fn from(node: Node) -> Self {
        Self {
            waiting_turns: node.waiting_turns,
            connections: node.connections,
            requests_per_second: node.requests_per_second,
            inputs_per_minute: node.inputs_per_minute,
            client_timeout: Duration::from_secs(node.client_timeout),
            stop_delay: Duration::from_secs(node.stop_delay),
        }
    }
}

impl Serve {
    pub async fn run(self) -> Outcome {
        let (release, given_key) = (self.folder.release()?, given_key()?);
        if given_key.as_ref().is_some_and(|key| key.len() < SHORT_KEY) {
            output::aside(
                "warning: STEPWELL_API_KEY is short enough to guess. Use the output of `openssl rand -hex 24`.",
            );
        }
        let (listener, stop) = (listen(&self.listen).await?, stop_signal()?);
        let runtime = self.database.runtime(&self.folder.dir, release).await?;
        take_in(&runtime, scenarios(&self.folder)).await?;
        name_model(&runtime.live().project);
        let (keys, made) = Keys::load(runtime.parts(), given_key.as_deref()).await?;
        if let Some(key) = made {
            output::line(format_args!("API key: {key}\nKeep it: only its hash is stored, so it is not shown again."));
        }
        output::line(format_args!("Listening on http://{}", listener.local_addr()?));
        stepwell_server::serve(listener, runtime, keys, self.node.into(), stop).await?;
        fine_if(true)
    }
}

/// Imports the release that `runtime` was made with, as a folder, and leaves it running the store's live release.
pub async fn take_in(runtime: &Runtime, scenarios: Sources) -> Result<()> {
    let (live, notices) = import(runtime, runtime.live(), scenarios).await?;
    notices.iter().for_each(|notice| output::aside(format_args!("warning: {notice}")));
    if live.project.release != runtime.live().project.release {
        output::aside(
            "The live release is not the folder as it stands. `stepwell pull` brings the server's edits here.",
        );
        runtime.publish(live).await?;
    }
    Ok(())
}

/// One that cannot be read does not keep the server from starting.
fn scenarios(folder: &Folder) -> Sources {
    let read = |path: std::path::PathBuf| {
        let name = folder.name_of(&path);
        let text =
            folder::read(&path, &name).map_err(|cause| output::aside(format_args!("warning: {}", cause.message)));
        Some((name, text.ok()?))
    };
    yaml_files(&folder.tests()).into_iter().filter_map(read).collect()
}

pub fn given_key() -> Result<Option<String>> {
    let key = env::var_os("STEPWELL_API_KEY").unwrap_or_default();
    match key.to_str().map(str::trim).filter(|key| key.chars().all(|c| c.is_ascii() && !c.is_control())) {
        Some(key) => Ok(Some(key.to_owned()).filter(|key| !key.is_empty())),
        None => Err(usage("STEPWELL_API_KEY has characters that an HTTP header cannot carry. Keep to plain ASCII.")),
    }
}

async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| match error.kind() {
        io::ErrorKind::InvalidInput => usage(format!("`{address}` is not an address. Write it like {USUAL_ADDRESS}.")),
        _ => anyhow!("Stepwell cannot listen on {address}: {error}. Give another address with --listen."),
    })
}

/// The handlers are in place when this returns, so a signal right after the start also stops the server cleanly.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        output::aside("Stopping when the running turns have ended.");
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
