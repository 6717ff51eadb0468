//! A shortest path to a call that goes without one of its guards.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use super::{Analysis, Bits, Site, Via, facts::ARMED};
use crate::StepKind;

/// How many procedures deep a `run` on the path is shown step by step.
const DEEPEST: usize = 3;

/// A node, and the facts that the path must lack on coming to it. One that a later step undoes is not among them.
type State = (usize, [Option<usize>; 2]);

impl Analysis<'_, '_> {
    /// The nodes from an entry that can start to the site's step. Without a fact, any path will do.
    pub fn path_around(&self, site: &Site, fact: Option<usize>) -> Option<Vec<usize>> {
        let node = site.node()?;
        let party = ARMED.iter().position(|armed| Some(*armed) == fact);
        let cover = self.graph.nodes[node].cover.zip(party).map(|(own, party)| own[party]);
        self.path_to((node, [fact.filter(|fact| !site.loses.contains(*fact)), cover]), 0)
    }

    /// Searches backwards. Below depth 0 it stays within the procedure.
    fn path_to(&self, goal: State, depth: usize) -> Option<Vec<usize>> {
        let graph = self.graph;
        let mut onward: HashMap<State, Option<(State, Via)>> = HashMap::from([(goal, None)]);
        let mut open = VecDeque::from([goal]);
        while let Some(state @ (at, lacking)) = open.pop_front() {
            let node = &graph.nodes[at];
            let has_none = |known: &Bits| lacking.iter().flatten().all(|fact| !known.contains(*fact));
            if at == node.entry && (depth > 0 || node.start.as_ref().is_some_and(has_none)) {
                return Some(self.retrace(state, &onward, depth));
            }
            let mut earlier = Vec::new();
            for edge in node.into.iter().map(|edge| &graph.edges[*edge]).filter(|edge| self.leads_to(edge.from)) {
                if let Some(way) = self.along(edge).merged().filter(|way| has_none(&way.gains)) {
                    let lacking = lacking.map(|fact| fact.filter(|fact| !way.loses.contains(*fact)));
                    earlier.push(((edge.from, lacking), edge.via));
                }
            }
            for &user in node.users.iter().filter(|user| at == node.entry && self.is_reached(**user)) {
                let starts_afresh =
                    graph.nodes[user].step.is_some_and(|step| matches!(step.kind, StepKind::Escalate(_)));
                earlier.push(((user, if starts_afresh { [None; 2] } else { lacking }), Via::Nothing));
            }
            for (before, via) in earlier {
                if let Entry::Vacant(unseen) = onward.entry(before) {
                    unseen.insert(Some((state, via)));
                    open.push_back(before);
                }
            }
        }
        None
    }

    fn retrace(&self, mut state: State, onward: &HashMap<State, Option<(State, Via)>>, depth: usize) -> Vec<usize> {
        let mut path = vec![state.0];
        while let Some(&Some((next, via))) = onward.get(&state) {
            // The way around the guard may lie within what is run.
            if let Via::Run(ending) = via
                && depth < DEEPEST
                && next.1[0].is_some_and(|fact| self.may_pass(ending, fact))
            {
                path.extend(self.path_to((ending, next.1), depth + 1).unwrap_or_default());
            }
            path.push(next.0);
            state = next;
        }
        path
    }

    /// Whether a step of the procedure that `ending` belongs to gives the fact.
    fn may_pass(&self, ending: usize, fact: usize) -> bool {
        let nodes = &self.graph.nodes[self.graph.nodes[ending].entry..ending];
        nodes.iter().flat_map(|node| &node.out).any(|edge| self.graph.edges[*edge].way.gains.contains(fact))
    }
}
