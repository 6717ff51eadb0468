//! Tools from an OpenAPI document: 2.0, 3.0 or 3.1, in JSON or YAML.

mod body;
mod operation;
mod service;

use serde_json::Value;
use stepwell_lang::{Report, yaml};

use crate::{
    Catalogue, Entry, Refusal, entries,
    schema::{Copied, Document},
};
use operation::Operation;
use service::Service;

/// In bytes.
pub const LARGEST_SPEC: usize = 32 << 20;
const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];

/// `name` begins the names of the environment variables. Without it, the document's title does.
pub fn from_openapi(text: &str, name: Option<&str>) -> Result<Catalogue, Refusal> {
    let root = parse(text.trim_start_matches('\u{feff}'))?;
    if root.get("openapi").or(root.get("swagger")).is_none() {
        return Err(Refusal("This is not an OpenAPI document: it has no `openapi` or `swagger` at its top.".into()));
    }
    let copied = Copied::default();
    let document = Document(&root, &copied);
    let (mut service, mut found) = (Service::new(document, name), Vec::new());
    for (path, item) in entries(&root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        let item = match document.follow(item) {
            Ok(item) => item,
            Err(reason) => {
                found.push(Entry { id: path.clone(), label: path.clone(), tool: Err(reason) });
                continue;
            }
        };
        for (method, own) in entries(item).filter(|(method, _)| METHODS.contains(&method.as_str())) {
            let operation = Operation { document, method: method.to_uppercase(), path, item, own };
            let label = format!("{} {path}", operation.method);
            let id = own["operationId"].as_str().map_or_else(|| label.replace('{', "by {"), str::to_owned);
            found.push(Entry { id, label, tool: operation.define(&mut service) });
            if copied.is_too_much() {
                return Err(Refusal(
                    "The document's references repeat too much. Import a copy that has only the paths you need.".into(),
                ));
            }
        }
    }
    Ok(Catalogue { entries: found, hints: service.hints })
}

fn parse(text: &str) -> Result<Value, Refusal> {
    let not_json = match serde_json::from_str(text) {
        Ok(root) => return Ok(root),
        Err(error) => error,
    };
    let report = Report::new("", text);
    let root = yaml::parse_large(&report).map(|tree| tree.root().to_json());
    root.ok_or_else(|| match report.finish().first().filter(|_| !text.trim_start().starts_with('{')) {
        Some(error) => {
            let line = text[..text.floor_char_boundary(error.span.start)].matches('\n').count() + 1;
            Refusal(format!("The document is not valid YAML at line {line}. {}", error.message))
        }
        None => Refusal(format!("The document is not valid JSON: {not_json}.")),
    })
}
