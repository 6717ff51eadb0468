//! What is known of the paths from one place to another.

use super::{Bits, Facts};

/// What holds at the end of some paths, whatever held at their start, and what one of them may undo.
#[derive(Debug, Clone, Default)]
pub(crate) struct Way {
    pub gains: Bits,
    pub loses: Bits,
}

impl Way {
    pub fn gaining(gains: Bits) -> Self {
        Self { gains, loses: Bits::default() }
    }

    pub fn then(&self, next: &Self) -> Self {
        let gains = self.gains.without(&next.loses).or(&next.gains);
        Self { loses: self.loses.or(&next.loses).without(&gains), gains }
    }

    fn either(&self, other: &Self) -> Self {
        Self { gains: self.gains.and(&other.gains), loses: self.loses.or(&other.loses) }
    }

    fn is_no_safer_than(&self, other: &Self) -> bool {
        self.gains.is_within(&other.gains) && other.loses.is_within(&self.loses)
    }
}

/// How many ways to one place are kept apart. Past that they become one, which knows what they all know.
#[derive(Clone, Copy)]
pub(crate) struct Detail<'a> {
    pub most: usize,
    pub facts: &'a Facts,
}

/// Without any way, no path leads there.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ways {
    pub list: Vec<Way>,
    is_merged: bool,
    /// The notable guards that some path has passed.
    pub passed: Bits,
}

impl Ways {
    pub fn one(way: Way, facts: &Facts) -> Self {
        Self { passed: way.gains.and(&facts.notable), list: vec![way], is_merged: false }
    }

    pub fn exist(&self) -> bool {
        !self.list.is_empty()
    }

    pub fn merged(&self) -> Option<Way> {
        let (first, rest) = self.list.split_first()?;
        Some(rest.iter().fold(first.clone(), |all, way| all.either(way)))
    }

    /// Says whether that changed anything.
    pub fn include(&mut self, other: Self, detail: Detail) -> bool {
        if !other.exist() {
            return false;
        }
        let mut changed = !other.passed.is_within(&self.passed);
        if changed {
            self.passed = self.passed.or(&other.passed);
        }
        other.list.into_iter().for_each(|way| changed |= self.add(way, detail));
        changed
    }

    fn add(&mut self, mut way: Way, detail: Detail) -> bool {
        if self.list.iter().any(|known| known.is_no_safer_than(&way)) {
            return false;
        }
        let joins = |known: &Way, way: &Way| {
            known.gains == way.gains
                || way.is_no_safer_than(known)
                || detail.facts.are_two_sides(&known.gains, &way.gains)
        };
        let as_one = self.is_merged || detail.most == 1;
        while let Some(index) = self.list.iter().position(|known| as_one || joins(known, &way)) {
            way = way.either(&self.list.remove(index));
        }
        self.list.push(way);
        if self.list.len() > detail.most {
            (self.list, self.is_merged) = (self.merged().into_iter().collect(), true);
        }
        true
    }

    /// Each of these ways followed by each of the next. If that makes too many, the earlier ones are merged.
    pub fn then(&self, next: &Self, detail: Detail) -> Self {
        let merged = (self.list.len() * next.list.len() > detail.most).then(|| self.merged()).flatten();
        let firsts = if merged.is_some() { merged.as_slice() } else { &self.list };
        let list = firsts.iter().flat_map(|first| next.list.iter().map(|second| first.then(second))).collect();
        Self { list, is_merged: false, passed: self.passed.or(&next.passed) }
    }

    /// The same paths, where only what they gained counts, and of that nothing `dropped`.
    pub fn remembered(&self, dropped: &Bits) -> Self {
        let list = self.list.iter().map(|way| Way::gaining(way.gains.without(dropped))).collect();
        Self { list, is_merged: false, passed: self.passed.without(dropped) }
    }
}
