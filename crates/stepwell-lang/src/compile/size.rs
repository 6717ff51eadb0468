//! How large a project may be.

use super::layout::{Role, role};
use crate::Diagnostic;

const MOST_FILES: usize = 100_000;
const MOST_BYTES: usize = 256 << 20;
/// Working out their locks costs the square of their number.
const MOST_AGENTS: usize = 1000;

/// A count of sources, so that whoever gathers them can stop in time.
#[derive(Debug, Default)]
pub struct ProjectSize {
    files: usize,
    bytes: usize,
    agents: usize,
}

impl ProjectSize {
    /// Fails once the project is too large.
    pub fn add(&mut self, path: &str, text: &str) -> Result<(), Diagnostic> {
        self.files += 1;
        self.bytes += text.len();
        self.agents += usize::from(matches!(role(path), Some(Role::Agent(_))));
        if self.files <= MOST_FILES && self.bytes <= MOST_BYTES && self.agents <= MOST_AGENTS {
            return Ok(());
        }
        let most = format!("{MOST_FILES} files, {MOST_AGENTS} agents and {} MiB", MOST_BYTES >> 20);
        let error =
            Diagnostic::error(path, 0..0, format!("A project can have at most {most}, and this file is past that."));
        Err(error.fix("Remove what is not used, or split the project."))
    }
}
