//! One thing that stands between the model and a call, and how it is said.

use stepwell_rules::{Template, display, money};

use crate::{
    Limit, Predicate, ProcedureId, StepId, ToolName,
    explain::{length, one_line},
    spelling::spelled,
    text::joined,
};

#[derive(Debug, Clone)]
pub(crate) enum Guard {
    Consent(Party),
    Completed(ProcedureId),
    /// One of these has succeeded.
    Succeeded(Vec<ToolName>),
    Event(String),
    Shown(String),
    /// The agent has spoken at a step, and the customer has answered.
    Reply,
    Condition(Condition),
    /// A step that a model declares done.
    Talk(String),
    ApprovalWhen(Condition),
    Limit(Limit),
    Fixed(String, Template),
    Prerequisite(Box<Prerequisite>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Party {
    Customer,
    Staff,
}

#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub predicate: Predicate,
    pub holds: bool,
    /// No step since has set a variable that it reads, or called a tool that it reads.
    pub current: bool,
}

/// A checklist's step that must be done before a lock opens.
#[derive(Debug, Clone)]
pub(crate) struct Prerequisite {
    pub step: StepId,
    pub done: Guard,
    pub only_if: Option<Condition>,
    /// `on_timeout: allow` lets the call go without it.
    pub waived: bool,
}

impl Guard {
    /// Whether a model decides that it holds.
    pub fn is_judged(&self) -> bool {
        match self {
            Self::Talk(_) => true,
            Self::Condition(condition) | Self::ApprovalWhen(condition) => condition.is_judged(),
            Self::Prerequisite(step) => step.done.is_judged() || step.only_if.iter().any(Condition::is_judged),
            _ => false,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Consent(Party::Customer) => "confirmation",
            Self::Consent(Party::Staff) | Self::ApprovalWhen(_) => "approval",
            Self::Completed(_) => "completed",
            Self::Succeeded(_) => "succeeded",
            Self::Event(_) => "event",
            Self::Shown(_) | Self::Reply | Self::Talk(_) => "step",
            Self::Condition(_) => "condition",
            Self::Limit(_) => "limit",
            Self::Fixed(..) => "fixed",
            Self::Prerequisite(_) => "prerequisite",
        }
    }

    /// What follows "only after", "only if" or "runs".
    pub fn words(&self, currency: &str) -> String {
        one_line(&match self {
            Self::Consent(Party::Customer) => "the customer's yes".into(),
            Self::Consent(Party::Staff) => "staff approval".into(),
            Self::Completed(id) => id.to_string(),
            Self::Succeeded(tools) => format!("a successful {}", joined(tools.iter().map(ToolName::as_str), "or")),
            Self::Event(name) => format!("the event {name}"),
            Self::Shown(name) => format!("showing {name}"),
            Self::Reply => "a reply from the customer".into(),
            Self::Condition(condition) => condition.words(),
            Self::Talk(text) => format!("\"{}\"", text.trim_end_matches('.')),
            Self::ApprovalWhen(when) => format!("only with approval when {}", when.words()),
            Self::Limit(limit) => limit_words(limit, currency),
            Self::Fixed(name, value) => format!("with {name} fixed to `{}`", display(value.source())),
            Self::Prerequisite(step) => {
                let only_if = step.only_if.as_ref().map(|when| format!(", if {}", when.words())).unwrap_or_default();
                let waived = if step.waived { ", unless the checker is late" } else { "" };
                format!("the step {} ({}{only_if}{waived})", step.step, step.done.words(currency))
            }
        })
    }

    /// The words as they stand alone.
    pub fn name(&self, currency: &str) -> String {
        let words = self.words(currency);
        match self {
            Self::Completed(_) => format!("a completed {words}"),
            Self::Condition(_) => format!("the check that {words}"),
            Self::Limit(_) => format!("the limit \"{words}\""),
            Self::ApprovalWhen(_) => words.replacen("only with", "staff", 1),
            Self::Fixed(..) => words.replacen("with ", "", 1),
            _ => words,
        }
    }
}

impl Condition {
    pub fn holding(predicate: &Predicate) -> Self {
        Self { predicate: predicate.clone(), holds: true, current: true }
    }

    pub fn opposite(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    pub fn is_judged(&self) -> bool {
        self.predicate.reads().is_none()
    }

    /// The same for two predicates that differ only in layout.
    pub fn key(predicate: &Predicate) -> String {
        match predicate {
            Predicate::Rule(rule) => format!("rule {}", spelled(rule.source())),
            Predicate::Audience { name, rule } => format!("audience {name} {}", spelled(rule.source())),
            Predicate::Code(code) => format!("code {}", code.source().trim()),
            Predicate::Language(text) => format!("language {}", one_line(text).trim_end_matches('.').to_lowercase()),
        }
    }

    pub fn words(&self) -> String {
        let verdict = if self.holds { "holds" } else { "is false" };
        let words = match &self.predicate {
            Predicate::Rule(rule) => format!("`{}` {verdict}", rule.source()),
            Predicate::Audience { name, rule } => {
                let not = if self.holds { "" } else { "not " };
                format!("the customer is {not}in the audience {name} (`{}`)", rule.source())
            }
            Predicate::Code(code) => format!("the Python `{}` {verdict}", code.source()),
            Predicate::Language(sentence) => format!("\"{}\" {verdict}", sentence.trim_end_matches('.')),
        };
        one_line(&words) + if self.current { "" } else { " (as checked earlier)" }
    }
}

fn limit_words(limit: &Limit, currency: &str) -> String {
    let max = limit.max.normalize();
    let most = match limit.parameter.as_deref() {
        Some("amount") => money(max, currency).replace(".00", ""),
        Some(parameter) => format!("a total {parameter} of {max}"),
        None if max == 1.into() => "1 call".into(),
        None => format!("{max} calls"),
    };
    let per = limit.per.as_ref().map(|per| format!(" for each `{}`", display(per.source()))).unwrap_or_default();
    let within = limit.within.map(|within| format!(" within {}", length(within))).unwrap_or_default();
    match limit.approval_above {
        true => format!("above {most}{per}{within} only with approval"),
        false => format!("never above {most}{per}{within}"),
    }
}
