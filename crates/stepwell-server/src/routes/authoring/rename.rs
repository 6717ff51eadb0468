//! A new name for a procedure, a checklist or an agent, in every file at once.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use stepwell_blocks::{Format, Named, Refusal};
use stepwell_lang::{Compiled, MAIN_AGENT, Sources, compile, count_errors};
use stepwell_store::versions::{self, NewVersion, Revision};
use utoipa::ToSchema;

use crate::{
    access::Caller,
    extract::{Body, Id},
    problem::{Problem, Result},
    routes::sources::{admit, check_path, stem},
    server::{App, blocking},
};

#[derive(Deserialize, ToSchema)]
pub(super) struct Renaming {
    /// A section of this prompt. Without one, the file itself is renamed.
    checklist: Option<String>,
    to: String,
    /// The latest version of this file.
    base: u32,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Renamed {
    /// Where the file is now.
    path: String,
    /// The other files that got a new version.
    changed: Vec<String>,
}

/// Rename a procedure, checklist or agent, and every reference to it. All the files are saved, or none.
#[utoipa::path(
    post, path = "/v1/drafts/{path}/rename", operation_id = "rename", params(("path" = String, Path)),
    request_body = Renaming, responses((status = OK, body = Renamed))
)]
pub(super) async fn rename(
    State(app): State<App>,
    caller: Caller,
    Id(path): Id,
    Body(renaming): Body<Renaming>,
) -> Result<Json<Renamed>> {
    let mut files = app.store().shelf().await?.files;
    let latest = files.get(&path).map_or(0, |file| file.latest.version);
    if latest != renaming.base {
        return Err(versions::Refusal::Stale { path, latest }.into());
    }
    let note = format!("Renamed {} to {}", renaming.checklist.as_deref().unwrap_or(stem(&path)), renaming.to);
    let before: Sources =
        files.iter().filter_map(|(path, file)| Some((path.clone(), file.latest.text.clone()?))).collect();
    let old_path = path.clone();
    let (new_path, changes) = blocking(move || renaming.changes(&old_path, &before)).await??;
    let mut revision = Revision { author: caller.name.to_string(), at: app.now(), ..Revision::default() };
    for (path, text) in changes {
        let version = admit(&caller, &path, files.remove(&path).unwrap_or_default(), text).await?;
        revision.versions.push(NewVersion { note: Some(note.clone()), ..version });
    }
    let paths = revision.versions.iter().map(|version| version.path.clone());
    let changed = paths.filter(|other| ![&path, &new_path].contains(&other)).collect();
    app.store().revise(revision).await??;
    Ok(Json(Renamed { path: new_path, changed }))
}

/// A path with its new text, or with none if it goes.
type Change = (String, Option<String>);

impl Renaming {
    fn changes(&self, path: &str, before: &Sources) -> Result<(String, Vec<Change>)> {
        let (from, to) = (self.checklist.as_deref().unwrap_or(stem(path)), self.to.as_str());
        let named = match (Format::of(path).filter(|_| before.contains_key(path)), &self.checklist) {
            (None, _) => return Err(Problem::invalid(format!("{path} is not a saved procedure or agent."))),
            (Some(Format::Prompt), None) => Named::Agent,
            _ => Named::Procedure,
        };
        let compiled = compile(before);
        refuse_name(&compiled, named, from, to)?;
        let follow = |(path, text): (&String, &String)| {
            let renamed = stepwell_blocks::rename(path, text, named, from, to);
            Ok((path.clone(), renamed.map_err(|Refusal(cause)| Problem::invalid(format!("{path}: {cause}")))?))
        };
        let mut after = before.iter().map(follow).collect::<Result<Sources>>()?;
        let name_at = path.rfind('/').map_or(0, |slash| slash + 1);
        let moved = [&path[..name_at], to, &path[name_at + stem(path).len()..]].concat();
        let new_path = if self.checklist.is_some() { path.to_owned() } else { moved };
        check_path(&new_path).map_err(Problem::invalid)?;
        let text = after.remove(path).unwrap_or_default();
        after.insert(new_path.clone(), text);
        refuse_new_errors(&compiled, &compile(&after))?;
        let gone = (new_path != path).then(|| (path.to_owned(), None));
        let changed = after.into_iter().filter(|(path, text)| before.get(path) != Some(text));
        Ok((new_path, gone.into_iter().chain(changed.map(|(path, text)| (path, Some(text)))).collect()))
    }
}

fn refuse_name(Compiled { project, .. }: &Compiled, named: Named, from: &str, to: &str) -> Result<()> {
    let is_taken = match named {
        Named::Agent => project.agents.contains_key(to),
        Named::Procedure => project.procedures.contains_key(to) || project.checklists.contains_key(to),
    };
    let problem = if to.is_empty() || !to.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
        "An id is made of letters, digits, - and _, as in damaged-item.".to_owned()
    } else if is_taken {
        format!("The name {to} is taken. Choose another.")
    } else if named == Named::Agent && from == MAIN_AGENT {
        "Every conversation begins with the agent named main, so it keeps its name.".to_owned()
    } else {
        return Ok(());
    };
    Err(Problem::invalid(problem))
}

/// A reference that is worded in some rare way would be left pointing at nothing.
fn refuse_new_errors(before: &Compiled, after: &Compiled) -> Result<()> {
    let is_known = |message: &str| before.diagnostics.iter().any(|it| it.message == message);
    match after.diagnostics.iter().find(|it| it.is_error() && !is_known(&it.message)) {
        Some(error) if count_errors(&after.diagnostics) > count_errors(&before.diagnostics) => {
            Err(Problem::invalid(format!(
                "Nothing was renamed, because it would break {}: {} Refer to it there by its id, and try again.",
                error.file, error.message
            )))
        }
        _ => Ok(()),
    }
}
