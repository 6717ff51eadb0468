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

use crate::{
    Block, Result,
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
    // A raw block says whatever was typed into it, and the compiler reports on that.
    if has_raw(blocks) || read(&written).is_ok_and(|read| read.says(blocks)) { Ok(written) } else { Err(unwritable()) }
}

fn has_raw(block: &Block) -> bool {
    block.kind == "raw" || block.lists.values().flatten().any(has_raw)
}
