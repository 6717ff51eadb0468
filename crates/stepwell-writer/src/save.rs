//! Puts a result on disk whole or not at all. Nothing else in this crate touches a file.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

use crate::Refusal;

/// Never overwrites.
pub fn create(path: &Path, text: &str) -> Result<(), Refusal> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        staged(path, text)?.persist_noclobber(path).map_err(|failed| failed.error)
    };
    write().map(drop).map_err(|error| failure(path, &error))
}

/// Replaces the file only if it still holds `old`. It keeps its permissions, and a link stays a link.
pub fn replace(path: &Path, old: &str, new: &str) -> Result<(), Refusal> {
    let write = || {
        let path = fs::canonicalize(path)?;
        let permissions = fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let file = staged(&path, new)?;
        file.as_file().set_permissions(permissions)?;
        if fs::read_to_string(&path)? != old {
            return Err(io::Error::other("it was edited in the meantime, so try again"));
        }
        file.persist(path).map_err(|failed| failed.error)
    };
    write().map(drop).map_err(|error| failure(path, &error))
}

/// Hidden, beside `path`, and with the permissions of any new file.
fn staged(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn failure(path: &Path, error: &io::Error) -> Refusal {
    Refusal(format!("{} was not written: {error}.", path.display()))
}
