//! Which paths can be saved, and what each one is.

use serde::Serialize;
use stepwell_lang::{Project, is_source};
use utoipa::ToSchema;

const LONGEST: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SourceKind)]
pub(super) enum Kind {
    Settings,
    Tools,
    Procedure,
    Agent,
    Article,
    Test,
}

impl Kind {
    pub fn of(path: &str) -> Option<Self> {
        let (stem, ending) = path.rsplit_once('.')?;
        let ending = ending.to_lowercase();
        let (is_yaml, is_markdown) = (matches!(&*ending, "yaml" | "yml"), matches!(&*ending, "md" | "markdown"));
        match stem.split_once('/').map(|(folder, _)| folder) {
            Some("tests") => is_yaml.then_some(Self::Test),
            _ if !is_source(path) => None,
            Some("procedures") => (is_yaml || is_markdown).then_some(Self::Procedure),
            Some("agents") => (ending == "prompt").then_some(Self::Agent),
            Some(_) => is_markdown.then_some(Self::Article),
            None => Some(if stem == "tools" { Self::Tools } else { Self::Settings }),
        }
    }
}

/// Passes a path that names a project's file, and that stays inside the project's folder on every system.
pub fn check_path(path: &str) -> Result<(), String> {
    let is_odd = |c: char| c.is_control() || r#"\:*?"<>|"#.contains(c);
    let is_plain = |part: &str| !part.is_empty() && !part.starts_with(['.', ' ']) && !part.ends_with(['.', ' ']);
    if path.len() > LONGEST {
        return Err(format!("A path has at most {LONGEST} bytes. Shorten it."));
    }
    if path.contains(is_odd) || !path.split('/').all(is_plain) {
        return Err(format!(
            "{path:?} cannot be a path. Begin and end each part with a letter or a digit, and leave out \\ : * ? \" < > |."
        ));
    }
    Kind::of(path).map(drop).ok_or_else(|| {
        format!(
            "{path} is not one of a project's files. Those are stepwell.yaml, tools.yaml, procedures/NAME.yaml or .md, \
             agents/NAME.prompt, knowledge/NAME.md and tests/NAME.yaml."
        )
    })
}

/// The same for two paths that would get one id, or be one file on a disk that ignores case.
pub(super) fn identity(path: &str) -> String {
    match Kind::of(path) {
        Some(kind @ (Kind::Procedure | Kind::Agent)) => format!("{kind:?} {}", stem(path)),
        _ => path.rsplit_once('.').map_or(path, |(rest, _)| rest).to_owned(),
    }
    .to_lowercase()
}

/// What a list calls the file, where `project` was compiled with it.
pub(super) fn name(path: &str, project: &Project) -> String {
    let own = match Kind::of(path) {
        Some(Kind::Procedure) => project.procedures.get(stem(path)).map(|procedure| procedure.name.as_str()),
        Some(Kind::Article) => {
            let id = path.split_once('/').and_then(|(_, within)| within.rsplit_once('.')).map_or(path, |(id, _)| id);
            project.articles.iter().find(|article| article.id == id).map(|article| article.title.as_str())
        }
        Some(Kind::Settings) => Some("Settings"),
        Some(Kind::Tools) => Some("Tools"),
        _ => None,
    };
    own.filter(|name| !name.trim().is_empty()).unwrap_or(stem(path)).chars().take(LONGEST).collect()
}

pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
