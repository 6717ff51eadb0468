//! A folder and a server, compared three-way: each against what they last had in common.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use stepwell_server::sources::check_path;

use super::{
    disk::{self, Common, Record, hash},
    remote::{Remote, Source},
};
use crate::{exit::usage, folder::Folder};

/// How far back a folder without a record is looked for among a file's versions.
const VERSIONS_SEARCHED: usize = 20;

#[derive(clap::Args)]
pub struct Sides {
    #[command(flatten)]
    pub folder: Folder,
    /// The server's address
    #[arg(long, value_name = "URL")]
    server: String,
    /// An API key [default: STEPWELL_API_KEY]
    #[arg(long)]
    key: Option<String>,
    /// Settle a conflict at this path: push keeps the folder's text, and pull the server's. It can be repeated
    #[arg(long, value_name = "PATH")]
    overwrite: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    InStep,
    ChangedInFolder,
    ChangedOnServer,
    Conflict,
    /// The server hides a key in it from this API key, so the two cannot be compared.
    NeedsAdmin,
    /// Not every system could hold a file of this name.
    BadPath,
    Pushed,
    Pulled,
}

pub struct File {
    pub path: String,
    pub standing: Standing,
    /// `--overwrite` names it.
    is_chosen: bool,
    pub in_folder: Option<String>,
    /// It has its text unless the record shows that it is unchanged.
    pub on_server: Option<Source>,
}

pub struct Compared {
    pub remote: Remote,
    pub files: Vec<File>,
    record: Record,
}

impl Sides {
    /// A conflict at a path of `--overwrite` gets the standing `settled`.
    pub async fn compare(&self, settled: Standing) -> Result<Compared> {
        let remote = Remote::new(&self.server, self.key.clone())?;
        let (mut in_folder, record) = (disk::files(&self.folder)?, disk::record(&self.folder.dir)?);
        let common = record.get(remote.url.as_str()).cloned().unwrap_or_default();
        let mut listed: BTreeMap<_, _> = remote.sources().await?.into_iter().map(|it| (it.path.clone(), it)).collect();
        let paths: BTreeSet<String> = in_folder.keys().chain(listed.keys()).chain(common.keys()).cloned().collect();
        let overwrite: Vec<&str> = self.overwrite.iter().map(|path| path.trim_start_matches("./")).collect();
        if let Some(unknown) = overwrite.iter().find(|path| !paths.contains(**path)) {
            return Err(usage(format!("Neither side has {unknown}. Give --overwrite the path within the project.")));
        }
        let mut files = Vec::new();
        for path in paths {
            let (in_folder, on_server) = (in_folder.remove(&path), listed.remove(&path));
            let is_chosen = overwrite.contains(&path.as_str());
            let mut file = File { standing: Standing::BadPath, is_chosen, in_folder, on_server, path };
            if check_path(&file.path).is_ok() {
                file.standing = match file.compare(&remote, common.get(&file.path)).await? {
                    Standing::Conflict if is_chosen => settled,
                    standing => standing,
                };
            }
            files.push(file);
        }
        Ok(Compared { remote, files, record })
    }
}

impl File {
    async fn compare(&mut self, remote: &Remote, common: Option<&Common>) -> Result<Standing> {
        let ours = self.in_folder.as_deref().map(hash);
        let is_listed =
            |it: &&Common| self.on_server.as_ref().is_some_and(|on| (on.version, &on.at) == (it.version, &it.at));
        if let Some(unchanged) = common.filter(is_listed) {
            let is_same = ours.as_ref() == Some(&unchanged.hash);
            return Ok(if is_same { Standing::InStep } else { Standing::ChangedInFolder });
        }
        self.on_server = remote.read(&self.path, None).await?;
        let (theirs, base) = match (&self.on_server, common) {
            (Some(source), _) if source.hides_keys => return Ok(Standing::NeedsAdmin),
            // Whatever the record says, a server that has never had the file has not deleted it.
            (None, _) => (None, None),
            (Some(source), _) if ours == hash_of(source) => return Ok(Standing::InStep),
            (Some(source), Some(common)) => (hash_of(source), Some(common.hash.clone())),
            (Some(source), None) => (hash_of(source), first_base(remote, source, &ours).await?),
        };
        Ok(match (ours == base, theirs == base) {
            (true, true) => Standing::InStep,
            (true, false) => Standing::ChangedOnServer,
            (false, true) => Standing::ChangedInFolder,
            (false, false) => Standing::Conflict,
        })
    }
}

/// Without a record, the folder is taken to descend from what the server imported, unless it is older than that.
async fn first_base(remote: &Remote, source: &Source, ours: &Option<String>) -> Result<Option<String>> {
    let mut imported = None;
    let newest = source.imported.filter(|_| ours.is_some()).unwrap_or_default();
    for version in (1..=newest).rev().take(VERSIONS_SEARCHED) {
        let earlier = remote.read(&source.path, Some(version)).await?.as_ref().and_then(hash_of);
        if earlier == *ours {
            return Ok(earlier);
        }
        imported.get_or_insert(earlier);
    }
    Ok(imported.flatten())
}

fn hash_of(source: &Source) -> Option<String> {
    source.text.as_deref().filter(|_| !source.deleted).map(hash)
}

/// The files of this standing. While there is a conflict, only those that `--overwrite` names.
pub fn due(files: &mut [File], standing: Standing) -> Vec<&mut File> {
    let is_clear = files.iter().all(|file| file.standing != Standing::Conflict);
    files.iter_mut().filter(|file| file.standing == standing && (is_clear || file.is_chosen)).collect()
}

impl Standing {
    pub fn is_shared(self) -> bool {
        matches!(self, Self::InStep | Self::Pushed | Self::Pulled)
    }
}

impl Compared {
    /// Records what the two sides have in common now.
    pub fn remember(&mut self, folder: &Folder) -> Result<()> {
        let common = self.record.entry(self.remote.url.to_string()).or_default();
        for file in self.files.iter().filter(|file| file.standing.is_shared()) {
            match (&file.in_folder, &file.on_server) {
                (Some(text), Some(Source { version, at, .. })) => {
                    common.insert(file.path.clone(), Common { version: *version, at: at.clone(), hash: hash(text) })
                }
                _ => common.remove(&file.path),
            };
        }
        disk::keep(&folder.dir, &self.record)
    }
}
