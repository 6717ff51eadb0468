//! The live release, and the earlier ones that unfinished runs started with.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
};

use lru::LruCache;
use stepwell_engine::{Library, State};
use stepwell_lang::{Diagnostic, Project, ReleaseId, Sources, compile};
use stepwell_store::Store;

use crate::error::Result;

const EARLIER_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(15);

/// Sources that have passed `check`.
#[derive(Debug, Clone)]
pub struct Release {
    pub sources: Arc<Sources>,
    pub project: Arc<Project>,
}

impl Release {
    /// Fails with every diagnostic if any is an error.
    pub fn compile(sources: &Sources) -> std::result::Result<Self, Vec<Diagnostic>> {
        let compiled = compile(sources);
        if compiled.has_errors() {
            return Err(compiled.diagnostics);
        }
        Ok(Self { sources: Arc::new(sources.clone()), project: Arc::new(compiled.project) })
    }
}

pub(crate) struct Releases {
    store: Store,
    known: Mutex<Known>,
}

struct Known {
    live: Release,
    earlier: LruCache<ReleaseId, Arc<Project>>,
}

impl Releases {
    pub async fn new(store: Store, live: Release) -> Result<Self> {
        save(&store, &live).await?;
        Ok(Self { store, known: Mutex::new(Known { live, earlier: LruCache::new(EARLIER_KEPT) }) })
    }

    fn known(&self) -> std::sync::MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn live(&self) -> Release {
        self.known().live.clone()
    }

    pub async fn publish(&self, release: Release) -> Result<()> {
        save(&self.store, &release).await?;
        let mut known = self.known();
        let old = std::mem::replace(&mut known.live, release).project;
        known.earlier.put(old.release.clone(), old);
        Ok(())
    }

    /// The live release, and those of the conversation's runs. The engine hands off a run whose release is gone.
    pub async fn library_for(&self, state: &State) -> Result<Library> {
        let mut library = Library::new(self.known().live.project.clone());
        for id in state.releases().cloned().collect::<Vec<_>>() {
            if library.release(&id).is_none() {
                library.earlier.extend(self.project(&id).await?.map(|project| (id, project)));
            }
        }
        Ok(library)
    }

    pub async fn project(&self, id: &ReleaseId) -> Result<Option<Arc<Project>>> {
        if let Some(project) = self.known().earlier.get(id) {
            return Ok(Some(project.clone()));
        }
        let stored = self.store.release(id).await?.and_then(|text| serde_json::from_str::<Sources>(&text).ok());
        let project = stored.map(|sources| Arc::new(Project { release: id.clone(), ..compile(&sources).project }));
        Ok(project.inspect(|project| _ = self.known().earlier.put(id.clone(), project.clone())))
    }
}

async fn save(store: &Store, release: &Release) -> Result<()> {
    let sources = serde_json::json!(*release.sources).to_string();
    Ok(store.save_release(&release.project.release, sources).await?)
}
