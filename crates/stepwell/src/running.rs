//! Putting a store, the models and a release together.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use stepwell_lang::Project;
use stepwell_model::{Model, Models};
use stepwell_runtime::{Parts, Release, Runtime};
use stepwell_store::Store;

use crate::{exit::usage, local::ThisMachine, output};

const STATE_FOLDER: &str = ".stepwell";

#[derive(clap::Args)]
pub struct Database {
    /// The SQLite file that holds the conversations [default: DIR/.stepwell/stepwell.db]
    #[arg(long, value_name = "PATH")]
    db: Option<PathBuf>,
}

impl Database {
    pub fn path(&self, dir: &Path) -> Result<PathBuf> {
        let Some(path) = &self.db else { return Ok(dir.join(STATE_FOLDER).join("stepwell.db")) };
        // The address is not repeated, because it may hold a password.
        match path.to_str().and_then(|text| text.split_once("://")) {
            None => Ok(path.clone()),
            Some(("sqlite", path)) => Ok(path.into()),
            Some(_) => Err(usage("--db takes the path of a SQLite file. No other database is supported.")),
        }
    }

    /// Without `--db`, this file beside the usual one.
    pub fn or_named(self, name: &str) -> Self {
        Self { db: self.db.or_else(|| Some(Path::new(".").join(STATE_FOLDER).join(name))) }
    }

    /// What a later command needs to find the same database.
    pub fn as_option(&self) -> String {
        self.db.as_ref().map(|path| format!(" --db {path:?}")).unwrap_or_default()
    }

    /// Makes the database if there is none.
    pub async fn runtime(&self, dir: &Path, release: Release) -> Result<Runtime> {
        let (path, state) = (self.path(dir)?, dir.join(STATE_FOLDER));
        let (store, ignore) = (Store::open(&path)?, state.join(".gitignore"));
        if path.starts_with(state) && !ignore.exists() {
            fs::write(ignore, "# Customers' conversations do not belong in version control.\n*\n")?;
        }
        Ok(Runtime::new(Parts::real(store, models()), release).await?)
    }
}

/// Nothing is downloaded or loaded until a turn needs it.
pub fn models() -> Arc<dyn Model> {
    Arc::new(Models::new(Arc::new(ThisMachine::default())))
}

pub fn name_model(project: &Project) {
    let model = Models::describe(project);
    output::aside(format_args!("Model: {}.", model.text));
    if model.embedded {
        output::aside(
            "It is small, and meant for trying Stepwell. For real customers, set `models` in stepwell.yaml, \
             or ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.",
        );
    }
}

/// Gets the download and the loading done before the first message. Steps that need no model work without one.
pub async fn warm(runtime: &Runtime) {
    let project = runtime.live().project;
    if Models::describe(&project).embedded {
        output::aside("Getting the model ready. The first time, this downloads it.");
    }
    if let Err(error) = runtime.parts().model.warm(&project).await {
        output::aside(format_args!(
            "warning: The model is not ready, so a turn that needs it may go to staff. {error}"
        ));
    }
}
