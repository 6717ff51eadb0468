//! An agent's front matter.

use super::pills::add;
use crate::{
    Completion, ModelSettings, Parameters, Predicate, Span, ToolName,
    read::{PREDICATE_KEYS, Reader, model},
    yaml::Node,
};

#[derive(Default)]
pub(super) struct Matter {
    pub description: String,
    pub variables: Parameters,
    pub checker: Option<ModelSettings>,
    /// `checker: false`
    pub checker_is_off: bool,
    pub procedures: Vec<ChecklistSettings>,
    pub steps: Vec<StepSettings>,
}

/// A value, and where it is written.
pub(super) type Placed<T> = (T, Span);

#[derive(Clone, Default)]
pub(super) struct ChecklistSettings {
    pub name: Placed<String>,
    pub description: String,
    pub applies_when: Option<Placed<Predicate>>,
    pub enabled: Option<bool>,
    pub checker: Option<bool>,
}

#[derive(Clone, Default)]
pub(super) struct StepSettings {
    pub id: Placed<String>,
    /// The checklist, where the id alone does not say.
    pub procedure: Option<Placed<String>>,
    /// `None` is automatic.
    pub done_when: Option<Placed<Completion>>,
    pub applies_when: Option<Placed<Predicate>>,
    pub in_order: Option<bool>,
    pub after: Vec<Placed<String>>,
    pub irreversible: Option<Placed<bool>>,
    pub allow_when_late: bool,
    pub attempts: Option<u32>,
    pub on_empty: Option<String>,
}

fn placed<T>(node: Option<Node>, read: impl FnOnce(Node) -> Option<T>) -> Option<Placed<T>> {
    node.and_then(|node| Some((read(node)?, node.span())))
}

impl Reader<'_> {
    pub(super) fn matter(self, root: Option<Node>) -> Matter {
        let Some(root) = root else { return Matter::default() };
        let fields = root.fields(&["description", "variables", "procedures", "steps", "checker"]);
        let entries = |key| fields.get(key).map(Node::entries).unwrap_or_default().into_iter();
        let checker = fields.get("checker");
        if fields.get("variables").is_none() && root.entries().len() > fields.iter().count() {
            self.names.excuse_variables(&self.report.source()[root.span()]);
        }
        Matter {
            description: fields.get("description").and_then(|text| self.prose(text)).unwrap_or_default(),
            variables: self.variables(fields.get("variables")),
            checker: checker.filter(|node| node.as_bool().is_none()).map(model),
            checker_is_off: checker.and_then(Node::as_bool) == Some(false),
            procedures: entries("procedures").map(|entry| self.checklist_settings(entry)).collect(),
            steps: entries("steps").map(|entry| self.step_settings(entry)).collect(),
        }
    }

    fn checklist_settings(self, entry: Node) -> ChecklistSettings {
        let fields = entry.fields(&["description", "applies_when", "enabled", "checker"]);
        ChecklistSettings {
            name: (entry.key().to_owned(), entry.key_span()),
            description: fields.get("description").and_then(|text| self.prose(text)).unwrap_or_default(),
            applies_when: placed(fields.get("applies_when"), |node| self.applies_when(node)),
            enabled: fields.get("enabled").and_then(Node::bool),
            checker: fields.get("checker").and_then(Node::bool),
        }
    }

    fn step_settings(self, entry: Node) -> StepSettings {
        let fields = entry.fields(&[
            "done_when",
            "applies_when",
            "in_order",
            "after",
            "irreversible",
            "on_timeout",
            "attempts",
            "on_empty",
            "procedure",
        ]);
        let after = fields.get("after").map(Node::one_or_many).unwrap_or_default();
        let on_timeout = fields.get("on_timeout").and_then(|node| node.one_of(&[("block", false), ("allow", true)]));
        StepSettings {
            id: (entry.key().to_owned(), entry.key_span()),
            procedure: placed(fields.get("procedure"), |node| node.string()),
            done_when: placed(fields.get("done_when"), |node| self.completion(node)),
            applies_when: placed(fields.get("applies_when"), |node| self.applies_when(node)),
            in_order: fields.get("in_order").and_then(Node::bool),
            after: after.into_iter().filter_map(|id| placed(Some(id), |node| node.string())).collect(),
            irreversible: placed(fields.get("irreversible"), |node| node.bool()),
            allow_when_late: on_timeout.unwrap_or(false),
            attempts: fields.get("attempts").and_then(Node::positive),
            on_empty: fields.get("on_empty").and_then(|text| self.prose(text)),
        }
    }

    fn applies_when(self, node: Node) -> Option<Predicate> {
        if node.as_text() == Some("always") { None } else { self.predicate(node) }
    }

    fn completion(self, node: Node) -> Option<Completion> {
        if !node.is_map() {
            return if node.as_text() == Some("automatic") {
                None
            } else {
                self.predicate(node).map(Completion::Holds)
            };
        }
        let keys = [&["tool", "event", "accepted", "component"][..], &PREDICATE_KEYS].concat();
        let entry = node.fields(&keys).exactly_one(&keys)?;
        match entry.key() {
            "tool" => self.tool_names(entry).map(Completion::Tool),
            "event" => entry.string().map(Completion::Event),
            "accepted" => self.accepted(entry),
            "component" => self.component(entry.text()?, entry.span()).and(entry.string()).map(Completion::Component),
            _ => self.keyed_predicate(entry).map(Completion::Holds),
        }
    }

    fn tool_names(self, entry: Node) -> Option<Vec<ToolName>> {
        let mut tools = Vec::new();
        for node in entry.one_or_many() {
            let name = node.text()?;
            self.tool(name, node.span());
            add(&mut tools, name.into());
        }
        if tools.is_empty() { entry.expected("the name of a tool") } else { Some(tools) }
    }

    fn accepted(self, entry: Node) -> Option<Completion> {
        let name = entry.text()?;
        if self.tool(name, entry.span()).is_some_and(|tool| tool.completes_on.is_none()) {
            entry
                .error(format!("`{name}` finishes at once, so it is never merely accepted."))
                .fix(format!("Write `{{tool: {name}}}`, or give the tool a `completes_on`."));
        }
        Some(Completion::Accepted(name.into()))
    }
}
