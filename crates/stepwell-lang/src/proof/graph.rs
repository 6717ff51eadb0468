//! All procedures as one graph, whose edges say what a run learns and forgets as it moves.

use std::collections::{HashMap, HashSet};

use super::{Bits, Condition, Facts, Guard, Site, Way, edges, sites};
use crate::{Ending, Next, Procedure, ProcedureId, Project, Starts, Step, StepKind};

pub(crate) struct Graph<'a> {
    pub project: &'a Project,
    pub facts: Facts,
    /// For each procedure its entry, its steps and its three endings. Called procedures come before their callers.
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge>,
    pub sites: Vec<Site<'a>>,
    entries: HashMap<&'a str, usize>,
}

pub(crate) struct Node<'a> {
    pub procedure: &'a Procedure,
    pub step: Option<&'a Step>,
    /// The entry of its procedure.
    pub entry: usize,
    pub out: Vec<usize>,
    pub into: Vec<usize>,
    /// For a `run`, `switch` or `meanwhile`: the entry that it leads to.
    pub enters: Option<usize>,
    /// For an entry, the steps that enter it. For an ending, the steps whose way on depends on it.
    pub users: Vec<usize>,
    /// For an entry: what is known when it starts by itself, if it can.
    pub start: Option<Bits>,
    /// For a writing step: see [`Facts::add_cover`].
    pub cover: Option<[usize; 2]>,
}

pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub via: Via,
    /// What happens after `via`.
    pub way: Way,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Via {
    Nothing,
    /// Another procedure runs, up to this ending.
    Run(usize),
    /// Another procedure has come to this ending earlier in the conversation.
    Earlier(usize),
}

impl<'a> Graph<'a> {
    pub fn of(project: &'a Project) -> Self {
        let (nodes, edges, sites, entries) = Default::default();
        let mut graph = Self { project, facts: Facts::new(), nodes, edges, sites, entries };
        called_first(project).into_iter().for_each(|procedure| graph.add_nodes(procedure));
        for from in 0..graph.nodes.len() {
            graph.add_start(from);
            edges::add(&mut graph, from);
        }
        edges::add_losses(&mut graph);
        graph.sites = sites::find(&mut graph);
        graph
    }

    fn add_nodes(&mut self, procedure: &'a Procedure) {
        let entry = self.nodes.len();
        self.entries.insert(&procedure.id, entry);
        for step in [None].into_iter().chain(procedure.steps.values().map(Some)).chain([None; 3]) {
            let cover = step.is_some_and(|step| self.project.writes_at(step)).then(|| self.facts.add_cover());
            let (out, into, users, enters, start) = Default::default();
            self.nodes.push(Node { procedure, step, entry, out, into, enters, users, start, cover });
        }
    }

    fn add_start(&mut self, node: usize) {
        let Node { procedure, step, entry, .. } = self.nodes[node];
        if node == entry && procedure.starts != Starts::Never {
            let audience = procedure.audience.as_ref().map(Condition::holding);
            let in_code = audience.as_ref().is_some_and(|audience| !audience.is_judged());
            let known = audience.map(|audience| self.facts.notable(Guard::Condition(audience))).unwrap_or_default();
            self.nodes[node].start = Some(known.or(&edges::checked(in_code)));
        }
        if let Some(entered) = step.and_then(entered_by).and_then(|id| self.entry(id)) {
            self.nodes[node].enters = Some(entered);
            self.nodes[entered].users.push(node);
        }
    }

    pub fn connect(&mut self, from: usize, to: usize, via: Via, way: Way) {
        self.nodes[from].out.push(self.edges.len());
        self.nodes[to].into.push(self.edges.len());
        if let Via::Run(ending) | Via::Earlier(ending) = via {
            self.nodes[ending].users.push(from);
        }
        self.edges.push(Edge { from, to, via, way });
    }

    pub fn entry(&self, procedure: &str) -> Option<usize> {
        self.entries.get(procedure).copied()
    }

    pub fn node_of(&self, procedure: &Procedure, step: &str) -> Option<usize> {
        Some(self.entry(&procedure.id)? + 1 + procedure.steps.get_index_of(step)?)
    }

    /// That ending of the procedure which `node` belongs to.
    pub fn ending(&self, node: usize, ending: Ending) -> usize {
        let Node { procedure, entry, .. } = self.nodes[node];
        entry + 1 + procedure.steps.len() + ending as usize
    }

    pub fn target(&self, from: usize, next: &Next) -> Option<usize> {
        match next {
            Next::Step(id) | Next::NextItem(id) => {
                let Node { procedure, entry, .. } = self.nodes[from];
                Some(entry + 1 + procedure.steps.get_index_of(id)?)
            }
            Next::Finish(ending) => Some(self.ending(from, *ending)),
        }
    }

    /// The nodes that can follow one of `starts`, those included: in what they run, and back in their callers.
    pub fn downstream(&self, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
        // What was entered on the way returns only to the step that ran it, and that step's own edges say so.
        let mut open: Vec<(usize, bool)> = starts.into_iter().map(|node| (node, true)).collect();
        let mut seen = vec![[false; 2]; self.nodes.len()];
        while let Some((at, returns)) = open.pop() {
            if std::mem::replace(&mut seen[at][usize::from(returns)], true) {
                continue;
            }
            let node = &self.nodes[at];
            open.extend(node.out.iter().map(|edge| (self.edges[*edge].to, returns)));
            open.extend(node.enters.map(|entry| (entry, false)));
            if returns && at != node.entry {
                let edges = node.users.iter().flat_map(|user| &self.nodes[*user].out).map(|edge| &self.edges[*edge]);
                let resumed = edges.filter(|edge| edge.via == Via::Run(at) || edge.via == Via::Earlier(at));
                open.extend(resumed.map(|edge| (edge.to, true)));
            }
        }
        (0..seen.len()).filter(|node| seen[*node].contains(&true)).collect()
    }
}

fn entered_by(step: &Step) -> Option<&ProcedureId> {
    match &step.kind {
        StepKind::Run(id) | StepKind::Switch(id) => Some(id),
        StepKind::Escalate(escalation) => escalation.meanwhile.as_ref(),
        _ => None,
    }
}

/// Only recursion puts a procedure before one that it runs.
fn called_first(project: &Project) -> Vec<&Procedure> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut open: Vec<(&Procedure, bool)> = project.procedures.values().rev().map(|first| (first, false)).collect();
    while let Some((procedure, is_done)) = open.pop() {
        if is_done {
            order.push(procedure);
        } else if seen.insert(&procedure.id) {
            open.push((procedure, true));
            let called = procedure.steps.values().rev().filter_map(|step| project.procedures.get(entered_by(step)?));
            open.extend(called.map(|called| (called, false)));
        }
    }
    order
}
