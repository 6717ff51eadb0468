//! Listening, and stopping without cutting a turn short.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use stepwell_engine::{Event, Record};
use stepwell_runtime::Runtime;
use stepwell_store::{Deed, Store};
use tokio::{net::TcpListener, sync::watch};
use tracing::Instrument;

use crate::{
    Keys, Options, access::Caller, admission, body::Room, connections, pace::Pace, passwords::Passwords,
    problem::Problem, routes, telemetry::Metrics,
};

/// Shorter than the 30 seconds after which orchestrators usually kill a process.
const LONGEST_DRAIN: Duration = Duration::from_secs(25);

/// What every handler shares.
pub(crate) struct Shared {
    pub runtime: Runtime,
    pub keys: Keys,
    pub options: Options,
    pub most_files: usize,
    /// Each open connection holds a receiver.
    pub connections: watch::Sender<()>,
    /// It has been told to stop, and may still be serving.
    pub is_draining: AtomicBool,
    pub pace: Pace,
    pub room: Room,
    pub metrics: Metrics,
    pub passwords: Passwords,
    pub sources: routes::sources::Kept,
    pub authoring: routes::authoring::Kept,
    pub integrations: routes::integrations::Kept,
    pub widget: routes::widget::Kept,
    stopping: watch::Sender<bool>,
}

pub(crate) type App = Arc<Shared>;

impl Shared {
    pub fn store(&self) -> &Store {
        &self.runtime.parts().store
    }

    pub fn now(&self) -> Timestamp {
        self.runtime.parts().clock.now()
    }

    /// Adds a line to the audit log. The deed is done, so its caller is not told to try again if this fails.
    pub async fn record(&self, caller: &Caller, action: &str, subject: &str) {
        let deed =
            Deed { at: self.now(), who: caller.name.to_string(), action: action.into(), subject: subject.into() };
        if let Err(error) = self.store().record_deed(deed).await {
            tracing::error!(%error, who = &*caller.name, action, "the audit log could not be written");
        }
    }

    /// Resolves when the server begins to stop.
    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        let mut stopping = self.stopping.subscribe();
        async move { _ = stopping.wait_for(|stopping| *stopping).await }
    }
}

/// Serves the API and fires timers until `stop` resolves, then lets the running turns end.
pub async fn serve(
    listener: TcpListener,
    runtime: Runtime,
    keys: Keys,
    options: Options,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let app = Arc::new(Shared {
        runtime: runtime.clone(),
        keys,
        options,
        most_files: admission::most_files(),
        connections: watch::Sender::new(()),
        is_draining: AtomicBool::new(false),
        pace: Default::default(),
        room: Default::default(),
        metrics: Metrics::new(),
        passwords: Default::default(),
        sources: Default::default(),
        authoring: Default::default(),
        integrations: Default::default(),
        widget: Default::default(),
        stopping: watch::Sender::new(false),
    });
    runtime.follow_publications();
    routes::integrations::start_delivering(&app).await?;
    observe_commits(&app);
    let requests = tokio::spawn(connections::accept(listener, app.clone()));
    let timers = tokio::spawn(runtime.clone().run_timers());
    let indexing = tokio::spawn(runtime.clone().index_in_background());

    stop.await;
    app.is_draining.store(true, Ordering::Relaxed);
    tokio::time::sleep(options.stop_delay).await;
    timers.abort();
    indexing.abort();
    app.stopping.send_replace(true);
    let drained = async {
        let served = requests.await;
        runtime.settled().await;
        Ok(served?)
    };
    tokio::time::timeout(LONGEST_DRAIN, drained).await.unwrap_or_else(|_| {
        tracing::warn!("Stopped before every request had ended. The next start takes up the turns that were stored.");
        Ok(())
    })
}

fn observe_commits(app: &App) {
    // The runtime must not keep alive what holds it.
    let weak = Arc::downgrade(app);
    app.runtime.observe(move |conversation: &str, records: &[Record]| {
        let Some(app) = weak.upgrade() else { return };
        app.metrics.turns.observe(conversation, records, app.now());
        if records.iter().any(|record| matches!(record.event, Event::TurnEnded { .. })) {
            app.answered(conversation);
        }
    });
}

/// For work that would hold up other requests.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)
}

/// For work that a caller who hangs up must not cut short, such as a change and its line in the audit log.
pub(crate) async fn to_its_end<T: Send + 'static>(
    work: impl Future<Output = Result<T, Problem>> + Send + 'static,
) -> Result<T, Problem> {
    tokio::spawn(work.in_current_span()).await.map_err(Problem::internal)?
}
