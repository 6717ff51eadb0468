//! Guards that calls had and no longer have, found by comparing the two proofs.
//!
//! Every way to a call must have all the guards of some old way to that tool: one in the same procedure, if there was any.

use std::collections::{HashMap, HashSet};

use super::{
    Loss, Version,
    held::{Held, Shortfall, replaces},
};
use crate::{
    ToolUse,
    proof::{Bits, Guard, Offered, Site, facts::Facts, own_guards},
    text::joined,
};

/// Past this many, a change has lost its protections wholesale, and more paths would say nothing new.
const MOST_PATHS: usize = 100;
const MOST_PER_PLACE: usize = 10;
/// Of one new way's guards with those of the old ways.
const MOST_COMPARISONS: usize = 50_000;

pub(super) fn of_calls(old: &Version, new: &Version) -> Vec<Loss> {
    let mut before: HashMap<&str, Earlier> = HashMap::new();
    for site in &old.graph.sites {
        before.entry(&site.tool.name).or_default().add(old, site);
    }
    let mut comparison = Comparison { old, new, renumbered: renumbered(old, new), losses: Vec::new() };
    let none = Earlier::default();
    for site in &new.graph.sites {
        let earlier = before.get(site.tool.name.as_str()).unwrap_or(&none);
        let beside = earlier.by_home.get(&new.home(site));
        let writes = site.tool.writes || earlier.was_write;
        let found = comparison.losses.len();
        if writes || beside.is_some() {
            comparison.compare(site, beside.unwrap_or(&earlier.anywhere), writes);
        }
        let is_bare = site.tool.writes && new.analysis.is_guarded_only_by_prose(site);
        let was_bare = beside.is_some_and(|beside| beside.was_bare);
        if is_bare && !was_bare && comparison.losses.len() == found {
            let message =
                format!("{} is a write that can now run here with nothing in code to guard it.", site.tool.name);
            comparison.report(site, "unguarded", message, None);
        }
    }
    comparison.losses
}

/// The old version's calls of one tool.
#[derive(Default)]
struct Earlier<'s> {
    was_write: bool,
    anywhere: OldWays,
    by_home: HashMap<(bool, &'s str), OldWays>,
}

#[derive(Default)]
struct OldWays {
    /// Each way's guards. One that has all the guards of another is left out: matching it matches that other too.
    least: Vec<Bits>,
    /// What any way knew.
    known: Bits,
    was_bare: bool,
}

impl<'s> Earlier<'s> {
    fn add(&mut self, old: &'s Version, site: &Site<'s>) {
        for way in old.ways_to(site) {
            let beside = self.by_home.entry(old.home(site)).or_default();
            beside.was_bare = beside.was_bare || old.analysis.is_guarded_only_by_prose(site);
            beside.add(&way, &old.graph.facts);
            self.anywhere.add(&way, &old.graph.facts);
            self.was_write = site.tool.writes;
        }
    }
}

impl OldWays {
    fn add(&mut self, way: &Bits, facts: &Facts) {
        self.known = self.known.or(way);
        let guards = facts.distinct(way);
        if !self.least.iter().any(|fewer| fewer.is_within(&guards)) {
            self.least.retain(|more| !guards.is_within(more));
            self.least.push(guards);
        }
    }
}

fn guards_of<'f>(known: &Bits, facts: &'f Facts) -> Vec<&'f Guard> {
    known.iter().filter_map(|fact| facts.guard(fact)).collect()
}

/// The ways with the fewest changed guards, up to `room` guards in all. Leaving one out never hides a loss.
fn nearest(changed: Vec<Bits>, room: usize) -> Vec<Bits> {
    let mut ways: Vec<(usize, Bits)> = changed.into_iter().enumerate().collect();
    ways.sort_by_cached_key(|(_, way)| way.len());
    let mut used = 0;
    ways.retain(|(_, way)| {
        used += way.len();
        used <= room.max(way.len())
    });
    ways.sort_by_key(|(place, _)| *place);
    ways.into_iter().map(|(_, way)| way).collect()
}

/// For each old fact, the new one that says the same.
fn renumbered(old: &Version, new: &Version) -> HashMap<usize, usize> {
    let (old, new) = (&old.graph.facts, &new.graph.facts);
    old.spoken.iter().filter_map(|fact| Some((fact, new.find(old.guard(fact)?)?))).collect()
}

struct Comparison<'v, 'g, 'a> {
    old: &'v Version<'g, 'a>,
    new: &'v Version<'g, 'a>,
    renumbered: HashMap<usize, usize>,
    losses: Vec<Loss>,
}

impl<'g, 'a> Comparison<'_, 'g, 'a> {
    fn compare(&mut self, site: &Site<'a>, old_ways: &OldWays, writes: bool) {
        let (old, new) = (self.old, self.new);
        let Some(old_tool) = old.graph.project.tools.get(&site.tool.name).filter(|_| !old_ways.least.is_empty()) else {
            return;
        };
        let own = own_guards(old_tool, &ToolUse::default());
        let own: Bits = own.iter().filter_map(|guard| old.graph.facts.find(guard)).collect();
        let matters = |fact: &usize| match old.graph.facts.guard(*fact) {
            None | Some(Guard::Talk(_)) => false,
            Some(Guard::Fixed(name, _)) if !site.tool.parameters.contains_key(name) => false,
            // Of a read, what counts is who may have it.
            Some(guard) => writes || own.contains(*fact) || matches!(guard, Guard::Completed(_)),
        };
        let mut told = HashSet::new();
        for way in new.ways_to(site) {
            let is_kept = |fact: &usize| self.renumbered.get(fact).is_some_and(|fact| way.contains(*fact));
            let gone: Bits = old_ways.known.iter().filter(|fact| !is_kept(fact)).filter(matters).collect();
            let changed: Vec<Bits> = old_ways.least.iter().map(|old_way| old_way.and(&gone)).collect();
            if changed.iter().any(Bits::is_empty) {
                continue;
            }
            let guards = guards_of(&new.graph.facts.distinct(&way), &new.graph.facts);
            let nearest = nearest(changed, MOST_COMPARISONS / guards.len().max(1));
            let wanted: Vec<_> = nearest.iter().map(|changed| guards_of(changed, &old.graph.facts)).collect();
            let Some(Shortfall { case, lacking }) = Held::new(guards.clone()).shortfall(&wanted) else { continue };
            let is_new =
                |guard: &&&Guard| old.graph.facts.find(guard).is_none_or(|fact| !old_ways.known.contains(fact));
            for lost in lacking {
                if told.len() < MOST_PER_PLACE && told.insert(lost.name("")) {
                    let successor = guards.iter().filter(|guard| replaces(guard, lost)).find(is_new);
                    // What every old way had is lost in any case.
                    let was_always = wanted.iter().all(|way| way.iter().any(|guard| std::ptr::eq(*guard, lost)));
                    let case: Vec<_> = case.iter().filter(|_| !was_always).map(|case| case.words()).collect();
                    self.lose(site, lost, successor.copied(), &case);
                }
            }
        }
    }

    fn lose(&mut self, site: &Site<'a>, lost: &Guard, successor: Option<&Guard>, case: &[String]) {
        let (tool, currency) = (&site.tool.name, &self.new.graph.project.settings.currency);
        let name = lost.name(&self.old.graph.project.settings.currency);
        let when = if case.is_empty() { String::new() } else { format!(" when {}", joined(case, "and")) };
        let message = match successor {
            Some(successor) if case.is_empty() => {
                let how = if successor.is_judged() && !lost.is_judged() {
                    "which a model judges"
                } else {
                    "which is not shown to be as tight"
                };
                format!("{tool} had {name}. It now has {}, {how}.", successor.name(currency))
            }
            _ => format!("{tool} can now run without {name}{when}."),
        };
        // A path is worth showing if the guard is still there, to be gone around.
        let around = self.new.graph.facts.find(lost).filter(|_| case.is_empty() && successor.is_none());
        self.report(site, lost.kind(), message, around);
    }

    fn report(&mut self, site: &Site<'a>, kind: &'static str, message: String, around: Option<usize>) {
        let Version { analysis, places, .. } = self.new;
        let has_path = self.losses.len() < MOST_PATHS && (around.is_some() || kind == "unguarded");
        let path = has_path.then(|| places.path(site, analysis.path_around(site, around))).flatten();
        let tool = Some(site.tool.name.to_string());
        self.losses.push(Loss { kind, tool, message, place: Some(places.site(site)), path });
    }
}

impl Version<'_, '_> {
    /// What each way to a call knows.
    fn ways_to(&self, site: &Site) -> Vec<Bits> {
        let Some(always) = self.analysis.known_at(site) else { return Vec::new() };
        self.way_by_way.at_site(site).list.iter().map(|way| way.gains.or(&always)).collect()
    }

    /// Whether an agent offers it, and that agent's or the procedure's id.
    pub(super) fn home<'s>(&'s self, site: &Site<'s>) -> (bool, &'s str) {
        match site.place {
            Offered::AtStep(node) => (false, &self.graph.nodes[node].procedure.id),
            Offered::ByAgent(agent) => (true, &agent.id),
        }
    }
}
