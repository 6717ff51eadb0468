//! One running copy of `worker.py`, and the lines exchanged with it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::{MEMORY_LIMIT, PythonError, Settings};
use crate::limits::LARGEST_MESSAGE;

const SOURCE: &str = include_str!("worker.py");
/// The source goes in by standard input, which keeps it out of process listings.
const LOADER: &str = "import json, sys; exec(json.loads(sys.stdin.buffer.readline()))  # stepwell";
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// A worker that forks keeps the deadline itself, and gets this long to report it.
const GRACE: Duration = Duration::from_secs(if cfg!(unix) { 3 } else { 0 });
/// Some installations cannot start without these. The worker forgets them before any code runs.
const LOADER_VARIABLES: [&str; 2] = ["LD_LIBRARY_PATH", "SYSTEMROOT"];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reply {
    Ready,
    Answer { truthy: bool, json: String },
    NeedsTool { tool: String, args: Map<String, Value> },
    Error(String),
    Stopped(Stop),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stop {
    TooSlow,
    TooLarge,
    Crashed,
}

/// Dropping it kills the process and its fork, and Tokio reaps it.
pub(super) struct Worker {
    #[cfg_attr(not(unix), expect(dead_code, reason = "held so that dropping it kills the process"))]
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Worker {
    pub(super) async fn start(executable: &Path, settings: Settings) -> Result<Self, PythonError> {
        let settings = json!({
            "seconds": settings.deadline.as_secs_f64(),
            "landlock": settings.landlock,
            "memory": MEMORY_LIMIT,
            "answer_bytes": LARGEST_MESSAGE,
            "filters": filters()?,
        });
        let failed = |cause: &str| PythonError::DidNotStart(format!("{}: {cause}", executable.display()));
        let mut process = command(executable).spawn().map_err(|error| failed(&error.to_string()))?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or_else(|| failed("no pipes"))?;
        let mut worker = Self { process, input, output: BufReader::new(output) };
        let greeting = format!("{}\n{settings}\n", json!(SOURCE));
        match timeout(START_TIMEOUT, worker.exchange(greeting.as_bytes())).await {
            Ok(Ok(Reply::Ready)) => Ok(worker),
            Ok(Ok(Reply::Error(message))) => Err(PythonError::Raised(message)),
            Ok(_) => Err(failed("it ended at once")),
            Err(_) => Err(failed("it did not answer")),
        }
    }

    /// Sends a job's line. After an error the worker is of no further use.
    pub(super) async fn evaluate(&mut self, job: &[u8], deadline: Duration) -> Result<Reply, PythonError> {
        timeout(deadline + GRACE, self.exchange(job)).await.unwrap_or(Err(PythonError::TooSlow(deadline)))
    }

    async fn exchange(&mut self, lines: &[u8]) -> Result<Reply, PythonError> {
        self.input.write_all(lines).await.map_err(|_| PythonError::Crashed)?;
        let mut reply = Vec::new();
        let mut bounded = (&mut self.output).take(LARGEST_MESSAGE as u64 + 1);
        bounded.read_until(b'\n', &mut reply).await.map_err(|_| PythonError::Crashed)?;
        serde_json::from_slice(&reply).map_err(|_| PythonError::Crashed)
    }
}

#[cfg(unix)]
impl Drop for Worker {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // The process is not reaped before this, so its id cannot belong to another yet.
        if let Some(group) = self.process.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

fn command(executable: &Path) -> Command {
    let mut command = Command::new(executable);
    command.args(["-s", "-S", "-P", "-B", "-X", "utf8", "-c", LOADER]).current_dir("/");
    command.env_clear().env("PYTHONHASHSEED", "0");
    command.envs(LOADER_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    command
}

#[cfg(target_os = "linux")]
fn filters() -> Result<Value, PythonError> {
    super::seccomp::filters().map_err(|error| PythonError::DidNotStart(format!("no jail for this machine: {error}")))
}

#[cfg(not(target_os = "linux"))]
fn filters() -> Result<Value, PythonError> {
    Ok(Value::Null)
}
