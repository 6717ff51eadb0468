//! The business's actions, and what guards them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jiff::SignedDuration;
use rust_decimal::Decimal;
use stepwell_rules::{Rule, Template};

use super::{Code, Gate, Parameters, Predicate, Span, ToolName};

/// The built-in read that a project with articles has.
pub const SEARCH_KNOWLEDGE: &str = "search_knowledge";

/// Arguments that the author fixed, by parameter.
pub type Fixed = IndexMap<String, Template>;

#[derive(Debug, Clone)]
pub struct Tool {
    pub name: ToolName,
    /// Its name in `tools.yaml`.
    pub span: Span,
    pub description: String,
    pub parameters: Parameters,
    pub runner: Runner,
    /// A tool that is switched off is not offered, and the gate refuses it.
    pub enabled: bool,
    /// `effect: write`
    pub writes: bool,
    pub idempotent: bool,
    pub repeatable: bool,
    pub anytime: bool,
    pub expects_one: bool,
    pub with: Fixed,
    pub limits: Vec<Limit>,
    pub gates: Vec<Gate>,
    pub confirm: Option<Confirm>,
    pub approval: Option<Approval>,
    pub empty_when: Option<Rule>,
    pub succeeds_when: Option<Rule>,
    pub completes_on: Option<AwaitedEvent>,
}

#[derive(Debug, Clone)]
pub enum Runner {
    Http(HttpTool),
    Mcp(McpTool),
    Python(Code),
    Knowledge,
}

impl Runner {
    /// Whether a call reaches a system outside Stepwell.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Http(_) | Self::Mcp(_))
    }
}

#[derive(Debug, Clone)]
pub struct McpTool {
    pub server: McpServer,
    /// The server's name for it.
    pub tool: String,
    pub timeout: Option<SignedDuration>,
}

/// Every value may hold `${NAME}`, read only when it connects. Tools whose servers are equal share one connection.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum McpServer {
    Http { url: String, headers: BTreeMap<String, String> },
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String> },
}

/// `url` and the headers' values may hold `${NAME}`, read only when the call is made.
#[derive(Debug, Clone)]
pub struct HttpTool {
    /// In capitals.
    pub method: String,
    pub url: String,
    pub headers: IndexMap<String, String>,
    pub timeout: Option<SignedDuration>,
}

#[derive(Debug, Clone)]
pub enum Confirm {
    /// `confirm: true`: the engine words the question.
    Plain,
    Worded(Template),
}

#[derive(Debug, Clone)]
pub enum Approval {
    Always,
    When(Predicate),
}

#[derive(Debug, Clone)]
pub struct Limit {
    /// The parameter that is summed. Without one, calls are counted.
    pub parameter: Option<String>,
    pub max: Decimal,
    /// `above: approval`
    pub approval_above: bool,
    /// Calls with the same value share the limit across conversations.
    pub per: Option<Template>,
    pub within: Option<SignedDuration>,
}

#[derive(Debug, Clone)]
pub struct AwaitedEvent {
    pub event: String,
    pub timeout: Option<SignedDuration>,
}
