//! What a caller asks to publish, worked out against the store.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use stepwell_lang::{Diagnostic, Sources, compile, count_errors, is_source};
use stepwell_runtime::Release;
use stepwell_store::versions::{Refusal, Shelf, Text};
use utoipa::ToSchema;

use super::history::find;
use crate::{
    problem::{Problem, Result},
    server::{App, blocking},
};

/// With neither `versions` nor `release`, every draft.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ReleaseChoice)]
pub(super) struct Choice {
    /// The version to set live for each of these paths. Null takes the file out of the release.
    versions: Option<BTreeMap<String, Option<u32>>>,
    /// The number of an earlier release to roll back to.
    pub release: Option<u32>,
    /// The release that was live when the change was reviewed. If another is live now, the answer is 409.
    base: Option<u32>,
    pub note: Option<String>,
}

/// A release that could go live.
pub(super) struct Candidate {
    pub shelf: Shelf,
    /// The paths at which it differs from the live one.
    pub changes: BTreeMap<String, Text>,
    /// With errors, it must not be run.
    pub release: Release,
    pub diagnostics: Vec<Diagnostic>,
}

impl Choice {
    pub async fn candidate(&self, app: &App) -> Result<Candidate> {
        let shelf = app.store().shelf().await?;
        if self.base.is_some_and(|base| base != shelf.publication) {
            return Err(Refusal::Overtaken { live: shelf.publication }.into());
        }
        let mut changes = BTreeMap::new();
        for (path, version) in self.wanted(app, &shelf).await? {
            let chosen = match (version, shelf.files.get(&path)) {
                (None, _) => Text::default(),
                (Some(version), Some(file)) if version == file.live.version && version > 0 => continue,
                (Some(version), _) => Text { version, text: find(app, &path, version).await?.1 },
            };
            if chosen.text.is_some() || shelf.files.get(&path).is_some_and(|file| file.live.text.is_some()) {
                changes.insert(path, chosen);
            }
        }
        let mut candidate = blocking(|| Candidate::new(shelf, changes)).await?;
        candidate.diagnostics.extend(stepwell_tools::check_code(&candidate.release.project).await);
        Ok(candidate)
    }

    async fn wanted(&self, app: &App, shelf: &Shelf) -> Result<BTreeMap<String, Option<u32>>> {
        match (&self.versions, self.release) {
            (Some(_), Some(_)) => Err(Problem::invalid("Give `versions` or `release`, not both.")),
            (Some(versions), None) => Ok(versions.clone()),
            (None, Some(number)) if number == 0 || number > shelf.publication => {
                Err(Problem::new(StatusCode::NOT_FOUND, format!("There is no release {number}.")))
            }
            (None, Some(number)) => {
                let then = app.store().live_versions(number).await?;
                Ok(shelf.files.keys().map(|path| (path.clone(), then.get(path).copied())).collect())
            }
            (None, None) => {
                let drafts = shelf.files.iter().filter(|(_, file)| file.latest.text != file.live.text);
                Ok(drafts.map(|(path, file)| (path.clone(), Some(file.latest.version))).collect())
            }
        }
    }
}

impl Candidate {
    pub fn new(shelf: Shelf, changes: BTreeMap<String, Text>) -> Self {
        let sources = sources(&shelf, &changes);
        let compiled = compile(&sources);
        let release = Release { sources: sources.into(), project: compiled.project.into() };
        Self { shelf, changes, release, diagnostics: compiled.diagnostics }
    }

    pub fn errors(&self) -> usize {
        count_errors(&self.diagnostics)
    }

    pub fn diagnostics_json(&self) -> Vec<Value> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.to_json(&self.release.sources)).collect()
    }

    pub fn versions(&self) -> BTreeMap<String, Option<u32>> {
        let version = |chosen: &Text| chosen.text.as_ref().map(|_| chosen.version);
        self.changes.iter().map(|(path, chosen)| (path.clone(), version(chosen))).collect()
    }
}

/// The live files, scenarios included, with `changes` made.
pub(super) fn texts<'a>(
    shelf: &'a Shelf,
    changes: &'a BTreeMap<String, Text>,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    let kept = shelf.files.iter().filter(|(path, _)| !changes.contains_key(*path));
    let all = kept.map(|(path, file)| (path, &file.live)).chain(changes);
    all.filter_map(|(path, chosen)| Some((path, chosen.text.as_ref()?)))
}

pub(super) fn sources(shelf: &Shelf, changes: &BTreeMap<String, Text>) -> Sources {
    texts(shelf, changes).filter(|(path, _)| is_source(path)).map(|(path, text)| (path.clone(), text.clone())).collect()
}
