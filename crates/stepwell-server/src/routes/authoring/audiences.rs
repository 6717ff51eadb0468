//! Giving a rule a name, from the condition builder.

use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_blocks::{read_settings, write_settings};
use stepwell_lang::{Diagnostic, compile};
use stepwell_store::versions::Revision;
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::Body,
    limits,
    problem::{Problem, Result},
    routes::sources::{admit, drafts},
    server::{App, blocking},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct NewAudience {
    name: String,
    rule: String,
}

/// Add an audience to the draft of the settings.
#[utoipa::path(
    post, path = "/v1/audiences", operation_id = "add_audience", request_body = NewAudience,
    responses((status = NO_CONTENT, description = "The settings have a new version."))
)]
pub(super) async fn add(
    State(app): State<App>,
    caller: Caller,
    Body(audience): Body<NewAudience>,
) -> Result<StatusCode> {
    limits::name("name", &audience.name)?;
    let mut sources = drafts(&app).await?;
    let path = if sources.contains_key("stepwell.yml") { "stepwell.yml" } else { "stepwell.yaml" };
    let file = app.store().file(path).await?;
    let old = file.latest.text.clone().unwrap_or_default();
    let text = blocking(move || {
        let text = audience.added_to(&old)?;
        let mut errors = |text: &str| -> Vec<String> {
            sources.insert(path.to_owned(), text.to_owned());
            let errors = compile(&sources).diagnostics.into_iter().filter(Diagnostic::is_error);
            errors.filter(|error| error.file == path).map(|error| error.message).collect()
        };
        let known = errors(&old);
        errors(&text)
            .into_iter()
            .find(|error| !known.contains(error))
            .map_or(Ok(text), |new| Err(Problem::invalid(new)))
    });
    let versions = vec![admit(&caller, path, file, Some(text.await??)).await?];
    app.store()
        .revise(Revision { author: caller.name.to_string(), at: app.now(), versions, ..Revision::default() })
        .await??;
    Ok(StatusCode::NO_CONTENT)
}

impl NewAudience {
    fn added_to(&self, text: &str) -> Result<String> {
        let mut settings = read_settings(text)?;
        let mut audiences = settings.get("audiences").and_then(Value::as_object).cloned().unwrap_or_default();
        if audiences.insert(self.name.trim().to_owned(), json!(self.rule)).is_some() {
            return Err(Problem::invalid(format!(
                "There is an audience named {} already. Choose another name.",
                self.name
            )));
        }
        settings.insert("audiences".into(), audiences.into());
        Ok(write_settings(text, &settings.into())?)
    }
}
