//! Writes tool definitions from an OpenAPI document or an MCP server's list. It does no I/O.

mod append;
mod mcp;
mod openapi;
mod parameters;
mod print;
mod report;
mod schema;

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use serde_json::Value;

pub use append::append;
pub use mcp::from_mcp;
pub use openapi::{LARGEST_SPEC, from_openapi};
pub use report::{Added, Imported, Skipped};

/// What a service can do, before any of it is chosen.
#[derive(Debug, Default)]
pub struct Catalogue {
    entries: Vec<Entry>,
    /// What each `${NAME}` is to hold.
    hints: BTreeMap<String, String>,
}

#[derive(Debug)]
struct Entry {
    /// The name that the service gives it.
    id: String,
    /// Such as `GET /orders`.
    label: String,
    /// Or why it cannot be a tool.
    tool: Result<Definition, String>,
}

#[derive(Debug)]
struct Definition {
    fields: Value,
    notes: Vec<String>,
}

/// Why nothing may be written, as a sentence for the author.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// A name that a step and a rule can both use.
fn snake_case(text: &str) -> String {
    let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case();
    if name.starts_with(|c: char| c.is_ascii_lowercase()) { name } else { format!("x_{name}") }
}

/// The first paragraph on one line, without HTML. The model reads it on every turn, so a long one is cut.
fn brief(text: &str) -> String {
    const LONGEST: usize = 300;
    let text = text.replace("\r\n", "\n").replace("</p>", "\n\n");
    let text =
        stepwell_lang::text::pattern!("</?(?:a|b|br|code|em|i|li|p|strong|ul)(?: [^<>]*)?/?>").replace_all(&text, "");
    let first = text.trim().split("\n\n").next().unwrap_or_default();
    let line = first.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= LONGEST {
        return line;
    }
    let start = &line[..line.floor_char_boundary(LONGEST)];
    start.rfind(". ").map_or_else(|| format!("{start}…"), |end| start[..=end].to_owned())
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}
