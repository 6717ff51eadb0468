//! Finding the system's Python.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::PythonError;

const USUAL_NAMES: [&str; 6] = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python"];
const PROBE: &str = "import sys; assert sys.version_info >= (3, 11); print(sys.executable)";
const PROBE_TIMEOUT: Duration = Duration::from_secs(20);

/// The interpreter itself: a version manager's shim would not work in a cleared environment.
pub(super) async fn find() -> Result<PathBuf, PythonError> {
    let chosen = std::env::var_os("STEPWELL_PYTHON").filter(|name| !name.is_empty());
    for name in chosen.map_or_else(|| USUAL_NAMES.map(OsString::from).to_vec(), |name| vec![name]) {
        if let Some(executable) = probe(&name).await {
            return Ok(executable);
        }
    }
    Err(PythonError::NotInstalled)
}

async fn probe(name: &OsStr) -> Option<PathBuf> {
    let mut command = Command::new(name);
    command.args(["-I", "-S", "-X", "utf8", "-c", PROBE]).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(PROBE_TIMEOUT, command.output()).await.ok()?.ok()?;
    let executable = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    executable.is_file().then_some(executable)
}
