//! The `--db` option.

use std::{env, fs, path::Path};

use anyhow::Result;
use stepwell_runtime::{Parts, Release, Runtime};
use stepwell_store::{Address, Store};

use super::models;
use crate::exit::usage;

const STATE_FOLDER: &str = ".stepwell";
/// Unlike an option, it does not show a password to the machine's other users.
const VARIABLE: &str = "STEPWELL_DB";

#[derive(clap::Args)]
pub struct Database {
    /// A SQLite file, or postgres://USER:PASSWORD@HOST/NAME
    /// [default: $STEPWELL_DB (not for demo), or DIR/.stepwell/stepwell.db]
    #[arg(long, value_name = "PATH_OR_URL")]
    db: Option<String>,
}

impl Database {
    pub fn address(&self, dir: &Path) -> Result<Address> {
        match self.db.clone().or_else(|| env::var(VARIABLE).ok().filter(|text| !text.is_empty())) {
            Some(text) => address(&text),
            None => Ok(Address::File(dir.join(STATE_FOLDER).join("stepwell.db"))),
        }
    }

    /// Whether there is one without a project's folder being named.
    pub fn is_here(&self) -> Result<bool> {
        Ok(if let Address::File(path) = self.address(Path::new("."))? { path.exists() } else { true })
    }

    /// Without `--db`, this file beside the usual one.
    pub fn or_named(self, name: &str) -> Self {
        Self { db: self.db.or_else(|| Some(format!("./{STATE_FOLDER}/{name}"))) }
    }

    /// The demo's sample conversations must not end up in the database that the environment names.
    pub fn or_here(self) -> Self {
        if env::var_os(VARIABLE).is_some() { self.or_named("stepwell.db") } else { self }
    }

    /// What a later command needs to find the same database, but for a password.
    pub fn as_option(&self) -> String {
        let address = self.db.as_deref().and_then(|text| text.parse::<Address>().ok());
        address.map(|address| format!(" --db {:?}", address.to_string())).unwrap_or_default()
    }

    pub async fn existing(&self, dir: &Path) -> Result<Store> {
        Ok(Store::connect_existing(&self.address(dir)?).await?)
    }

    /// Makes the database if there is none.
    pub async fn runtime(&self, dir: &Path, release: Release) -> Result<Runtime> {
        let (address, state) = (self.address(dir)?, dir.join(STATE_FOLDER));
        let (store, ignore) = (Store::connect(&address).await?, state.join(".gitignore"));
        if matches!(address, Address::File(path) if path.starts_with(state)) && !ignore.exists() {
            fs::write(ignore, "# Customers' conversations do not belong in version control.\n*\n")?;
        }
        Ok(Runtime::new(Parts::real(store, models()), release).await?)
    }
}

/// Parsed here and not by clap, which would repeat a wrong address with its password.
pub fn address(text: &str) -> Result<Address> {
    let address = text.parse().map_err(usage)?;
    if matches!(address, Address::Postgres(_)) {
        stepwell_net::secrets::remember(VARIABLE, text);
    }
    Ok(address)
}
