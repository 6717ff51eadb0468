//! All that a model can do.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_lang::{AgentId, ProcedureId, StepId, ToolName};

/// Arguments or variables, by name.
pub type Values = serde_json::Map<String, Value>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Start(ProcedureId),
    /// Start this one when what is running has ended.
    Queue(ProcedureId),
    Clarify(Vec<ProcedureId>),
    Set(Values),
    /// Also picks a prompt step's tool.
    Call {
        tool: ToolName,
        args: Values,
    },
    /// Counts from 0.
    Pick(usize),
    Done,
    Back(StepId),
    Consent(Consent),
    Say(String),
    Note(String),
    Show {
        component: String,
        args: Values,
    },
    Handover(AgentId),
    Cancel,
    Escalate(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    Yes,
    No,
    Unclear,
}

impl Move {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Start(_) => "start",
            Self::Queue(_) => "queue",
            Self::Clarify(_) => "clarify",
            Self::Set(_) => "set",
            Self::Call { .. } => "call",
            Self::Pick(_) => "pick",
            Self::Done => "done",
            Self::Back(_) => "back",
            Self::Consent(_) => "consent",
            Self::Say(_) => "say",
            Self::Note(_) => "note",
            Self::Show { .. } => "show",
            Self::Handover(_) => "handover",
            Self::Cancel => "cancel",
            Self::Escalate(_) => "escalate",
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind())?;
        match self {
            Self::Start(id) | Self::Queue(id) => write!(f, " {id}"),
            Self::Call { tool, .. } => write!(f, " {tool}"),
            Self::Set(values) => values.keys().try_for_each(|name| write!(f, " {name}")),
            Self::Back(step) => write!(f, " {step}"),
            Self::Show { component, .. } => write!(f, " {component}"),
            Self::Handover(agent) => write!(f, " {agent}"),
            _ => Ok(()),
        }
    }
}

/// A step, and the procedure that it belongs to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepRef {
    pub procedure: ProcedureId,
    pub step: StepId,
}

/// A move, and what the model took for granted when it planned it. If that turns out wrong, the move and those after
/// it are dropped and the model is asked again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    #[serde(rename = "move")]
    pub mv: Move,
    #[serde(default, skip_serializing_if = "Assumes::is_success")]
    pub assumes: Assumes,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assumes {
    /// It is tried whatever came before, as a scripted move is.
    Nothing,
    /// No earlier move of this answer was refused, and no call failed, found nothing or found several.
    #[default]
    Success,
    /// As `Success`, and this step is the open one.
    Step(StepRef),
}

impl Assumes {
    fn is_success(&self) -> bool {
        *self == Self::Success
    }
}

/// What a model makes of an offer.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    pub moves: Vec<Proposal>,
    /// On the offer's language conditions. One that is left out goes to the checker if the run comes to it.
    pub verdicts: Vec<Verdict>,
    /// Why it started or asked about a procedure, for the trace.
    pub reason: Option<String>,
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The sentence that was judged, exactly as it was asked.
    pub question: String,
    pub holds: bool,
    /// The facts that the checker did not find.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

/// What an answer or a check cost.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub model: String,
    pub calls: u32,
    /// Cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
}

impl Usage {
    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::default()
    }
}

impl std::ops::AddAssign<&Usage> for Usage {
    fn add_assign(&mut self, other: &Usage) {
        if !other.model.is_empty() {
            self.model.clone_from(&other.model);
        }
        self.calls += other.calls;
        self.input_tokens += other.input_tokens;
        self.cached_tokens += other.cached_tokens;
        self.output_tokens += other.output_tokens;
    }
}
