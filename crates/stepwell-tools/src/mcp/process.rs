//! A server's process, which sees little of Stepwell's environment and does not outlive it.

use std::collections::BTreeMap;
use std::process::Stdio;

use stepwell_net::secrets;
use tokio::process::{Child, Command};

/// What programs need to find their own files. The last six are for Windows.
#[rustfmt::skip]
const INHERITED: [&str; 13] = [
    "PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR",
    "SYSTEMROOT", "PATHEXT", "TEMP", "APPDATA", "LOCALAPPDATA", "USERPROFILE",
];

/// Dropping it ends the server.
pub(super) struct Process {
    pub server: Child,
    _warden: Option<Child>,
}

impl Process {
    pub fn start(program: &str, args: &[String], env: &BTreeMap<String, String>) -> Result<Self, String> {
        let expand = |text| secrets::expand(text).map_err(|error| error.to_string());
        let mut command = bare(&expand(program)?);
        for arg in args {
            command.arg(expand(arg)?);
        }
        for (name, value) in env {
            command.env(name, expand(value)?);
        }
        let warden = warden(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(warden.is_none());
        let server = command.spawn().map_err(|error| {
            format!("The MCP server `{program}` could not be started: {error}. Check the tool's command.")
        })?;
        Ok(Self { server, _warden: warden })
    }
}

fn bare(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command
}

/// Starts the leader of a new process group, and has `server` join it. Once its input closes, which happens even when
/// Stepwell is killed, it gives the group a second to end and then ends it, with whatever the server started.
#[cfg(unix)]
fn warden(server: &mut Command) -> Option<Child> {
    const SCRIPT: &str = "trap '' TERM; read _; sleep 1; kill -s TERM 0; sleep 2; kill -s KILL 0";
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "stepwell-mcp-warden"]).env_clear().current_dir("/").process_group(0);
    let warden = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    server.process_group(warden.id()?.try_into().ok()?);
    Some(warden)
}

#[cfg(not(unix))]
fn warden(_: &mut Command) -> Option<Child> {
    None
}
