//! Regular expressions, and what they cost. A few characters can ask for megabytes, so a pattern is measured when it
//! is read and compiled only when it is used.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::budget::Budget;
use crate::error::{Outcome, RuleError, excerpt};

const MAX_LENGTH: usize = 4096;
/// Compiled, as [`Size`] estimates it.
const MAX_BYTES: usize = 4 << 20;
const BYTES_PER_PLACE: usize = 64;
const BYTES_PER_RANGE: usize = 56;
const STEPS_TO_COMPILE: usize = 2_000;
/// At worst a search tries each place of the pattern at each byte. This many cost as much as reading the byte.
const PLACES_PER_READING: usize = 8;

#[derive(Debug)]
pub(crate) struct Pattern {
    text: String,
    size: Size,
    compiled: OnceLock<Option<Regex>>,
}

/// With every repetition written out.
#[derive(Debug, Default, Clone, Copy)]
struct Size {
    places: usize,
    bytes: usize,
}

/// Roughly the memory that a regular expression takes once it is compiled. `None` if it is not valid.
pub fn pattern_bytes(text: &str) -> Option<usize> {
    Size::read(text).map(|size| size.bytes)
}

impl Pattern {
    pub fn read(text: &str) -> Outcome<Self> {
        let size = (text.len() <= MAX_LENGTH).then(|| Size::read(text)).flatten();
        let size = size.filter(|size| size.bytes <= MAX_BYTES).ok_or_else(|| invalid(text))?;
        Ok(Self { text: text.to_owned(), size, compiled: OnceLock::new() })
    }

    /// Charged whether or not it is compiled already, so that a replay comes to the same answer.
    pub fn pay_to_compile(&self, budget: &Budget) -> Outcome<()> {
        budget.spend(STEPS_TO_COMPILE)?;
        budget.spend_bytes(self.size.bytes)
    }

    pub fn is_in(&self, text: &str, budget: &Budget) -> Outcome<bool> {
        budget.spend_bytes(text.len().saturating_mul(1 + self.size.places / PLACES_PER_READING))?;
        let compiled =
            self.compiled.get_or_init(|| RegexBuilder::new(&self.text).size_limit(4 * MAX_BYTES).build().ok());
        Ok(compiled.as_ref().ok_or_else(|| invalid(&self.text))?.is_match(text))
    }
}

impl Size {
    fn read(text: &str) -> Option<Self> {
        regex_syntax::parse(text).ok().as_ref().map(Self::of)
    }

    fn of(pattern: &Hir) -> Self {
        let place = Self { places: 1, bytes: BYTES_PER_PLACE };
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => place,
            HirKind::Literal(text) => place.times(text.0.len()),
            HirKind::Class(Class::Unicode(class)) => {
                let ranges = class.ranges().len() + if class.is_ascii() { 0 } else { 8 };
                Self { bytes: BYTES_PER_PLACE + ranges * BYTES_PER_RANGE, ..place }
            }
            HirKind::Repetition(repeated) => {
                Self::of(&repeated.sub).times(repeated.max.unwrap_or(repeated.min).max(1) as usize)
            }
            HirKind::Capture(group) => Self::of(&group.sub).plus(Self { places: 0, ..place }),
            HirKind::Concat(parts) | HirKind::Alternation(parts) => {
                parts.iter().map(Self::of).fold(Self::default(), Self::plus)
            }
        }
    }

    fn times(self, count: usize) -> Self {
        Self { places: self.places.saturating_mul(count), bytes: self.bytes.saturating_mul(count) }
    }

    fn plus(self, other: Self) -> Self {
        Self { places: self.places.saturating_add(other.places), bytes: self.bytes.saturating_add(other.bytes) }
    }
}

fn invalid(text: &str) -> RuleError {
    RuleError::new(format!("The pattern \"{}\" is not valid, or is too large.", excerpt(text)))
}
