//! From the text of a project's files to a [`Project`].

mod layout;

pub use layout::is_source;

use crate::{Diagnostic, Project, Sources};

/// With errors, the project is as much as could be read, and must not be run.
#[derive(Debug, Clone)]
pub struct Compiled {
    pub project: Project,
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn compile(_sources: &Sources) -> Compiled {
    let diagnostics = vec![Diagnostic::error("procedures", 0..0, "Reading projects is not implemented yet.")];
    Compiled { project: Project::default(), diagnostics }
}
