//! The oracle's own picture of where each request stands, and of what a rule would see there.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;
use stepwell_engine::{CallId, Finding};
use stepwell_lang::{Procedure, ProcedureId, Project, Step, StepId, ToolName, ToolUse};
use stepwell_rules::{Datum, Scope};

use super::{Oracle, calls::Call};

#[derive(Clone, Default)]
pub(super) struct Memory {
    pub variables: BTreeMap<String, Arc<Value>>,
    pub results: BTreeMap<ToolName, CallId>,
}

/// One thing that the customer asked for, with the procedures that it runs.
#[derive(Default)]
pub(super) struct Request {
    pub place: Place,
    /// The place as it was when each step opened.
    pub path: Vec<Place>,
    pub visit: Visit,
    pub failure: Value,
    pub is_meanwhile: bool,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    pub frames: Vec<Frame>,
    pub memory: Memory,
    /// What checkpoints ask of the next writing step.
    pub armed: Wants,
    pub covered: BTreeMap<(ProcedureId, StepId), Wants>,
    /// What the conditions on the path saw.
    pub checked: Memory,
    /// Every look-up that a condition on the path has read.
    pub consulted: BTreeSet<ToolName>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Wants {
    pub customer: bool,
    pub staff: bool,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub release: Arc<Project>,
    pub procedure: ProcedureId,
    pub step: Option<StepId>,
    /// The items that each `for_each` has left.
    pub loops: BTreeMap<StepId, VecDeque<Value>>,
}

/// What has happened at the open step.
#[derive(Default)]
pub(super) struct Visit {
    pub opened: u64,
    pub opened_at: Timestamp,
    pub adopted: Vec<CallId>,
    pub failed: bool,
    /// The procedure that it ran came back without failing.
    pub returned: bool,
    pub switched: bool,
    pub took_item: bool,
    /// A checkpoint with no write after it has had its answers.
    pub settled: Wants,
}

impl Frame {
    pub fn procedure(&self) -> Option<&Procedure> {
        self.release.procedures.get(&self.procedure)
    }

    pub fn step(&self) -> Option<&Step> {
        self.procedure()?.steps.get(self.step.as_ref()?)
    }
}

impl Place {
    pub fn step(&self) -> Option<&Step> {
        self.frames.last()?.step()
    }

    pub fn at(&self) -> Option<(ProcedureId, StepId)> {
        let frame = self.frames.last()?;
        Some((frame.procedure.clone(), frame.step.clone()?))
    }

    pub fn use_of(&self, tool: &str) -> Option<&ToolUse> {
        self.step()?.work()?.tools.iter().find(|used| used.tool.as_str() == tool)
    }
}

impl Oracle {
    pub(super) fn request(&self) -> Option<&Request> {
        self.requests.last().filter(|_| !self.agent_in_front)
    }

    pub(super) fn request_mut(&mut self) -> Option<&mut Request> {
        self.requests.last_mut().filter(|_| !self.agent_in_front)
    }

    pub(super) fn memory_mut(&mut self) -> &mut Memory {
        match self.requests.last_mut().filter(|_| !self.agent_in_front) {
            Some(request) => &mut request.place.memory,
            None => &mut self.agent,
        }
    }

    /// The agent's, those that `once` procedures left, and the run's.
    fn memories(&self) -> impl DoubleEndedIterator<Item = &Memory> {
        [&self.agent, &self.frozen].into_iter().chain(self.request().map(|request| &request.place.memory))
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Arc<Value>> {
        self.frozen.variables.get(name).or_else(|| self.memories().rev().find_map(|it| it.variables.get(name)))
    }

    pub(super) fn result_id(&self, tool: &str) -> Option<CallId> {
        self.memories().rev().find_map(|memory| memory.results.get(tool).copied())
    }

    pub(super) fn result(&self, tool: &str) -> Option<&Call> {
        self.calls.get(&self.result_id(tool)?)
    }

    pub(super) fn view<'v>(&'v self, args: Option<&'v Value>) -> View<'v> {
        View { oracle: self, args }
    }
}

pub(super) struct View<'v> {
    oracle: &'v Oracle,
    args: Option<&'v Value>,
}

impl Scope for View<'_> {
    fn get(&self, name: &str) -> Option<Datum<'_>> {
        let oracle = self.oracle;
        let tools = oracle.live.tools.keys().map(ToolName::as_str);
        let history = |tool: &str| {
            let made = oracle.calls.values().filter(|call| call.tool.as_str() == tool);
            let made = made.filter(|call| !matches!(call.finding, None | Some(Finding::Failure | Finding::Unknown)));
            made.map(|call| Datum::Map(vec![("args", Datum::Json(&call.args)), ("result", Datum::Json(&call.result))]))
                .collect()
        };
        Some(match (name, self.args) {
            ("customer", _) => Datum::Json(&oracle.customer),
            ("channel", _) => Datum::Text(&oracle.channel),
            ("args", Some(args)) => Datum::Json(args),
            ("attachments", _) => {
                Datum::List(oracle.heard.iter().flat_map(|(_, it)| &it.attachments).map(Datum::Json).collect())
            }
            ("failure", _) => Datum::Json(&oracle.request()?.failure),
            ("results", _) => {
                Datum::Map(tools.filter_map(|tool| Some((tool, Datum::Json(&oracle.result(tool)?.result)))).collect())
            }
            ("calls", _) => Datum::Map(tools.map(|tool| (tool, Datum::List(history(tool)))).collect()),
            _ => {
                let default = || oracle.live.agents.values().find_map(|agent| agent.variables.get(name)?.default());
                Datum::Json(oracle.variable(name).map(Arc::as_ref).or_else(default).unwrap_or(&Value::Null))
            }
        })
    }

    fn now(&self) -> Timestamp {
        self.oracle.now
    }

    fn zone(&self) -> &TimeZone {
        &self.oracle.live.settings.timezone
    }

    fn currency(&self) -> &str {
        &self.oracle.live.settings.currency
    }
}
