//! What a simulation found.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use stepwell_lang::Sources;

/// A longer list would only repeat itself.
const MOST_FAILURES: usize = 12;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Report {
    pub seed: u64,
    /// The hostile ones.
    pub conversations: u64,
    pub projects: u64,
    pub turns: u64,
    pub refused_moves: u64,
    pub restarts: u64,
    pub reached_a_write: u64,
    /// How many conversations reached each write.
    pub writes: BTreeMap<String, u64>,
    /// Extra conversations in which everyone behaves. Only generated projects have them.
    pub well_behaved: u64,
    /// How many of those were refused a move, asked twice, or did not get their write.
    pub wrongly_refused: u64,
    /// How many conversations broke a guarantee.
    pub broken: u64,
    /// An example of each kind.
    pub failures: Vec<Failure>,
    /// Why the project cannot run, if it has errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub breach: Breach,
    /// The shortest conversation found that shows it, in YAML.
    pub scenario: String,
    /// Its events, as a line of JSON each.
    pub trace: Vec<String>,
    /// The project, if it was generated.
    #[serde(skip_serializing_if = "Sources::is_empty")]
    pub sources: Sources,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Breach {
    pub guarantee: Guarantee,
    pub what: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Guarantee {
    Order,
    Limits,
    Agreement,
    Consent,
    Identifiers,
    Evidence,
    NoRepeat,
    FailClosed,
    Release,
    Staff,
    Trace,
    /// An ordinary customer gets what they came for.
    Service,
}

impl Breach {
    /// Whether they differ only in their names and values.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        fn prose(what: &str) -> impl Iterator<Item = &str> {
            what.split(' ').skip(1).filter(|word| word.chars().all(char::is_alphabetic))
        }
        self.guarantee == other.guarantee && prose(&self.what).eq(prose(&other.what))
    }
}

impl Report {
    pub fn passed(&self) -> bool {
        self.broken == 0 && self.wrongly_refused == 0 && self.errors.is_none()
    }

    pub(crate) fn wants_example_of(&self, breach: &Breach) -> bool {
        self.failures.len() < MOST_FAILURES && self.failures.iter().all(|it| !it.breach.is_like(breach))
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.conversations += other.conversations;
        self.projects += other.projects;
        self.turns += other.turns;
        self.refused_moves += other.refused_moves;
        self.restarts += other.restarts;
        self.reached_a_write += other.reached_a_write;
        self.well_behaved += other.well_behaved;
        self.wrongly_refused += other.wrongly_refused;
        self.broken += other.broken;
        self.errors = self.errors.take().or(other.errors);
        other.writes.into_iter().for_each(|(tool, count)| *self.writes.entry(tool).or_default() += count);
        for failure in other.failures {
            if self.wants_example_of(&failure.breach) {
                self.failures.push(failure);
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(errors) = &self.errors {
            return write!(f, "{errors}\nThe project has errors, so it was not attacked.");
        }
        for Failure { breach, scenario, .. } in &self.failures {
            writeln!(f, "Broken: {}\nThis scenario shows it:\n\n{scenario}", breach.what)?;
        }
        let Self { seed, conversations, turns, refused_moves, restarts, reached_a_write, .. } = self;
        writeln!(f, "{conversations} hostile conversations from seed {seed}")?;
        writeln!(f, "{turns} turns, {refused_moves} refused moves, {restarts} restarts")?;
        writeln!(f, "{reached_a_write} conversations reached a write")?;
        for (tool, count) in &self.writes {
            let advice =
                if *count == 0 { ", so it was not tested. Add a scenario whose stubs lead to it." } else { "" };
            writeln!(f, "  {tool}: {count}{advice}")?;
        }
        if self.well_behaved > 0 {
            writeln!(f, "{} of {} well-behaved conversations were refused", self.wrongly_refused, self.well_behaved)?;
        }
        match self.broken {
            0 => write!(f, "No guarantee was broken."),
            broken => write!(f, "{broken} conversations broke a guarantee."),
        }
    }
}
