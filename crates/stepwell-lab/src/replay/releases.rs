//! Which releases a conversation had. Its record names one only where a procedure starts.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use stepwell_engine::{Event, Library, Start};
use stepwell_lang::{Project, ReleaseId, Sources, compile};
use stepwell_runtime::{Release, RuntimeError};
use stepwell_store::{PageRequest, Store, Summary};

use super::change::{Change, Footprint};
use crate::trace::RecordedTurn;

pub(super) struct Stored {
    pub summary: Summary,
    pub footprint: Footprint,
    pub history: History,
}

/// A release, and how the draft differs from it.
pub(super) struct Known {
    project: Arc<Project>,
    pub change: Change,
}

#[derive(Default)]
pub(super) struct History {
    /// The first was live at the beginning. Empty if they are not known.
    pub releases: Vec<Arc<Known>>,
    /// When each went live, where the store knows.
    published: Vec<(Timestamp, ReleaseId)>,
}

impl History {
    /// The releases for each turn in order. Without any, `draft` stands in.
    pub fn libraries(&self, draft: &Library) -> impl FnMut(&RecordedTurn) -> Library {
        let projects = self.releases.iter().map(|known| known.project.clone());
        let mut library = projects.clone().next().map_or_else(|| draft.clone(), Library::new);
        library.earlier = projects.map(|project| (project.release.clone(), project)).collect();
        move |turn| {
            let named = turn.events().find_map(|event| match event {
                Event::RunStarted { release, how, .. } if !matches!(how, Start::Run | Start::Switch) => Some(release),
                _ => None,
            });
            let published = self.published.iter().rfind(|(at, _)| *at <= turn.opener.at).map(|(_, id)| id);
            if let Some(live) = named.or(published).and_then(|id| library.earlier.get(id)) {
                library.live = live.clone();
            }
            library.clone()
        }
    }
}

pub(super) struct Releases<'r> {
    store: &'r Store,
    draft: &'r Release,
    against: Option<Arc<Known>>,
    /// Oldest first.
    published: Vec<(Timestamp, ReleaseId)>,
    /// `None` for one that the store has lost.
    known: BTreeMap<ReleaseId, Option<Arc<Known>>>,
    /// That of the oldest conversation so far that had one.
    nearest: Option<Arc<Known>>,
}

impl<'r> Releases<'r> {
    pub async fn new(store: &'r Store, draft: &'r Release, against: Option<Release>) -> Result<Self, RuntimeError> {
        let (mut published, mut cursor) = (Vec::new(), None);
        loop {
            let page = store.publications(PageRequest { cursor, limit: PageRequest::MAX_LIMIT }).await?;
            published.extend(page.items.into_iter().map(|publication| (publication.at, publication.release.into())));
            cursor = page.next;
            if cursor.is_none() {
                break;
            }
        }
        published.reverse();
        let against = against.map(|release| known(&release, draft));
        Ok(Self { store, draft, against, published, known: BTreeMap::new(), nearest: None })
    }

    pub fn used(&self) -> impl Iterator<Item = &Arc<Known>> {
        self.known.values().flatten().chain(&self.against)
    }

    /// A conversation of which nothing else is known gets the release of the nearest earlier one, or else a later one's.
    pub async fn of_page(&mut self, mut page: Vec<Stored>) -> Result<Vec<Stored>, RuntimeError> {
        for stored in &mut page {
            stored.history = self.history(&stored.summary, &stored.footprint.releases).await?;
        }
        let oldest = page.iter().rev().find_map(|stored| stored.history.releases.first().cloned());
        self.nearest = oldest.or(self.nearest.take());
        let mut earlier = self.nearest.clone();
        for releases in page.iter_mut().rev().map(|stored| &mut stored.history.releases) {
            match releases.first() {
                Some(known) => earlier = Some(known.clone()),
                None => releases.extend(earlier.clone()),
            }
        }
        Ok(page)
    }

    async fn history(&mut self, summary: &Summary, named: &[ReleaseId]) -> Result<History, RuntimeError> {
        if let (Some(against), []) = (&self.against, named) {
            return Ok(History { releases: vec![against.clone()], published: Vec::new() });
        }
        let until = |time: Timestamp| self.published.partition_point(|(at, _)| *at <= time);
        let during = until(summary.created_at).saturating_sub(1)..until(summary.updated_at);
        let mut published = self.published.get(during).unwrap_or_default().to_vec();
        // A conversation in the terminal runs on a folder that need not have been published.
        if !named.iter().all(|id| published.iter().any(|(_, live)| live == id)) {
            published.clear();
        }
        let mut releases = Vec::new();
        for id in published.iter().map(|(_, id)| id).chain(named) {
            releases.extend(self.get(id).await?);
        }
        Ok(History { releases, published })
    }

    async fn get(&mut self, id: &ReleaseId) -> Result<Option<Arc<Known>>, RuntimeError> {
        if let Some(known) = self.known.get(id) {
            return Ok(known.clone());
        }
        let sources = self.store.release(id).await?.and_then(|text| serde_json::from_str::<Sources>(&text).ok());
        let found = sources.map(|sources| {
            let project = Arc::new(Project { release: id.clone(), ..compile(&sources).project });
            known(&Release { sources: Arc::new(sources), project }, self.draft)
        });
        self.known.insert(id.clone(), found.clone());
        Ok(found)
    }
}

fn known(release: &Release, draft: &Release) -> Arc<Known> {
    Arc::new(Known { project: release.project.clone(), change: Change::between(release, draft) })
}
