//! Bringing a served folder into the store, without undoing what was done through the API.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use stepwell_lang::{Sources, render};
use stepwell_runtime::{Release, Runtime};
use stepwell_store::{
    StoreError,
    versions::{File, Imported, NewPublication, NewVersion, Revision, Shelf, Text},
};

use super::{choice::sources, saving::next_version};

const AUTHOR: &str = "the server's folder";
/// Of nodes that start together, one imports the folder. The others look again, and find nothing left to do.
const TRIES: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Runtime(#[from] stepwell_runtime::RuntimeError),
    #[error("Other servers kept changing the sources while the folder was read. Start this one again.")]
    Raced,
    #[error(
        "{0}\nThe live release in the database has errors under this version of Stepwell. \
         Correct it with the version that published it, or name another database with --db."
    )]
    Broken(String),
}

/// Stores what has changed in a folder since it was last imported. Gives the live release, and what the operator should
/// be told. `scenarios` are the files under `tests/`.
pub async fn import(
    runtime: &Runtime,
    folder: Release,
    scenarios: Sources,
) -> Result<(Release, Vec<String>), ImportError> {
    for _ in 0..TRIES {
        match import_once(runtime, folder.clone(), &scenarios).await {
            Err(ImportError::Raced) => {}
            imported => return imported,
        }
    }
    Err(ImportError::Raced)
}

async fn import_once(
    runtime: &Runtime,
    folder: Release,
    scenarios: &Sources,
) -> Result<(Release, Vec<String>), ImportError> {
    let store = &runtime.parts().store;
    let shelf = store.shelf().await?;
    let mut plan = Plan::default();
    let paths: BTreeSet<&String> = shelf.files.keys().chain(folder.sources.keys()).chain(scenarios.keys()).collect();
    for path in paths {
        let text = folder.sources.get(path).or(scenarios.get(path));
        plan.take(path, shelf.files.get(path).unwrap_or(&File::default()), text, &folder);
    }
    let live = plan.settle(&shelf, folder)?;
    let Plan { revision, notices, .. } = plan;
    if !revision.imported.is_empty() {
        let revision = Revision { author: AUTHOR.to_owned(), at: Timestamp::now(), ..revision };
        runtime.keep(&live).await?;
        store.revise(revision).await?.map_err(|_| ImportError::Raced)?;
    }
    Ok((live, notices))
}

#[derive(Default)]
struct Plan {
    revision: Revision,
    /// What only the folder has changed.
    to_publish: BTreeMap<String, Text>,
    notices: Vec<String>,
}

impl Plan {
    fn take(&mut self, path: &str, file: &File, text: Option<&String>, folder: &Release) {
        let is_here = |known: &Text| known.text.as_ref() == text;
        let is_untouched =
            file.latest.text == file.imported.text && (file.live.text == file.imported.text || file.waiting);
        if is_here(&file.imported) && !(file.waiting && is_untouched) {
            return;
        }
        let version = if is_here(&file.latest) {
            file.latest.version
        } else if !is_untouched && is_here(&file.live) && text.is_some() {
            file.live.version
        } else {
            let new = NewVersion { may_clash: true, ..next_version(path, file, text.cloned(), &folder.project) };
            self.revision.versions.push(new);
            file.latest.version + 1
        };
        self.revision.imported.push(Imported { path: path.to_owned(), version, waiting: false });
        if is_here(&file.live) {
            return;
        }
        if is_untouched {
            self.to_publish.insert(path.to_owned(), Text { version, text: text.cloned() });
        } else {
            let what = if text.is_some() { "The folder's text" } else { "Its deletion from the folder" };
            self.notices.push(format!(
                "{path} has changed both in the folder and on the server. {what} is stored as a draft, version \
                 {version}, and is not live. Compare and publish it under Releases in the console."
            ));
        }
    }

    /// Publishes the folder's changes if they fit with the server's, and gives the release that is live afterwards.
    fn settle(&mut self, shelf: &Shelf, folder: Release) -> Result<Release, ImportError> {
        let release_with = |changes: &BTreeMap<String, Text>| match sources(shelf, changes) {
            sources if sources == *folder.sources => Ok(folder.clone()),
            sources => Release::compile(&sources).map_err(|mut diagnostics| {
                diagnostics.retain(|diagnostic| diagnostic.is_error());
                render(&diagnostics, &sources, false)
            }),
        };
        match release_with(&self.to_publish) {
            Ok(release) => {
                self.publish(shelf, &release);
                Ok(release)
            }
            Err(errors) => {
                self.hold_back(&errors);
                release_with(&BTreeMap::new()).map_err(ImportError::Broken)
            }
        }
    }

    fn publish(&mut self, shelf: &Shelf, release: &Release) {
        let change = |(path, new): (&String, &Text)| (path.clone(), new.text.as_ref().map(|_| new.version));
        self.revision.publication = (!self.to_publish.is_empty()).then(|| NewPublication {
            number: shelf.publication + 1,
            release: release.project.release.to_string(),
            note: None,
            changes: self.to_publish.iter().map(change).collect(),
        });
    }

    fn hold_back(&mut self, errors: &str) {
        for imported in &mut self.revision.imported {
            imported.waiting = self.to_publish.contains_key(&imported.path);
        }
        let paths: Vec<&str> = self.to_publish.keys().map(String::as_str).collect();
        self.notices.push(format!(
            "The folder's changes to {} do not fit with what was published on the server. They are stored as drafts, \
             and the last release stays live. Correct these errors in the folder or in the console:\n{}",
            paths.join(", "),
            errors.trim_end()
        ));
    }
}
