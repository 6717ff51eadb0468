//! A typed value: a tool's parameter, or a variable that the model fills.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use stepwell_rules::Template;

pub type Parameters = IndexMap<String, Parameter>;

#[derive(Debug, Clone)]
pub struct Parameter {
    schema: Arc<Value>,
    validator: Arc<jsonschema::Validator>,
    pub optional: bool,
    /// Names a record, so the model may not make it up.
    pub identifier: bool,
    /// How a confirmation shows it.
    pub display: Option<Template>,
}

impl Parameter {
    /// `schema` is JSON Schema alone, without `optional`, `identifier` and `display`.
    pub fn new(name: &str, schema: Value) -> Result<Self, String> {
        let validator =
            jsonschema::options().should_validate_formats(true).build(&schema).map_err(|error| error.to_string())?;
        Ok(Self {
            identifier: is_identifier_name(name),
            schema: Arc::new(schema),
            validator: Arc::new(validator),
            optional: false,
            display: None,
        })
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    /// The schema's `type`, if it has exactly one.
    pub fn kind(&self) -> Option<&str> {
        self.schema.get("type")?.as_str()
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind(), Some("number" | "integer"))
    }

    pub fn description(&self) -> Option<&str> {
        self.schema.get("description")?.as_str()
    }

    /// The schema's `enum`.
    pub fn options(&self) -> &[Value] {
        self.schema.get("enum").and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn default(&self) -> Option<&Value> {
        self.schema.get("default")
    }

    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.validator.validate(value).map_err(|error| error.to_string())
    }
}

pub fn is_identifier_name(name: &str) -> bool {
    name == "id" || ["_id", "_ids", "_number"].iter().any(|ending| name.ends_with(ending))
}
