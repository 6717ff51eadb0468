//! Listening, and stopping without cutting a turn short.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use jiff::Timestamp;
use stepwell_runtime::Runtime;
use stepwell_store::{Deed, Store};
use tokio::{net::TcpListener, sync::watch};

use crate::{Keys, access::Caller, passwords::Passwords, problem::Problem, routes};

/// Shorter than the 30 seconds after which orchestrators usually kill a process.
const LONGEST_DRAIN: Duration = Duration::from_secs(25);

/// What every handler shares.
pub(crate) struct Shared {
    pub runtime: Runtime,
    pub keys: Keys,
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
        if let Err(error) = self.store().record_deed(deed.clone()).await {
            tracing::error!(%error, ?deed, "the audit log could not be written");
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
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let app = Arc::new(Shared {
        runtime: runtime.clone(),
        keys,
        passwords: Default::default(),
        sources: Default::default(),
        authoring: Default::default(),
        integrations: Default::default(),
        widget: Default::default(),
        stopping: watch::Sender::new(false),
    });
    routes::integrations::start_delivering(&app).await?;
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    // Unlike the router itself, this service does not rebuild the routes for each connection.
    let service = routes::router(&app).into_make_service_with_connect_info::<SocketAddr>();
    let requests = tokio::spawn(axum::serve(listener, service).with_graceful_shutdown(app.stopped()).into_future());
    let timers = tokio::spawn(runtime.clone().run_timers());
    let indexing = tokio::spawn(routes::oversight::keep_indexing(runtime.clone()));

    stop.await;
    timers.abort();
    indexing.abort();
    app.stopping.send_replace(true);
    let drained = async {
        let served = requests.await;
        runtime.settled().await;
        served?
    };
    tokio::time::timeout(LONGEST_DRAIN, drained).await.unwrap_or_else(|_| {
        tracing::warn!("Stopped before every request had ended. The next start takes up the turns that were stored.");
        Ok(())
    })
}

/// For work that would hold up other requests.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)
}
