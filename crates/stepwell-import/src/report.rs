//! What an import did, and what is left for its author to do.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: Vec<Added>,
    /// Names that the file has already. Their tools are left as they are.
    pub kept: Vec<String>,
    pub skipped: Vec<Skipped>,
    /// The environment variables that the new tools read, each with what it is to hold, if that is known.
    pub variables: BTreeMap<String, String>,
    /// What goes at the end of the file.
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Added {
    pub name: String,
    pub from: String,
    pub writes: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub from: String,
    pub reason: String,
}

impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Added { name, from, writes, notes } in &self.added {
            let origin = if from == name { String::new() } else { format!(" ({from})") };
            writeln!(f, "{} {name}{origin}", if *writes { "write  " } else { "read   " })?;
            notes.iter().try_for_each(|note| writeln!(f, "          {note}"))?;
        }
        for name in &self.kept {
            writeln!(f, "kept    {name}: the project has a tool of this name")?;
        }
        for Skipped { from, reason } in &self.skipped {
            writeln!(f, "skipped {from}: {reason}")?;
        }
        if !self.variables.is_empty() {
            writeln!(f, "\nSet these in the environment where Stepwell runs:")?;
        }
        for (name, hint) in &self.variables {
            writeln!(f, "  {name}{}{hint}", if hint.is_empty() { "" } else { ": " })?;
        }
        if self.added.iter().any(|tool| tool.writes) {
            writeln!(
                f,
                "\nThe writes have no guards yet. Give each its `with`, `limit`, `gates` or `confirm` before a"
            )?;
            writeln!(f, "procedure names it, or `effect: read` if it changes nothing.")?;
        }
        Ok(())
    }
}
