//! What is enforced in code, and what is left to the model.

use std::fmt;

use serde::Serialize;

use crate::{Project, Sources};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Explanation {
    /// Flows, then checklists. Empty if nothing has the id that was asked for.
    pub procedures: Vec<String>,
}

impl Explanation {
    pub fn is_empty(&self) -> bool {
        self.procedures.is_empty()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Not implemented yet.")
    }
}

/// Explains the flow, checklist or agent with this id, or all of them.
pub fn explain(_project: &Project, _sources: &Sources, _id: Option<&str>) -> Explanation {
    Explanation::default()
}

/// One Mermaid flowchart of the flow, checklist or agent with this id, or of all of them.
pub fn mermaid<'a>(_project: &Project, _id: impl Into<Option<&'a str>>) -> String {
    String::new()
}
