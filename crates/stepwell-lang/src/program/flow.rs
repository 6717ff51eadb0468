//! A procedure as a graph with one open step.

use indexmap::IndexMap;
use jiff::SignedDuration;
use stepwell_rules::{Rule, Template};

use super::{AwaitedEvent, Code, Fixed, Gate, Limit, Parameters, Predicate, ProcedureId, Span, StepId, ToolName};

pub const DEFAULT_ATTEMPTS: u32 = 3;

#[derive(Debug, Clone)]
pub struct Procedure {
    pub id: ProcedureId,
    /// The path within the project.
    pub file: String,
    pub name: String,
    pub description: String,
    pub trigger: String,
    pub examples: Vec<String>,
    /// Who may start it.
    pub audience: Option<Predicate>,
    pub starts: Starts,
    pub once: bool,
    pub entry: Next,
    /// In the order of the source.
    pub steps: IndexMap<StepId, Step>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Starts {
    Intent,
    FirstMessage,
    Never,
    Idle(SignedDuration),
    Event(String),
}

/// Where a run goes.
#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    Step(StepId),
    /// The end of a `for_each` body: on to that step's next item.
    NextItem(StepId),
    Finish(Ending),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The end of `main`.
    Completed,
    /// `end`, or the end of another section.
    Ended,
    /// The end of an `otherwise`.
    Failed,
}

#[derive(Debug, Clone)]
pub struct Step {
    /// The author's `id`, a numbered step's number, or else its position, as in `main.3.1.2`.
    pub id: StepId,
    pub span: Span,
    pub kind: StepKind,
    /// Where the run goes when the step is done. For `decide`, when no arm holds; for `for_each`, after the last item.
    pub next: Next,
    pub attempts: u32,
    pub otherwise: Option<Next>,
}

#[derive(Debug, Clone)]
pub enum StepKind {
    /// An instruction or a `call`.
    Work(Work),
    Say {
        text: Template,
        choices: Vec<Template>,
    },
    Show {
        component: String,
        with: Fixed,
    },
    Note(Template),
    Set(IndexMap<String, Assigned>),
    Checkpoint(Checkpoint),
    Gate(Gate),
    WaitForMessage {
        timeout: Option<SignedDuration>,
    },
    WaitForEvent(AwaitedEvent),
    Decide(Vec<Arm>),
    ForEach {
        items: Rule,
        name: String,
        body: Next,
    },
    Run(ProcedureId),
    Switch(ProcedureId),
    /// `goto` and `end`: all that they do is in the step's `next`.
    Jump,
    Escalate(Escalation),
    Prompt(Prompt),
}

#[derive(Debug, Clone, Default)]
pub struct Work {
    /// Empty for a `call`.
    pub text: String,
    /// A `call` step: the engine makes the call itself when nothing is left to choose.
    pub automatic: bool,
    /// Alternatives: one of them runs.
    pub tools: Vec<ToolUse>,
    pub collect: Parameters,
    pub done_when: Option<Predicate>,
    pub on_empty: Option<String>,
    pub awaits_reply: bool,
    pub many: bool,
    /// The words of a plain-language branch, which stay in force for the rest of the run.
    pub lasting: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ToolUse {
    pub tool: ToolName,
    /// `Refund` in `Refund → @issue_refund`.
    pub label: Option<String>,
    /// Where the tool fixes the same argument, the tool's value wins.
    pub with: Fixed,
    /// These hold beside the tool's own.
    pub limits: Vec<Limit>,
}

#[derive(Debug, Clone)]
pub enum Assigned {
    Value(Template),
    Code(Code),
}

#[derive(Debug, Clone, Default)]
pub struct Checkpoint {
    pub customer: bool,
    pub staff: bool,
    /// The question's wording.
    pub text: Option<Template>,
    pub timeout: Option<SignedDuration>,
}

#[derive(Debug, Clone)]
pub struct Arm {
    pub when: Predicate,
    pub then: Next,
}

#[derive(Debug, Clone, Default)]
pub struct Escalation {
    pub team: Option<String>,
    pub reason: Option<Template>,
    pub meanwhile: Option<ProcedureId>,
    pub after_other_requests: bool,
}

#[derive(Debug, Clone)]
pub struct Prompt {
    pub text: String,
    /// Refs are resolved: each is a copy whose follow-up steps belong to this procedure.
    pub tools: Vec<PromptEntry>,
}

#[derive(Debug, Clone)]
pub enum PromptEntry {
    Tool(PromptTool),
    /// The first arm that holds is shown. An arm without a predicate is the `else`.
    Branch(Vec<(Option<Predicate>, Vec<PromptEntry>)>),
}

#[derive(Debug, Clone)]
pub struct PromptTool {
    pub name: String,
    pub description: String,
    pub parameters: Parameters,
    pub use_cases: Vec<String>,
    pub then: Next,
}

impl Procedure {
    /// The step that `next` leads to, unless it ends the procedure.
    pub fn step_at(&self, next: &Next) -> Option<&Step> {
        match next {
            Next::Step(id) | Next::NextItem(id) => self.steps.get(id),
            Next::Finish(_) => None,
        }
    }
}

impl Step {
    pub fn work(&self) -> Option<&Work> {
        match &self.kind {
            StepKind::Work(work) => Some(work),
            _ => None,
        }
    }

    /// Every way out of the step within its procedure, `otherwise` included.
    pub fn exits(&self) -> Vec<&Next> {
        let mut exits = match &self.kind {
            StepKind::Decide(arms) => arms.iter().map(|arm| &arm.then).chain([&self.next]).collect(),
            StepKind::ForEach { body, .. } => vec![body, &self.next],
            StepKind::Prompt(prompt) => prompt.all_tools().into_iter().map(|tool| &tool.then).collect(),
            StepKind::Switch(_) | StepKind::Escalate(_) => Vec::new(),
            _ => vec![&self.next],
        };
        exits.extend(&self.otherwise);
        exits
    }
}

impl Prompt {
    /// The tools of every arm, shown or not.
    pub fn all_tools(&self) -> Vec<&PromptTool> {
        fn gather<'a>(entries: &'a [PromptEntry], tools: &mut Vec<&'a PromptTool>) {
            for entry in entries {
                match entry {
                    PromptEntry::Tool(tool) => tools.push(tool),
                    PromptEntry::Branch(arms) => arms.iter().for_each(|(_, entries)| gather(entries, tools)),
                }
            }
        }
        let mut tools = Vec::new();
        gather(&self.tools, &mut tools);
        tools
    }
}
