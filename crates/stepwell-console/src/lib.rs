//! The console's built files, inside the binary.

use std::{borrow::Cow, env, fs, path::Path};

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// A built file by its path. `STEPWELL_CONSOLE_DIR` names a folder to read in place of the built-in files, so that
/// work on the console needs no Rust build.
pub fn file(path: &str) -> Option<Cow<'static, [u8]>> {
    let Some(folder) = env::var_os("STEPWELL_CONSOLE_DIR") else {
        return FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| Cow::Borrowed(*bytes));
    };
    let stays_inside =
        path.split(['/', '\\']).all(|part| !part.is_empty() && !part.starts_with('.') && !part.contains(':'));
    stays_inside.then(|| fs::read(Path::new(&folder).join(path)).ok()).flatten().map(Cow::Owned)
}
