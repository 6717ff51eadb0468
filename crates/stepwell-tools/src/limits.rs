//! How large and how deep a result may be, whichever way it came.

use serde_json::Value;
use stepwell_lang::rules::{DEEPEST_VALUE, is_too_deep};

/// In bytes of JSON.
pub(crate) const LARGEST_ANSWER: usize = 2_000_000;
/// What carries an answer may escape it, indent it and hold it twice, as MCP's Python SDK does.
pub(crate) const LARGEST_MESSAGE: usize = 8 * LARGEST_ANSWER;

/// The error says what the answer is, as in "the answer is …".
pub(crate) fn check_depth(answer: &Value) -> Result<(), String> {
    if is_too_deep(answer) { Err(format!("nested more than {DEEPEST_VALUE} levels deep")) } else { Ok(()) }
}

/// [`check_depth`], for an answer that was taken out of a larger message.
pub(crate) fn check(answer: &Value) -> Result<(), String> {
    if answer.to_string().len() > LARGEST_ANSWER { Err(too_large()) } else { check_depth(answer) }
}

pub(crate) fn too_large() -> String {
    format!("larger than the limit of {LARGEST_ANSWER} bytes")
}
