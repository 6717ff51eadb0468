//! A whole project, checked and ready to run.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{
    Agent, AgentId, Checklist, ChecklistId, Code, Procedure, ProcedureId, ReleaseId, Settings, Span, Tool, ToolName,
};

/// The text of each file, by its path within the project, with `/` between folders.
pub type Sources = BTreeMap<String, String>;

#[derive(Debug, Clone, Default)]
pub struct Project {
    pub release: ReleaseId,
    pub settings: Settings,
    pub tools: IndexMap<ToolName, Tool>,
    pub procedures: BTreeMap<ProcedureId, Procedure>,
    pub agents: BTreeMap<AgentId, Agent>,
    pub checklists: IndexMap<ChecklistId, Checklist>,
    pub articles: Vec<Article>,
    /// Every variable that something collects, sets or declares. A rule sees these as null until they are set.
    pub variables: std::collections::BTreeSet<String>,
    /// All of its Python, wherever it stands.
    pub code: Vec<WrittenCode>,
}

#[derive(Debug, Clone)]
pub struct WrittenCode {
    pub file: String,
    pub span: Span,
    pub code: Code,
}

#[derive(Debug, Clone)]
pub struct Article {
    /// Its path under `knowledge/`, without `.md`.
    pub id: String,
    pub title: String,
    /// Markdown.
    pub text: String,
}
