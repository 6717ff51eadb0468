//! `tools.yaml`.

use indexmap::IndexMap;
use serde_json::json;

use super::{Reader, mcp::mcp};
use crate::{
    Approval, AwaitedEvent, Confirm, Parameter, Parameters, Runner, SEARCH_KNOWLEDGE, Tool, ToolName,
    text::pattern,
    yaml::{Fields, Node},
};

#[rustfmt::skip]
const KEYS: [&str; 19] = [
    "description", "parameters", "http", "mcp", "python", "effect", "idempotent", "repeatable", "anytime", "expects",
    "with", "limit", "gates", "confirm", "approval", "empty_when", "succeeds_when", "completes_on", "enabled",
];

pub(crate) fn search_knowledge() -> Tool {
    let schema = json!({"type": "string", "description": "What to look for, in a few words."});
    Tool {
        description: "Search the help articles.".into(),
        parameters: Parameter::new("query", schema).map(|query| ("query".to_owned(), query)).into_iter().collect(),
        anytime: true,
        ..unguarded_read(SEARCH_KNOWLEDGE)
    }
}

fn unguarded_read(name: &str) -> Tool {
    Tool {
        name: name.into(),
        span: 0..0,
        description: String::new(),
        parameters: Parameters::new(),
        runner: Runner::Knowledge,
        enabled: true,
        writes: false,
        idempotent: false,
        repeatable: false,
        anytime: false,
        expects_one: false,
        with: IndexMap::new(),
        limits: Vec::new(),
        gates: Vec::new(),
        confirm: None,
        approval: None,
        empty_when: None,
        succeeds_when: None,
        completes_on: None,
    }
}

impl Reader<'_> {
    pub fn tools(self, root: Node) -> IndexMap<ToolName, Tool> {
        if !root.is_map() {
            self.names.excuse_definitions(self.report.source());
        }
        let entries = match root.get("tools").filter(|wrapper| wrapper.get("http").is_none()) {
            Some(wrapper) => {
                wrapper.key_error("Tools stand at the top of this file, not under `tools`.").fix("Remove this line.");
                self.names.excuse_definitions(self.report.source());
                Vec::new()
            }
            None => root.entries(),
        };
        entries.into_iter().map(|entry| (entry.key().into(), self.define_tool(entry))).collect()
    }

    fn define_tool(self, node: Node) -> Tool {
        let name = node.key();
        if !pattern!("^[A-Za-z_][A-Za-z0-9_-]*$").is_match(name) {
            node.key_error(format!("A step could not name `{name}` with `@`."))
                .fix("Use letters, digits and `_`, and begin with a letter.");
        }
        let fields = node.fields(&KEYS);
        self.excuse_unknown(node, &KEYS);
        let parameters = self.parameters(fields.get("parameters"));
        let entries = |key| fields.get(key).map(Node::entries).unwrap_or_default().into_iter();
        let over_result = |key| fields.get(key).map(|node| node.get("rule").unwrap_or(node));
        let result_rule = |key| over_result(key).and_then(|node| self.rule_at(node.text()?, node.span(), &["result"]));
        let runner = self.runner(&fields, &parameters);
        let effect = fields.get("effect").and_then(|effect| effect.one_of(&[("read", false), ("write", true)]));
        let writes = effect.unwrap_or_else(|| runner.as_ref().is_some_and(writes_by_default));
        let expects_one = fields.get("expects").and_then(|node| node.one_of(&[("one", true), ("many", false)]));
        Tool {
            span: node.key_span(),
            description: fields.get("description").and_then(|text| self.prose(text)).unwrap_or_default(),
            runner: runner.unwrap_or(Runner::Knowledge),
            enabled: fields.get("enabled").and_then(Node::bool).unwrap_or(true),
            writes,
            idempotent: fields.flag("idempotent"),
            repeatable: fields.flag("repeatable"),
            anytime: only_on_a_read(&fields, "anytime", fields.flag("anytime"), writes),
            expects_one: only_on_a_read(&fields, "expects", expects_one == Some(true), writes),
            with: self.fixed(fields.get("with"), name, &parameters),
            limits: entries("limit").flat_map(|entry| self.limits(entry, name, &parameters)).collect(),
            gates: entries("gates").filter_map(|entry| self.gate(entry)).collect(),
            confirm: fields.get("confirm").and_then(|node| match switch(node) {
                Some(on) => on.then_some(Confirm::Plain),
                None => self.wording(node).map(Confirm::Worded),
            }),
            approval: fields.get("approval").and_then(|node| match switch(node) {
                Some(on) => on.then_some(Approval::Always),
                None => self.predicate(node).map(Approval::When),
            }),
            empty_when: result_rule("empty_when"),
            succeeds_when: result_rule("succeeds_when"),
            completes_on: fields.get("completes_on").and_then(awaited_event),
            parameters,
            name: name.into(),
        }
    }

    fn runner(self, fields: &Fields, parameters: &Parameters) -> Option<Runner> {
        let runner = fields.exactly_one(&["http", "mcp", "python"])?;
        match runner.key() {
            "http" => Some(Runner::Http(self.http(runner, fields.node().key(), parameters))),
            "mcp" => mcp(runner, fields).map(Runner::Mcp),
            _ if runner.is_map() => self.code(runner.fields(&["code"]).required("code")?).map(Runner::Python),
            _ => self.code(runner).map(Runner::Python),
        }
    }
}

fn writes_by_default(runner: &Runner) -> bool {
    !matches!(runner, Runner::Http(http) if http.method == "GET")
}

/// A value that turns something on or off, where other text would be its wording or condition.
fn switch(node: Node) -> Option<bool> {
    match node.as_text()?.to_lowercase().as_str() {
        "true" | "yes" | "on" | "always" | "required" => Some(true),
        "false" | "no" | "off" | "never" => Some(false),
        _ => None,
    }
}

fn only_on_a_read(fields: &Fields, key: &str, is_set: bool, writes: bool) -> bool {
    if let Some(entry) = fields.get(key).filter(|_| is_set && writes) {
        entry
            .key_error(format!("`{key}` is only for a tool that reads, and this one writes."))
            .fix("Remove it, or add `effect: read` if the tool changes nothing.");
    }
    is_set && !writes
}

fn awaited_event(node: Node) -> Option<AwaitedEvent> {
    if let Some(event) = node.as_text() {
        return Some(AwaitedEvent { event: event.to_owned(), timeout: None });
    }
    let fields = node.fields(&["event", "timeout"]);
    let timeout = fields.get("timeout").and_then(Node::duration);
    Some(AwaitedEvent { event: fields.required("event")?.string()?, timeout })
}
