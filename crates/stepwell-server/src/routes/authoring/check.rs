//! What the compiler makes of a text among the other drafts.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use stepwell_blocks::{Block, Checklists, Format, Outline};
use stepwell_lang::{Diagnostic, Duties, ExplainedProcedure, Project, Severity, Sources, compile, explain};
use utoipa::ToSchema;

use super::{editable, full_prompt, names::Names, places::Places, stem};
use crate::{
    extract::{Body, Id},
    problem::Result,
    routes::sources::drafts,
    server::{App, blocking},
};

/// `from` and `to` count UTF-16 units.
#[derive(Serialize, ToSchema)]
pub(super) struct Finding {
    #[schema(value_type = String)]
    severity: Severity,
    from: usize,
    to: usize,
    line: usize,
    message: String,
    fix: Option<String>,
}

/// Who answers for a step.
#[derive(Serialize, ToSchema)]
pub(super) struct MarginNote {
    from: usize,
    line: usize,
    enforced: Vec<String>,
    left_to_model: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Checked {
    diagnostics: Vec<Finding>,
    /// The other drafts that have errors beside this text.
    broken: Vec<String>,
    margin: Vec<MarginNote>,
    names: Names,
    /// A prompt's steps and sections, with their settings.
    #[schema(value_type = Option<Object>)]
    outline: Option<Outline>,
    /// The checklists of this prompt that another agent refers to.
    shared: Vec<String>,
    /// A prompt as the model reads it. Null while it has errors.
    full_prompt: Option<String>,
}

impl Checked {
    pub fn of(mut sources: Sources, path: &str, text: &str) -> Self {
        sources.insert(path.to_owned(), text.to_owned());
        let (compiled, places, format) = (compile(&sources), Places::new(text), Format::of(path));
        let project = &compiled.project;
        let (own, others): (Vec<_>, Vec<_>) = compiled.diagnostics.into_iter().partition(|it| it.file == path);
        let mut broken: Vec<String> = others.into_iter().filter(Diagnostic::is_error).map(|it| it.file).collect();
        broken.dedup();
        let agent = project.agents.values().find(|agent| agent.file == path);
        let flow = format.filter(|format| *format == Format::Yaml).and_then(|format| format.read(text).ok());
        let elsewhere = project.agents.values().filter(|other| other.file != path).flat_map(|other| &other.checklists);
        Self {
            broken,
            margin: margin(project, &sources, path, &places),
            names: Names::of(project, flow.as_ref().map(targets).unwrap_or_default()),
            outline: agent.and_then(|_| Checklists::read(text).ok()).map(|prompt| prompt.outline()),
            shared: elsewhere.map(ToString::to_string).collect(),
            full_prompt: agent
                .filter(|_| !own.iter().any(Diagnostic::is_error))
                .and_then(|it| full_prompt::of(project, it)),
            diagnostics: own.into_iter().map(|diagnostic| finding(diagnostic, &places)).collect(),
        }
    }
}

fn finding(Diagnostic { severity, span, message, fix, .. }: Diagnostic, places: &Places) -> Finding {
    let [from, to] = places.span(&span);
    Finding { severity, from, to, line: places.line(span.start), message, fix }
}

fn margin(project: &Project, sources: &Sources, path: &str, places: &Places) -> Vec<MarginNote> {
    let notes = |ExplainedProcedure { id, kind, steps, .. }| {
        steps.into_iter().filter_map(move |step| {
            let start = match kind {
                "flow" => project.procedures.get(id.as_str())?.steps.get(step.id.as_str())?.span.start,
                _ => project.checklists.get(id.as_str())?.steps.get(step.id.as_str())?.span.start,
            };
            let Duties { enforced, left_to_model } = step.duties;
            Some(MarginNote { from: places.at(start), line: places.line(start), enforced, left_to_model })
        })
    };
    let explained = explain(project, sources, Some(stem(path))).procedures.into_iter();
    explained.filter(|it| it.file == path).flat_map(notes).collect()
}

fn targets(block: &Block) -> Vec<(String, &'static str)> {
    let own = match block.kind.as_str() {
        "section" => Some((block.text("name"), "Section")),
        "procedure" | "tool" | "branch" => None,
        _ => Some((block.text("id"), "Step")),
    };
    let own = own.filter(|(name, _)| !name.is_empty()).map(|(name, kind)| (name.to_owned(), kind));
    own.into_iter().chain(block.lists.values().flatten().flat_map(targets)).collect()
}

#[derive(Deserialize, Serialize, ToSchema)]
#[schema(as = DraftText)]
pub(super) struct Text {
    pub text: String,
}

/// Check a text, saved or not, against the other drafts.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/check", operation_id = "check_draft", params(("path" = String, Path)),
    request_body = Text, responses((status = OK, body = Checked))
)]
pub(super) async fn check(
    State(app): State<App>,
    Id(path): Id,
    Body(Text { text }): Body<Text>,
) -> Result<Json<Checked>> {
    editable(&path)?;
    let sources = drafts(&app).await?;
    blocking(move || Json(Checked::of(sources, &path, &text))).await
}
