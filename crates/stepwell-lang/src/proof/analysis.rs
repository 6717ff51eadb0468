//! What is known on every path to each step.
//!
//! Each procedure is worked out from its own entry, so what is known at an ending is its summary, and a `run` returns
//! only to the step that made it. What is known at each entry is then passed down from the ways of starting.

use std::collections::BTreeSet;

use super::{
    Bits, Detail, Edge, Graph, Guard, Site, Via, Way, Ways,
    facts::{ARMED, CHECKED, CHECKED_SINCE_WRITE},
};
use crate::StepKind;

/// Enough for six independent branches that each hold a guard.
const MOST_WAYS: usize = 64;
/// Keeping ways apart costs the square of their number. Past this many comparisons, fewer are kept.
const MOST_COMPARISONS: usize = 500_000;
const FEWER_WAYS: usize = 4;

pub(crate) struct Analysis<'g, 'a> {
    pub graph: &'g Graph<'a>,
    detail: Detail<'g>,
    ignored: Bits,
    fleeting: Bits,
    /// For each node, from the entry of its procedure.
    local: Vec<Ways>,
    /// For each entry, from the start of a run.
    entered: Vec<Ways>,
    /// At zero the work has been given up.
    comparisons_left: usize,
}

impl<'g, 'a> Analysis<'g, 'a> {
    /// Keeps what all paths share.
    pub fn of(graph: &'g Graph<'a>) -> Self {
        Self::solve(graph, 1, Bits::default(), usize::MAX)
    }

    /// Keeps paths with different guards apart, to know such things as "approval, or else a small amount".
    /// Two versions get the same detail, so that they can be compared.
    pub fn way_by_way(graphs: [&'g Graph<'a>; 2]) -> [Self; 2] {
        let solve = |most, budget| graphs.map(|graph| Self::solve(graph, most, graph.facts.incidental.clone(), budget));
        let detailed = solve(MOST_WAYS, MOST_COMPARISONS);
        if detailed.iter().all(|analysis| analysis.comparisons_left > 0) {
            detailed
        } else {
            solve(FEWER_WAYS, usize::MAX)
        }
    }

    fn solve(graph: &'g Graph<'a>, most: usize, ignored: Bits, comparisons_left: usize) -> Self {
        let (detail, none) = (Detail { most, facts: &graph.facts }, vec![Ways::default(); graph.nodes.len()]);
        let fleeting = graph.facts.fleeting();
        let mut analysis =
            Self { graph, detail, ignored, fleeting, local: none.clone(), entered: none, comparisons_left };
        analysis.summarise();
        analysis.enter();
        analysis
    }

    fn entries(&self) -> impl Iterator<Item = usize> + use<'g, 'a> {
        self.graph.nodes.iter().enumerate().filter(|(index, node)| node.entry == *index).map(|(index, _)| index)
    }

    fn one(&self, way: &Way) -> Ways {
        let way = Way { gains: way.gains.without(&self.ignored), loses: way.loses.without(&self.ignored) };
        Ways::one(way, &self.graph.facts)
    }

    fn summarise(&mut self) {
        let graph = self.graph;
        let mut due: BTreeSet<usize> = self.entries().collect();
        due.iter().for_each(|entry| self.local[*entry] = self.one(&Way::default()));
        // In sweeps, so that recursion takes a few rounds and not one for each change.
        let mut at = 0;
        while let Some(&next) = due.range(at..).next().or(due.first()) {
            due.remove(&next);
            at = next + 1;
            for edge in graph.nodes[next].out.iter().map(|edge| &graph.edges[*edge]) {
                let arriving = self.local[next].then(&self.along(edge), self.detail);
                if !self.can_afford(&arriving, self.local[edge.to].list.len()) {
                    return;
                }
                if self.local[edge.to].include(arriving, self.detail) {
                    due.insert(edge.to);
                    due.extend(&graph.nodes[edge.to].users);
                }
            }
        }
    }

    fn can_afford(&mut self, arriving: &Ways, known: usize) -> bool {
        self.comparisons_left =
            self.comparisons_left.saturating_sub(arriving.list.len() * (arriving.list.len() + known));
        self.comparisons_left > 0
    }

    pub fn along(&self, edge: &Edge) -> Ways {
        let own = self.one(&edge.way);
        match edge.via {
            Via::Nothing => own,
            Via::Run(ending) => self.local[ending].then(&own, self.detail),
            Via::Earlier(ending) => self.local[ending].remembered(&self.fleeting).then(&own, self.detail),
        }
    }

    fn enter(&mut self) {
        let graph = self.graph;
        let mut due = BTreeSet::new();
        for (entry, known) in self.entries().filter_map(|entry| Some((entry, graph.nodes[entry].start.clone()?))) {
            self.entered[entry] = self.one(&Way::gaining(known));
            due.insert(entry);
        }
        let mut at = usize::MAX;
        while let Some(&entry) = due.range(..at).next_back().or(due.last()) {
            due.remove(&entry);
            at = entry;
            for node in entry + 1..=entry + graph.nodes[entry].procedure.steps.len() {
                let Some(entered) = graph.nodes[node].enters.filter(|_| self.local[node].exist()) else { continue };
                let arriving = match graph.nodes[node].step.map(|step| &step.kind) {
                    Some(StepKind::Escalate(_)) => self.one(&Way::default()),
                    _ => self.at(node).remembered(&Bits::default()),
                };
                if !self.can_afford(&arriving, self.entered[entered].list.len()) {
                    return;
                }
                if self.entered[entered].include(arriving, self.detail) {
                    due.insert(entered);
                }
            }
        }
    }

    /// From the start of a run, up to the opening of the node.
    pub fn at(&self, node: usize) -> Ways {
        self.entered[self.graph.nodes[node].entry].then(&self.local[node], self.detail)
    }

    /// Whether the node's own procedure leads to it.
    pub fn leads_to(&self, node: usize) -> bool {
        self.local[node].exist()
    }

    pub fn is_reached(&self, node: usize) -> bool {
        self.leads_to(node) && self.entered[self.graph.nodes[node].entry].exist()
    }

    /// From the start of a run, up to the moment at which the call leaves.
    pub fn at_site(&self, site: &Site) -> Ways {
        let mut ways = site.node().map_or_else(|| self.one(&Way::default()), |node| self.at(node));
        let cover = site.node().and_then(|node| self.graph.nodes[node].cover).filter(|_| site.tool.writes);
        let checkpoints = self.graph.facts.checkpoints();
        for way in &mut ways.list {
            let asks = |party: &usize| {
                cover.is_some_and(|own| [ARMED[*party], own[*party]].iter().any(|fact| way.gains.contains(*fact)))
            };
            way.gains = way.gains.without(&checkpoints).or(&(0..2).filter(asks).map(|party| ARMED[party]).collect());
        }
        for ending in &site.completed {
            ways = ways.then(&self.local[*ending].remembered(&self.fleeting), self.detail);
        }
        ways = ways.then(&self.one(&Way { gains: site.own.clone(), loses: site.loses.clone() }), self.detail);
        for lock in &site.locks {
            let mut releases = Ways::default();
            lock.iter().for_each(|guards| _ = releases.include(self.one(&Way::gaining(guards.clone())), self.detail));
            ways = ways.then(&releases, self.detail);
        }
        ways
    }

    /// What holds for every call at the site. `None` if no call can leave from there.
    pub fn known_at(&self, site: &Site) -> Option<Bits> {
        self.at_site(site).merged().map(|way| way.gains)
    }

    /// Whether on some path nothing but instructions and a model's verdicts stand before the call.
    pub fn is_guarded_only_by_prose(&self, site: &Site) -> bool {
        let facts = &self.graph.facts;
        let in_code = |fact: usize| match facts.guard(fact) {
            None | Some(Guard::Fixed(..) | Guard::Reply) => false,
            Some(guard) => !guard.is_judged(),
        };
        let is_locked = site.locks.iter().any(|lock| lock.iter().all(|guards| !guards.is_empty()));
        let on_path =
            |known: Bits| ARMED.into_iter().chain([CHECKED, CHECKED_SINCE_WRITE]).any(|fact| known.contains(fact));
        !is_locked && !site.own.iter().any(in_code) && self.known_at(site).is_some_and(|known| !on_path(known))
    }
}
