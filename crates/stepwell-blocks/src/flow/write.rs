//! From blocks to a draft of the procedure's YAML.

use std::collections::HashMap;

use super::read::{Origin, bare_step, bare_word};
use crate::{
    Block,
    yaml::{
        draft::{Draft, Part, entries},
        syntax::{Shape, Syntax},
    },
};

pub(super) fn draft<'a>(blocks: &'a Block, old: &'a Block, origins: Vec<Origin<'a>>) -> Draft<'a> {
    let root = origins.first().map(|origin| origin.value);
    let mut writer = Writer { unused: HashMap::new() };
    writer.know(old, &origins);
    writer.map(blocks, root)
}

struct Writer<'a> {
    /// Each old block lends its text once.
    unused: HashMap<u64, (&'a Block, Origin<'a>)>,
}

impl<'a> Writer<'a> {
    fn know(&mut self, parent: &'a Block, origins: &[Origin<'a>]) {
        for block in parent.lists.values().flatten() {
            self.unused.extend(origins.get(block.id as usize).map(|origin| (block.id, (block, *origin))));
            self.know(block, origins);
        }
    }

    fn map(&mut self, block: &'a Block, old: Option<&'a Syntax>) -> Draft<'a> {
        let mut parts = entries(&block.fields, old);
        for (key, list) in &block.lists {
            let member = old.and_then(|old| old.get(key));
            let value = member.map(|member| &member.value);
            let draft = if block.kind == "procedure" { self.sections(list, value) } else { self.list(list, value) };
            let is_later = |part: &Part| part.old.zip(member).is_some_and(|(it, own)| it.head.start > own.head.start);
            let at = parts.iter().position(is_later).unwrap_or(parts.len());
            parts.insert(at, Part { key: Some(key), old: member, draft });
        }
        Draft::Map(parts).or_kept(old)
    }

    fn sections(&mut self, sections: &'a [Block], old: Option<&'a Syntax>) -> Draft<'a> {
        match (sections, old) {
            ([], Some(old)) if old.is_null() => return Draft::Kept(old),
            ([main], Some(Syntax { shape: Shape::List(_), .. })) if main.text("name") == "main" => {
                return self.list(main.list("steps"), old);
            }
            _ => {}
        }
        let part = |section: &'a Block| {
            let origin = self.unused.remove(&section.id).filter(|(was, _)| was.kind == "section");
            let member = origin.and_then(|(_, origin)| origin.member);
            let draft = self.list(section.list("steps"), member.map(|member| &member.value));
            Part { key: Some(section.text("name")), old: member, draft }
        };
        Draft::Map(sections.iter().map(part).collect()).or_kept(old)
    }

    fn list(&mut self, blocks: &'a [Block], old: Option<&'a Syntax>) -> Draft<'a> {
        let stood_alone = |block: &Block, old: &Syntax| {
            self.unused.get(&block.id).is_some_and(|(_, it)| it.member.is_none() && std::ptr::eq(it.value, old))
        };
        match (blocks, old) {
            ([], Some(old)) if old.is_null() => Draft::Kept(old),
            ([only], Some(old)) if stood_alone(only, old) => self.item(only).draft,
            _ => Draft::Steps(blocks.iter().map(|block| self.item(block)).collect()).or_kept(old),
        }
    }

    fn item(&mut self, block: &'a Block) -> Part<'a> {
        let known = self.unused.remove(&block.id).filter(|(was, _)| was.kind != "section");
        let old = known.map(|(_, origin)| origin.value);
        let is_bare = old.is_none_or(|old| bare_step(old).is_some());
        let draft = match known {
            Some((was, origin)) if was.lists.is_empty() && was.says(block) => Draft::Kept(origin.value),
            _ if block.kind == "raw" => Draft::Raw(block.text("text").to_owned()),
            _ => match as_bare(block).filter(|_| is_bare) {
                Some(text) => Draft::Scalar(text.into()),
                None => self.map(block, old),
            },
        };
        Part { key: None, old: known.and_then(|(_, origin)| origin.member), draft }
    }
}

/// The text that stands for the whole step, if it needs no key.
fn as_bare(block: &Block) -> Option<&str> {
    let own = block.fields.get(&block.kind).filter(|_| block.fields.len() == 1 && block.lists.is_empty())?;
    match block.kind.as_str() {
        "do" => own.as_str().filter(|text| bare_word(text).is_none() && text.contains(' ') && !text.starts_with('<')),
        "end" | "escalate" => (own.as_bool() == Some(true)).then_some(&block.kind),
        _ => None,
    }
}
