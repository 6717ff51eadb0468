//! Small jobs on text that goes to a model or comes from one.

use std::borrow::Cow;

use serde_json::{Deserializer, Map, Value};
use stepwell_lang::rules::is_too_deep;

/// At most `bytes` of `text`, with a mark where some is left out.
pub(crate) fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]).into() }
}

/// The JSON object in an answer, whatever fence or words stand around it.
pub(crate) fn json_object(answer: &str) -> Result<Map<String, Value>, String> {
    let first: Option<serde_json::Result<Map<String, Value>>> =
        answer.find('{').and_then(|start| Deserializer::from_str(&answer[start..]).into_iter().next());
    match first {
        // Stored inside an event, it could not be read again.
        Some(Ok(object)) if object.values().any(is_too_deep) => Err("its JSON is nested too deeply".to_owned()),
        Some(Ok(object)) => Ok(object),
        Some(Err(error)) => Err(format!("its JSON is broken ({error})")),
        None => Err("it is not a JSON object".to_owned()),
    }
}
