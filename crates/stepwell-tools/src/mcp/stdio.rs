//! A server that is a child process, with one message to a line on its standard streams.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::process::Process;
use super::wire::{Failure, is_response, reply_to, result_of};
use crate::http::quote;
use crate::limits::LARGEST_MESSAGE;

/// How long the last words of a server that has ended may take to arrive.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// A line to send, and its id if it is a request.
type Outgoing = (Option<u64>, String);
type Answer = oneshot::Sender<Result<Value, Failure>>;

pub(super) struct Stdio {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    calls: Arc<Calls>,
    _process: Process,
}

#[derive(Default)]
struct Calls(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: HashMap<u64, Answer>,
    /// Why the server answers no more.
    ended: Option<String>,
}

impl Calls {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, id: u64, answer: Result<Value, Failure>) {
        if let Some(waiting) = self.state().waiting.remove(&id) {
            let _ = waiting.send(answer);
        }
    }

    fn end(&self, cause: String) {
        let mut state = self.state();
        for (_, waiting) in state.waiting.drain() {
            let _ = waiting.send(Err(Failure::Lost(cause.clone())));
        }
        state.ended = Some(cause);
    }
}

impl Stdio {
    pub fn start(command: &str, args: &[String], env: &BTreeMap<String, String>) -> Result<Self, String> {
        let mut process = Process::start(command, args, env)?;
        let server = &mut process.server;
        let (Some(input), Some(output), Some(log)) = (server.stdin.take(), server.stdout.take(), server.stderr.take())
        else {
            return Err("The MCP server was started without its pipes.".into());
        };
        let ((outgoing, queue), calls) = (mpsc::unbounded_channel(), Arc::<Calls>::default());
        tokio::spawn(write(input, queue, calls.clone()));
        tokio::spawn(read(output, tokio::spawn(last_line(log)), outgoing.downgrade(), calls.clone()));
        Ok(Self { outgoing, calls, _process: process })
    }

    pub fn has_ended(&self) -> bool {
        self.calls.state().ended.is_some()
    }

    pub fn notify(&self, message: &Value) {
        let _ = self.outgoing.send((None, format!("{message}\n")));
    }

    pub async fn request(&self, id: u64, message: &Value) -> Result<Value, Failure> {
        let (sender, answer) = oneshot::channel();
        {
            let mut state = self.calls.state();
            if let Some(cause) = &state.ended {
                return Err(Failure::Stale(cause.clone()));
            }
            state.waiting.insert(id, sender);
        }
        let _waiting = Waiting { stdio: self, id, is_call: message["method"] == "tools/call" };
        let _ = self.outgoing.send((Some(id), format!("{message}\n")));
        answer.await.unwrap_or_else(|_| Err(Failure::Lost("The MCP server's connection was closed.".into())))
    }
}

/// Tells the server when nobody waits for a call's answer any more.
struct Waiting<'a> {
    stdio: &'a Stdio,
    id: u64,
    is_call: bool,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if self.stdio.calls.state().waiting.remove(&self.id).is_some() && self.is_call {
            let params = json!({"requestId": self.id});
            self.stdio.notify(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
        }
    }
}

/// One task writes, so that a call which gives up never leaves half a line.
async fn write(mut input: ChildStdin, mut queue: mpsc::UnboundedReceiver<Outgoing>, calls: Arc<Calls>) {
    while let Some((id, line)) = queue.recv().await {
        if id.is_some_and(|id| !calls.state().waiting.contains_key(&id)) {
            continue;
        }
        if let (Err(_), Some(id)) = (input.write_all(line.as_bytes()).await, id) {
            calls.answer(id, Err(Failure::Stale("The MCP server has ended. Check the tool's command.".into())));
        }
    }
}

async fn read(
    output: ChildStdout,
    log: JoinHandle<String>,
    outgoing: mpsc::WeakUnboundedSender<Outgoing>,
    calls: Arc<Calls>,
) {
    let mut output = BufReader::new(output);
    while let Some(line) = next_line(&mut output).await {
        if line.len() > LARGEST_MESSAGE {
            return calls.end(format!("The MCP server's answer is larger than the limit of {LARGEST_MESSAGE} bytes."));
        }
        // Servers print banners here, though they should not.
        let message: Value = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(id) = message["id"].as_u64().filter(|_| is_response(&message)) {
            calls.answer(id, result_of(message));
        } else if let Some((reply, outgoing)) = reply_to(&message).zip(outgoing.upgrade()) {
            let _ = outgoing.send((None, format!("{reply}\n")));
        }
    }
    let said = tokio::time::timeout(LAST_WORDS, log).await.ok().and_then(Result::ok).filter(|said| !said.is_empty());
    calls.end(format!("The MCP server ended before it answered{}", quote(said.into())));
}

/// Keeps the server's log from filling its pipe. The last line usually says why it ended.
async fn last_line(log: ChildStderr) -> String {
    let (mut log, mut last) = (BufReader::new(log), Vec::new());
    while let Some(line) = next_line(&mut log).await {
        if !line.trim_ascii().is_empty() {
            last = line;
        }
    }
    String::from_utf8_lossy(&last).into_owned()
}

/// A line that is too long is cut one byte past the limit.
async fn next_line(stream: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = stream.take(LARGEST_MESSAGE as u64 + 1).read_until(b'\n', &mut line).await.ok()?;
    (length > 0).then_some(line)
}
