//! For each write, what guards it on every path, and the paths around what does not.

use std::{collections::HashMap, fmt};

use serde::Serialize;

use super::{Analysis, Bits, Graph, Guard, Path, Place, Places, Site, Ways, facts::ARMED};
use crate::{Project, Sources, Tool, text::joined};

/// Past these the rest are counted, so that a report grows no faster than its project.
const MOST_GUARDS: usize = 20;
const MOST_PATHS_PER_WRITE: usize = 5;
const MOST_PATHS: usize = 100;

#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Proofs {
    /// In the order of `tools.yaml`.
    pub writes: Vec<Proof>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Proof {
    pub tool: String,
    pub sentence: String,
    /// On every path from every way of starting.
    #[serde(flatten)]
    pub guards: Guards,
    /// Where it is offered.
    pub places: Vec<GuardedPlace>,
    /// Guards that some path goes without.
    pub gaps: Vec<Gap>,
    pub more_gaps: usize,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Guards {
    pub enforced: Vec<Stated>,
    pub judged: Vec<Stated>,
    /// How many of either kind are not listed.
    pub more: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stated {
    /// `confirmation`, `approval`, `completed`, `succeeded`, `condition`, `limit`, `fixed`, `prerequisite`, `event`
    /// or `step`.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct GuardedPlace {
    #[serde(flatten)]
    pub place: Place,
    /// What holds here, beyond what holds everywhere.
    #[serde(flatten)]
    pub guards: Guards,
    pub only_prose: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Gap {
    pub guard: Stated,
    /// A shortest one.
    pub path: Path,
}

/// `sources` give the lines.
pub fn prove(project: &Project, sources: &Sources) -> Proofs {
    let graph = Graph::of(project);
    let analysis = Analysis::of(&graph);
    let mut by_tool: HashMap<&str, Vec<Reached>> = HashMap::new();
    for site in graph.sites.iter().filter(|site| site.tool.writes) {
        let Ways { list, passed, .. } = analysis.at_site(site);
        let reached = list.into_iter().next().map(|way| Reached { site, known: way.gains, passed });
        by_tool.entry(&site.tool.name).or_default().extend(reached);
    }
    let mut prover = Prover { analysis: &analysis, places: Places::new(&graph, sources), paths_left: MOST_PATHS };
    let writes = project.tools.values().filter(|tool| tool.writes);
    Proofs {
        writes: writes
            .map(|tool| prover.proof(tool, &by_tool.remove(tool.name.as_str()).unwrap_or_default()))
            .collect(),
    }
}

struct Reached<'g, 'a> {
    site: &'g Site<'a>,
    known: Bits,
    passed: Bits,
}

struct Prover<'g, 'a> {
    analysis: &'g Analysis<'g, 'a>,
    places: Places<'g, 'a>,
    paths_left: usize,
}

impl<'g, 'a> Prover<'g, 'a> {
    fn proof(&mut self, tool: &Tool, sites: &[Reached<'g, 'a>]) -> Proof {
        let facts = &self.analysis.graph.facts;
        let common = sites.iter().map(|at| at.known.clone()).reduce(|all, known| all.and(&known)).unwrap_or_default();
        let own = sites.first().map(|at| at.site.own.clone()).unwrap_or_default();
        let distinct = facts.distinct(&common);
        let place = |at: &Reached<'g, 'a>| GuardedPlace {
            place: self.places.site(at.site),
            guards: self.guards(&facts.distinct(&at.known).without(&common), &at.site.own),
            only_prose: self.analysis.is_guarded_only_by_prose(at.site),
        };
        let mut places: Vec<GuardedPlace> = sites.iter().map(place).collect();
        places.sort_by(|a, b| (&a.place.file, a.place.line).cmp(&(&b.place.file, b.place.line)));
        let sentence = match sites {
            [] => format!("{} never runs: no path leads to a call of it.", tool.name),
            _ => self.sentence(tool, &distinct.without(&facts.judged), &own),
        };
        let (gaps, more_gaps) = self.gaps(sites, &common);
        Proof { tool: tool.name.to_string(), sentence, guards: self.guards(&distinct, &own), places, gaps, more_gaps }
    }

    /// The path's guards, then the call's own. If there are too many, the call's own are among those kept.
    fn listed(&self, guards: &Bits, own: &Bits) -> Vec<&'g Guard> {
        let last = guards.and(&own.or(&ARMED.into_iter().collect()));
        let first = guards.without(&last);
        let kept = first.iter().take(MOST_GUARDS.saturating_sub(last.len())).chain(last.iter());
        kept.filter_map(|fact| self.analysis.graph.facts.guard(fact)).collect()
    }

    fn currency(&self) -> &str {
        &self.analysis.graph.project.settings.currency
    }

    fn stated(&self, guard: &Guard) -> Stated {
        Stated { kind: guard.kind(), text: guard.name(self.currency()) }
    }

    fn guards(&self, guards: &Bits, own: &Bits) -> Guards {
        let judged = &self.analysis.graph.facts.judged;
        let state =
            |some: Bits| self.listed(&some, own).into_iter().map(|guard| self.stated(guard)).collect::<Vec<_>>();
        let (enforced, judged) = (state(guards.without(judged)), state(guards.and(judged)));
        Guards { more: guards.len() - enforced.len() - judged.len(), enforced, judged }
    }

    fn sentence(&self, tool: &Tool, enforced: &Bits, own: &Bits) -> String {
        let (mut after, mut consent, mut when, mut fixed, mut bounds) = (vec![], vec![], vec![], vec![], vec![]);
        for guard in self.listed(enforced, own) {
            let clause = match guard {
                Guard::Consent(_) => &mut consent,
                Guard::Condition(_) => &mut when,
                Guard::Limit(_) | Guard::ApprovalWhen(_) => &mut bounds,
                Guard::Fixed(..) => &mut fixed,
                _ => &mut after,
            };
            clause.push(if matches!(guard, Guard::Fixed(..)) { guard.name("") } else { guard.words(self.currency()) });
        }
        after.extend(consent);
        let clauses = [("only after", after), ("only if", when), ("with", fixed)].into_iter();
        let clauses = clauses.filter(|(_, parts)| !parts.is_empty());
        let clauses = clauses.map(|(opening, parts)| format!("{opening} {}", joined(parts, "and")));
        match clauses.chain(bounds).collect::<Vec<_>>().split_last() {
            None => format!("{} has no guard in code that holds on every path.", tool.name),
            Some((only, [])) => format!("{} runs {only}.", tool.name),
            Some((last, rest)) => format!("{} runs {}, and {last}.", tool.name, rest.join(", ")),
        }
    }

    fn gaps(&mut self, sites: &[Reached<'g, 'a>], common: &Bits) -> (Vec<Gap>, usize) {
        let facts = &self.analysis.graph.facts;
        let is_bound = |fact: &usize| matches!(facts.guard(*fact), Some(Guard::Limit(_)));
        let of_site = |at: &Reached| {
            let locks = at.site.locks.iter().flatten().fold(Bits::default(), |all, some| all.or(some));
            at.passed.or(&at.site.own.iter().filter(is_bound).collect()).or(&facts.distinct(&locks).and(&at.known))
        };
        let partial = sites.iter().fold(Bits::default(), |all, at| all.or(&of_site(at))).without(common);
        let tried = partial.len().min(MOST_PATHS_PER_WRITE).min(self.paths_left);
        self.paths_left -= tried;
        let gap = |fact| {
            let lacking = sites.iter().filter(|at| !at.known.contains(fact)).take(MOST_PATHS_PER_WRITE);
            let paths =
                lacking.filter_map(|at| self.places.path(at.site, self.analysis.path_around(at.site, Some(fact))));
            let path = paths.min_by_key(|path| path.steps.len() + path.left_out)?;
            Some(Gap { guard: self.stated(facts.guard(fact)?), path })
        };
        (partial.iter().take(tried).filter_map(gap).collect(), partial.len() - tried)
    }
}

impl Proofs {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn of(&self, tool: &str) -> Option<&Proof> {
        self.writes.iter().find(|proof| proof.tool == tool)
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, opening: &str, guards: &[Stated]) -> fmt::Result {
    let texts: Vec<&str> = guards.iter().map(|guard| guard.text.as_str()).collect();
    if texts.is_empty() { Ok(()) } else { writeln!(f, "{opening}: {}.", texts.join("; ")) }
}

fn write_count(f: &mut fmt::Formatter<'_>, indent: &str, count: usize, what: &str) -> fmt::Result {
    if count == 0 { Ok(()) } else { writeln!(f, "{indent}… and {count} more {what}.") }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.sentence)?;
        write_list(f, "  Judged by a model", &self.guards.judged)?;
        write_count(f, "  ", self.guards.more, "guards on every path")?;
        for GuardedPlace { place, guards, only_prose } in &self.places {
            writeln!(f, "  Offered at {place}{}", if *only_prose { ", guarded only by prose" } else { "" })?;
            write_list(f, "    There also", &guards.enforced)?;
            write_list(f, "    There also, judged by a model", &guards.judged)?;
            write_count(f, "    ", guards.more, "guards there")?;
        }
        for Gap { guard, path } in &self.gaps {
            write!(f, "  Not on every path: {}. This one goes without:\n{path}", guard.text)?;
        }
        write_count(f, "  ", self.more_gaps, "guards that are not on every path")
    }
}

impl fmt::Display for Proofs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut proofs = self.writes.iter().enumerate();
        proofs.try_for_each(|(index, proof)| write!(f, "{}{proof}", if index == 0 { "" } else { "\n" }))
    }
}
