//! Stored conversations, run against a draft.
//!
//! `change` rules out those that the draft cannot reach. `rerun` plays each of the others twice: on its own release,
//! to learn which offer each recorded answer belongs to, and then on the draft.

mod asking;
mod change;
mod drive;
mod offers;
mod parting;
mod report;
mod rerun;
mod voices;
mod world;

use std::{collections::BTreeMap, pin::pin, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
pub use report::{Doubt, Parting, Replayed, Totals};
use stepwell_lang::{Project, ReleaseId, Sources, compile};
use stepwell_model::Model;
use stepwell_runtime::{Release, RuntimeError, read_trace};
use stepwell_store::Store;
use stepwell_tools::Tools;

use self::{
    asking::Asking,
    change::{Change, Footprint},
};
use crate::Selection;

const READ_AT_ONCE: usize = 64;
const RUN_AT_ONCE: usize = 8;

#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    /// Asked where an offer has changed. Without one, the recorded moves are tried there.
    pub model: Option<Arc<dyn Model>>,
    /// Any change to the routing list counts as a change to the offer.
    pub reroute: bool,
    /// The release of conversations that started no procedure, and so name none.
    pub against: Option<Release>,
}

struct Shared {
    store: Store,
    draft: Release,
    tools: Tools,
    asking: Asking,
    reroute: bool,
}

/// A release that conversations ran on.
struct Known {
    release: Release,
    change: Change,
}

/// Gives each conversation to `each` as it is done, in the order of the selection. The store is only read.
pub async fn replay(
    store: &Store,
    draft: &Release,
    options: Options,
    mut each: impl FnMut(&Replayed),
) -> Result<Totals, RuntimeError> {
    let Options { selection, model, reroute, against } = options;
    let (tools, asking) = (Tools::new(), Asking::new(model));
    let shared = Arc::new(Shared { store: store.clone(), draft: draft.clone(), tools, asking, reroute });
    let against = against.map(|release| Known::new(release, draft));
    let mut releases = Releases { shared: shared.clone(), against, known: BTreeMap::new(), nearest: None };
    let (mut totals, mut pages) = (Totals::default(), pin!(selection.pages(store.clone())));
    while let Some(ids) = pages.try_next().await? {
        let read = stream::iter(ids).map(|id| on_any_core(footprint(shared.store.clone(), id)));
        let page = releases.of_page(read.buffered(READ_AT_ONCE).try_collect().await?).await?;
        let mut results = stream::iter(page).map(|stored| replay_one(shared.clone(), stored)).buffered(RUN_AT_ONCE);
        while let Some(replayed) = results.try_next().await? {
            totals.add(&replayed);
            each(&replayed);
        }
    }
    let mut known = releases.known.values().flatten().chain(&releases.against);
    let routing_kept = !reroute && known.any(|known| known.change.routing);
    Ok(Totals { routing_kept, model_error: shared.asking.failure(), ..totals })
}

struct Stored {
    id: String,
    footprint: Footprint,
    /// Empty if they are not known.
    releases: Vec<Arc<Known>>,
}

async fn footprint(store: Store, id: String) -> Result<Stored, RuntimeError> {
    match Footprint::of(&store.load(&id, 0).await?) {
        Ok(footprint) => Ok(Stored { id, footprint, releases: Vec::new() }),
        Err(cause) => Err(RuntimeError::Unreadable { conversation: id, cause: cause.to_string() }),
    }
}

async fn replay_one(shared: Arc<Shared>, stored: Stored) -> Result<Replayed, RuntimeError> {
    let Stored { id, footprint, releases } = stored;
    let is_reached = |known: &Arc<Known>| known.change.reaches(&footprint) || (shared.reroute && known.change.routing);
    if !releases.is_empty() && !releases.iter().any(is_reached) {
        return Ok(Replayed { id, untouched: true, ..Replayed::default() });
    }
    on_any_core(async move {
        let records = read_trace(&shared.store, &id, 0).await?;
        Ok(rerun::rerun(&shared, &id, &records, &releases).await)
    })
    .await
}

async fn on_any_core<T: Send + 'static>(
    work: impl Future<Output = Result<T, RuntimeError>> + Send + 'static,
) -> Result<T, RuntimeError> {
    tokio::spawn(work).await.unwrap_or(Err(RuntimeError::Interrupted))
}

impl Known {
    fn new(release: Release, draft: &Release) -> Arc<Self> {
        Arc::new(Self { change: Change::between(&release, draft), release })
    }
}

struct Releases {
    shared: Arc<Shared>,
    against: Option<Arc<Known>>,
    /// `None` for one that the store has lost.
    known: BTreeMap<ReleaseId, Option<Arc<Known>>>,
    /// The release of the last conversation that named one.
    nearest: Option<Arc<Known>>,
}

impl Releases {
    /// A conversation that names no release is given that of the nearest earlier one that does, or else a later one's.
    async fn of_page(&mut self, mut page: Vec<Stored>) -> Result<Vec<Stored>, RuntimeError> {
        for stored in &mut page {
            for id in &stored.footprint.releases {
                stored.releases.extend(self.get(id).await?);
            }
        }
        let oldest = page.iter().rev().find_map(|stored| stored.releases.first().cloned());
        self.nearest = oldest.or(self.nearest.take());
        let mut earlier = self.nearest.clone();
        for stored in page.iter_mut().rev() {
            match stored.releases.first() {
                Some(known) => earlier = Some(known.clone()),
                None => stored.releases.extend(self.against.clone().or_else(|| earlier.clone())),
            }
        }
        Ok(page)
    }

    async fn get(&mut self, id: &ReleaseId) -> Result<Option<Arc<Known>>, RuntimeError> {
        if let Some(known) = self.known.get(id) {
            return Ok(known.clone());
        }
        let sources = self.shared.store.release(id).await?.and_then(|text| serde_json::from_str::<Sources>(&text).ok());
        let known = sources.map(|sources| {
            let project = Arc::new(Project { release: id.clone(), ..compile(&sources).project });
            Known::new(Release { sources: Arc::new(sources), project }, &self.shared.draft)
        });
        self.known.insert(id.clone(), known.clone());
        Ok(known)
    }
}
