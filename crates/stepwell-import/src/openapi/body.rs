//! A request's body as parameters.

use serde_json::{Value, json};

use super::operation::{Operation, literal};
use crate::{entries, items, parameters::Gathered};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

struct Body {
    media_type: String,
    schema: Value,
    is_required: bool,
}

impl Operation<'_> {
    /// Gives the body's content type, if that is not plain JSON. `declared` are the operation's parameters.
    pub fn add_body(&self, declared: &[&Value], gathered: &mut Gathered) -> Result<Option<String>, String> {
        let Some(body) = self.body(declared)? else { return Ok(None) };
        if !self.sends_body() {
            let refusal = || format!("it needs a body, which a {} tool does not send", self.method);
            return if body.is_required { Err(refusal()) } else { Ok(None) };
        }
        let kind = essence(&body.media_type);
        if !is_json(&kind) && kind != FORM {
            return Err(format!("its body is {kind}, and a tool sends only JSON or a form"));
        }
        let object = self.document.flat(&body.schema)?;
        let before = gathered.parameters.len();
        gathered.add_properties(self.document, &object, if kind == FORM { as_text } else { Ok })?;
        let is_empty = object["properties"].is_object() || object["additionalProperties"] == false;
        if gathered.parameters.len() == before && !is_empty && (body.is_required || object != json!({})) {
            return Err("its body is not an object with named fields".into());
        }
        (kind != JSON && kind != "*/*").then(|| literal(&kind).map(str::to_owned)).transpose()
    }

    fn body(&self, declared: &[&Value]) -> Result<Option<Body>, String> {
        let Some(body) = self.own.get("requestBody") else { return Ok(self.swagger_body(declared)) };
        let body = self.document.follow(body)?;
        let best = entries(&body["content"]).min_by_key(|(media_type, _)| rank(media_type));
        Ok(best.map(|(media_type, content)| Body {
            media_type: media_type.clone(),
            schema: content["schema"].clone(),
            is_required: body["required"] == true,
        }))
    }

    /// In 2.0 the body is one parameter, and a form is one for each field.
    fn swagger_body(&self, declared: &[&Value]) -> Option<Body> {
        let consumes =
            items(self.own.get("consumes").unwrap_or(&self.document.0["consumes"])).filter_map(Value::as_str);
        if let Some(body) = declared.iter().find(|parameter| parameter["in"] == "body") {
            let media_type = consumes.min_by_key(|media_type| rank(media_type)).unwrap_or(JSON).to_owned();
            return Some(Body { media_type, schema: body["schema"].clone(), is_required: body["required"] == true });
        }
        let fields = || declared.iter().filter(|parameter| parameter["in"] == "formData");
        let properties: Value =
            fields().filter_map(|field| Some((field["name"].as_str()?, (*field).clone()))).collect();
        let required: Vec<_> = fields().filter(|field| field["required"] == true).map(|field| &field["name"]).collect();
        let forms = consumes.filter(|media_type| media_type.contains("form"));
        fields().next().map(|_| Body {
            media_type: forms.min_by_key(|media_type| rank(media_type)).unwrap_or(FORM).to_owned(),
            is_required: !required.is_empty(),
            schema: json!({"properties": properties, "required": required}),
        })
    }
}

fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_lowercase()
}

fn is_json(kind: &str) -> bool {
    kind == "*/*" || (kind.ends_with("json") && !kind.contains('*'))
}

fn rank(media_type: &str) -> [bool; 3] {
    let kind = essence(media_type);
    [kind != JSON, !is_json(&kind), kind != FORM]
}

/// Services differ in how they spell a list or an object in a form, so only single values are taken.
pub(super) fn as_text(schema: Value) -> Result<Value, String> {
    let is_nested = |schema: &Value| {
        items(&schema["type"]).chain([&schema["type"]]).any(|kind| kind == "object" || kind == "array")
    };
    if is_nested(&schema) || items(&schema["anyOf"]).any(is_nested) {
        return Err("it is a list or an object, where only a single value can be sent".into());
    }
    Ok(schema)
}
