//! Telling, without running it, that a change cannot reach a conversation.
//!
//! Every doubt counts as "it can": that costs a run of the engine, and no more.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use stepwell_engine::Move;
use stepwell_lang::{Procedure, ProcedureId, ReleaseId, Report, SEARCH_KNOWLEDGE, Starts, StepKind, ToolName, yaml};
use stepwell_runtime::Release;
use stepwell_store::Batch;

/// What a conversation's events name.
#[derive(Debug, Default)]
pub(super) struct Footprint {
    /// In order of appearance.
    pub releases: Vec<ReleaseId>,
    procedures: Vec<ProcedureId>,
    tools: Vec<ToolName>,
}

/// Reading these few fields is several times cheaper than reading an event.
#[derive(Deserialize)]
struct Names {
    release: Option<ReleaseId>,
    procedure: Option<ProcedureId>,
    procedures: Option<Vec<ProcedureId>>,
    tool: Option<ToolName>,
    #[serde(rename = "move")]
    refused: Option<Move>,
}

impl Footprint {
    pub fn of(batches: &[Batch]) -> serde_json::Result<Self> {
        let mut footprint = Self::default();
        for batch in batches {
            for names in serde_json::from_str::<Vec<Names>>(&batch.events)? {
                footprint.releases.extend(names.release);
                footprint.procedures.extend(names.procedure);
                footprint.procedures.extend(names.procedures.unwrap_or_default());
                footprint.tools.extend(names.tool);
                match names.refused {
                    Some(Move::Start(id) | Move::Queue(id)) => footprint.procedures.push(id),
                    Some(Move::Clarify(ids)) => footprint.procedures.extend(ids),
                    Some(Move::Call { tool, .. }) => footprint.tools.push(tool),
                    _ => {}
                }
            }
        }
        footprint.releases.dedup();
        Ok(footprint)
    }
}

/// How the draft differs from one release.
#[derive(Debug)]
pub(super) struct Change {
    /// A line of the routing list is new, gone or different.
    pub routing: bool,
    pub articles: bool,
    everything: bool,
    /// Those that have changed, and those that can lead to one or use a tool that has.
    procedures: BTreeSet<ProcedureId>,
    tools: BTreeSet<String>,
}

impl Change {
    pub fn between(old: &Release, new: &Release) -> Self {
        let paths = old.sources.keys().chain(new.sources.keys());
        let files: Vec<_> = paths.filter(|path| old.sources.get(*path) != new.sources.get(*path)).collect();
        let under = |prefix: &str| files.iter().any(|path| path.starts_with(prefix));
        let (articles, mut tools) = (under("knowledge/"), changed_tools(old, new));
        let ids: BTreeSet<_> = old.project.procedures.keys().chain(new.project.procedures.keys()).collect();
        let pairs = || ids.iter().map(|id| (*id, old.project.procedures.get(*id), new.project.procedures.get(*id)));
        let edited = pairs().filter(|(_, before, after)| shape(old, *before) != shape(new, *after));
        let edited = edited.map(|(id, ..)| id.clone()).collect();
        let everything = under("stepwell.")
            || under("agents/")
            || pairs().any(|(_, before, after)| way_in(before) != way_in(after))
            || [old, new].iter().any(|release| tools.iter().any(|tool| is_everywhere(release, tool)));
        let routing = pairs().any(|(_, before, after)| routing_line(before) != routing_line(after));
        let procedures = with_dependants(old, edited, &tools);
        tools.extend(articles.then(|| SEARCH_KNOWLEDGE.to_owned()));
        Self { routing, articles, everything, procedures, tools }
    }

    pub fn reaches(&self, footprint: &Footprint) -> bool {
        self.everything
            || footprint.procedures.iter().any(|id| self.procedures.contains(id))
            || footprint.tools.iter().any(|tool| self.tools.contains(tool.as_str()))
    }
}

/// What the model reads of a procedure when it chooses one.
pub(super) fn routing_line(procedure: Option<&Procedure>) -> Option<impl PartialEq> {
    let procedure = procedure.filter(|procedure| procedure.starts == Starts::Intent)?;
    Some((&procedure.name, &procedure.description, &procedure.trigger, &procedure.examples))
}

/// What the engine decides about a procedure in conversations that never start it.
fn way_in(procedure: Option<&Procedure>) -> (Option<&Starts>, Option<String>) {
    let starts = procedure.map(|it| &it.starts).filter(|starts| !matches!(starts, Starts::Intent | Starts::Never));
    (starts, procedure.and_then(|it| it.audience.as_ref()).map(ToString::to_string))
}

/// Its source, and the one thing about its steps that other files decide.
fn shape<'r>(release: &'r Release, procedure: Option<&Procedure>) -> Option<(Option<&'r String>, Vec<bool>)> {
    let procedure = procedure?;
    let waits = procedure.steps.values().filter_map(|step| Some(step.work()?.awaits_reply));
    Some((release.sources.get(&procedure.file), waits.collect()))
}

fn changed_tools(old: &Release, new: &Release) -> BTreeSet<String> {
    let (before, after) = (definitions(old), definitions(new));
    let names = old.project.tools.keys().chain(new.project.tools.keys()).map(ToolName::as_str);
    let is_in_both = |name: &str| old.project.tools.contains_key(name) && new.project.tools.contains_key(name);
    names.filter(|name| !is_in_both(name) || before.get(*name) != after.get(*name)).map(str::to_owned).collect()
}

/// As text, because the order of a tool's gates and parameters matters.
fn definitions(release: &Release) -> BTreeMap<String, String> {
    let Some((file, text)) = release.sources.iter().find(|(path, _)| path.starts_with("tools.")) else {
        return BTreeMap::new();
    };
    let report = Report::new(file, text);
    let Some(Value::Object(tools)) = yaml::parse(&report).map(|tree| tree.root().to_json()) else {
        return BTreeMap::new();
    };
    tools.into_iter().map(|(name, definition)| (name, definition.to_string())).collect()
}

/// Whether the tool can be on offer outside the procedures that name it.
fn is_everywhere(release: &Release, tool: &str) -> bool {
    release.project.tools.get(tool).is_some_and(|tool| tool.anytime)
        || release.sources.iter().any(|(path, text)| path.starts_with("agents/") && text.contains(tool))
}

fn with_dependants(old: &Release, edited: BTreeSet<ProcedureId>, tools: &BTreeSet<String>) -> BTreeSet<ProcedureId> {
    let says =
        |procedure: &Procedure, words: &str| old.sources.get(&procedure.file).is_some_and(|it| it.contains(words));
    let users = old.project.procedures.values().filter(|procedure| tools.iter().any(|tool| says(procedure, tool)));
    let mut open: Vec<ProcedureId> = edited.into_iter().chain(users.map(|user| user.id.clone())).collect();
    let mut reached = BTreeSet::new();
    while let Some(id) = open.pop() {
        if !reached.insert(id.clone()) {
            continue;
        }
        let enters = |kind: &StepKind| matches!(kind, StepKind::Run(to) | StepKind::Switch(to) if *to == id);
        // A tool ref is copied when it is compiled, and so shows only in the source.
        let tool_ref = format!("{id}/");
        let depends = |it: &&Procedure| it.steps.values().any(|step| enters(&step.kind)) || says(it, &tool_ref);
        open.extend(old.project.procedures.values().filter(depends).map(|dependant| dependant.id.clone()));
    }
    reached
}
