//! Which kind of step an item is, and the kinds that need only a few lines.

use crate::{
    Assigned, Escalation, StepKind, closest,
    flow::tree::{Action, Block, Name},
    read::Reader,
    text::{listed, pattern},
    yaml::{Fields, Node},
};

/// The key that makes a step of each kind, whether that kind can fail, and the keys that may stand beside it.
pub(super) const KINDS: [(&str, bool, &[&str]); 16] = [
    ("do", true, &["collect", "done_when", "on_empty", "awaits_reply", "many", "with", "limit"]),
    ("say", false, &["choices"]),
    ("show", false, &["with", "args"]),
    ("note", false, &[]),
    ("set", false, &[]),
    ("call", true, &["with", "limit", "done_when", "on_empty", "many"]),
    ("checkpoint", true, &["text", "timeout", "message", "on_fail"]),
    ("wait", true, &["timeout"]),
    ("decide", false, &[]),
    ("for_each", false, &["as", "steps"]),
    ("run", true, &[]),
    ("switch", false, &[]),
    ("goto", false, &[]),
    ("end", false, &[]),
    ("escalate", false, &ESCALATE_KEYS),
    ("prompt", true, &["tools"]),
];
const ESCALATE_KEYS: [&str; 5] = ["team", "reason", "meanwhile", "after_other_requests", "when"];
const WHEN: [(&str, bool); 2] = [("now", false), ("after_other_requests", true)];

impl Reader<'_> {
    /// A list of steps, or one.
    pub(super) fn steps(self, node: Option<Node>) -> Vec<Block> {
        node.map(Node::one_or_many).unwrap_or_default().into_iter().map(|item| self.step(item)).collect()
    }

    fn step(self, node: Node) -> Block {
        let span = node.span();
        if !node.is_map() || super::instructions::is_sentence(node) {
            return Block::new(span, self.bare_step(node).unwrap_or(Action::Broken));
        }
        let mut block = Block::new(span, Action::Broken);
        block.id = node.get("id").and_then(name);
        let entries = node.entries();
        let kind_of = |entry: &Node| KINDS.iter().find(|(key, ..)| *key == entry.key());
        // A step that only collects needs no words of its own.
        let implied = || {
            node.get("collect").filter(|_| entries.iter().all(|entry| is_beside_a_kind(entry.key()))).map(|_| &KINDS[0])
        };
        let Some((kind, can_fail, beside)) = entries.iter().find_map(kind_of).or_else(implied) else {
            self.names.excuse_variables(&self.report.source()[node.span()]);
            report_unknown_kind(node, &entries);
            return block;
        };
        let failing: &[&str] = if *can_fail { &["attempts", "otherwise"] } else { &[] };
        let known = [&[*kind, "id"], *beside, failing].concat();
        let fields = node.fields_or(&known, |entry| misplaced(kind, entry.key()));
        for unknown in entries.iter().filter(|entry| !known.contains(&entry.key())) {
            self.names.excuse_variables(&self.report.source()[unknown.span()]);
        }
        block.action = self.action(kind, &fields).unwrap_or(Action::Broken);
        block.attempts = fields.get("attempts").and_then(Node::positive);
        block.otherwise = fields.entry("otherwise").map(|steps| self.steps(Some(steps)));
        block
    }

    fn action(self, kind: &str, fields: &Fields) -> Option<Action> {
        if kind == "do" {
            return self.instruction(fields);
        }
        let value = fields.entry(kind)?;
        let procedure = || self.procedure(value.text()?, value.span());
        Some(Action::Simple(match kind {
            "call" => self.call(value, fields)?,
            "say" => self.say(value, fields)?,
            "show" => self.show(value, fields)?,
            "note" => StepKind::Note(self.wording(value)?),
            "set" => self.set(value)?,
            "checkpoint" => self.checkpoint(value, fields)?,
            "wait" => super::pauses::wait(value, fields)?,
            "run" => StepKind::Run(procedure()?),
            "switch" => StepKind::Switch(procedure()?),
            "escalate" => StepKind::Escalate(self.escalation(value, fields)),
            "decide" => return self.decide(value),
            "for_each" => return self.for_each(value, fields),
            "prompt" => return self.prompt(value, fields),
            "goto" => return name(value).map(Action::Goto),
            _ if value.is_null() || value.as_bool() == Some(true) || value.to_json() == serde_json::json!({}) => {
                return Some(Action::End);
            }
            _ => return value.expected("`true`, or nothing"),
        }))
    }

    fn say(self, value: Node, beside: &Fields) -> Option<StepKind> {
        let fields = beside.with_inner(value, &["text", "choices"]);
        let choices = fields.get("choices").map(Node::list).unwrap_or_default();
        let choices = choices.into_iter().filter_map(|choice| self.wording(choice)).collect();
        let text = if value.is_map() { fields.required("text")? } else { value };
        Some(StepKind::Say { text: self.wording(text)?, choices })
    }

    fn show(self, value: Node, beside: &Fields) -> Option<StepKind> {
        let fields = beside.with_inner(value, &["component", "with", "args"]);
        let named = if value.is_map() { fields.required("component")? } else { value };
        let name = named.text()?;
        let component = self.component(name, named.span())?;
        let given = fields.get("with").or_else(|| fields.get("args"));
        Some(StepKind::Show { component: name.to_owned(), with: self.fixed(given, name, &component.parameters) })
    }

    fn set(self, value: Node) -> Option<StepKind> {
        if !value.is_map() {
            return value.expected("a map of variables and their values, such as `{tier: gold}`");
        }
        let assign = |entry: Node| {
            self.declare_variable(entry.key(), entry.key_span());
            Some((entry.key().to_owned(), self.assigned(entry)?))
        };
        Some(StepKind::Set(value.entries().into_iter().filter_map(assign).collect()))
    }

    fn assigned(self, node: Node) -> Option<Assigned> {
        let only = |key| node.get(key).filter(|_| node.entries().len() == 1);
        let is_tagged = node.as_text().is_some_and(|text| text.trim_start().starts_with("<code"));
        if let Some(code) = only("code").or(is_tagged.then_some(node)) {
            return self.code(code).map(Assigned::Code);
        }
        let template = match only("rule") {
            Some(rule) => self.template_at(&format!("{{{{ {} }}}}", self.rule(rule)?.source()).into(), rule.span()),
            None => self.template(node),
        };
        template.map(Assigned::Value)
    }

    fn escalation(self, value: Node, beside: &Fields) -> Escalation {
        let fields = beside.with_inner(value, &ESCALATE_KEYS);
        let mut escalation = Escalation {
            team: fields.string("team"),
            reason: fields.get("reason").and_then(|reason| self.wording(reason)),
            meanwhile: fields.get("meanwhile").and_then(|node| self.procedure(node.text()?, node.span())),
            after_other_requests: fields.flag("after_other_requests")
                || fields.get("when").and_then(|when| when.one_of(&WHEN)) == Some(true),
        };
        match value.as_text() {
            _ if value.is_map() || value.is_null() || value.as_bool() == Some(true) => {}
            Some(word) if closest(word, ["after_other_requests"]).is_some() || word == "now" => {
                escalation.after_other_requests |= value.one_of(&WHEN) == Some(true);
            }
            Some(team) if value.as_bool().is_none() => escalation.team = Some(team.to_owned()),
            _ => value.expected("a team's name, or a map such as `{team: billing}`").unwrap_or_default(),
        }
        escalation
    }
}

pub(super) fn name(node: Node) -> Option<Name> {
    Some(Name { text: node.string()?, span: node.span() })
}

fn is_beside_a_kind(key: &str) -> bool {
    ["id", "attempts", "otherwise"].contains(&key) || KINDS.iter().any(|(_, _, beside)| beside.contains(&key))
}

/// The fix for a key that is right elsewhere.
fn misplaced(kind: &str, key: &str) -> Option<String> {
    match key {
        "otherwise" | "else" if kind == "decide" => Some("Write `- else:` as the last item under `decide`.".into()),
        "attempts" | "otherwise" => Some(format!("A `{kind}` step cannot fail, so remove this.")),
        "args" if kind == "call" => Some("Fixed arguments go under `with`.".into()),
        _ if KINDS.iter().any(|(other, ..)| *other == key) => {
            Some(format!("A step does one thing. Put a `-` before `{key}` to make it a step of its own."))
        }
        _ => None,
    }
}

fn report_unknown_kind(node: Node, entries: &[Node]) {
    let kinds = KINDS.map(|(key, ..)| key);
    let Some(entry) = entries.iter().find(|entry| !is_beside_a_kind(entry.key())) else {
        return node.error("This step does not say what to do.").fix(format!("Add one of {}.", listed(kinds, "or")));
    };
    let key = entry.key();
    let problem = entry.key_error(format!("`{key}` is not a kind of step."));
    if ["if", "then", "else"].contains(&key) {
        problem.fix("Conditions are listed under `- decide:`, each as `- if:` with its `then:`.");
    } else if pattern!(r"^[A-Z]| ").is_match(key) && entries.len() == 1 {
        let meant = closest(key, kinds).map(|meant| format!("Did you mean `{meant}`? ")).unwrap_or_default();
        problem.fix(format!("{meant}If this is an instruction, put all of it in quotes, because it holds `: `."));
    } else {
        problem.suggest(key, kinds, format!("A step is an instruction, or one of {}.", listed(kinds, "or")));
    }
}
