//! The folder's side: its files, and the record of what it last had in common with each server.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use stepwell_lang::Sources;

use crate::folder::{self, Folder, yaml_files};

const RECORD: &str = ".stepwell/sync.json";
const IGNORE: &str = ".stepwell/.gitignore";

/// A version that both sides had. With its time, it is told from the same number in another database.
#[derive(Clone, Serialize, Deserialize)]
pub struct Common {
    pub version: u32,
    pub at: String,
    pub hash: String,
}

/// By server, and then by path.
pub type Record = BTreeMap<String, BTreeMap<String, Common>>;

/// Git and editors change line endings and byte order marks unasked, so those are no change.
pub fn hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}

pub fn files(folder: &Folder) -> Result<Sources> {
    let sources = folder.check()?.release.sources;
    let scenarios = yaml_files(&folder.tests()).into_iter().map(|path| folder.name_of(&path));
    // Read again, because `check` takes a file that it cannot read for an empty one.
    let read = |name: String| match folder::read(&folder.dir.join(&name), &name) {
        Ok(text) => Ok((name, text)),
        Err(cause) => Err(anyhow!("{} {}", cause.message, cause.fix.unwrap_or_default())),
    };
    sources.keys().cloned().chain(scenarios).map(read).collect()
}

pub fn record(dir: &Path) -> Result<Record> {
    let unreadable = || format!("{RECORD} cannot be read. Delete it, and run this again.");
    match fs::read(dir.join(RECORD)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Record::new()),
        bytes => serde_json::from_slice(&bytes.with_context(unreadable)?).with_context(unreadable),
    }
}

pub fn keep(dir: &Path, record: &Record) -> Result<()> {
    if !dir.join(IGNORE).exists() {
        write(dir, IGNORE, Some("*\n"))?;
    }
    write(dir, RECORD, Some(&serde_json::to_string_pretty(record)?))
}

/// Where `name` is, unless a link on the way could lead out of `dir`.
pub fn inside(dir: &Path, name: &str) -> Result<PathBuf> {
    name.split('/').try_fold(dir.to_owned(), |above, part| match above.join(part) {
        link if link.is_symlink() => bail!("{} is a link, so {name} is not written. Replace the link.", link.display()),
        path => Ok(path),
    })
}

/// The file is whole at every moment. Without text, it is removed.
pub fn write(dir: &Path, name: &str, text: Option<&str>) -> Result<()> {
    let path = inside(dir, name)?;
    let replace = |text| {
        let unfinished = path.with_file_name(format!(".pull-{}.tmp", std::process::id()));
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        let mut file = fs::File::create_new(&unfinished)?;
        let written = fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()));
        let written = written.and_then(|()| io::Write::write_all(&mut file, text));
        written.and_then(|()| fs::rename(&unfinished, &path)).inspect_err(|_| _ = fs::remove_file(&unfinished))
    };
    let done = text.map(str::as_bytes).map_or_else(|| fs::remove_file(&path), replace);
    done.map_err(|error| anyhow!("{} cannot be written: {error}.", path.display()))
}
