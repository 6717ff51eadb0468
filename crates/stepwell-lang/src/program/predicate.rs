//! Conditions, and who decides them.

use std::{collections::BTreeSet, fmt, sync::Arc};

use stepwell_rules::{Reads, Rule, Template};

use super::ProcedureId;

#[derive(Debug, Clone)]
pub enum Predicate {
    Rule(Rule),
    /// A named rule. It is false for a customer who lacks its field.
    Audience {
        name: String,
        rule: Rule,
    },
    Code(Code),
    /// A sentence that a model judges.
    Language(String),
}

impl Predicate {
    /// What the engine looks at to decide. A model may look at anything.
    pub fn reads(&self) -> Option<&Reads> {
        match self {
            Self::Rule(rule) | Self::Audience { rule, .. } => Some(rule.reads()),
            Self::Code(code) => Some(code.reads()),
            Self::Language(_) => None,
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => f.write_str(rule.source()),
            Self::Audience { name, .. } => write!(f, "the audience {name}"),
            Self::Code(code) => f.write_str(code.source()),
            Self::Language(sentence) => f.write_str(sentence),
        }
    }
}

/// Python whose last statement is an expression.
#[derive(Debug, Clone)]
pub struct Code {
    source: Arc<str>,
    reads: Arc<Reads>,
}

impl Code {
    /// Python is not parsed here, so every word in it counts as something that it may read.
    pub fn new(source: &str) -> Self {
        let words: BTreeSet<String> = source
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .chain(source.split(['"', '\'']))
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        let reads_results = words.contains("results") || words.contains("calls");
        let tools = if reads_results { words.clone() } else { BTreeSet::new() };
        Self { source: source.into(), reads: Arc::new(Reads { names: words, tools, any_tool: false }) }
    }

    pub fn source(&self) -> &Arc<str> {
        &self.source
    }

    pub fn reads(&self) -> &Reads {
        &self.reads
    }
}

/// Something that must hold before a call, or before a run goes on.
#[derive(Debug, Clone)]
pub struct Gate {
    /// The key under a tool's `gates`, or the id of a gate step.
    pub name: String,
    pub test: GateTest,
    /// What the customer is told when it does not hold.
    pub message: Option<Template>,
    /// `on_fail: escalate`
    pub escalates: bool,
}

#[derive(Debug, Clone)]
pub enum GateTest {
    Holds(Predicate),
    Completed(ProcedureId),
}
