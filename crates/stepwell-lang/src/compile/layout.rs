//! Which files make up a project.

pub(crate) const PROCEDURES: &str = "procedures/";
pub(crate) const AGENTS: &str = "agents/";
pub(crate) const KNOWLEDGE: &str = "knowledge/";

/// What a file is to the project. Where it has an id, that is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role<'a> {
    Settings,
    Tools,
    YamlFlow(&'a str),
    PlainFlow(&'a str),
    Agent(&'a str),
    Article(&'a str),
    /// In a source folder, but of no kind that is read there. Holds the endings that are.
    Stray(&'static str),
}

/// Whether the file at this path, relative to the project and with `/` between folders, is given to `compile`.
pub fn is_source(path: &str) -> bool {
    role(path).is_some()
}

pub(crate) fn role(path: &str) -> Option<Role<'_>> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let ending = ending.to_lowercase();
    if path.split('/').any(|part| part.starts_with('.')) || is_litter(name, &ending) {
        return None;
    }
    let is_yaml = matches!(ending.as_str(), "yaml" | "yml");
    let is_markdown = matches!(ending.as_str(), "md" | "markdown");
    if let Some(within) = path.strip_prefix(KNOWLEDGE) {
        let id = within.rsplit_once('.').map_or(within, |(id, _)| id);
        return if is_markdown {
            Some(Role::Article(id))
        } else {
            (!is_picture(&ending)).then_some(Role::Stray("`.md`"))
        };
    }
    match stem {
        _ if is_markdown && stem.eq_ignore_ascii_case("readme") => None,
        _ if path.starts_with(PROCEDURES) && is_yaml => Some(Role::YamlFlow(stem)),
        _ if path.starts_with(PROCEDURES) && is_markdown => Some(Role::PlainFlow(stem)),
        _ if path.starts_with(PROCEDURES) => Some(Role::Stray("`.yaml` or `.md`")),
        _ if path.starts_with(AGENTS) && ending == "prompt" => Some(Role::Agent(stem)),
        _ if path.starts_with(AGENTS) => Some(Role::Stray("`.prompt`")),
        "stepwell" if is_yaml && name == path => Some(Role::Settings),
        "tools" if is_yaml && name == path => Some(Role::Tools),
        _ => None,
    }
}

/// What editors and file managers leave behind.
fn is_litter(name: &str, ending: &str) -> bool {
    name.is_empty()
        || name.starts_with(['#', '~'])
        || name.ends_with('~')
        || matches!(name, "Thumbs.db" | "desktop.ini")
        || matches!(ending, "bak" | "orig" | "rej" | "swp" | "swo" | "tmp")
}

/// An article's illustrations lie beside it, and are not text.
fn is_picture(ending: &str) -> bool {
    matches!(ending, "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp")
}
