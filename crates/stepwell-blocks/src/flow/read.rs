//! From a procedure's YAML to blocks.

use serde_json::Value;

use crate::{
    Block, Refusal, Result,
    text::{Lined, line_start, shifted},
    yaml::syntax::{Member, Shape, Syntax, comments_in},
};

const STEPS: [&str; 16] = [
    "do",
    "say",
    "show",
    "note",
    "set",
    "call",
    "checkpoint",
    "wait",
    "decide",
    "for_each",
    "run",
    "switch",
    "goto",
    "end",
    "escalate",
    "prompt",
];

/// What a list holds.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Steps,
    Tools,
    StepArms,
    ToolArms,
}

/// Where a block came from. One that stands alone, in the place of a list, is no member.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub member: Option<&'a Member>,
    pub value: &'a Syntax,
}

pub(super) struct Reader<'a> {
    file: &'a Lined,
    /// By the id of the block.
    pub origins: Vec<Origin<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a Lined) -> Self {
        Self { file, origins: Vec::new() }
    }

    pub fn procedure(&mut self, root: &'a Syntax) -> Result<Block> {
        let body = root.get("procedure").map(|body| &body.value);
        let is_list = |body: &Syntax| matches!(body.shape, Shape::List(_));
        let Some(body) = body.filter(|body| is_list(body) || matches!(body.shape, Shape::Map(_)) || body.is_null())
        else {
            return Err(Refusal(
                "This file has no `procedure:` with steps written out below it. Add that as text.".into(),
            ));
        };
        let header = root.members().iter().filter(|entry| entry.name() != "procedure");
        let block = Block::new("procedure", header.map(|entry| (entry.name(), entry.value.value())));
        let mut block = self.placed(block, Origin { member: None, value: root });
        let sections = match is_list(body) {
            true => vec![self.section("main", Origin { member: None, value: body })],
            false => body.members().iter().map(|it| self.section(it.name(), origin_of(it))).collect(),
        };
        block.lists.insert("procedure".into(), sections);
        Ok(block)
    }

    fn placed(&mut self, block: Block, origin: Origin<'a>) -> Block {
        self.origins.push(origin);
        let span = self.file.in_file(origin.member.map_or(origin.value.span.clone(), Member::span));
        let comments = origin.member.map(|member| self.comments(member)).unwrap_or_default();
        Block { id: self.origins.len() as u64 - 1, span, comments, ..block }
    }

    /// Those above it, and the one that ends its line.
    fn comments(&self, member: &Member) -> Vec<String> {
        let Some(lines) = &member.lines else { return Vec::new() };
        let own_end =
            if member.value.members().len() > 1 || member.key.is_some() { lines.end } else { member.value.span.end };
        let is_leaf = member.value.members().iter().all(|inner| !inner.value.is_lines);
        let after = if is_leaf { &self.file.text[own_end..lines.end] } else { "" };
        let comments = comments_in(&self.file.text[lines.start..member.head.start]).chain(comments_in(after));
        comments.map(|comment| comment.trim_start_matches('#').trim().to_owned()).collect()
    }

    fn section(&mut self, name: &str, origin: Origin<'a>) -> Block {
        let mut block = self.placed(Block::new("section", [("name", name.into())]), origin);
        block.lists.insert("steps".into(), self.list(origin.value, Holds::Steps));
        block
    }

    fn list(&mut self, list: &'a Syntax, holds: Holds) -> Vec<Block> {
        match &list.shape {
            Shape::List(items) => items.iter().map(|item| self.block(origin_of(item), holds)).collect(),
            _ if list.is_null() => Vec::new(),
            _ => vec![self.block(Origin { member: None, value: list }, holds)],
        }
    }

    fn block(&mut self, origin: Origin<'a>, holds: Holds) -> Block {
        let value = origin.value;
        if let Some(bare) = bare_step(value).filter(|_| holds == Holds::Steps) {
            return self.placed(bare, origin);
        }
        let Some(kind) = kind_of(value, holds) else { return self.placed(self.raw(value), origin) };
        let mut block = self.placed(Block { kind: kind.into(), ..Block::default() }, origin);
        for entry in value.members() {
            match list_under(kind, entry.name(), holds) {
                Some(holds) => _ = block.lists.insert(entry.name().into(), self.list(&entry.value, holds)),
                None => _ = block.fields.insert(entry.name().into(), entry.value.value()),
            }
        }
        block
    }

    fn raw(&self, value: &Syntax) -> Block {
        let (text, start) = (&self.file.text, value.span.start);
        let typed = &text[value.span.clone()];
        let column = if typed.contains('\n') { start - line_start(text, start) } else { 0 };
        Block::new("raw", [("text", shifted(typed, column, 0).replace("\r\n", "\n").into())])
    }
}

fn origin_of(member: &Member) -> Origin<'_> {
    Origin { member: Some(member), value: &member.value }
}

/// A step that is written without a key.
pub(super) fn bare_step(value: &Syntax) -> Option<Block> {
    let text = match &value.shape {
        Shape::Scalar(Value::String(text)) => text,
        _ => value.sentence.as_ref()?,
    };
    Some(match bare_word(text) {
        Some(kind) => Block::new(kind, [(kind, true.into())]),
        None => Block::new("do", [("do", text.as_str().into())]),
    })
}

/// `end` and `escalate`, also as tags.
pub(super) fn bare_word(text: &str) -> Option<&'static str> {
    let text = text.trim();
    let word =
        text.strip_prefix('<').and_then(|tag| tag.strip_suffix('>')).map_or(text, |tag| tag.trim_matches(['/', ' ']));
    ["end", "escalate"].into_iter().find(|known| known.eq_ignore_ascii_case(word))
}

/// Nothing for a shape that the editor has no form for.
fn kind_of(value: &Syntax, holds: Holds) -> Option<&'static str> {
    let Shape::Map(entries) = &value.shape else { return None };
    let has = |key| value.get(key).is_some();
    let kind = match holds {
        Holds::Steps => entries.iter().find_map(|entry| STEPS.into_iter().find(|kind| *kind == entry.name()))?,
        Holds::Tools => ["ref", "branch"].into_iter().find(|kind| has(kind)).unwrap_or("tool"),
        _ if has("else") => (entries.len() == 1).then_some("else")?,
        _ => has("if").then_some("if")?,
    };
    let own = value.get(kind).map(|entry| &entry.value);
    let is_inside_out = ["for_each", "prompt"].contains(&kind) && own.is_some_and(|own| !own.members().is_empty());
    (!is_inside_out).then_some(kind)
}

fn list_under(kind: &str, key: &str, within: Holds) -> Option<Holds> {
    match (kind, key, within) {
        (_, "otherwise", Holds::Steps) | ("for_each", "steps", _) | ("tool", "then", _) => Some(Holds::Steps),
        ("if", "then", Holds::StepArms) | ("else", "else", Holds::StepArms) => Some(Holds::Steps),
        ("prompt", "tools", _) | ("if", "tools", Holds::ToolArms) | ("else", "else", _) => Some(Holds::Tools),
        ("decide", "decide", _) => Some(Holds::StepArms),
        ("branch", "branch", _) => Some(Holds::ToolArms),
        _ => None,
    }
}
