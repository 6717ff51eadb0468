//! A rule, and what it looks at.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::budget::Budget;
use crate::eval::Evaluation;
use crate::tree::Node;
use crate::{DEEPEST_VALUE, RuleError, Scope, SyntaxError, is_too_deep, lower};

/// What a rule or template looks at.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reads {
    /// Bare names: variables, `results`, `customer` and so on.
    pub names: BTreeSet<String>,
    /// Tools named after `results` or `calls`.
    pub tools: BTreeSet<String>,
    /// `results` or `calls` is used as a whole, so any tool may be read.
    pub any_tool: bool,
}

impl Reads {
    pub(crate) fn include(&mut self, other: &Self) {
        self.names.extend(other.names.iter().cloned());
        self.tools.extend(other.tools.iter().cloned());
        self.any_tool |= other.any_tool;
    }
}

/// A CEL expression that has been read and checked. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Rule(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    source: String,
    root: Node,
    reads: Reads,
}

impl Rule {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        let (root, reads) = lower::lower(source)?;
        Ok(Self(Arc::new(Compiled { source: source.to_owned(), root, reads })))
    }

    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn reads(&self) -> &Reads {
        &self.0.reads
    }

    pub fn value(&self, scope: &dyn Scope) -> Result<Value, RuleError> {
        self.value_within(scope, &Budget::new()).and_then(storable)
    }

    pub(crate) fn value_within(&self, scope: &dyn Scope, budget: &Budget) -> Result<Value, RuleError> {
        Evaluation::new(scope, budget).value(&self.0.root)?.to_json(budget)
    }

    /// Anything but true or false is an error.
    pub fn holds(&self, scope: &dyn Scope) -> Result<bool, RuleError> {
        Evaluation::new(scope, &Budget::new()).truth(&self.0.root)
    }
}

/// A loop that wraps a variable in a list each time round would otherwise store what cannot be read again.
pub(crate) fn storable(value: Value) -> Result<Value, RuleError> {
    if is_too_deep(&value) {
        return Err(RuleError::new(format!("This value is nested more than {DEEPEST_VALUE} levels deep.")));
    }
    Ok(value)
}
