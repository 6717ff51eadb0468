//! Everything that can be known of a path, each with a number, so that what a path knows is a set of [`Bits`].

use std::collections::HashMap;

use super::{Bits, Condition, Guard, Party};
use crate::{Predicate, ToolName};

/// A checkpoint is armed: the next writing step will wait for the customer, or for staff.
pub(crate) const ARMED: [usize; 2] = [0, 1];
/// A step has waited for someone.
pub(crate) const PAUSED: usize = 2;
/// Something other than a checkpoint has been decided in code.
pub(crate) const CHECKED: usize = 3;
/// Something has been decided in code, or a checkpoint armed, since the last write.
pub(crate) const CHECKED_SINCE_WRITE: usize = 4;

/// A predicate takes four numbers in a row: it holds, it is false, and the same two "as checked earlier".
const PER_PREDICATE: usize = 4;
const EARLIER: usize = 2;

#[derive(Default)]
pub(crate) struct Facts {
    /// `None` for what only the analysis needs.
    guards: Vec<Option<Guard>>,
    numbers: HashMap<String, usize>,
    /// The current conditions that read each variable or tool.
    readers: HashMap<String, Bits>,
    current: Bits,
    /// Those that are a [`Guard`].
    pub spoken: Bits,
    pub judged: Bits,
    /// Guards that a path is expected to pass, so that a way around one is worth showing.
    pub notable: Bits,
    /// What does not tell one way to a call from another.
    pub incidental: Bits,
    /// For each kind of checkpoint, the writing steps that it would cover.
    pub covers: [Bits; 2],
}

impl Facts {
    pub fn new() -> Self {
        let mut facts = Self::default();
        for party in [Party::Customer, Party::Staff] {
            facts.notable(Guard::Consent(party));
        }
        for _ in PAUSED..=CHECKED_SINCE_WRITE {
            let number = facts.add(None);
            facts.incidental.insert(number);
        }
        facts
    }

    pub fn guard(&self, number: usize) -> Option<&Guard> {
        self.guards.get(number)?.as_ref()
    }

    fn add(&mut self, guard: Option<Guard>) -> usize {
        let number = self.guards.len();
        if let Some(guard) = &guard {
            self.spoken.insert(number);
            self.judged.extend(guard.is_judged().then_some(number));
            let is_incidental = matches!(guard, Guard::Talk(_) | Guard::Reply | Guard::Succeeded(_));
            self.incidental.extend(is_incidental.then_some(number));
        }
        self.guards.push(guard);
        number
    }

    fn key(guard: &Guard) -> String {
        match guard {
            Guard::Condition(condition) => Condition::key(&condition.predicate),
            Guard::Limit(limit) => format!("limit {} {}", limit.max, guard.words("")),
            _ => format!("{} {}", guard.kind(), guard.words("")),
        }
    }

    fn place_among_four(guard: &Guard) -> usize {
        let Guard::Condition(condition) = guard else { return 0 };
        usize::from(!condition.holds) + if condition.current { 0 } else { EARLIER }
    }

    pub fn find(&self, guard: &Guard) -> Option<usize> {
        Some(self.numbers.get(&Self::key(guard))? + Self::place_among_four(guard))
    }

    /// What a path knows once it has passed the guard.
    pub fn of(&mut self, guard: Guard) -> Bits {
        let (key, place) = (Self::key(&guard), Self::place_among_four(&guard));
        let is_condition = matches!(guard, Guard::Condition(_));
        let first = match (self.numbers.get(&key), guard) {
            (Some(first), _) => *first,
            (None, Guard::Condition(condition)) => self.add_predicate(&condition.predicate),
            (None, guard) => self.add(Some(guard)),
        };
        self.numbers.insert(key, first);
        [first + place].into_iter().chain(is_condition.then_some(first + (place | EARLIER))).collect()
    }

    pub fn notable(&mut self, guard: Guard) -> Bits {
        let facts = self.of(guard);
        self.notable.extend(facts.iter().take(1));
        facts
    }

    fn add_predicate(&mut self, predicate: &Predicate) -> usize {
        let first = self.guards.len().next_multiple_of(PER_PREDICATE);
        self.guards.resize(first, None);
        for (holds, current) in [(true, true), (false, true), (true, false), (false, false)] {
            self.add(Some(Guard::Condition(Condition { predicate: predicate.clone(), holds, current })));
        }
        self.current.extend([first, first + 1]);
        if let Some(reads) = predicate.reads() {
            for name in reads.names.iter().chain(&reads.tools) {
                self.readers.entry(name.clone()).or_default().extend([first, first + 1]);
            }
        }
        first
    }

    /// A new pair for one writing step: a checkpoint has covered it, and will again when a loop comes back to it.
    pub fn add_cover(&mut self) -> [usize; 2] {
        [0, 1].map(|party| {
            let number = self.add(None);
            self.covers[party].insert(number);
            number
        })
    }

    /// The run may hold a result of the tool.
    pub fn result(&mut self, tool: &str) -> usize {
        let number = self.find_result(tool).unwrap_or_else(|| self.add(None));
        self.numbers.insert(format!("result {tool}"), number);
        self.incidental.insert(number);
        number
    }

    pub fn find_result(&self, tool: &str) -> Option<usize> {
        self.numbers.get(&format!("result {tool}")).copied()
    }

    pub fn succeeded(&mut self, mut tools: Vec<ToolName>) -> Bits {
        tools.sort();
        tools.dedup();
        self.of(Guard::Succeeded(tools))
    }

    /// The conditions that are no longer current once these variables or results have changed.
    pub fn reading<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Bits {
        names.into_iter().filter_map(|name| self.readers.get(name)).fold(Bits::default(), |all, some| all.or(some))
    }

    pub fn checkpoints(&self) -> Bits {
        self.covers[0].or(&self.covers[1]).or(&ARMED.into_iter().collect())
    }

    /// What a procedure that completed some time ago does not vouch for.
    pub fn fleeting(&self) -> Bits {
        self.checkpoints().or(&self.current.without(&self.judged)).or(&[PAUSED].into_iter().collect())
    }

    /// The guards among `facts`, each condition once.
    pub fn distinct(&self, facts: &Bits) -> Bits {
        facts.and(&self.spoken).without(&facts.and(&self.current).shifted(EARLIER))
    }

    /// Whether two paths differ in nothing but the answer to one condition.
    pub fn are_two_sides(&self, one: &Bits, other: &Bits) -> bool {
        let (ours, theirs) = (one.without(other), other.without(one));
        let Some(first) = ours.iter().next().map(|number| number / PER_PREDICATE * PER_PREDICATE) else { return false };
        self.current.contains(first)
            && !theirs.is_empty()
            && ours.iter().chain(theirs.iter()).all(|number| (first..first + PER_PREDICATE).contains(&number))
    }
}
