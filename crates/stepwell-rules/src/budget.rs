//! A bound on the time and memory that one evaluation may take.

use std::cell::Cell;

use crate::error::{Outcome, RuleError};

const STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 32;

pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn new() -> Self {
        Self(Cell::new(STEPS))
    }

    /// Once overdrawn the budget stays empty, so `||` cannot absorb the error and carry on.
    pub fn spend(&self, steps: usize) -> Outcome<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        if self.0.get() == 0 {
            return Err(RuleError::new("This rule takes too many steps. Use shorter lists, or fewer loops in loops."));
        }
        Ok(())
    }

    pub fn spend_bytes(&self, bytes: usize) -> Outcome<()> {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }
}
