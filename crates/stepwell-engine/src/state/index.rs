//! Ways to a conversation's calls that do not go through them all, so that a late turn costs what an early one does.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use stepwell_lang::ToolName;
use stepwell_rules::display;
use stepwell_words::identifier_key;

use super::{Call, State};
use crate::{CallId, Finding};

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct CallIndex {
    /// In the order in which they left. A draft has its number before that.
    started: Vec<CallId>,
    by_tool: BTreeMap<ToolName, BTreeSet<CallId>>,
    writes: BTreeSet<CallId>,
    /// Each call, under the normal form of every text and number in its arguments.
    named: BTreeSet<(String, CallId)>,
    pub accepted: BTreeSet<CallId>,
}

impl CallIndex {
    pub fn add(&mut self, call: &Call) {
        self.started.push(call.id);
        self.by_tool.entry(call.tool.clone()).or_default().insert(call.id);
        if call.writes {
            self.writes.insert(call.id);
        }
        self.add_named(&call.args, call.id);
    }

    fn add_named(&mut self, value: &Value, id: CallId) {
        match value {
            Value::String(_) | Value::Number(_) => _ = self.named.insert((identifier_key(&display(value)), id)),
            Value::Array(items) => items.iter().for_each(|item| self.add_named(item, id)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_named(field, id)),
            Value::Null | Value::Bool(_) => {}
        }
    }
}

impl State {
    /// The newest first.
    pub(crate) fn calls_of_this_turn(&self) -> impl Iterator<Item = &Call> {
        let calls = self.index.started.iter().rev().filter_map(|id| self.calls.get(id));
        calls.take_while(|call| call.seq >= self.turn_began())
    }

    /// The oldest first, as are those below.
    pub(crate) fn calls_of(&self, tool: &str) -> impl DoubleEndedIterator<Item = &Call> + use<'_> {
        self.index.by_tool.get(tool).into_iter().flatten().filter_map(|id| self.calls.get(id))
    }

    pub(crate) fn tools_called(&self) -> impl Iterator<Item = &ToolName> {
        self.index.by_tool.keys()
    }

    pub(crate) fn writes(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.index.writes.iter().filter_map(|id| self.calls.get(id))
    }

    /// The calls that have this identifier somewhere in their arguments.
    pub(crate) fn calls_naming(&self, identifier: &str) -> impl Iterator<Item = &Call> + use<'_> {
        let key = identifier_key(identifier);
        let named = self.index.named.range((key.clone(), CallId(0))..=(key, CallId(u32::MAX)));
        named.filter_map(|(_, id)| self.calls.get(id))
    }

    /// Asynchronous work that has not been confirmed yet.
    pub(crate) fn accepted_work(&self) -> impl Iterator<Item = &Call> {
        let calls = self.index.accepted.iter().filter_map(|id| self.calls.get(id));
        calls.filter(|call| call.finding == Some(Finding::Accepted))
    }
}
