//! Stored conversations, run against a draft.
//!
//! `change` rules out those that the draft cannot reach. `rerun` plays each of the others twice: on its own release,
//! to learn which offer each recorded answer belongs to, and then on the draft.

mod asking;
mod change;
mod drive;
mod limits;
mod offers;
mod parting;
mod releases;
mod report;
mod rerun;
mod voices;
mod world;

use std::{pin::pin, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
pub use report::{Doubt, Parting, Replayed, Totals};
use stepwell_model::Model;
use stepwell_runtime::{Release, RuntimeError, read_trace};
use stepwell_store::{Store, Summary};
use stepwell_tools::Tools;

use self::{
    asking::Asking,
    change::Footprint,
    releases::{History, Known, Releases, Stored},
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
    /// The release of conversations that started no procedure, in place of the store's best guess.
    pub against: Option<Release>,
}

struct Shared {
    store: Store,
    draft: Release,
    tools: Tools,
    asking: Asking,
    reroute: bool,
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
    let mut releases = Releases::new(store, draft, against).await?;
    let (mut totals, mut pages) = (Totals::default(), pin!(selection.pages(store.clone())));
    while let Some(page) = pages.try_next().await? {
        let read = stream::iter(page).map(|summary| on_any_core(skim(shared.store.clone(), summary)));
        let page = releases.of_page(read.buffered(READ_AT_ONCE).try_collect().await?).await?;
        let mut results = stream::iter(page).map(|stored| replay_one(shared.clone(), stored)).buffered(RUN_AT_ONCE);
        while let Some(replayed) = results.try_next().await? {
            totals.add(&replayed);
            each(&replayed);
        }
    }
    let routing_kept = !reroute && releases.used().any(|known| known.change.routing);
    Ok(Totals { routing_kept, model_error: shared.asking.failure(), ..totals })
}

async fn skim(store: Store, summary: Summary) -> Result<Stored, RuntimeError> {
    match Footprint::of(&store.load(&summary.id, 0).await?) {
        Ok(footprint) => Ok(Stored { summary, footprint, history: History::default() }),
        Err(cause) => Err(RuntimeError::Unreadable { conversation: summary.id, cause: cause.to_string() }),
    }
}

async fn replay_one(shared: Arc<Shared>, stored: Stored) -> Result<Replayed, RuntimeError> {
    let Stored { summary: Summary { id, .. }, footprint, history } = stored;
    let is_reached = |known: &Arc<Known>| known.change.reaches(&footprint) || (shared.reroute && known.change.routing);
    if !history.releases.is_empty() && !history.releases.iter().any(is_reached) {
        return Ok(Replayed { id, untouched: true, ..Replayed::default() });
    }
    on_any_core(async move {
        let records = read_trace(&shared.store, &id, 0).await?;
        Ok(rerun::rerun(&shared, &id, &records, &history).await)
    })
    .await
}

async fn on_any_core<T: Send + 'static>(
    work: impl Future<Output = Result<T, RuntimeError>> + Send + 'static,
) -> Result<T, RuntimeError> {
    tokio::spawn(work).await.unwrap_or(Err(RuntimeError::Interrupted))
}
