//! What the author accepts or declines.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// Counted from 1.
    pub id: usize,
    pub kind: Kind,
    /// What accepting it does.
    pub why: String,
    pub before: String,
    pub after: String,
    /// Earlier changes, without which this one is left out.
    pub needs: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Title,
    Numbering,
    Jump,
    Branch,
    Tool,
    Limit,
    Checkpoint,
    Handoff,
    Stop,
    Rule,
}

/// Those of `accepted` that have all they need.
pub(crate) fn in_effect(changes: &[Change], accepted: &[usize]) -> BTreeSet<usize> {
    let mut ids = BTreeSet::new();
    let accepted: BTreeSet<_> = accepted.iter().collect();
    for change in changes.iter().filter(|change| accepted.contains(&change.id)) {
        if change.needs.iter().all(|need| ids.contains(need)) {
            ids.insert(change.id);
        }
    }
    ids
}
