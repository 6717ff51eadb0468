//! The headers in which the 2026-07-28 revision repeats parts of a request, for proxies to route by.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

/// An argument that a tool's schema marks with `x-mcp-header`.
pub(super) struct Mirrored {
    header: String,
    /// A JSON pointer into the arguments.
    place: String,
}

pub(super) fn mirrored(schema: &Value, place: &str) -> Vec<Mirrored> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let place = format!("{place}/{}", name.replace('~', "~0").replace('/', "~1"));
        found.extend(mirrored(property, &place));
        found.extend(
            property["x-mcp-header"].as_str().map(|name| Mirrored { header: format!("Mcp-Param-{name}"), place }),
        );
    }
    found
}

pub(super) fn headers(method: &str, params: &Value, mirrored: &[Mirrored]) -> Vec<(String, String)> {
    let mut headers = vec![("Mcp-Method".to_owned(), method.to_owned())];
    headers.extend(params["name"].as_str().map(|name| ("Mcp-Name".to_owned(), encoded(name))));
    headers.extend(mirrored.iter().filter_map(|Mirrored { header, place }| {
        let value = match params["arguments"].pointer(place)? {
            Value::String(text) => encoded(text),
            value @ (Value::Number(_) | Value::Bool(_)) => value.to_string(),
            _ => return None,
        };
        Some((header.clone(), value))
    }));
    headers
}

fn encoded(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    if is_plain && !text.starts_with("=?base64?") {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", STANDARD.encode(text))
    }
}
