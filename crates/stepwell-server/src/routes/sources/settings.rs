//! `stepwell.yaml` as values, for forms. A change is a version of that file like any other.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stepwell_engine::Values;
use stepwell_lang::{Diagnostic, Sources, compile};
use stepwell_model::{CHECKLIST_PROMPT, EXTRACTION_PROMPT, Models};
use stepwell_store::versions::{File, Refusal};
use utoipa::ToSchema;

use super::{
    files::{Saved, SourceText, save_and_answer},
    patch,
    paths::Kind,
    saving::{Save, drafts, shown},
};
use crate::{
    access::Caller,
    extract::Body,
    limits,
    problem::{Problem, Result},
    server::{App, blocking},
};

#[derive(Serialize, ToSchema)]
pub(super) struct Settings {
    path: String,
    /// The latest version, or null if there is no such file yet.
    version: Option<u32>,
    draft: bool,
    /// What the file holds, or null if it is not a YAML map.
    #[schema(value_type = Option<Object>)]
    values: Option<Value>,
    /// The model that the live release uses, in words.
    live_model: String,
    /// The checker's built-in `checklist` and `extraction` prompts.
    #[schema(value_type = Object)]
    default_prompts: Value,
}

async fn settings_file(app: &App) -> Result<(String, File)> {
    let mut files = app.store().shelf().await?.files;
    let named = files.iter().find(|(path, file)| Kind::of(path) == Some(Kind::Settings) && file.latest.text.is_some());
    let path = named.map_or("stepwell.yaml", |(path, _)| path).to_owned();
    let file = files.remove(&path).unwrap_or_default();
    Ok((path, file))
}

/// Read the latest settings as values.
#[utoipa::path(get, path = "/v1/settings", operation_id = "read_settings", responses((status = OK, body = Settings)))]
pub(super) async fn read(State(app): State<App>, caller: Caller) -> Result<Json<Settings>> {
    let (path, File { latest, live, .. }) = settings_file(&app).await?;
    let values = patch::values(&shown(&caller, &path, latest.text.as_deref().unwrap_or_default())?);
    Ok(Json(Settings {
        path,
        version: latest.text.as_ref().map(|_| latest.version),
        draft: latest.text != live.text,
        values: values.map(|values| if values.is_null() { json!({}) } else { values }).filter(Value::is_object),
        live_model: Models::describe(&app.runtime.live().project).text,
        default_prompts: json!({"checklist": CHECKLIST_PROMPT, "extraction": EXTRACTION_PROMPT}),
    }))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct SettingsChange {
    /// The `version` that was read.
    base: Option<u32>,
    /// A JSON merge patch (RFC 7386): null removes a key, and a list replaces the list.
    #[schema(value_type = Object)]
    patch: Values,
    note: Option<String>,
}

/// Change settings, as a draft. Comments and all other entries keep their bytes. A change that adds an error is refused.
#[utoipa::path(
    patch, path = "/v1/settings", operation_id = "change_settings", request_body = SettingsChange,
    responses((status = CREATED, body = SourceText), (status = OK, body = SourceText, description = "Nothing changed."))
)]
pub(super) async fn change(
    State(app): State<App>,
    caller: Caller,
    Body(SettingsChange { base, patch, note }): Body<SettingsChange>,
) -> Result<Saved> {
    limits::nesting("patch", patch.values())?;
    let (path, File { latest, .. }) = settings_file(&app).await?;
    if base != latest.text.as_ref().map(|_| latest.version) {
        return Err(Refusal::Stale { path, latest: latest.version }.into());
    }
    let drafts = drafts(&app).await?;
    let save = blocking(move || {
        let text = patched(&path, &latest.text.unwrap_or_default(), &patch.into())?;
        refuse_new_errors(drafts, &path, &text).map(|()| Save { path, base, text: Some(text), note })
    });
    save_and_answer(&app, &caller, save.await??).await
}

pub(super) fn patched(path: &str, text: &str, patch: &Value) -> Result<String> {
    patch::patched(text, patch).ok_or_else(|| {
        Problem::invalid(format!(
            "This change cannot be made in {path} as that file is written. Edit its text instead."
        ))
    })
}

fn refuse_new_errors(mut sources: Sources, path: &str, text: &str) -> Result<()> {
    let errors = |sources: &Sources| compile(sources).diagnostics.into_iter().filter(Diagnostic::is_error);
    let before: Vec<_> = errors(&sources).map(|error| (error.file, error.message)).collect();
    sources.insert(path.to_owned(), text.to_owned());
    let is_new = |error: &Diagnostic| !before.iter().any(|(file, old)| (file, old) == (&error.file, &error.message));
    let Some(error) = errors(&sources).find(is_new) else { return Ok(()) };
    let place = if error.file == path { String::new() } else { format!("This would break {}. ", error.file) };
    let detail = format!("{place}{} {}", error.message, error.fix.as_deref().unwrap_or_default());
    Err(Problem::invalid(detail.trim_end()).with("diagnostics", [error.to_json(&sources)]))
}
