//! The live tools, and the switch that turns one off at once.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stepwell_lang::{McpServer, McpTool, Project, Runner};
use stepwell_store::versions::{NewVersion, Shelf, Text};
use utoipa::ToSchema;

use super::{
    choice::Candidate,
    patch,
    paths::Kind,
    releases::{Published, Release, go_live, in_turn},
    saving::next_version,
    secrets,
    settings::patched,
};
use crate::{
    access::Caller,
    extract::{Body, Id},
    page::Page,
    problem::{Problem, Result},
    server::{App, blocking},
};

#[derive(Serialize, ToSchema)]
#[schema(as = LiveTool)]
pub(super) struct Tool {
    name: String,
    /// The source that defines it.
    path: String,
    description: String,
    enabled: bool,
    writes: bool,
    /// An HTTP method, `MCP` or `Python`.
    method: String,
    /// Null if it has none, or one with a key in it.
    url: Option<String>,
    confirm: bool,
    approval: bool,
    limits: usize,
    gates: usize,
}

/// List the tools of the live release.
#[utoipa::path(get, path = "/v1/tools", operation_id = "list_tools", responses((status = OK, body = Page<Tool>)))]
pub(super) async fn list(State(app): State<App>) -> Json<Page<Tool>> {
    let live = app.runtime.live();
    let path = live.sources.keys().find(|path| Kind::of(path) == Some(Kind::Tools));
    let tools = live.project.tools.values().filter_map(|tool| {
        let (method, url) = match &tool.runner {
            Runner::Http(http) => (http.method.as_str(), Some(&http.url)),
            Runner::Mcp(McpTool { server: McpServer::Http { url, .. }, .. }) => ("MCP", Some(url)),
            Runner::Mcp(_) => ("MCP", None),
            Runner::Python(_) => ("Python", None),
            Runner::Knowledge => return None,
        };
        Some(Tool {
            name: tool.name.to_string(),
            path: path?.clone(),
            description: tool.description.clone(),
            enabled: tool.enabled,
            writes: tool.writes,
            method: method.to_owned(),
            url: url.cloned().filter(|url| !secrets::address_has_key(url)),
            confirm: tool.confirm.is_some(),
            approval: tool.approval.is_some(),
            limits: tool.limits.len(),
            gates: tool.gates.len(),
        })
    });
    Json(tools.collect::<Vec<_>>().into())
}

#[derive(Deserialize, ToSchema)]
#[schema(as = ToolSwitch)]
pub(super) struct Switch {
    enabled: bool,
}

/// Switch a tool off or on. This alone is published at once; a draft of the tools gets the same change and stays a draft.
#[utoipa::path(
    patch, path = "/v1/tools/{name}", operation_id = "switch_tool", params(("name" = String, Path)),
    request_body = Switch,
    responses((status = CREATED, body = Release), (status = OK, body = Release, description = "It is so already."))
)]
pub(super) async fn switch(
    State(app): State<App>,
    caller: Caller,
    Id(name): Id,
    Body(Switch { enabled }): Body<Switch>,
) -> Result<Published> {
    in_turn(app.clone(), async move {
        let note = format!("Switched {name} {}", if enabled { "on" } else { "off" });
        let shelf = app.store().shelf().await?;
        let (candidate, mut versions) = blocking(move || switched(shelf, &name, enabled)).await??;
        versions.iter_mut().for_each(|version| version.note = Some(note.clone()));
        go_live(&app, &caller, candidate, versions, Some(note)).await
    })
    .await
}

fn switched(shelf: Shelf, name: &str, enabled: bool) -> Result<(Candidate, Vec<NewVersion>)> {
    let defines = |text: &&str| patch::values(text).is_some_and(|tools| tools.get(name).is_some());
    let mut files = shelf.files.iter().filter(|(path, _)| Kind::of(path) == Some(Kind::Tools));
    let found = files.find_map(|(path, file)| Some((path, file, file.live.text.as_deref().filter(defines)?)));
    let missing = || Problem::new(StatusCode::NOT_FOUND, format!("The live release has no tool named {name}."));
    let (path, file, live) = found.ok_or_else(missing)?;
    let change = json!({name: {"enabled": if enabled { Value::Null } else { false.into() }}});
    let text = patched(path, live, &change)?;
    if text == live {
        return Ok((Candidate::new(shelf, [].into()), Vec::new()));
    }
    let new = NewVersion { may_clash: true, ..next_version(path, file, Some(text), &Project::default()) };
    let changes = [(path.clone(), Text { version: new.version, text: new.text.clone() })].into();
    // A draft stays on top. One in which the switch cannot be made is kept as it is.
    let draft = file.latest.text.as_deref().filter(defines).and_then(|draft| patch::patched(draft, &change));
    let draft = NewVersion { version: new.version + 1, text: draft.or(file.latest.text.clone()), ..new.clone() };
    let has_draft = file.latest.text != file.live.text && draft.text != new.text;
    Ok((Candidate::new(shelf, changes), [new].into_iter().chain(has_draft.then_some(draft)).collect()))
}
