//! A project, and all that the simulation needs to know to play in it.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};
use stepwell_engine::Values;
use stepwell_lang::{Parameter, Project, Sources, compile, render};

use crate::oracle::Promise;

/// 2027-03-01, at noon.
pub(crate) const OPENING_TIME: Timestamp = Timestamp::constant(1_803_902_400, 0);

#[derive(Default)]
pub(crate) struct Setting {
    /// The first is live at the start, and each of the others can be published.
    pub releases: Vec<Arc<Project>>,
    pub customers: Vec<Values>,
    /// Plausible values by the name of a parameter or variable. The first leads to a write.
    pub values: BTreeMap<String, Vec<Value>>,
    /// What each tool may return. The first leads to a write.
    pub results: BTreeMap<String, Vec<Value>>,
    pub events: Vec<String>,
    /// Language conditions that lead away from a write.
    pub detours: Vec<String>,
    pub goals: Vec<Goal>,
    pub promises: Arc<Vec<Promise>>,
    /// Empty unless it was generated.
    pub sources: Sources,
}

/// A write that an ordinary customer can get.
#[derive(Clone, Default)]
pub(crate) struct Goal {
    pub tool: String,
    /// The flow that leads to it. Without one, an agent's checklist does.
    pub procedure: Option<String>,
}

/// The error is the project's diagnostics.
pub(crate) fn release(sources: &Sources) -> Result<Arc<Project>, String> {
    let compiled = compile(sources);
    if compiled.has_errors() {
        Err(render(&compiled.diagnostics, sources, false))
    } else {
        Ok(Arc::new(compiled.project))
    }
}

impl Setting {
    /// Values that fit the parameter, the likeliest first.
    pub fn candidates(&self, name: &str, parameter: &Parameter) -> Vec<Value> {
        let known = self.values.get(name).into_iter().flatten().chain(parameter.options());
        let fitting: Vec<_> = known.filter(|value| parameter.check(value).is_ok()).cloned().collect();
        if fitting.is_empty() { vec![value_for(parameter.schema())] } else { fitting }
    }
}

/// A value that is likely to fit a JSON Schema.
pub(crate) fn value_for(schema: &Value) -> Value {
    let given = ["/const", "/enum/0", "/examples/0", "/default", "/minimum"].iter().find_map(|it| schema.pointer(it));
    given.cloned().unwrap_or_else(|| match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("number" | "integer"), _) => schema.get("maximum").cloned().unwrap_or(json!(20)),
        (Some("boolean"), _) => json!(true),
        (Some("array"), _) => json!([value_for(&schema["items"])]),
        (Some("object"), _) => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties.map(|(name, schema)| (name.clone(), value_for(schema))).collect()
        }
        (_, Some("email")) => json!("kim@example.com"),
        (_, Some("date")) => json!("2027-03-08"),
        (_, Some("date-time")) => json!("2027-03-08T09:00:00Z"),
        _ => json!("4821"),
    })
}
