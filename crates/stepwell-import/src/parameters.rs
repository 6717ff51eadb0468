//! The parameters of one tool, as they are gathered.

use serde_json::{Map, Value};
use stepwell_lang::{Parameter, is_identifier_name};

use crate::{
    entries, items,
    schema::{Document, required},
    snake_case,
};

#[derive(Default)]
pub(crate) struct Gathered {
    pub parameters: Map<String, Value>,
    pub notes: Vec<String>,
}

impl Gathered {
    /// Whether it was added. An optional one that cannot be expressed is left out, and a required one is an error.
    pub fn add(&mut self, name: &str, schema: Result<Value, String>, required: bool) -> Result<bool, String> {
        match schema.and_then(|schema| checked(name, schema)) {
            Ok(mut schema) => {
                if !required {
                    schema["optional"] = true.into();
                }
                // `orderId` names a record as surely as `order_id` does.
                if is_identifier_name(&snake_case(name)) && !is_identifier_name(name) {
                    schema["identifier"] = true.into();
                }
                self.parameters.insert(name.to_owned(), schema);
                Ok(true)
            }
            Err(cause) if required => Err(format!("`{name}` cannot be a parameter: {cause}")),
            Err(cause) => {
                self.notes.push(format!("The optional `{name}` is left out: {cause}."));
                Ok(false)
            }
        }
    }

    /// Each property of `object` under its own name. `fits` may turn one down.
    pub fn add_properties(
        &mut self,
        document: Document,
        object: &Value,
        fits: fn(Value) -> Result<Value, String>,
    ) -> Result<(), String> {
        let choices = items(&object["oneOf"]).chain(items(&object["anyOf"])).map(|choice| document.flat(choice));
        let choices = choices.collect::<Result<Vec<_>, _>>()?;
        let all = [object].into_iter().chain(&choices).flat_map(|object| entries(&object["properties"]));
        let (always, by_choice) = (required(object), choices.iter().map(required).collect::<Vec<_>>());
        for (name, property) in all {
            let is_read_only = document.flat(property).is_ok_and(|flat| flat["readOnly"] == true);
            if is_read_only || self.parameters.contains_key(name) {
                continue;
            }
            let in_every_choice = !choices.is_empty() && by_choice.iter().all(|names| names.contains(name.as_str()));
            let others: Vec<_> = choices.iter().filter_map(|choice| choice["properties"].get(name)).collect();
            let schema = if others.iter().any(|other| *other != property) && object["properties"].get(name).is_none() {
                document.parameter(&serde_json::json!({"anyOf": others}))
            } else {
                document.parameter(property)
            };
            self.add(name, schema.and_then(fits), always.contains(name.as_str()) || in_every_choice)?;
        }
        Ok(())
    }
}

fn checked(name: &str, mut schema: Value) -> Result<Value, String> {
    let parameter =
        Parameter::new(name, schema.clone()).map_err(|cause| format!("its schema is not valid ({cause})"))?;
    if let (Some(default), Some(keywords)) = (parameter.default(), schema.as_object_mut())
        && parameter.check(default).is_err()
    {
        keywords.shift_remove("default");
    }
    Ok(schema)
}
