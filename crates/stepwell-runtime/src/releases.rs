//! The live release, and the earlier ones that unfinished runs started with.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
};

use lru::LruCache;
use stepwell_engine::{Library, State};
use stepwell_lang::{Diagnostic, Project, ReleaseId, Sources, compile};
use stepwell_store::{Orders, Store, StoreError};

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
    /// Held while the live release changes, so that a late look at the store cannot bring back an earlier one.
    changing: tokio::sync::Mutex<()>,
}

struct Known {
    live: Release,
    earlier: LruCache<ReleaseId, Arc<Project>>,
    follows: bool,
    staff_only: bool,
}

impl Releases {
    pub async fn new(store: Store, live: Release) -> Result<Self> {
        save(&store, &live).await?;
        let known = Known { live, earlier: LruCache::new(EARLIER_KEPT), follows: false, staff_only: false };
        Ok(Self { store, known: Mutex::new(known), changing: Default::default() })
    }

    fn known(&self) -> std::sync::MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn live(&self) -> Release {
        self.known().live.clone()
    }

    pub async fn publish(&self, release: Release) -> Result<()> {
        let _changing = self.changing.lock().await;
        self.keep(&release).await.map(|()| self.go_live(release))
    }

    pub async fn keep(&self, release: &Release) -> Result<()> {
        save(&self.store, release).await
    }

    fn go_live(&self, release: Release) {
        let mut known = self.known();
        let old = std::mem::replace(&mut known.live, release).project;
        known.earlier.put(old.release.clone(), old);
    }

    pub fn follow(&self) {
        self.known().follows = true;
    }

    pub async fn obey(&self, orders: Orders) -> Result<()> {
        if self.news(&orders).is_none() && self.known().staff_only == orders.staff_only {
            return Ok(());
        }
        let _changing = self.changing.lock().await;
        let orders = self.store.orders().await?;
        self.known().staff_only = orders.staff_only;
        let Some(id) = self.news(&orders) else { return Ok(()) };
        let Some(sources) = self.sources(id).await? else { return Ok(()) };
        let compiled = tokio::task::spawn_blocking(move || Release::compile(&sources)).await;
        // Running what this version can read of it could drop a protection.
        let release = compiled.ok().and_then(|compiled| compiled.ok()).ok_or_else(|| {
            StoreError::Database("its live release has errors for this version of Stepwell; upgrade this node".into())
        })?;
        let project = Project { release: id.into(), ..Arc::unwrap_or_clone(release.project) };
        self.go_live(Release { project: Arc::new(project), ..release });
        Ok(())
    }

    /// The published release, if this node is to run it and does not yet.
    fn news<'o>(&self, orders: &'o Orders) -> Option<&'o str> {
        let known = self.known();
        orders.release.as_deref().filter(|id| known.follows && **id != *known.live.project.release)
    }

    async fn sources(&self, id: &str) -> Result<Option<Sources>> {
        Ok(self.store.release(id).await?.and_then(|text| serde_json::from_str(&text).ok()))
    }

    /// The live release, and those of the conversation's runs. The engine hands off a run whose release is gone.
    pub async fn library_for(&self, state: &State) -> Result<Library> {
        let mut library = {
            let known = self.known();
            Library { staff_only: known.staff_only, ..Library::new(known.live.project.clone()) }
        };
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
        let stored = self.sources(id).await?;
        let project = stored.map(|sources| Arc::new(Project { release: id.clone(), ..compile(&sources).project }));
        Ok(project.inspect(|project| _ = self.known().earlier.put(id.clone(), project.clone())))
    }
}

async fn save(store: &Store, release: &Release) -> Result<()> {
    let sources = serde_json::json!(*release.sources).to_string();
    Ok(store.save_release(&release.project.release, sources).await?)
}
