//! An agent's prompt: a `prompt` block whose fields are the front matter, and whose `pieces` follow one another.
//!
//! A piece is `text`, or a tag with a `name`: `#step`, `/step`, `#procedure`, `/procedure`, or a pill such as `TOOL`.

use std::{collections::HashMap, ops::Range};

use regex::Regex;
use serde_json::Value;
use stepwell_lang::text::{front_matter, pattern};

use crate::{Block, Result, block::same_fields, read_settings, text::line_end_of, unwritable, write_settings};

fn tag() -> &'static Regex {
    pattern!(
        r#"(?i)\{\{ *(?:([#/]) *(step|procedure)\b:?|(tool|component|agent|procedure) *:) *["“]?([^{}\n]*?)["”]? *\}\}"#
    )
}

/// The settings between the fences, and where the prompt begins.
pub(crate) fn matter(text: &str) -> (Option<Range<usize>>, usize) {
    match front_matter(text) {
        Some((settings, body)) => (Some(settings), body),
        None => (None, text.len() - text.trim_start_matches('\u{feff}').len()),
    }
}

pub(crate) fn pieces(text: &str) -> Vec<Block> {
    let (base, mut pieces) = (matter(text).1, Vec::new());
    let words = |span: Range<usize>| Block { span: span.clone(), ..Block::new("text", [("text", text[span].into())]) };
    let mut at = base;
    for tag in tag().captures_iter(&text[base..]) {
        let span = base + tag.get_match().start()..base + tag.get_match().end();
        let kind =
            tag.get(3).map_or_else(|| [&tag[1], &tag[2]].concat().to_lowercase(), |pill| pill.as_str().to_uppercase());
        pieces.push(words(std::mem::replace(&mut at, span.end)..span.start));
        pieces.push(Block { span, ..Block::new(&kind, [("name", tag[4].into())]) });
    }
    pieces.push(words(at..text.len()));
    pieces.retain(|piece| !piece.span.is_empty());
    pieces.into_iter().zip(1..).map(|(piece, id)| Block { id, ..piece }).collect()
}

pub(crate) fn read(text: &str) -> Result<Block> {
    let fields = read_settings(matter(text).0.map_or("", |settings| &text[settings]))?;
    let lists = [("pieces".to_owned(), pieces(text))].into();
    Ok(Block { kind: "prompt".into(), fields, lists, span: 0..text.len(), ..Block::default() })
}

pub(crate) fn write(text: &str, root: &Block) -> Result<String> {
    let (old, (settings, body), eol) = (read(text)?, matter(text), line_end_of(text));
    let fields = Value::Object(root.fields.clone());
    let head = match settings {
        _ if same_fields(&old.fields, &root.fields) => text[..body].to_owned(),
        Some(span) => {
            [&text[..span.start], &write_settings(&text[span.clone()], &fields)?, &text[span.end..body]].concat()
        }
        None => [&text[..body], "---", eol, &write_settings("", &fields)?.replace('\n', eol), "---", eol].concat(),
    };
    let mut written = String::new();
    let mut unused: HashMap<u64, &Block> = old.list("pieces").iter().map(|piece| (piece.id, piece)).collect();
    for piece in root.list("pieces") {
        let (kind, name) = (piece.kind.as_str(), piece.text("name"));
        match unused.remove(&piece.id).filter(|old| old.says(piece)) {
            Some(old) => written += &text[old.span.clone()],
            None if kind == "text" => written += piece.text("text"),
            None if kind.starts_with('/') => written.extend(["{{", kind, "}}"]),
            None => written.extend(["{{", kind, if kind.starts_with('#') { " " } else { ":" }, name, "}}"]),
        }
    }
    // Words on the line of the closing `---` would turn the settings, and so the locks, into prose.
    let shares_fence = head.trim_end().ends_with("---")
        && !head.ends_with('\n')
        && written.starts_with(|first| !matches!(first, '\r' | '\n'));
    let written = [head.as_str(), if shares_fence { eol } else { "" }, &written].concat();
    if read(&written).is_ok_and(|read| same_fields(&read.fields, &root.fields)) {
        Ok(written)
    } else {
        Err(unwritable())
    }
}
