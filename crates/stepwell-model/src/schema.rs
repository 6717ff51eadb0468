//! The part of JSON Schema that every provider can enforce.
//!
//! Objects are closed and all their fields required, so a field that may be left out is nullable instead. Bounds,
//! patterns and formats are left to the gate.

use serde_json::{Map, Value, json};

pub(crate) fn of_type(kind: &str) -> Value {
    map([("type", kind.into())])
}

pub(crate) fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Value {
    map([("type", "string".into()), ("enum", names.into_iter().collect())])
}

pub(crate) fn list_of(items: Value) -> Value {
    map([("type", "array".into()), ("items", items)])
}

pub(crate) fn object(fields: Map<String, Value>) -> Value {
    let required = fields.keys().map(String::as_str).collect();
    let closed = ("additionalProperties", false.into());
    map([("type", "object".into()), ("properties", fields.into()), ("required", required), closed])
}

/// The one shape, or a choice among several. There must be at least one.
pub(crate) fn any_of(mut shapes: Vec<Value>) -> Value {
    if shapes.len() == 1 { shapes.swap_remove(0) } else { map([("anyOf", shapes.into())]) }
}

pub(crate) fn nullable(mut schema: Value) -> Value {
    if let Some(Value::Array(shapes)) = schema.get_mut("anyOf") {
        shapes.insert(0, of_type("null"));
    } else if let Some(kind @ Value::String(_)) = schema.get_mut("type") {
        *kind = Value::Array(vec!["null".into(), kind.take()]);
        if let Some(Value::Array(options)) = schema.get_mut("enum") {
            options.insert(0, Value::Null);
        }
    }
    schema
}

/// Unlike `json!`, this moves its values and does not copy them.
fn map<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// An author's schema in the strict form, if it has one. A free-form object or a `$ref` has none.
pub(crate) fn strict(schema: &Value) -> Option<Value> {
    let options = schema["enum"].as_array().filter(|options| !options.is_empty());
    if let Some(options) = options.filter(|options| options.iter().all(Value::is_string)) {
        return Some(one_of(options.iter().filter_map(Value::as_str)));
    }
    match &schema["type"] {
        Value::String(kind) => strict_as(kind, schema),
        Value::Array(kinds) => match kinds.as_slice() {
            [Value::String(kind), null] | [null, Value::String(kind)] if null == "null" => {
                strict_as(kind, schema).map(nullable)
            }
            _ => None,
        },
        _ => None,
    }
}

fn strict_as(kind: &str, schema: &Value) -> Option<Value> {
    match kind {
        "array" => strict(&schema["items"]).map(list_of),
        "object" => {
            let is_required = |name: &str| schema["required"].as_array().into_iter().flatten().any(|it| it == name);
            let fields = schema["properties"].as_object().filter(|fields| !fields.is_empty())?;
            let fields = fields.iter().map(|(name, field)| {
                strict(field).map(|field| (name.clone(), if is_required(name) { field } else { nullable(field) }))
            });
            fields.collect::<Option<_>>().map(object)
        }
        _ => Some(of_type(kind)),
    }
}

/// Removes the nulls that [`strict`] made a model write for the optional fields of `schema`.
pub(crate) fn drop_placeholders(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_placeholders(item, &schema["items"])),
        Value::Object(fields) => fields.retain(|name, field| {
            drop_placeholders(field, &schema["properties"][name]);
            let is_required = schema["required"].as_array().into_iter().flatten().any(|it| it == name);
            !field.is_null() || is_required || schema["properties"].get(name).is_none()
        }),
        _ => {}
    }
}

/// How many fields of each kind a provider accepts in one schema.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub unions: usize,
    pub optional: usize,
}

/// A strict schema for a provider that has optional fields and no null in an `enum`, unless it exceeds `allowance`.
///
/// The outer fields stay required, since optional ones are written last and a reply must follow its moves.
pub(crate) fn within(schema: &Value, mut allowance: Allowance) -> Option<Value> {
    let mut schema = schema.clone();
    allowance.spend(&mut schema, true)?;
    Some(schema)
}

impl Allowance {
    fn spend(&mut self, schema: &mut Value, is_root: bool) -> Option<()> {
        if let Some(items) = schema.get_mut("items") {
            self.spend(items, false)?;
        }
        if let Some(Value::Array(shapes)) = schema.get_mut("anyOf") {
            shapes.iter_mut().try_for_each(|shape| self.spend(shape, false))?;
        }
        let Some(Value::Object(fields)) = schema.get_mut("properties") else { return Some(()) };
        let mut required = Vec::new();
        for (name, field) in fields {
            let is_nullable = remove_null(field);
            self.spend(field, false)?;
            if is_nullable && !is_root && self.optional > 0 {
                self.optional -= 1;
            } else {
                required.push(Value::from(name.as_str()));
                if is_nullable {
                    let shapes = field.get("anyOf").and_then(Value::as_array).cloned();
                    *field = nullable(json!({"anyOf": shapes.unwrap_or_else(|| vec![field.take()])}));
                }
            }
            self.unions = self.unions.checked_sub(field.get("anyOf").is_some().into())?;
        }
        schema["required"] = required.into();
        Some(())
    }
}

/// Undoes [`nullable`], and says whether there was anything to undo.
fn remove_null(schema: &mut Value) -> bool {
    if let Some(Value::Array(shapes)) = schema.get_mut("anyOf") {
        let before = shapes.len();
        shapes.retain(|shape| shape["type"] != "null");
        return shapes.len() < before;
    }
    let Some(kinds) = schema["type"].as_array() else { return false };
    schema["type"] = kinds.iter().find(|kind| *kind != "null").cloned().unwrap_or_default();
    if let Some(Value::Array(options)) = schema.get_mut("enum") {
        options.retain(|option| !option.is_null());
    }
    true
}
