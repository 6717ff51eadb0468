//! What an editor can complete.

use serde::Serialize;
use stepwell_lang::{Parameters, Project};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub(super) struct Name {
    name: String,
    detail: String,
    /// Of a tool or a component.
    parameters: Vec<String>,
    /// It is a tool that changes something.
    writes: bool,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Names {
    tools: Vec<Name>,
    procedures: Vec<Name>,
    checklists: Vec<Name>,
    agents: Vec<Name>,
    audiences: Vec<Name>,
    variables: Vec<Name>,
    components: Vec<Name>,
    /// The sections and step ids of this procedure.
    targets: Vec<Name>,
}

fn name(name: impl ToString, detail: &str) -> Name {
    Name { name: name.to_string(), detail: detail.to_owned(), parameters: Vec::new(), writes: false }
}

fn taking(parameters: &Parameters, name: Name) -> Name {
    Name { parameters: parameters.keys().cloned().collect(), ..name }
}

impl Names {
    pub fn of(project: &Project, targets: Vec<(String, &str)>) -> Self {
        let tools = project.tools.values();
        let tools =
            tools.map(|it| Name { writes: it.writes, ..taking(&it.parameters, name(&it.name, &it.description)) });
        let sections = project.checklists.values().filter(|it| it.id.as_str() != it.agent.as_str());
        let components = project.settings.components.iter();
        Self {
            tools: tools.collect(),
            procedures: project.procedures.values().map(|it| name(&it.id, &it.name)).collect(),
            checklists: sections.map(|it| name(&it.id, &it.description)).collect(),
            agents: project.agents.values().map(|it| name(&it.id, &it.description)).collect(),
            audiences: project.settings.audiences.iter().map(|(id, rule)| name(id, rule.source())).collect(),
            variables: project.variables.iter().map(|id| name(id, "")).collect(),
            components: components.map(|(id, it)| taking(&it.parameters, name(id, &it.description))).collect(),
            targets: targets.into_iter().map(|(id, kind)| name(id, kind)).collect(),
        }
    }
}
