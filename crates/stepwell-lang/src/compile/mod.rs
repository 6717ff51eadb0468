//! From the text of a project's files to a [`Project`].

mod knowledge;
mod layout;
mod size;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub use layout::is_source;
use layout::{Role, role};
use sha2::{Digest, Sha256};
pub use size::ProjectSize;

use crate::{
    Diagnostic, Project, ReleaseId, Report, Runner, SEARCH_KNOWLEDGE, Sources, agent, check, flow,
    read::{Names, Reader, search_knowledge},
    yaml,
};

/// With errors, the project is as much as could be read, and must not be run.
#[derive(Debug, Clone)]
pub struct Compiled {
    pub project: Project,
    /// By file, and within a file by place.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

type Reports<'a> = BTreeMap<&'a str, Report<'a>>;
type Files<'a> = Vec<(Role<'a>, &'a Report<'a>)>;

/// Reads and checks a project. Files that are no [source](is_source) are ignored.
pub fn compile(sources: &Sources) -> Compiled {
    let sources = sources.iter().filter(|(path, _)| is_source(path));
    let (mut size, copied) = (ProjectSize::default(), Arc::default());
    if let Err(too_large) = sources.clone().try_for_each(|(path, text)| size.add(path, text)) {
        return Compiled { project: Project::default(), diagnostics: vec![too_large] };
    }
    let reports: Reports =
        sources.map(|(path, text)| (path.as_str(), Report::in_project(path, text, Arc::clone(&copied)))).collect();
    let files = readable(&reports);
    let names = names_of(&files);
    let mut project = Project { release: release(&reports), ..Project::default() };
    read_definitions(&files, &names, &mut project);
    read_flows(&files, &names, &mut project, &reports);
    let agents =
        files.iter().filter_map(|(role, report)| if let Role::Agent(id) = role { Some((*id, *report)) } else { None });
    agent::read_all(&agents.collect::<Vec<_>>(), &names, &mut project);
    project.variables = names.settle(&project, &reports);
    project.code = names.code.take();
    let is_built_in = project.tools.get(SEARCH_KNOWLEDGE).is_some_and(|tool| matches!(tool.runner, Runner::Knowledge));
    if is_built_in && project.articles.is_empty() && !names.knowledge_is_named.get() {
        project.tools.shift_remove(SEARCH_KNOWLEDGE);
    }
    let is_definitions = |role: &Role| matches!(role, Role::Settings | Role::Tools);
    check::check(&project, &reports, !files.iter().any(|(role, report)| is_definitions(role) && report.has_errors()));

    let mut diagnostics: Vec<Diagnostic> = reports.values().flat_map(Report::finish).collect();
    if reports.keys().filter_map(|path| role(path)).all(|role| is_definitions(&role)) {
        let empty = Diagnostic::error("procedures/", 0..0, "This project has no procedure, agent or article.");
        diagnostics.push(empty.fix("Add a file under procedures/, or begin a project with `stepwell init`."));
    }
    Compiled { project, diagnostics }
}

/// Reports the files that are stray, too large, or second to their id, and gives the rest.
fn readable<'a>(reports: &'a Reports<'a>) -> Files<'a> {
    let mut first_with_id = HashMap::new();
    let mut files = Files::new();
    for (role, report) in reports.iter().filter_map(|(path, report)| Some((role(path)?, report))) {
        let identity = if let Role::PlainFlow(id) = role { Role::YamlFlow(id) } else { role };
        if let Role::Stray(endings) = role {
            report
                .error(0..0, format!("This file is not read, because its name does not end in {endings}."))
                .fix("Rename it, or move it out of this folder.");
        } else if let Some(first) = first_with_id.insert(identity, report.file()) {
            report
                .error(0..0, format!("This file has the same name as {first}."))
                .fix("Rename or remove one of the two.");
        } else {
            files.push((role, report));
        }
    }
    files
}

fn names_of(files: &Files) -> Names {
    let mut names = Names::default();
    for (role, _) in files {
        match role {
            Role::YamlFlow(id) | Role::PlainFlow(id) => names.add_procedure(id),
            Role::Agent(id) => names.agents.extend([(*id).to_owned()]),
            _ => {}
        }
    }
    names
}

/// Settings, tools and articles: what flows and agents refer to.
fn read_definitions(files: &Files, names: &Names, project: &mut Project) {
    for wanted in [Role::Settings, Role::Tools] {
        let Some((_, report)) = files.iter().find(|(role, _)| *role == wanted) else { continue };
        let reader = Reader { report, project, names };
        match yaml::parse(report) {
            Some(tree) if wanted == Role::Settings => project.settings = reader.settings(tree.root()),
            Some(tree) => project.tools = reader.tools(tree.root()),
            None => names.excuse_definitions(report.source()),
        }
    }
    project.tools.entry(SEARCH_KNOWLEDGE.into()).or_insert_with(search_knowledge);
    for (role, report) in files {
        if let Role::Article(id) = role
            && report.is_within_size()
        {
            project.articles.push(knowledge::article(id, report.source()));
        }
    }
}

fn read_flows(files: &Files, names: &Names, project: &mut Project, reports: &Reports) {
    let (mut drafts, mut outlined) = (Vec::new(), Vec::new());
    for (role, report) in files {
        let reader = Reader { report, project, names };
        match role {
            Role::YamlFlow(id) => drafts.push(reader.yaml_flow(id)),
            Role::PlainFlow(id) => outlined.push((reader, reader.outline_plain_flow(id))),
            _ => {}
        }
    }
    drafts.extend(outlined.into_iter().map(|(reader, flow)| reader.plain_flow(flow)));
    flow::lower_all(drafts, project, reports);
}

fn release(reports: &Reports) -> ReleaseId {
    let mut hash = Sha256::new();
    for part in reports.values().flat_map(|report| [report.file(), report.source()]) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect::<String>().into()
}
