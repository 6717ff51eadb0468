//! How much may come into a conversation from outside.

use serde_json::Value;
use stepwell_lang::rules::is_deeper_than;

pub const BODY_BYTES: usize = 1 << 20;
pub const TEXT_CHARACTERS: usize = 20_000;
/// For a message's id, a channel and an event's name.
pub const NAME_CHARACTERS: usize = 256;
pub const ATTACHMENTS: usize = 20;
/// Stored events wrap a value in further levels, and must stay within what the JSON reader takes.
pub const NESTING: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum PastLimit {
    #[error("`{0}` is empty. Give it some text.")]
    Empty(&'static str),
    #[error("`{0}` has more than {1} characters. Shorten it.")]
    Long(&'static str, usize),
    #[error("`{0}` is nested more than {NESTING} levels deep. Flatten it.")]
    Deep(&'static str),
    #[error("A message has at most {ATTACHMENTS} attachments. Send the rest in another.")]
    Attachments,
}

pub fn text(field: &'static str, text: &str) -> Result<(), PastLimit> {
    filled(field, text, TEXT_CHARACTERS)
}

pub fn name(field: &'static str, name: &str) -> Result<(), PastLimit> {
    filled(field, name, NAME_CHARACTERS)
}

/// Text may be left out only where something is attached.
pub fn message(words: &str, attachments: &[Value]) -> Result<(), PastLimit> {
    if attachments.len() > ATTACHMENTS {
        return Err(PastLimit::Attachments);
    }
    nesting("attachments", attachments)?;
    match text("text", words) {
        Err(PastLimit::Empty(_)) if !attachments.is_empty() => Ok(()),
        checked => checked,
    }
}

pub fn nesting<'a>(field: &'static str, values: impl IntoIterator<Item = &'a Value>) -> Result<(), PastLimit> {
    if values.into_iter().any(|value| is_deeper_than(value, NESTING)) { Err(PastLimit::Deep(field)) } else { Ok(()) }
}

fn filled(field: &'static str, text: &str, most: usize) -> Result<(), PastLimit> {
    if text.len() > most && text.chars().count() > most {
        return Err(PastLimit::Long(field, most));
    }
    if text.trim().is_empty() { Err(PastLimit::Empty(field)) } else { Ok(()) }
}
