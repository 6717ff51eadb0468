//! Where one model's quantised weights and prefixes are kept. Several processes may share it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::Error;

/// Raise this when a file's layout or the arithmetic changes, so that older files are made again.
const FORMAT: u32 = 1;

pub(crate) struct Folder {
    path: PathBuf,
    /// Starts the name of each file, and changes whenever the model does.
    edition: String,
}

pub(crate) fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))[..24].to_owned()
}

impl Folder {
    pub fn open(cache: &Path, source: &Path, config: &impl std::fmt::Debug) -> Result<Self, Error> {
        let source = source.canonicalize().map_err(Error::disk(source))?;
        let metadata = source.metadata().map_err(Error::disk(&source))?;
        let path = cache.join("prepared").join(fingerprint(source.as_os_str().as_encoded_bytes()));
        fs::create_dir_all(&path).map_err(Error::disk(&path))?;
        let edition = fingerprint(format!("{:?}", (FORMAT, metadata.len(), metadata.modified().ok(), config)));
        Ok(Self { path, edition })
    }

    pub fn file(&self, name: &str, extension: &str) -> PathBuf {
        self.path.join(format!("{}-{name}.{extension}", self.edition))
    }

    /// Makes a file unless it is there with the right size.
    pub fn ensure(&self, path: &Path, size: usize, fill: impl Fill) -> Result<(), Error> {
        let ready = || path.metadata().is_ok_and(|file| file.len() == size as u64);
        if ready() {
            return Ok(());
        }
        let _lock = self.lock()?;
        // Another process may have made it while this one waited.
        if ready() { Ok(()) } else { self.write_locked(path, fill) }
    }

    pub fn write(&self, path: &Path, fill: impl Fill) -> Result<(), Error> {
        let _lock = self.lock()?;
        self.write_locked(path, fill)
    }

    /// The system releases the lock when its process ends, however it ends.
    fn lock(&self) -> Result<File, Error> {
        let path = self.path.join("lock");
        File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(Error::disk(&path))
    }

    /// A file appears whole or not at all. The next write reuses what an interrupted one left behind.
    fn write_locked(&self, path: &Path, fill: impl Fill) -> Result<(), Error> {
        let partial = self.path.join("partial");
        let mut file = File::create(&partial).map_err(Error::disk(&partial))?;
        let written = fill(&mut file)
            .and_then(|()| file.sync_all().and_then(|()| fs::rename(&partial, path)).map_err(Error::disk(path)));
        if written.is_err() {
            fs::remove_file(&partial).ok();
        }
        written
    }

    /// Deletes the files of earlier editions, and the least recently used prefixes past `limit` bytes.
    pub fn tidy(&self, limit: u64) {
        let mut prefixes = Vec::new();
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            let Some(extension) = path.extension() else { continue };
            if !entry.file_name().as_encoded_bytes().starts_with(self.edition.as_bytes()) {
                fs::remove_file(&path).ok();
            } else if extension == "kv" {
                prefixes.push((metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), metadata.len(), path));
            }
        }
        prefixes.sort();
        let mut total = 0;
        for (_, size, path) in prefixes.iter().rev() {
            total += size;
            if total > limit {
                fs::remove_file(path).ok();
            }
        }
    }
}

/// Writes a new file's content.
pub(crate) trait Fill: FnOnce(&mut File) -> Result<(), Error> {}
impl<F: FnOnce(&mut File) -> Result<(), Error>> Fill for F {}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn folder(cache: &Path, config: &str) -> Folder {
        Folder::open(cache, Path::new("Cargo.toml"), &config).unwrap()
    }

    fn four_bytes(file: &mut File) -> Result<(), Error> {
        file.write_all(b"four").map_err(Error::stopped)
    }

    #[test]
    fn racing_first_runs_make_one_whole_file_over_what_a_crash_left() {
        let cache = tempfile::tempdir().unwrap();
        let path = folder(cache.path(), "a").file("weights", "q8");
        fs::write(path.with_file_name("partial"), "half of a long file").unwrap();
        fs::write(&path, "cut").unwrap();
        let made = AtomicUsize::new(0);
        let fill = |file: &mut File| {
            made.fetch_add(1, Ordering::SeqCst);
            four_bytes(file)
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| folder(cache.path(), "a").ensure(&path, 4, fill).unwrap());
            }
        });
        assert_eq!((made.into_inner(), fs::read(&path).unwrap()), (1, b"four".to_vec()));
    }

    #[test]
    fn tidying_keeps_the_weights_and_the_newest_prefixes() {
        let cache = tempfile::tempdir().unwrap();
        let (old, new) = (folder(cache.path(), "a"), folder(cache.path(), "b"));
        let files = [old.file("w", "q8"), new.file("w", "q8"), new.file("2", "kv"), new.file("1", "kv")];
        for (age, path) in (0..).zip(&files) {
            new.write(path, four_bytes).unwrap();
            let used = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(age);
            File::options().append(true).open(path).unwrap().set_modified(used).unwrap();
        }
        new.tidy(7);
        assert_eq!(files.map(|path| path.exists()), [false, true, false, true]);
    }
}
