//! Typed values: a tool's parameters, and the variables that a step collects.

use serde_json::{Map, Value, json};

use super::Reader;
use crate::{Parameter, Parameters, yaml::Node};

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
const OWN_KEYS: [&str; 3] = ["optional", "identifier", "display"];
#[rustfmt::skip]
const SCHEMA_KEYS: [&str; 48] = [
    "type", "description", "enum", "format", "default", "pattern", "minimum", "maximum", "minLength", "maxLength",
    "items", "properties", "required", "const", "title", "examples", "exclusiveMinimum", "exclusiveMaximum",
    "multipleOf", "minItems", "maxItems", "uniqueItems", "prefixItems", "contains", "minContains", "maxContains",
    "additionalProperties", "patternProperties", "propertyNames", "minProperties", "maxProperties",
    "dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties", "allOf", "anyOf", "oneOf",
    "not", "if", "then", "else", "$ref", "$defs", "$comment", "deprecated", "contentEncoding", "contentMediaType",
];

impl Reader<'_> {
    /// A map from names to schemas or types, or a list of names.
    pub fn parameters(self, node: Option<Node>) -> Parameters {
        self.named_parameters(node).into_iter().map(|(name, _, parameter)| (name, parameter)).collect()
    }

    /// Parameters whose values become variables.
    pub fn variables(self, node: Option<Node>) -> Parameters {
        let declare = |(name, span, parameter): (String, _, _)| {
            self.declare_variable(&name, span);
            (name, parameter)
        };
        self.named_parameters(node).into_iter().map(declare).collect()
    }

    fn named_parameters(self, node: Option<Node>) -> Vec<(String, crate::Span, Parameter)> {
        let mut named = Vec::new();
        for item in node.map(Node::one_or_many).unwrap_or_default() {
            if let Some(name) = item.as_text() {
                named.extend(
                    Parameter::new(name, json!({"type": "string"})).map(|text| (name.to_owned(), item.span(), text)),
                );
                continue;
            }
            let entries =
                match item.get("properties").filter(|_| item.get("type").and_then(Node::as_text) == Some("object")) {
                    Some(properties) => {
                        properties.key_error("Parameters are written one by one, not as one schema of an object.").fix(
                            "Move what is under `properties` up a level, and mark those not required `optional: true`.",
                        );
                        properties.entries()
                    }
                    None => item.entries(),
                };
            for entry in entries {
                // One that is broken still exists, and takes any value.
                let parameter = self.parameter(entry).or_else(|| Parameter::new(entry.key(), json!({})).ok());
                named.extend(parameter.map(|parameter| (entry.key().to_owned(), entry.key_span(), parameter)));
            }
        }
        named
    }

    fn parameter(self, node: Node) -> Option<Parameter> {
        let mut parameter = Parameter::new(node.key(), self.affordable(schema(node)?, node)?)
            .map_err(|cause| {
                node.error(format!("`{}` is not described by a valid JSON Schema: {cause}.", node.key()))
                    .fix("Write a schema such as `{type: string, enum: [small, large]}`.");
            })
            .ok()?;
        parameter.optional = node.get("optional").and_then(Node::bool).unwrap_or(false);
        parameter.identifier = node.get("identifier").and_then(Node::bool).unwrap_or(parameter.identifier);
        parameter.display = node.get("display").and_then(|display| self.wording(display));
        if let (Some(written), Some(default)) = (node.get("default"), parameter.default())
            && let Err(cause) = parameter.check(default)
            && !default.is_null()
        {
            written
                .error(format!("`{}` cannot have this default: {cause}.", node.key()))
                .fix("Give a value that it allows.");
        }
        Some(parameter)
    }
}

/// JSON Schema ignores a keyword that it does not know, so a misspelt `maximum` is caught here.
fn schema(node: Node) -> Option<Value> {
    if node.is_null() {
        return Some(json!({"type": "string"}));
    }
    if !node.is_map() {
        return Some(json!({"type": type_name(node)?}));
    }
    let is_text = node.get("type").and_then(Node::as_text) == Some("string");
    let value_of = |node: Node| node.as_text().filter(|_| is_text).map_or_else(|| node.to_json(), Value::from);
    let mut keywords = Map::new();
    let known = [&OWN_KEYS[..], &SCHEMA_KEYS].concat();
    for entry in node.fields(&known).iter().filter(|entry| !OWN_KEYS.contains(&entry.key())) {
        let value = match entry.key() {
            "type" if !entry.is_list() => type_name(entry)?.into(),
            "required" if !entry.is_list() => {
                entry
                    .key_error("A parameter is required unless it says otherwise.")
                    .fix("Remove this, or write `optional: true`.");
                continue;
            }
            "items" => schema(entry)?,
            "properties" => {
                let properties =
                    entry.entries().into_iter().map(|inner| Some((inner.key().to_owned(), schema(inner)?)));
                Value::Object(properties.collect::<Option<_>>()?)
            }
            "enum" => entry.list().into_iter().map(value_of).collect(),
            "default" | "const" => value_of(entry),
            "description" | "pattern" => entry.text()?.into(),
            _ => entry.to_json(),
        };
        keywords.insert(entry.key().to_owned(), value);
    }
    Some(Value::Object(keywords))
}

fn type_name(node: Node) -> Option<&'static str> {
    node.one_of(&TYPES.map(|name| (name, name)))
}
