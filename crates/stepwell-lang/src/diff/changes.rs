//! What was added, removed and changed, and what each change reaches.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Change, Edit, Reach, StepChange, Version,
    facets::{self, Facets, differing},
    steps::{self, Difference},
};
use crate::{Checklist, ChecklistStep, Pills, Place, Procedure, Project, explain::one_line};

pub(super) fn find(old: &Version, new: &Version) -> Vec<Change> {
    let (before, after) = (old.graph.project, new.graph.project);
    let settings = |project: &Project| vec![("stepwell.yaml".to_owned(), facets::of_settings(&project.settings))];
    let tools =
        |project: &Project| project.tools.values().map(|tool| (tool.name.to_string(), facets::of_tool(tool))).collect();
    let flows = |project: &Project| {
        project.procedures.values().map(|flow| (flow.id.to_string(), facets::of_procedure(flow))).collect()
    };
    let agents = |project: &Project| {
        project.agents.values().map(|agent| (agent.id.to_string(), facets::of_agent(agent))).collect()
    };
    let lists = |project: &Project| {
        project.checklists.values().map(|list| (list.id.to_string(), facets::of_checklist(list))).collect()
    };
    let articles = |project: &Project| {
        project
            .articles
            .iter()
            .map(|article| (article.id.clone(), Facets::from([("text", one_line(&article.text))])))
            .collect()
    };
    let kinds: [(&'static str, Listing); 6] = [
        ("settings", settings),
        ("tool", tools),
        ("procedure", flows),
        ("agent", agents),
        ("checklist", lists),
        ("article", articles),
    ];
    let mut changes = Vec::new();
    for (subject, list) in kinds {
        for (id, edit, what) in compare(list(before), list(after)) {
            let mut change = Change { subject, id, edit, what, steps: Vec::new(), reaches: Reach::default() };
            let holder = if edit == Edit::Removed { old } else { new };
            match subject {
                "procedure" => procedure(old, new, &mut change),
                "checklist" => checklist(old, new, &mut change),
                "tool" if change.is_real() => change.reaches = holder.reach_of_tool(&change.id),
                "agent" => {
                    let agent = holder.graph.project.agents.get(change.id.as_str());
                    change.reaches =
                        holder.reach_of_pills(agent.into_iter().flat_map(|agent| holder.graph.project.pills_of(agent)));
                }
                _ => {}
            }
            changes.extend(change.is_real().then_some(change));
        }
    }
    changes
}

type Listing = fn(&Project) -> Vec<(String, Facets)>;

/// What is in both counts as changed, even if none of its facets differs.
fn compare(old: Vec<(String, Facets)>, new: Vec<(String, Facets)>) -> Vec<(String, Edit, Vec<&'static str>)> {
    let mut old = BTreeMap::from_iter(old);
    let edit = |(id, facets): (String, Facets)| match old.remove(&id) {
        Some(before) => (id, Edit::Changed, differing(&before, &facets)),
        None => (id, Edit::Added, Vec::new()),
    };
    let present: Vec<_> = new.into_iter().map(edit).collect();
    present.into_iter().chain(old.into_keys().map(|id| (id, Edit::Removed, Vec::new()))).collect()
}

impl Change {
    fn is_real(&self) -> bool {
        self.edit != Edit::Changed || !self.what.is_empty() || !self.steps.is_empty()
    }
}

fn procedure(old: &Version, new: &Version, change: &mut Change) {
    let [was, is] = [old, new].map(|version| version.graph.entry(&change.id));
    let (mut from_old, mut from_new) = (Vec::from_iter(was.filter(|_| is.is_none())), Vec::new());
    if let Some((was, is)) = was.zip(is) {
        let flows: [&Procedure; 2] = [old.graph.nodes[was].procedure, new.graph.nodes[is].procedure];
        let (differences, begins_elsewhere) = steps::compare(flows[0], flows[1]);
        change.what.extend(begins_elsewhere.then_some("first step"));
        for difference in differences {
            let (edit, what, version, starts, node) = match difference {
                Difference::Removed(index) => (Edit::Removed, Vec::new(), old, &mut from_old, was + 1 + index),
                Difference::Added(index) => (Edit::Added, Vec::new(), new, &mut from_new, is + 1 + index),
                Difference::Changed(index, what) => (Edit::Changed, what, new, &mut from_new, is + 1 + index),
            };
            starts.push(node);
            change.steps.push(StepChange { edit, what, place: version.places.node(node) });
        }
    }
    from_new.extend(is.filter(|_| was.is_none() || !change.what.is_empty()));
    for Reach { procedures, writes } in [old.reach(&from_old), new.reach(&from_new)] {
        change.reaches.procedures.extend(procedures.into_iter().filter(|id| *id != change.id));
        change.reaches.writes.extend(writes);
    }
}

fn checklist(old: &Version, new: &Version, change: &mut Change) {
    let [was, is] = [old, new].map(|version| version.graph.project.checklists.get(change.id.as_str()));
    change.reaches =
        if is.is_some() { new } else { old }.reach_of_pills(is.or(was).map(|list| &list.pills).into_iter());
    let Some((was, is)) = was.zip(is) else { return };
    let steps = |list: &Checklist| {
        list.steps.values().map(|step| (step.id.to_string(), facets::of_checklist_step(step))).collect()
    };
    for (id, edit, what) in compare(steps(was), steps(is)) {
        let (version, list) = if edit == Edit::Removed { (old, was) } else { (new, is) };
        let step = list.steps.get(id.as_str()).filter(|_| edit != Edit::Changed || !what.is_empty());
        let Some((step, place)) = step.and_then(|step| Some((step, version.place_in(list, step)?))) else { continue };
        let writes = step.tools.iter().filter(|tool| version.graph.project.is_write(tool));
        change.reaches.writes.extend(writes.map(|tool| tool.to_string()));
        change.steps.push(StepChange { edit, what, place });
    }
}

impl Version<'_, '_> {
    fn place_in(&self, checklist: &Checklist, step: &ChecklistStep) -> Option<Place> {
        let file = &self.graph.project.agents.get(&checklist.agent)?.file;
        Some(Place {
            procedure: checklist.id.to_string(),
            step: Some(step.id.to_string()),
            file: file.clone(),
            line: self.places.line(file, step.span.start),
            summary: one_line(&step.title),
        })
    }

    /// The procedures that hold the nodes or lead to them, and the writes that can follow.
    fn reach(&self, starts: &[usize]) -> Reach {
        let graph = self.graph;
        if starts.is_empty() {
            return Reach::default();
        }
        let (mut entries, mut open) = (BTreeSet::new(), starts.to_vec());
        while let Some(node) = open.pop() {
            let entry = graph.nodes[node].entry;
            if entries.insert(entry) {
                open.extend(&graph.nodes[entry].users);
            }
        }
        let downstream = graph.downstream(starts.iter().copied());
        let is_downstream = |node| downstream.binary_search(&node).is_ok();
        let writes = graph.sites.iter().filter(|site| {
            site.tool.writes && site.node().into_iter().chain(site.completed.iter().copied()).any(is_downstream)
        });
        Reach {
            procedures: entries.into_iter().map(|entry| graph.nodes[entry].procedure.id.to_string()).collect(),
            writes: writes.map(|site| site.tool.name.to_string()).collect(),
        }
    }

    fn reach_of_tool(&self, tool: &str) -> Reach {
        let sites = || self.graph.sites.iter().filter(|site| site.tool.name.as_str() == tool);
        let mut reach = self.reach(&sites().filter_map(|site| site.node()).collect::<Vec<_>>());
        reach.procedures.extend(sites().map(|site| self.home(site).1.to_owned()));
        reach.writes.extend(sites().filter(|site| site.tool.writes).map(|_| tool.to_owned()));
        reach
    }

    fn reach_of_pills<'p>(&self, pills: impl Iterator<Item = &'p Pills>) -> Reach {
        let writes = pills.flat_map(|pills| &pills.tools).filter(|tool| self.graph.project.is_write(tool));
        Reach { procedures: BTreeSet::new(), writes: writes.map(|tool| tool.to_string()).collect() }
    }
}
