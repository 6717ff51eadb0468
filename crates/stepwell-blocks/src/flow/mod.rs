//! A procedure in YAML.
//!
//! | Block | Fields | Lists |
//! |---|---|---|
//! | `procedure` | the header | `procedure`: its sections |
//! | `section` | `name` | `steps` |
//! | a kind of step | its keys | `otherwise`; and `decide`, `steps` or `tools` |
//! | `if`, `else` | `if` | `then` or `tools`; `else` |
//! | `tool`, `ref`, `branch` | their keys | `then`; none; `branch` |
//! | `raw` | `text` | none |

mod read;
mod write;

use std::collections::HashSet;

use crate::{
    Block, Refusal, Result,
    text::Lined,
    unwritable,
    yaml::{print, syntax::Syntax},
};
use read::Reader;

pub(crate) fn read(text: &str) -> Result<Block> {
    let file = Lined::new(text)?;
    Reader::new(&file).procedure(&Syntax::parse(&file.text)?)
}

pub(crate) fn write(text: &str, blocks: &Block) -> Result<String> {
    let file = Lined::new(text)?;
    let syntax = Syntax::parse(&file.text)?;
    let mut reader = Reader::new(&file);
    let old = reader.procedure(&syntax)?;
    let written = print(&file, &syntax, &write::draft(blocks, &old, reader.origins));
    match read(&written) {
        Ok(read) if read.says(&as_typed(blocks, &read)) => Ok(written),
        // The compiler reports what is wrong with a raw block, in its place.
        Err(_) if has_raw(blocks) => Ok(written),
        _ => Err(namesakes(blocks).unwrap_or_else(unwritable)),
    }
}

/// `block`, with each raw block in it replaced by whatever its text turned out to say.
fn as_typed(block: &Block, read: &Block) -> Block {
    if block.kind == "raw" {
        return read.clone();
    }
    let list = |(key, list): (&String, &Vec<Block>)| {
        let inner = |(at, inner): (usize, &Block)| as_typed(inner, read.list(key).get(at).unwrap_or(inner));
        (key.clone(), list.iter().enumerate().map(inner).collect())
    };
    Block { lists: block.lists.iter().map(list).collect(), ..Block::new(&block.kind, block.fields.clone()) }
}

fn has_raw(block: &Block) -> bool {
    block.kind == "raw" || block.lists.values().flatten().any(has_raw)
}

fn namesakes(procedure: &Block) -> Option<Refusal> {
    let mut seen = HashSet::new();
    let name =
        procedure.list("procedure").iter().map(|section| section.text("name")).find(|name| !seen.insert(*name))?;
    Some(Refusal(format!("Two sections are named \"{name}\". Give one of them another name.")))
}
