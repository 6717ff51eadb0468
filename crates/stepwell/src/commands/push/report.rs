//! What a push or a pull did, and what it left.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::sides::{Compared, Standing};

const HOW_TO_SETTLE: &str = "Neither side of a conflict was overwritten, and the other changes wait. Settle each one:
  keep the folder's text   stepwell push --overwrite PATH
  keep the server's text   stepwell pull --overwrite PATH
  keep both                commit, pull with --overwrite PATH, merge in git, and push";

#[derive(Serialize)]
pub struct Report {
    /// Those that were not in step.
    files: Vec<Line>,
    /// The release that `--publish` left live.
    pub release: Option<u32>,
    /// The errors that kept it from publishing.
    pub diagnostics: Vec<Value>,
}

#[derive(Serialize)]
struct Line {
    path: String,
    status: Standing,
    /// The server's latest.
    version: Option<u32>,
    deleted: bool,
}

impl Report {
    pub fn of(compared: &Compared) -> Self {
        let changed = compared.files.iter().filter(|file| file.standing != Standing::InStep);
        let files = changed.map(|file| Line {
            path: file.path.clone(),
            status: file.standing,
            version: file.on_server.as_ref().map(|source| source.version),
            deleted: file.on_server.as_ref().is_some_and(|source| source.deleted),
        });
        Self { files: files.collect(), release: None, diagnostics: Vec::new() }
    }

    pub fn is_fine(&self) -> bool {
        let is_stuck =
            |line: &Line| matches!(line.status, Standing::Conflict | Standing::NeedsAdmin | Standing::BadPath);
        self.diagnostics.is_empty() && !self.files.iter().any(is_stuck)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = format!("{}version {}", if self.deleted { "deleted in " } else { "" }, self.version.unwrap_or(0));
        let (label, reason) = match self.status {
            Standing::InStep => ("same", &*version),
            Standing::Pushed => ("pushed", &*version),
            Standing::Pulled => ("pulled", &*version),
            Standing::ChangedInFolder => ("to push", "changed in the folder"),
            Standing::ChangedOnServer => ("to pull", "changed on the server"),
            Standing::Conflict => ("CONFLICT", "changed in the folder and on the server"),
            Standing::NeedsAdmin => ("SKIPPED", "it holds a key; use an admin's API key, or write the key as ${NAME}"),
            Standing::BadPath => ("SKIPPED", "a project's file cannot have this name; rename it"),
        };
        write!(f, "{label:<9}{} ({reason})", self.path)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = |status| self.files.iter().any(|line| line.status == status);
        let error = |found: &Value| {
            let text = |key: &str| found[key].as_str().unwrap_or_default().to_owned();
            format!("{}:{}: {} {}", text("file"), found["line"], text("message"), text("fix"))
        };
        let ending = match self.release {
            Some(number) => Some(format!("Release {number} is live.")),
            None if has(Standing::Conflict) => Some(HOW_TO_SETTLE.to_owned()),
            None if !self.diagnostics.is_empty() => {
                Some("The drafts are saved, but errors keep them from going live.".into())
            }
            None if has(Standing::Pushed) => {
                Some("These are drafts. Publish them in the console, or add --publish.".into())
            }
            None => self.files.is_empty().then(|| "The folder and the server are in step.".to_owned()),
        };
        let lines = self.files.iter().map(Line::to_string).chain(self.diagnostics.iter().map(error)).chain(ending);
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
