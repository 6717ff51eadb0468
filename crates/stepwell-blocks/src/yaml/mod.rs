//! Changing YAML while keeping every byte that the change does not concern.

pub(crate) mod draft;
mod print;
pub(crate) mod scalar;
pub(crate) mod syntax;

use serde_json::Value;

use crate::{Fields, Result, block::same, text::Lined, unwritable};
use draft::Draft;
pub(crate) use print::print;
use syntax::Syntax;

/// The keys and values of a YAML map. A text that holds nothing has none.
pub fn read_settings(text: &str) -> Result<Fields> {
    match Syntax::parse(&Lined::new(text)?.text)?.value() {
        Value::Object(fields) => Ok(fields),
        Value::Null => Ok(Fields::new()),
        _ => Err(crate::Refusal("These settings are not keys with values. Correct them as text.".into())),
    }
}

/// `text`, changed as little as possible so that it holds `value`.
pub fn write_settings(text: &str, value: &Value) -> Result<String> {
    let lined = Lined::new(text)?;
    let old = Syntax::parse(&lined.text)?;
    let written = print(&lined, &old, &Draft::of(value, Some(&old)));
    let read = Syntax::parse(&Lined::new(&written)?.text).map(|syntax| syntax.value());
    let is_right =
        |read: Value| same(&read, value) || (read.is_null() && value.as_object().is_some_and(Fields::is_empty));
    if read.is_ok_and(is_right) { Ok(written) } else { Err(unwritable()) }
}
