//! From the JSON Schema that services publish to the part of it that a parameter takes, with no references left.

use std::{
    cell::Cell,
    collections::{HashSet, VecDeque},
};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::{brief, entries, items};

/// Below this depth, and after this many schemas in one parameter, only the type is kept. The service checks the rest.
const DEEPEST: usize = 6;
const MOST_SCHEMAS: usize = 150;
const LONGEST_CHAIN: usize = 32;
/// Roughly the bytes that following the references of one service may copy. What is kept counts many times over.
const MOST_COPIED: u64 = 4 << 30;
const WEIGHT_OF_KEPT: u64 = 32;
#[rustfmt::skip]
const COPIED: [&str; 12] = [
    "enum", "const", "default", "pattern", "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems",
    "maxItems", "uniqueItems",
];
const FORMATS: [&str; 7] = ["date", "date-time", "time", "email", "uri", "uuid", "duration"];

/// What `$ref` points into.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a>(pub &'a Value, pub &'a Copied);

#[derive(Default)]
pub(crate) struct Copied(Cell<u64>);

impl Copied {
    pub fn is_too_much(&self) -> bool {
        self.0.get() > MOST_COPIED
    }

    fn add(&self, value: &Value, weight: u64) {
        self.0.update(|bytes| bytes + weight * (size_of::<Value>() + value.as_str().map_or(0, str::len)) as u64);
        items(value).chain(entries(value).map(|(_, inner)| inner)).for_each(|inner| self.add(inner, weight));
    }
}

impl<'a> Document<'a> {
    fn target(self, reference: &str) -> Result<&'a Value, String> {
        let pointer = reference.strip_prefix('#');
        let pointer = pointer.ok_or_else(|| format!("it refers to {reference}, which is outside the document"))?;
        let found = self.0.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        found.ok_or_else(|| format!("it refers to {reference}, which the document does not have"))
    }

    /// The object that `node` is or refers to.
    pub fn follow(self, mut node: &'a Value) -> Result<&'a Value, String> {
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = node["$ref"].as_str() else { return Ok(node) };
            node = self.target(reference)?;
        }
        Err("its references go round in a circle".into())
    }

    /// One level of a schema, with `$ref` and `allOf` merged in. Where they disagree, the outermost holds.
    pub fn flat(self, schema: &Value) -> Result<Value, String> {
        let (mut flat, mut seen, mut parts) = (json!({}), HashSet::new(), VecDeque::from([schema]));
        while let Some(part) = parts.pop_front() {
            if self.1.is_too_much() {
                return Err("the service's references repeat too much".into());
            }
            self.1.add(part, 1);
            for (keyword, value) in entries(part) {
                match (keyword.as_str(), value.as_str()) {
                    ("$ref", Some(reference)) if seen.insert(reference) => parts.push_back(self.target(reference)?),
                    ("$ref" | "$defs" | "definitions", _) => {}
                    ("allOf", _) => parts.extend(items(value)),
                    ("anyOf" | "oneOf", _) if let Some(only) = only_choice(value) => {
                        flat["nullable"] = items(value).any(is_null_type).into();
                        parts.push_back(only);
                    }
                    _ => merge(&mut flat, keyword, value),
                }
            }
        }
        Ok(flat)
    }

    /// A parameter's own null is left out, since a null argument is never sent.
    pub fn parameter(self, schema: &Value) -> Result<Value, String> {
        Walk { document: self, trail: Vec::new(), left: MOST_SCHEMAS }.convert(schema)
    }
}

fn is_null_type(schema: &Value) -> bool {
    schema["type"] == "null"
}

fn only_choice(choices: &Value) -> Option<&Value> {
    let mut others = items(choices).filter(|choice| !is_null_type(choice));
    others.next().filter(|_| others.next().is_none())
}

fn merge(flat: &mut Value, keyword: &str, value: &Value) {
    match (keyword, &mut flat[keyword]) {
        (_, known @ Value::Null) => *known = value.clone(),
        ("required", Value::Array(known)) => known.extend(items(value).cloned()),
        ("properties", Value::Object(known)) => {
            for (name, schema) in entries(value) {
                let Some(earlier) = known.get_mut(name) else {
                    known.insert(name.clone(), schema.clone());
                    continue;
                };
                match earlier.get_mut("allOf") {
                    Some(Value::Array(all)) => all.push(schema.clone()),
                    _ => *earlier = json!({"allOf": [earlier.take(), schema]}),
                }
            }
        }
        _ => {}
    }
}

struct Walk<'a> {
    document: Document<'a>,
    /// The reference of each schema on the way here.
    trail: Vec<Option<String>>,
    left: usize,
}

impl Walk<'_> {
    fn convert(&mut self, schema: &Value) -> Result<Value, String> {
        let flat = self.document.flat(schema)?;
        if flat["format"] == "binary" || flat["type"] == "file" {
            return Err("it takes a file".into());
        }
        let mut kept = own_keywords(&flat, !self.trail.is_empty());
        kept.values().for_each(|value| self.document.1.add(value, WEIGHT_OF_KEPT));
        let reference = schema["$ref"].as_str().map(str::to_owned);
        let is_cycle = reference.is_some() && self.trail.contains(&reference);
        self.left = self.left.saturating_sub(1);
        if !is_cycle && self.left > 0 && self.trail.len() < DEEPEST {
            self.trail.push(reference);
            self.add_parts(&flat, &mut kept)?;
            self.trail.pop();
        }
        Ok(kept.into())
    }

    fn add_parts(&mut self, flat: &Value, kept: &mut Map<String, Value>) -> Result<(), String> {
        let mut properties = Map::new();
        for (name, property) in entries(&flat["properties"]) {
            if self.document.flat(property)?["readOnly"] != true {
                properties.insert(name.clone(), self.convert(property)?);
            }
        }
        let all_required = required(flat);
        let required: Vec<String> =
            properties.keys().filter(|name| all_required.contains(name.as_str())).cloned().collect();
        kept.extend((!properties.is_empty()).then(|| ("properties".into(), properties.into())));
        kept.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        for keyword in ["items", "additionalProperties"].into_iter().filter(|keyword| flat[keyword].is_object()) {
            kept.insert(keyword.into(), self.convert(&flat[keyword])?);
        }
        // With parts left out, a value could fit two choices of a `oneOf`.
        let choices = items(&flat["anyOf"]).chain(items(&flat["oneOf"]));
        let choices = choices.map(|choice| self.convert(choice)).collect::<Result<Vec<_>, _>>()?;
        kept.extend((!choices.is_empty()).then(|| ("anyOf".into(), choices.into())));
        Ok(())
    }
}

pub(crate) fn required(object: &Value) -> HashSet<&str> {
    items(&object["required"]).filter_map(Value::as_str).collect()
}

fn own_keywords(flat: &Value, may_be_null: bool) -> Map<String, Value> {
    let mut kept = Map::from_iter(kind(flat, may_be_null).map(|kind| ("type".into(), kind)));
    let mut keep = |keyword: &str, value: Value| kept.insert(keyword.into(), value);
    if FORMATS.iter().any(|format| flat["format"] == *format) {
        keep("format", flat["format"].clone());
    }
    for keyword in COPIED.into_iter().filter(|keyword| !flat[keyword].is_null()) {
        keep(keyword, flat[keyword].clone());
    }
    if let Some(description) = flat["description"].as_str().map(brief).filter(|text| !text.is_empty()) {
        keep("description", description.into());
    }
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        // Before 3.1 it is a switch on the ordinary bound.
        let value = if flat[exclusive] == true { kept.shift_remove(bound) } else { Some(flat[exclusive].clone()) };
        kept.extend(value.filter(Value::is_number).map(|value| (exclusive.into(), value)));
    }
    if let Some(Value::Array(options)) = kept.get_mut("enum") {
        options.retain(|option| !option.is_null());
        options.extend((may_be_null && is_nullable(flat)).then_some(Value::Null));
    }
    kept
}

fn is_nullable(flat: &Value) -> bool {
    flat["nullable"] == true || is_null_type(flat) || items(&flat["type"]).any(|kind| kind == "null")
}

fn kind(flat: &Value, may_be_null: bool) -> Option<Value> {
    let implied = flat.get("properties").map(|_| "object");
    let written = items(&flat["type"]).chain([&flat["type"]]).filter_map(Value::as_str);
    let mut kinds: Vec<&str> = written.filter(|kind| *kind != "null").collect();
    kinds.extend(implied.filter(|_| kinds.is_empty()));
    if may_be_null && is_nullable(flat) && (!kinds.is_empty() || is_null_type(flat)) {
        kinds.push("null");
    }
    match kinds[..] {
        [] => None,
        [only] => Some(only.into()),
        _ => Some(kinds.into()),
    }
}
