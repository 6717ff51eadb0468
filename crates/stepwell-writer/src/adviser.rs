//! The little that is asked of a model.

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use stepwell_lang::{Profile, Project};
use stepwell_model::Models;

#[async_trait]
pub trait Adviser: Send + Sync {
    /// JSON that fits `schema`, or a sentence that says why there is none.
    async fn advise(&self, task: &str, text: &str, schema: Value) -> Result<String, String>;
}

/// A project's own model.
pub struct Capable<'a> {
    models: &'a Models,
    project: &'a Project,
}

impl<'a> Capable<'a> {
    /// Nothing for the embedded model or a small one, which cannot fill in these forms.
    pub fn of(models: &'a Models, project: &'a Project) -> Option<Self> {
        let is_small = project.settings.agent_model.as_ref().is_some_and(|model| model.profile == Some(Profile::Small));
        (!is_small && !Models::describe(project).embedded).then_some(Self { models, project })
    }
}

#[async_trait]
impl Adviser for Capable<'_> {
    async fn advise(&self, task: &str, text: &str, schema: Value) -> Result<String, String> {
        let completion = self.models.complete(self.project, task, text, Some(schema)).await;
        completion.map(|completion| completion.text).map_err(|error| error.to_string())
    }
}

/// A model that fails costs only its advice, and `notes` says so.
pub(crate) async fn ask<T: DeserializeOwned>(
    adviser: &dyn Adviser,
    (task, text, schema): (&str, &str, Value),
    notes: &mut Vec<String>,
) -> Option<T> {
    let answer = adviser.advise(task, text, schema).await;
    let answer = answer.and_then(|json| serde_json::from_str(&json).map_err(|error| error.to_string()));
    answer
        .map_err(|cause| notes.push(format!("The model gave no usable advice, so fixed rules were used: {cause}")))
        .ok()
}

/// The schema of an object that has all of these properties.
pub(crate) fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

pub(crate) fn list_of(properties: Value) -> Value {
    json!({"type": "array", "items": object(properties)})
}

/// One to a line, counted from 1.
pub(crate) fn numbered<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    texts.into_iter().zip(1..).map(|(text, number)| format!("[{number}] {}\n", text.as_ref())).collect()
}
