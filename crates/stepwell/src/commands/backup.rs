//! `stepwell backup`, `restore` and `move`

use std::path::PathBuf;

use anyhow::anyhow;
use serde_json::json;
use stepwell_store::{
    StoreError,
    copy::{self, Copied},
};

use crate::{
    exit::{Outcome, fine_if},
    folder::Folder,
    output,
    running::{Database, address},
};

/// A project's database, and how to report on it.
#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    database: Database,
    /// Print {"conversations", "to"}
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Backup {
    #[command(flatten)]
    common: Common,
    /// The file to write. It must not exist
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
}

#[derive(clap::Args)]
pub struct Restore {
    #[command(flatten)]
    common: Common,
    /// A file that `stepwell backup` wrote
    #[arg(long, value_name = "FILE")]
    from: PathBuf,
    /// Throw away what the database holds now
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    common: Common,
    /// The empty database to fill
    #[arg(long, value_name = "URL")]
    to: String,
}

impl Backup {
    pub async fn run(self) -> Outcome {
        let (from, place) = (self.common.database.address(&self.common.folder.dir)?, self.to.display().to_string());
        self.common.copy(place, "Give a new file's name.", move || copy::backup(&from, &self.to)).await
    }
}

impl Restore {
    pub async fn run(self) -> Outcome {
        let to = self.common.database.address(&self.common.folder.dir)?;
        let advice = "Name an empty database with --db, or throw this one's data away with --replace.";
        self.common.copy(to.to_string(), advice, move || copy::restore(&self.from, &to, self.replace)).await
    }
}

impl Move {
    pub async fn run(self) -> Outcome {
        let (from, to) = (self.common.database.address(&self.common.folder.dir)?, address(&self.to)?);
        let advice = "Name a database that Stepwell has not served yet.";
        self.common.copy(to.to_string(), advice, move || copy::relocate(&from, &to)).await
    }
}

impl Common {
    /// `advice` is for a target that is not empty.
    async fn copy(
        self,
        to: String,
        advice: &str,
        work: impl FnOnce() -> Result<Copied, StoreError> + Send + 'static,
    ) -> Outcome {
        let Copied { conversations } = match tokio::task::spawn_blocking(work).await? {
            Err(error @ StoreError::Occupied { .. }) => return Err(anyhow!("{error} {advice}")),
            copied => copied?,
        };
        if self.json {
            output::json(&json!({"conversations": conversations, "to": to}));
        } else {
            output::line(format_args!("{to} now holds {}.", output::count(conversations as usize, "conversation")));
        }
        fine_if(true)
    }
}
