//! Full Python, evaluated by the system's CPython in a jail.

mod interpreter;
#[cfg(target_os = "linux")]
mod seccomp;
mod worker;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::sync::{OnceCell, Semaphore};

use worker::{Reply, Stop, Worker};

use crate::limits;

/// Whether code runs in a jail on this system. Where it does not, only the operator's own files may hold code.
pub const IS_JAILED: bool = cfg!(target_os = "linux");

const MOST_WORKERS: usize = 8;
const MEMORY_LIMIT: usize = 512 << 20;

/// Code, and everything that it can see.
#[derive(Debug, Clone, Serialize)]
pub struct Snippet<'a> {
    pub source: &'a str,
    pub names: &'a Map<String, Value>,
    /// Microseconds since 1970. It also seeds `random`, so that a replay takes the same path.
    pub now: i64,
    /// An IANA name, such as `Europe/Berlin`.
    pub zone: &'a str,
    pub calls: Vec<EarlierCall<'a>>,
}

/// A call that the code asked for in an earlier evaluation, with its result.
#[derive(Debug, Clone, Serialize)]
pub struct EarlierCall<'a> {
    pub tool: &'a str,
    pub args: &'a Map<String, Value>,
    pub result: &'a Value,
}

/// How an evaluation ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Evaluation {
    Answer { truthy: bool, value: Value },
    NeedsTool { tool: String, args: Map<String, Value> },
}

/// Why code gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PythonError {
    #[error("{0}")]
    Raised(String),
    #[error("The code was stopped after {0:?}. Look for a loop that never ends.")]
    TooSlow(Duration),
    #[error("The code's answer is {0}. Return only what the procedure needs.")]
    PastLimit(String),
    #[error("The code's answer cannot be stored: {0}. Convert it on the last line.")]
    NotData(String),
    #[error("Python ended before the code gave an answer. Look for a call that exits, or one that uses much memory.")]
    Crashed,
    #[error(
        "This project has Python code, but Python 3.11 or later was not found. Install it, or set STEPWELL_PYTHON \
         to its path."
    )]
    NotInstalled,
    #[error("Python did not start ({0}). Set STEPWELL_PYTHON to a working CPython, 3.11 or later.")]
    DidNotStart(String),
}

/// How code is held in.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub deadline: Duration,
    /// False gives the stricter jail of a kernel without Landlock, in which no file opens at all.
    pub landlock: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(2), landlock: true }
    }
}

/// A pool of workers, each started when the others are busy.
pub struct Python {
    settings: Settings,
    executable: OnceCell<PathBuf>,
    idle: Mutex<Vec<Worker>>,
    places: Semaphore,
}

impl Default for Python {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Python {
    /// Starts nothing.
    pub fn new(settings: Settings) -> Self {
        Self { settings, executable: OnceCell::new(), idle: Mutex::default(), places: Semaphore::new(MOST_WORKERS) }
    }

    /// Evaluates `snippet` in a process that no other evaluation has used.
    pub async fn evaluate(&self, snippet: &Snippet<'_>) -> Result<Evaluation, PythonError> {
        self.submit(snippet, false).await
    }

    /// Reads `snippet` as [`Self::evaluate`] would, and does not run it.
    pub async fn parse(&self, snippet: &Snippet<'_>) -> Result<(), PythonError> {
        self.submit(snippet, true).await.map(drop)
    }

    async fn submit(&self, snippet: &Snippet<'_>, dry: bool) -> Result<Evaluation, PythonError> {
        #[derive(Serialize)]
        struct Job<'j> {
            #[serde(flatten)]
            snippet: &'j Snippet<'j>,
            dry: bool,
        }
        let mut job =
            serde_json::to_vec(&Job { snippet, dry }).map_err(|error| PythonError::Raised(error.to_string()))?;
        job.push(b'\n');
        match self.ask_a_worker(&job).await? {
            Reply::Answer { truthy, json } => {
                let value = serde_json::from_str(&json).map_err(|error| PythonError::NotData(error.to_string()))?;
                within_limits(&value).map(|()| Evaluation::Answer { truthy, value })
            }
            Reply::NeedsTool { tool, args } => {
                within_limits(&args.clone().into()).map(|()| Evaluation::NeedsTool { tool, args })
            }
            Reply::Error(message) => Err(PythonError::Raised(message)),
            Reply::Stopped(Stop::TooSlow) => Err(PythonError::TooSlow(self.settings.deadline)),
            Reply::Stopped(Stop::TooLarge) => Err(PythonError::PastLimit(limits::too_large())),
            Reply::Stopped(Stop::Crashed) | Reply::Ready => Err(PythonError::Crashed),
        }
    }

    async fn ask_a_worker(&self, job: &[u8]) -> Result<Reply, PythonError> {
        let _place = self.places.acquire().await;
        let idle = self.idle().pop();
        if let Some(worker) = idle {
            match self.ask(worker, job).await {
                // It may have died while idle. Code has no effects, so a second try is safe.
                Err(PythonError::Crashed) => {}
                reply => return reply,
            }
        }
        let executable = self.executable.get_or_try_init(interpreter::find).await?;
        self.ask(Worker::start(executable, self.settings).await?, job).await
    }

    async fn ask(&self, mut worker: Worker, job: &[u8]) -> Result<Reply, PythonError> {
        let reply = worker.evaluate(job, self.settings.deadline).await?;
        // Without `fork`, a worker serves one job.
        if cfg!(unix) {
            self.idle().push(worker);
        }
        Ok(reply)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn within_limits(value: &Value) -> Result<(), PythonError> {
    limits::check(value).map_err(PythonError::PastLimit)
}
