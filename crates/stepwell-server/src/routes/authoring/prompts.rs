//! The prompt editor's changes. Each takes a text and gives one, and saves nothing.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use stepwell_blocks::{Checklists, Fields};
use stepwell_lang::compile;
use stepwell_writer::{Adviser, Annotated, Capable, annotate};
use utoipa::ToSchema;

use super::{check::Text, drafts_with};
use crate::{
    extract::{Body, Id},
    problem::{Problem, Result},
    server::{App, blocking},
};

#[derive(Deserialize, ToSchema)]
#[serde(tag = "change", rename_all = "snake_case")]
enum PromptChange {
    /// The step with this index among the prompt's steps gets a title and settings.
    Step {
        index: usize,
        title: String,
        #[schema(value_type = Object)]
        settings: Fields,
    },
    /// The section `name` is called `to`, as are the references to it in this prompt.
    Procedure {
        name: String,
        to: String,
        #[schema(value_type = Object)]
        settings: Fields,
    },
    /// The agent's `description` and `variables`.
    Agent {
        #[schema(value_type = Object)]
        settings: Fields,
    },
    ClearHiddenSteps,
}

#[derive(Deserialize, ToSchema)]
pub(super) struct PromptEdit {
    text: String,
    #[serde(flatten)]
    change: PromptChange,
}

/// Change the settings in a prompt's front matter.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/settings", operation_id = "edit_prompt", params(("path" = String, Path)),
    request_body = PromptEdit, responses((status = OK, body = Text))
)]
pub(super) async fn edit(Body(PromptEdit { text, change }): Body<PromptEdit>) -> Result<Json<Text>> {
    blocking(move || {
        let mut prompt = Checklists::read(&text)?;
        match change {
            PromptChange::Step { index, title, settings } => prompt.set_step(index, &title, settings)?,
            PromptChange::Procedure { name, to, settings } => prompt.set_procedure(&name, &to, Some(settings))?,
            PromptChange::Agent { settings } => prompt.set_agent(settings),
            PromptChange::ClearHiddenSteps => prompt.clear_hidden_steps(),
        }
        Ok(Json(Text { text: prompt.write()? }))
    })
    .await?
}

#[derive(Serialize, ToSchema)]
pub(super) struct GeneratedSteps {
    text: String,
    /// The titles of the new steps.
    steps: Vec<String>,
    notes: Vec<String>,
}

/// Mark the steps in a prompt, without changing a word of it.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/steps", operation_id = "generate_steps", params(("path" = String, Path)),
    request_body = Text, responses((status = OK, body = GeneratedSteps))
)]
pub(super) async fn generate(
    State(app): State<App>,
    Id(path): Id,
    Body(Text { text }): Body<Text>,
) -> Result<Json<GeneratedSteps>> {
    let sources = drafts_with(&app, [(path.clone(), text)].into()).await?;
    // The writer compiles the project between its questions to the model.
    let annotated = blocking(move || {
        let project = compile(&sources).project;
        let capable = app.runtime.parts().model.models().and_then(|models| Capable::of(models, &project));
        let adviser = capable.as_ref().map(|capable| capable as &dyn Adviser);
        tokio::runtime::Handle::current().block_on(annotate(&sources, &path, adviser))
    });
    let Annotated { text, steps, notes, .. } = annotated.await?.map_err(Problem::invalid)?;
    Ok(Json(GeneratedSteps { text, steps, notes }))
}
