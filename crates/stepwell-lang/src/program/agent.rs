//! A free-talking agent, and the checklists inside its prompt.

use indexmap::IndexMap;

use super::{AgentId, ChecklistId, ModelSettings, Parameters, Predicate, ProcedureId, Span, StepId, ToolName};

/// The agent that a conversation begins with.
pub const MAIN_AGENT: &str = "main";

#[derive(Debug, Clone)]
pub struct Agent {
    pub id: AgentId,
    /// The path within the project.
    pub file: String,
    pub description: String,
    pub prompt: Vec<Segment>,
    /// Extracted as the customer talks. All agents share one set of values.
    pub variables: Parameters,
    /// Its default checklist, and the named ones that it holds or refers to, in the order of the prompt.
    pub checklists: Vec<ChecklistId>,
    /// The pills outside named checklists, those in its default checklist's steps included.
    pub pills: Pills,
    pub checker: Option<ModelSettings>,
}

/// A piece of a prompt. Pills in the text are already written out as their names.
#[derive(Debug, Clone)]
pub enum Segment {
    Text(String),
    /// A step of the checklist that this text belongs to.
    Step(StepId),
    /// A named checklist's section, or a reference to it.
    Checklist(ChecklistId),
}

/// What a piece of prompt offers.
#[derive(Debug, Clone, Default)]
pub struct Pills {
    pub tools: Vec<ToolName>,
    pub components: Vec<String>,
    pub agents: Vec<AgentId>,
    /// Flows that `{{PROCEDURE:x}}` names.
    pub flows: Vec<ProcedureId>,
}

#[derive(Debug, Clone)]
pub struct Checklist {
    pub id: ChecklistId,
    /// The agent in whose prompt it is written.
    pub agent: AgentId,
    pub span: Span,
    pub description: String,
    /// Arms the whole checklist.
    pub applies_when: Option<Predicate>,
    pub enabled: bool,
    /// Whether the checker may judge its steps.
    pub checker: bool,
    /// The section's text. Empty for a default checklist, whose steps stand in the agent's prompt.
    pub prompt: Vec<Segment>,
    /// All pills of the section, its steps' included.
    pub pills: Pills,
    /// In the order of the prompt; hidden steps come first.
    pub steps: IndexMap<StepId, ChecklistStep>,
}

#[derive(Debug, Clone)]
pub struct ChecklistStep {
    pub id: StepId,
    pub span: Span,
    pub title: String,
    pub text: String,
    /// Its tool pills, and the tool of its `done_when`.
    pub tools: Vec<ToolName>,
    pub done_when: Completion,
    pub applies_when: Option<Predicate>,
    /// Every step that must be done first, directly or through others, in the order of the prompt.
    pub requires: Vec<StepId>,
    /// The tools that stay locked until all of `requires` is done. Empty unless the step is irreversible.
    pub locks: Vec<ToolName>,
    /// `on_timeout: allow`
    pub allow_when_late: bool,
    pub attempts: u32,
    pub on_empty: Option<String>,
    /// It has settings but no block in the prompt.
    pub hidden: bool,
}

/// What completes a checklist's step, with `automatic` already resolved.
#[derive(Debug, Clone)]
pub enum Completion {
    /// Any one of these succeeds with a result that is not empty. Asynchronous work must be confirmed.
    Tool(Vec<ToolName>),
    /// Asynchronous work of this tool has been accepted.
    Accepted(ToolName),
    Component(String),
    Event(String),
    /// A talking step has a language predicate made of its title and text.
    Holds(Predicate),
}
