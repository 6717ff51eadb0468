//! What rules, values and code can see.

use std::collections::BTreeMap;

use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;
use stepwell_lang::Parameter;
use stepwell_rules::{Datum, Reads, Scope};

use super::Turn;
use crate::{Finding, Values};

pub(crate) struct Visible<'v, 't> {
    turn: &'v Turn<'t>,
    /// The call that is being judged or worded.
    args: Option<&'v Values>,
    /// For a tool's `empty_when` and `succeeds_when`.
    pub result: Option<&'v Value>,
}

impl<'t> Turn<'t> {
    pub fn scope<'v>(&'v self, args: Option<&'v Values>) -> Visible<'v, 't> {
        Visible { turn: self, args, result: None }
    }

    /// The declaration of a variable that some agent has.
    pub fn agent_variable(&self, name: &str) -> Option<&'t Parameter> {
        self.live().agents.values().find_map(|agent| agent.variables.get(name))
    }

    /// A variable's value, or its default.
    pub fn value_of(&self, name: &str) -> Option<&Value> {
        self.state.variable(name).map(|value| &**value).or_else(|| self.agent_variable(name)?.default())
    }
}

impl Visible<'_, '_> {
    /// The globals for code. Only what it mentions is copied.
    pub fn for_code(&self, reads: &Reads) -> Values {
        reads.names.iter().filter_map(|name| Some((name.clone(), self.get(name)?.to_json()))).collect()
    }

    fn calls(&self) -> Datum<'_> {
        let tools = self.turn.live().tools.keys();
        let mut by_tool: BTreeMap<&str, Vec<Datum<'_>>> = tools.map(|tool| (tool.as_str(), Vec::new())).collect();
        for call in self.turn.state.calls.values() {
            if !matches!(call.finding, None | Some(Finding::Failure | Finding::Unknown)) {
                let entry = vec![("args", Datum::Json(&call.args)), ("result", Datum::Json(&call.result))];
                by_tool.entry(&call.tool).or_default().push(Datum::Map(entry));
            }
        }
        Datum::Map(by_tool.into_iter().map(|(tool, calls)| (tool, Datum::List(calls))).collect())
    }
}

impl Scope for Visible<'_, '_> {
    fn get(&self, name: &str) -> Option<Datum<'_>> {
        let (turn, state) = (self.turn, &*self.turn.state);
        Some(match (name, self.args, self.result) {
            ("customer", ..) => Datum::Json(&state.customer),
            ("channel", ..) => Datum::Text(&state.channel),
            ("attachments", ..) => Datum::List(state.attachments.iter().map(Datum::Json).collect()),
            ("calls", ..) => self.calls(),
            ("results", ..) => {
                Datum::Map(state.results().into_iter().map(|(tool, call)| (tool, Datum::Json(&call.result))).collect())
            }
            ("args", Some(args), _) => {
                Datum::Map(args.iter().map(|(name, value)| (name.as_str(), Datum::Json(value))).collect())
            }
            ("result", _, Some(result)) => Datum::Json(result),
            _ => Datum::Json(turn.value_of(name).or_else(|| {
                let declared = turn.project().variables.contains(name) || turn.live().variables.contains(name);
                (declared || matches!(name, "failure" | "event")).then_some(&Value::Null)
            })?),
        })
    }

    fn now(&self) -> Timestamp {
        self.turn.now
    }

    fn zone(&self) -> &TimeZone {
        &self.turn.live().settings.timezone
    }

    fn currency(&self) -> &str {
        &self.turn.live().settings.currency
    }
}
