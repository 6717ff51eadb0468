//! Prompt steps, in which the model picks one of the step's own tools.

use super::steps::name;
use crate::{
    flow::tree::{Action, Choice, Entry},
    read::Reader,
    yaml::{Fields, Node},
};

impl Reader<'_> {
    pub(super) fn prompt(self, value: Node, beside: &Fields) -> Option<Action> {
        let fields = beside.with_inner(value, &["text", "tools"]);
        let text = if value.is_map() { fields.required("text") } else { Some(value) };
        let text = text.and_then(|text| self.prose(text)).unwrap_or_default();
        let tools = fields.required("tools")?;
        if tools.one_or_many().is_empty() {
            tools.key_error("This prompt step has no tool for the model to pick.").fix("List at least one.");
        }
        Some(Action::Prompt { text, entries: self.entries(Some(tools)) })
    }

    fn entries(self, list: Option<Node>) -> Vec<Entry> {
        list.map(Node::one_or_many).unwrap_or_default().into_iter().filter_map(|item| self.entry(item)).collect()
    }

    fn entry(self, node: Node) -> Option<Entry> {
        if node.get("ref").is_some() {
            let target = node.fields(&["ref"]).required("ref")?;
            if let Some((procedure, _)) = target.text()?.split_once('/') {
                self.procedure(procedure, target.find(procedure))?;
            }
            return name(target).map(Entry::Ref);
        }
        if let Some(branch) = node.get("branch") {
            let id = node.fields(&["id", "branch"]).string("id");
            let arms = self.arms(branch, "tools").into_iter().map(|(when, tools)| (when, self.entries(tools)));
            return Some(Entry::Branch { id, arms: arms.collect() });
        }
        let fields = node.fields(&["id", "name", "description", "parameters", "use_cases", "then", "ref", "branch"]);
        let use_cases = fields.get("use_cases").map(Node::one_or_many).unwrap_or_default();
        Some(Entry::Tool(Choice {
            id: fields.string("id"),
            description: fields.get("description").and_then(|text| self.prose(text)).unwrap_or_default(),
            parameters: self.parameters(fields.get("parameters")),
            use_cases: use_cases
                .into_iter()
                .filter_map(|case| case.sentence_with_colon().or_else(|| self.prose(case)))
                .collect(),
            then: self.steps(fields.get("then")),
            name: name(fields.required("name")?)?,
        }))
    }
}
