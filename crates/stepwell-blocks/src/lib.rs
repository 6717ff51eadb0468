//! Turns source text into an editor's blocks and back. The text is the truth: blocks are always written against the
//! text that they were read from, so whatever was not edited keeps its bytes, comments included.

mod block;
mod checklist;
mod flow;
mod plain;
mod prompt;
mod rename;
mod text;
mod yaml;

pub use block::{Block, Fields};
pub use checklist::{Checklists, Marker, Outline};
pub use rename::{Named, rename};
pub use yaml::{read_settings, write_settings};

/// Why this can be done only in the text, as a sentence for the author.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

type Result<T> = std::result::Result<T, Refusal>;

fn unwritable() -> Refusal {
    Refusal("This change would alter another part of the file too. Undo it, and make it as text.".into())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Yaml,
    Plain,
    Prompt,
}

impl Format {
    /// Nothing for a file that has no blocks.
    pub fn of(path: &str) -> Option<Self> {
        match (path.split_once('/')?.0, path.rsplit_once('.')?.1.to_lowercase().as_str()) {
            ("procedures", "yaml" | "yml") => Some(Self::Yaml),
            ("procedures", "md" | "markdown") => Some(Self::Plain),
            ("agents", "prompt") => Some(Self::Prompt),
            _ => None,
        }
    }

    pub fn read(self, text: &str) -> Result<Block> {
        match self {
            Self::Yaml => flow::read(text),
            Self::Plain => plain::read(text),
            Self::Prompt => prompt::read(text),
        }
    }

    /// `text` is what the blocks were read from, before they were edited.
    pub fn write(self, text: &str, blocks: &Block) -> Result<String> {
        match self {
            Self::Yaml => flow::write(text, blocks),
            Self::Plain => plain::write(text, blocks),
            Self::Prompt => prompt::write(text, blocks),
        }
    }
}
