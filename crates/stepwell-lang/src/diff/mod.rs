//! What a change does: the parts that differ in meaning, what they reach, and the protections that are lost.

mod changes;
mod definitions;
mod facets;
mod formula;
mod held;
mod losses;
mod steps;
mod text;

use std::{collections::BTreeSet, fmt};

use serde::Serialize;
pub use text::{Hunk, Line, Row, text_diff};

use crate::{
    Path, Place, Project, Sources,
    explain::one_line,
    proof::{Analysis, Graph, Places},
    text::joined,
};

/// Of a longer list of names, the rest are counted.
const MOST_NAMES: usize = 12;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub protections_lost: Vec<Loss>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// `settings`, `tool`, `procedure`, `agent`, `checklist` or `article`.
    pub subject: &'static str,
    pub id: String,
    pub edit: Edit,
    /// The keys that differ, apart from the steps.
    pub what: Vec<&'static str>,
    pub steps: Vec<StepChange>,
    pub reaches: Reach,
}

#[derive(Debug, Clone, Serialize)]
pub struct StepChange {
    pub edit: Edit,
    pub what: Vec<&'static str>,
    /// In the old version for a removed step, and else in the new.
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Reach {
    /// Those that use what changed, directly or through others.
    pub procedures: BTreeSet<String>,
    /// Those that can follow it.
    pub writes: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    /// The kind of the guard, or `unguarded`, `audience`, `schema`, `effect`, `repeatable`, `anytime`, `evidence` or `mask`.
    pub kind: &'static str,
    pub tool: Option<String>,
    pub message: String,
    /// The call, in the new version.
    pub place: Option<Place>,
    /// A shortest path that goes without the guard.
    pub path: Option<Path>,
}

/// Both projects must be free of errors.
pub fn diff(old: &Project, old_sources: &Sources, new: &Project, new_sources: &Sources) -> Diff {
    let graphs = (Graph::of(old), Graph::of(new));
    let [old_ways, new_ways] = Analysis::way_by_way([&graphs.0, &graphs.1]);
    let (before, after) = (Version::of(old_ways, old_sources), Version::of(new_ways, new_sources));
    let mut protections_lost = definitions::losses(old, new);
    protections_lost.extend(lost_masks(old, new));
    protections_lost.extend(losses::of_calls(&before, &after));
    Diff { changes: changes::find(&before, &after), protections_lost }
}

fn lost_masks(old: &Project, new: &Project) -> Vec<Loss> {
    let (mut lost, kept) = (old.settings.privacy.patterns(), new.settings.privacy.patterns());
    lost.retain(|_, pattern| !kept.values().any(|kept| kept == pattern));
    let loss = |name| Loss::whole("mask", None, format!("What the pattern {name} matched may no longer be masked."));
    lost.into_keys().map(loss).collect()
}

struct Version<'g, 'a> {
    graph: &'g Graph<'a>,
    analysis: Analysis<'g, 'a>,
    way_by_way: Analysis<'g, 'a>,
    places: Places<'g, 'a>,
}

impl<'g, 'a> Version<'g, 'a> {
    fn of(way_by_way: Analysis<'g, 'a>, sources: &'a Sources) -> Self {
        let graph = way_by_way.graph;
        Self { graph, analysis: Analysis::of(graph), way_by_way, places: Places::new(graph, sources) }
    }
}

impl Diff {
    pub fn loses_protection(&self) -> bool {
        !self.protections_lost.is_empty()
    }
}

impl Loss {
    fn whole(kind: &'static str, tool: Option<String>, message: String) -> Self {
        Self { kind, tool, message: one_line(&message), place: None, path: None }
    }
}

fn names(all: &BTreeSet<String>) -> String {
    let more = all.len().checked_sub(MOST_NAMES).filter(|more| *more > 0).map(|more| format!("{more} more"));
    one_line(&joined(all.iter().take(MOST_NAMES).chain(&more), "and"))
}

fn keys(what: &[&str]) -> String {
    if what.is_empty() { String::new() } else { format!(" [{}]", what.join(", ")) }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?} {} {}{}", self.edit, self.subject, one_line(&self.id), keys(&self.what))?;
        for StepChange { edit, what, place } in &self.steps {
            let step = one_line(place.step.as_deref().unwrap_or_default());
            writeln!(f, "  {edit:?} step {step} (line {}){}: {}", place.line, keys(what), place.summary)?;
        }
        for (opening, reached) in [("Used by", &self.reaches.procedures), ("Reaches", &self.reaches.writes)] {
            if !reached.is_empty() {
                writeln!(f, "  {opening} {}.", names(reached))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            writeln!(f, "Nothing has changed in meaning.")?;
        }
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        match self.protections_lost.len() {
            0 => writeln!(f, "No protection is lost.")?,
            1 => writeln!(f, "1 protection is lost:")?,
            count => writeln!(f, "{count} protections are lost:")?,
        }
        for Loss { message, place, path, .. } in &self.protections_lost {
            writeln!(f, "  {message}")?;
            place.iter().try_for_each(|place| writeln!(f, "    At {place}"))?;
            path.iter().try_for_each(|path| write!(f, "    By this path:\n{path}"))?;
        }
        Ok(())
    }
}
