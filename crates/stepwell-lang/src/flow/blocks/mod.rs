//! Flows written as YAML.

mod branches;
mod instructions;
mod pauses;
mod prompts;
mod steps;

use super::tree::{Draft, MAIN};
use crate::{
    Starts,
    read::Reader,
    yaml::{self, Node},
};

const KEYS: [&str; 8] = ["name", "description", "trigger", "examples", "audience", "starts", "once", "procedure"];

impl Reader<'_> {
    pub fn yaml_flow(self, id: &str) -> Draft {
        let mut draft = Draft::new(id, self.report.file());
        let Some(tree) = yaml::parse(self.report) else {
            self.names.excuse_variables(self.report.source());
            return draft;
        };
        let fields = tree.root().fields(&KEYS);
        let prose = |key| fields.get(key).and_then(|text| self.prose(text));
        draft.head.name = prose("name").unwrap_or_else(|| id.to_owned());
        draft.describe(prose("description"), prose("trigger"));
        let examples = fields.get("examples").map(Node::one_or_many).unwrap_or_default();
        draft.head.examples =
            examples.into_iter().filter_map(|item| item.sentence_with_colon().or_else(|| self.prose(item))).collect();
        draft.head.audience = fields.get("audience").and_then(|audience| self.who(audience));
        draft.head.starts = fields.get("starts").and_then(starts).unwrap_or(Starts::Intent);
        draft.head.once = fields.flag("once");
        self.names.add_title(&draft.head.name, &draft.head.id);
        match fields.required("procedure") {
            Some(body) => self.sections(body, &mut draft),
            None => self.names.excuse_variables(self.report.source()),
        }
        draft
    }

    fn sections(self, body: Node, draft: &mut Draft) {
        let sections = if body.is_list() {
            vec![(MAIN, body)]
        } else {
            body.entries().into_iter().map(|section| (section.key(), section)).collect()
        };
        match sections.iter().find(|(name, _)| *name == MAIN) {
            Some((_, main)) if main.one_or_many().is_empty() => {
                main.key_error("This procedure has no steps.").fix("List its steps here, each after a `-`.");
            }
            None if body.is_map() || body.is_null() => body
                .key_error("This procedure has no `main` section, which is where it starts.")
                .fix("Name its first section `main`."),
            _ => {}
        }
        draft.sections = sections.into_iter().map(|(name, steps)| (name.to_owned(), self.steps(Some(steps)))).collect();
    }
}

fn starts(node: Node) -> Option<Starts> {
    if !node.is_map() {
        return node.one_of(&[
            ("intent", Starts::Intent),
            ("first_message", Starts::FirstMessage),
            ("never", Starts::Never),
        ]);
    }
    let entry = node.fields(&["idle", "event"]).exactly_one(&["idle", "event"])?;
    match entry.key() {
        "idle" => entry.duration().map(Starts::Idle),
        _ => entry.string().map(Starts::Event),
    }
}
