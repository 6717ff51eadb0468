//! What every new version goes through, whichever route it comes by.

use axum::http::StatusCode;
use stepwell_lang::{Project, Sources, compile, is_source};
use stepwell_store::versions::{File, NewVersion, Refusal, Revision};
use stepwell_tools::python::IS_JAILED;

use super::{connections, paths, secrets};
use crate::{
    access::Caller,
    limits,
    problem::{Problem, Result},
    roles::Permission,
    server::{App, blocking},
};

/// The latest version of every source, as `compile` takes them. Keys in them are not hidden.
pub(crate) async fn drafts(app: &App) -> Result<Sources> {
    let files = app.store().shelf().await?.files.into_iter();
    Ok(files.filter(|(path, _)| is_source(path)).filter_map(|(path, file)| Some((path, file.latest.text?))).collect())
}

/// `text` as this caller may see it.
pub(crate) fn shown(caller: &Caller, path: &str, text: &str) -> Result<String> {
    if caller.may(Permission::Administer) { Ok(text.to_owned()) } else { secrets::hide(path, text) }
}

/// What this caller may put in the place of `file`, with hidden keys put back. Text from a request passes here before
/// it is stored or run.
pub(crate) async fn admit(caller: &Caller, path: &str, file: File, text: Option<String>) -> Result<NewVersion> {
    let (is_admin, path) = (caller.may(Permission::Administer), path.to_owned());
    blocking(move || {
        let earlier = file.latest.text.as_deref().unwrap_or_default();
        let text = text.map(|text| secrets::reveal(&path, &text, earlier)).transpose()?;
        let project = alone(&path, &text);
        if !is_admin {
            keep_connections(&path, &text, &project, &file)?;
        }
        if !IS_JAILED {
            connections::refuse_unjailed_code(&project, &alone(&path, &file.latest.text))?;
        }
        Ok(next_version(&path, &file, text, &project))
    })
    .await?
}

fn keep_connections(path: &str, text: &Option<String>, project: &Project, file: &File) -> Result<()> {
    if text.as_ref().is_some_and(|text| !secrets::is_readable(path, text)) {
        let detail = format!(
            "{path} can hold connections, which only an admin may change, and this text is not valid YAML. \
             Correct it, and save again."
        );
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    let known = [&file.latest, &file.live].map(|known| alone(path, &known.text));
    // A file that is not live yet has no connections that could be returned to.
    let known: Vec<&Project> = known.iter().take(if file.live.text.is_some() { 2 } else { 1 }).collect();
    connections::refuse(&connections::changed(project, &known))
}

/// As much of a project as one file makes.
pub(super) fn alone(path: &str, text: &Option<String>) -> Project {
    compile(&text.iter().map(|text| (path.to_owned(), text.clone())).collect()).project
}

pub(super) fn next_version(path: &str, file: &File, text: Option<String>, project: &Project) -> NewVersion {
    NewVersion {
        path: path.to_owned(),
        version: file.latest.version + 1,
        identity: paths::identity(path),
        name: text.as_ref().map(|_| paths::name(path, project)),
        text,
        ..NewVersion::default()
    }
}

pub(super) struct Save {
    pub path: String,
    pub base: Option<u32>,
    /// Without any, the file is deleted.
    pub text: Option<String>,
    pub note: Option<String>,
}

impl Save {
    /// The number of the version that holds the text, and whether it is a new one.
    pub async fn store(self, app: &App, caller: &Caller) -> Result<(u32, bool)> {
        let (Self { path, base, text, .. }, note) = (&self, note(self.note.as_deref())?);
        let file = app.store().file(path).await?;
        let latest = file.latest.clone();
        if latest.version == 0 {
            paths::check_path(path).map_err(Problem::invalid)?;
        }
        if *base != Some(latest.version) && (base.is_some() || latest.text.is_some()) {
            return Err(Refusal::Stale { path: path.clone(), latest: latest.version }.into());
        }
        let version = NewVersion { note, ..admit(caller, path, file, text.clone()).await? };
        if version.text == latest.text {
            return Ok((latest.version, false));
        }
        let number = version.version;
        app.store().revise(Revision { versions: vec![version], ..revision(app, caller) }).await??;
        Ok((number, true))
    }
}

pub(super) fn revision(app: &App, caller: &Caller) -> Revision {
    Revision { author: caller.name.to_string(), at: app.now(), ..Revision::default() }
}

/// A note that is left empty is none.
pub(super) fn note(note: Option<&str>) -> Result<Option<String>> {
    let note = note.map(str::trim).filter(|note| !note.is_empty());
    note.iter().try_for_each(|note| limits::name("note", note))?;
    Ok(note.map(str::to_owned))
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let conflict = |detail: String| Self::new(StatusCode::CONFLICT, detail);
        match refusal {
            Refusal::Stale { path, latest: 0 } => {
                conflict(format!("There is no {path} yet. Send a null `base` to make it.")).with("version", ())
            }
            Refusal::Stale { path, latest } => conflict(format!(
                "{path} is at version {latest} now, so nothing was saved. Read that version, and make the change on it."
            ))
            .with("version", latest),
            Refusal::Clash { path, other } => {
                conflict(format!("{path} would have the same id as {other}. Choose another name.")).with("other", other)
            }
            Refusal::Overtaken { live } => conflict(format!(
                "Release {live} is live now, so nothing was published. Review the change against it, and publish again."
            ))
            .with("release", live),
        }
    }
}
