//! The previews that are open. The store has each one's setup and trace for an hour, so any node can go on with it.

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use jiff::Timestamp;
use lru::LruCache;
use serde::{Deserialize, Serialize};
use stepwell_channels::nodes::{Locks, Memo};
use stepwell_engine::{Record, Values};
use stepwell_lang::{Diagnostic, Sources};
use stepwell_runtime::{Parts, Release, Runtime};
use stepwell_store::Store;
use tokio::sync::oneshot;

use super::stubs::Stubbed;
use crate::{
    access::Caller,
    problem::{Problem, Result},
    server::{App, blocking},
};

const MOST: NonZeroUsize = NonZeroUsize::MIN.saturating_add(31);
const LIFETIME: Duration = Duration::from_secs(3600);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Setup {
    pub sources: Sources,
    pub results: Values,
    pub real_writes: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Listed {
    id: String,
    owner: String,
    until: Timestamp,
}

#[derive(Clone)]
pub(super) struct Preview {
    /// Also that of its one conversation.
    pub id: String,
    pub runtime: Runtime,
    pub real_writes: bool,
    until: Timestamp,
}

pub(crate) struct Previews {
    /// Those that this node need not set up again, unless another has gone on with them.
    running: Mutex<LruCache<String, Preview>>,
    turns: Locks,
}

impl Default for Previews {
    fn default() -> Self {
        Self { running: Mutex::new(LruCache::sparse(MOST)), turns: Locks::default() }
    }
}

fn running(app: &App) -> MutexGuard<'_, LruCache<String, Preview>> {
    app.authoring.previews.running.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The oldest first.
fn list(app: &App) -> Memo {
    Memo::named(app.runtime.parts(), "previews")
}

fn setup_of(app: &App, id: &str) -> Memo {
    Memo::named(app.runtime.parts(), format!("preview setup {id}"))
}

fn trace_of(app: &App, id: &str) -> Memo {
    Memo::named(app.runtime.parts(), format!("preview trace {id}"))
}

impl Setup {
    async fn runtime(self, app: &App) -> Result<Runtime> {
        let (Self { sources, results, real_writes }, real) = (self, app.runtime.parts().clone());
        let (release, store) = blocking(move || (Release::compile(&sources), Store::in_memory())).await?;
        let tools = Arc::new(Stubbed { real: real.tools.clone(), results, real_writes });
        Ok(Runtime::new(Parts { store: store?, tools, ..real }, release.map_err(has_errors)?).await?)
    }

    pub async fn open(self, app: &App, caller: &Caller, customer: Values, channel: String) -> Result<Preview> {
        let (runtime, now) = (self.clone().runtime(app).await?, app.now());
        let id = runtime.open(None, customer, channel).await?;
        let preview = Preview { id: id.clone(), runtime, real_writes: self.real_writes, until: now + LIFETIME };
        setup_of(app, &id).set(self, LIFETIME).await?;
        preview.save(app).await?;
        let new = Listed { id: id.clone(), owner: caller.name.to_string(), until: preview.until };
        let with_new = |old: Option<&Vec<Listed>>| with(old.cloned().unwrap_or_default(), new.clone(), now);
        let old = list(app).change(LIFETIME, |old| Some(with_new(old))).await?;
        let listed = with_new(old.as_ref());
        for Listed { id, .. } in old.iter().flatten().filter(|old| !listed.contains(old)) {
            running(app).pop(id);
            tokio::try_join!(async { setup_of(app, id).remove().await }, async { trace_of(app, id).remove().await })?;
        }
        running(app).put(id, preview.clone());
        Ok(preview)
    }
}

/// When there is no room, the owner's oldest goes before anyone else's.
fn with(mut listed: Vec<Listed>, new: Listed, now: Timestamp) -> Vec<Listed> {
    listed.retain(|other| now < other.until);
    if listed.len() >= MOST.get() {
        listed.remove(listed.iter().position(|other| other.owner == new.owner).unwrap_or(0));
    }
    listed.push(new);
    listed
}

fn has_errors(diagnostics: Vec<Diagnostic>) -> Problem {
    let first = diagnostics.iter().find(|it| it.is_error()).map(|it| format!("{}: {}", it.file, it.message));
    Problem::invalid(format!("A draft with an error cannot run. Correct this first. {}", first.unwrap_or_default()))
}

impl Preview {
    pub async fn find(app: &App, id: &str, caller: &Caller) -> Result<Self> {
        let ended = || Problem::new(StatusCode::NOT_FOUND, "This preview has ended. Start a new one.");
        let mut listed = list(app).get::<Vec<Listed>>().await?.into_iter().flatten();
        let until = listed.find(|it| it.id == id && *it.owner == *caller.name).ok_or_else(ended)?.until;
        let trace: Vec<Record> = trace_of(app, id).get().await?.ok_or_else(ended)?;
        let here = running(app).get(id).cloned();
        if let Some(here) = here
            && here.runtime.trace(id, 0).await?.starts_with(&trace)
        {
            return Ok(here);
        }
        let setup: Setup = setup_of(app, id).get().await?.ok_or_else(ended)?;
        let preview =
            Self { id: id.to_owned(), real_writes: setup.real_writes, runtime: setup.runtime(app).await?, until };
        preview.runtime.import(id, &trace).await?;
        running(app).put(id.to_owned(), preview.clone());
        Ok(preview)
    }

    /// One change at a time, to its end even if the caller leaves. The checker's later findings are saved as well.
    pub async fn change<F>(
        app: App,
        id: String,
        caller: Caller,
        work: impl FnOnce(Self) -> F + Send + 'static,
    ) -> Result<Self>
    where
        F: Future<Output = Result<()>> + Send,
    {
        // A stranger to the preview takes no lock.
        Self::find(&app, &id, &caller).await?;
        let turn = app.authoring.previews.turns.take(app.runtime.parts(), &format!("preview {id}")).await?;
        let (preview, (answer, answered)) = (Self::find(&app, &id, &caller).await?, oneshot::channel());
        tokio::spawn(async move {
            let worked = work(preview.clone()).await;
            _ = answer.send(worked.and(preview.save(&app).await).map(|()| preview.clone()));
            preview.runtime.settled().await;
            _ = preview.save(&app).await;
            drop(turn);
        });
        answered.await.map_err(Problem::internal)?
    }

    async fn save(&self, app: &App) -> Result<()> {
        let left = self.until.duration_since(app.now()).try_into().unwrap_or_default();
        Ok(trace_of(app, &self.id).set(self.runtime.trace(&self.id, 0).await?, left).await?)
    }
}
