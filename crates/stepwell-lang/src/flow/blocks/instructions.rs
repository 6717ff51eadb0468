//! Instructions and calls: the steps that offer tools.

use super::steps::KINDS;
use crate::{
    Escalation, Span, StepKind, Tool, ToolUse, Work, closest,
    flow::tree::Action,
    read::{Reader, mentions, without_escapes},
    text::{first_word, listed, pattern},
    yaml::{Fields, Node},
};

/// Whether a map is surely an instruction with `: ` in it, and not a step whose key is misspelt.
pub(super) fn is_sentence(node: Node) -> bool {
    let Some(sentence) = node.sentence_with_colon() else { return false };
    let (before, after) = sentence.split_once(':').unwrap_or_default();
    let kinds = KINDS.map(|(key, ..)| key);
    let first = first_word(before).to_lowercase();
    let begins_like_a_key =
        kinds.contains(&first.as_str()) || ["go", "hand", "if", "else", "for"].contains(&first.as_str());
    let is_capitalised = before.starts_with(char::is_uppercase);
    let is_long = before.split(' ').count() >= 3;
    let reads_as_prose = match begins_like_a_key {
        true => is_capitalised && is_long && after.trim().contains(' '),
        false => is_capitalised || is_long,
    };
    reads_as_prose && closest(before, kinds).is_none()
}

impl<'a> Reader<'a> {
    /// A step that is only text.
    pub(super) fn bare_step(self, node: Node) -> Option<Action> {
        let written = || node.as_text().filter(|text| !text.trim().is_empty()).and_then(|_| self.prose(node));
        let text = node.sentence_with_colon().or_else(written).or_else(|| node.expected("an instruction or a step"))?;
        let tag = pattern!(r"(?i)^<\s*(end|escalate)\s*/?\s*>$").captures(&text).map(|tag| tag[1].to_lowercase());
        match tag.unwrap_or_else(|| text.trim_end_matches('.').to_lowercase()).as_str() {
            "end" => Some(Action::End),
            "escalate" => Some(Action::Simple(StepKind::Escalate(Escalation::default()))),
            _ if self.is_step_without_colon(&text) => {
                let (key, value) = text.split_once([' ', ':']).unwrap_or((&text, "..."));
                node.error(format!("This looks like a `{key}` step, but it would be read as an instruction."))
                    .fix(format!("Write `{key}: {}`.", value.trim()));
                None
            }
            _ => Some(Action::Instruction(self.work(&text, &node.span()).0)),
        }
    }

    fn is_step_without_colon(self, text: &str) -> bool {
        let is_kind = |word| KINDS.iter().any(|(key, ..)| *key == word);
        match text.split_once([' ', ':']).map(|(key, value)| (key, value.trim())) {
            None => is_kind(text),
            Some((key, value)) if text[key.len()..].starts_with(':') => is_kind(key) && !value.contains(' '),
            Some(("goto", value)) => !value.contains(' '),
            Some(("run" | "switch", value)) => self.names.procedures.contains(value),
            Some(("call", value)) => self.project.tools.contains_key(value),
            Some(("checkpoint", value)) => ["customer", "approval", "both"].contains(&value),
            Some((key, value)) => (key, value) == ("wait", "message"),
        }
    }

    pub(super) fn instruction(self, fields: &Fields) -> Option<Action> {
        let collect = self.variables(fields.get("collect"));
        let (text, span) = match fields.entry("do") {
            Some(node) => (self.prose(node)?, node.span()),
            None => {
                let names: Vec<String> = collect.keys().map(|name| name.replace('_', " ")).collect();
                (format!("Ask the customer for: {}.", names.join(", ")), fields.node().span())
            }
        };
        let (work, tools) = self.work(&text, &span);
        let work = self.with_settings(Work { collect, ..work }, tools.as_deref(), fields);
        Some(match fields.get("awaits_reply").and_then(Node::bool) {
            Some(awaits_reply) => Action::Simple(StepKind::Work(Work { awaits_reply, ..work })),
            None => Action::Instruction(work),
        })
    }

    pub(super) fn call(self, value: Node, fields: &Fields) -> Option<StepKind> {
        let tools = self.tool(value.text()?.trim_start_matches('@'), value.span()).map(|tool| vec![tool]);
        let work = Work { automatic: true, tools: uses(tools.as_deref().unwrap_or_default()), ..Work::default() };
        Some(StepKind::Work(self.with_settings(work, tools.as_deref(), fields)))
    }

    /// Also gives the tools that the text names, unless one of them is unknown.
    fn work(self, text: &str, span: &Span) -> (Work, Option<Vec<&'a Tool>>) {
        self.refuse_markup(text, span);
        let (mut tools, mut all_known) = (Vec::<&Tool>::new(), true);
        for (name, within) in mentions(text, self.project) {
            match self.tool(name, self.report.find(span, &text[within])) {
                Some(tool) if tools.iter().all(|named| named.name != tool.name) => tools.push(tool),
                found => all_known &= found.is_some(),
            }
        }
        (Work { text: without_escapes(text), tools: uses(&tools), ..Work::default() }, all_known.then_some(tools))
    }

    /// Tags and `{{ }}` do nothing in an instruction, though their author would think so.
    pub(in crate::flow) fn refuse_markup(self, text: &str, span: &Span) {
        let tags = pattern!(r"(?i)^<\s*/?[a-z][^<>@]*(>|$)|<[a-z][^<>]*/>|</?(end|escalate|code)(\s[^<>]*)?>");
        if let Some(tag) = text.contains('<').then(|| tags.find(text)).flatten() {
            self.report
                .error(self.report.find(span, tag.as_str()), format!("The tag `{}` cannot stand here.", tag.as_str()))
                .fix("Only `<end />` and `<escalate />` are steps, each alone in an item of a YAML list.");
        } else if let Some(value) = text.contains("{{").then(|| pattern!(r"\{\{[^{}]*\}\}").find(text)).flatten() {
            self.report
                .warning(self.report.find(span, value.as_str()), "`{{ }}` is not filled in within an instruction.")
                .fix("Name the value in words, which the model can see, or use a `say` step.");
        }
    }

    fn with_settings(self, mut work: Work, tools: Option<&[&Tool]>, fields: &Fields) -> Work {
        work.done_when = fields.get("done_when").and_then(|node| self.predicate(node));
        work.on_empty = fields.get("on_empty").and_then(|node| self.prose(node));
        work.many = fields.flag("many");
        let Some(tools) = tools else { return work };
        let entries = |key| fields.get(key).map(Node::entries).unwrap_or_default();
        for entry in entries("with") {
            for (used, tool) in self.tools_with(entry, &mut work, tools) {
                let value = tool.parameters.get(entry.key()).and_then(|parameter| self.argument(entry, parameter));
                used.with.extend(value.map(|value| (entry.key().to_owned(), value)));
            }
        }
        for entry in entries("limit") {
            for (used, tool) in self.tools_with(entry, &mut work, tools) {
                let limits = self.limits(entry, &tool.name, &tool.parameters);
                limits.iter().for_each(|limit| self.warn_if_looser(limit, tool, entry.span()));
                used.limits.extend(limits);
            }
        }
        work
    }

    /// The step's tools that have the parameter which `entry` names.
    fn tools_with<'w, 't>(
        self,
        entry: Node,
        work: &'w mut Work,
        tools: &[&'t Tool],
    ) -> Vec<(&'w mut ToolUse, &'t Tool)> {
        let key = entry.key();
        let has_it = |(_, tool): &(&mut ToolUse, &Tool)| key == "calls" || tool.parameters.contains_key(key);
        let found: Vec<_> = work.tools.iter_mut().zip(tools.iter().copied()).filter(has_it).collect();
        if tools.is_empty() {
            entry.key_error(format!("This step names no tool that `{key}` could be for.")).fix("Name one with `@`.");
        } else if found.is_empty() {
            let owner = listed(tools.iter().map(|tool| tool.name.as_str()), "or");
            self.unknown_argument(key, entry.key_span(), &owner, tools.iter().flat_map(|tool| tool.parameters.keys()));
        }
        found
    }
}

fn uses(tools: &[&Tool]) -> Vec<ToolUse> {
    tools.iter().map(|tool| ToolUse { tool: tool.name.clone(), ..ToolUse::default() }).collect()
}
