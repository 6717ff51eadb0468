//! Fills the outbox from the commits, and empties it: at least once, and in order for each endpoint and conversation.

mod endpoint;
pub(crate) mod post;
mod retries;

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;
use stepwell_engine::{Event, read_batch};
use stepwell_runtime::Runtime;
use stepwell_store::{
    Store,
    outbox::{Attempt, Delivery, Parcel, Unsent},
};
use tokio::task::{Id, JoinSet};

use crate::Result;
use endpoint::Endpoint;
use post::{Failure, Poster};

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// While nothing is configured, there is only the settings to watch.
const IDLE_FOR: Duration = Duration::from_millis(250);
/// For each endpoint, so that a slow one holds up no other.
const SENT_AT_ONCE: u32 = 64;
/// Longer than an attempt can take.
const LEASE: SignedDuration = SignedDuration::from_secs(20);
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The channel of the conversations that `stepwell demo` makes up.
const SAMPLE: &str = "sample";

pub struct Courier {
    runtime: Runtime,
    poster: Arc<Poster>,
    /// The last commit that was made while no endpoint was configured.
    unwanted_until: Option<i64>,
    attempts: JoinSet<Result<()>>,
    /// The endpoint of each running attempt.
    under_way: HashMap<Id, String>,
}

/// What every event of a conversation is sent with.
pub(crate) struct Subject<'a> {
    pub conversation: &'a str,
    pub channel: &'a str,
    pub customer: &'a Value,
}

/// How an endpoint is doing.
#[derive(Debug, Serialize)]
pub struct Report {
    pub name: String,
    pub disabled: bool,
    pub waiting: u32,
    pub given_up: u32,
    pub last_error: Option<String>,
}

pub async fn report(runtime: &Runtime) -> Result<Vec<Report>> {
    let (store, mut reports) = (&runtime.parts().store, Vec::new());
    for endpoint in Endpoint::all(runtime) {
        let (backlog, disabled) = (store.backlog(&endpoint.key).await?, endpoint.is_gone(store).await?);
        let (waiting, given_up, last_error) = (backlog.waiting, backlog.given_up, backlog.last_error);
        reports.push(Report { name: endpoint.name, disabled, waiting, given_up, last_error });
    }
    Ok(reports)
}

impl Courier {
    /// Make it before any turn runs: an endpoint that is new is sent what is committed from now on.
    pub async fn new(runtime: Runtime) -> Result<Self> {
        let (poster, attempts, under_way) = Default::default();
        let mut courier = Self { runtime, poster, unwanted_until: None, attempts, under_way };
        courier.follow_settings().await?;
        Ok(courier)
    }

    /// It never returns.
    pub async fn run(mut self) {
        let clock = self.runtime.parts().clock.clone();
        loop {
            if let Err(error) = self.look().await {
                tracing::error!(%error, "the outbox could not be read");
            }
            let pause = if self.unwanted_until.is_some() { IDLE_FOR } else { LOOK_EVERY };
            tokio::select! {
                true = self.next_ended() => {}
                () = clock.sleep(pause) => {}
            }
        }
    }

    /// Tries everything that is due now, and waits for it. With this, the caller drives a virtual clock.
    pub async fn catch_up(&mut self) -> Result<()> {
        self.look().await?;
        while self.next_ended().await {
            self.look().await?;
        }
        Ok(())
    }

    fn store(&self) -> &Store {
        &self.runtime.parts().store
    }

    fn now(&self) -> Timestamp {
        self.runtime.parts().clock.now()
    }

    async fn look(&mut self) -> Result<()> {
        let (endpoints, last) = self.follow_settings().await?;
        if !endpoints.is_empty() {
            self.gather(&endpoints, last).await?;
        }
        self.store().forget_deliveries(self.now() - KEPT_FOR).await?;
        for endpoint in endpoints {
            self.dispatch(endpoint).await?;
        }
        Ok(())
    }

    /// The endpoints, and the last commit for which they are known to be the right ones.
    async fn follow_settings(&mut self) -> Result<(Vec<Endpoint>, i64)> {
        // Read before the settings, so that no commit made under new ones is passed over.
        let last = self.store().last_batch().await?;
        // A node that is behind another's release would stop the outbox, or fill it for too few endpoints.
        self.runtime.refresh_live().await?;
        let (endpoints, follows) = (Endpoint::all(&self.runtime), self.store().outbox_until().await?.is_some());
        match (endpoints.is_empty(), follows) {
            (true, true) => self.store().stop_outbox().await?,
            (false, false) => self.store().start_outbox(self.unwanted_until.unwrap_or(last)).await?,
            _ => {}
        }
        self.unwanted_until = endpoints.is_empty().then_some(last);
        Ok((endpoints, last))
    }

    async fn gather(&self, endpoints: &[Endpoint], last: i64) -> Result<()> {
        while let Some(from) = self.store().outbox_until().await?.filter(|from| *from < last) {
            let mut unsent = self.store().unsent(from).await?;
            unsent.retain(|commit| commit.batch <= last);
            let to = unsent.last().map_or(last, |commit| commit.batch);
            let parcels = unsent.iter().flat_map(|commit| parcels(commit, endpoints)).collect();
            self.store().fill_outbox((from, to), parcels, self.now()).await?;
        }
        Ok(())
    }

    async fn dispatch(&mut self, endpoint: Endpoint) -> Result<()> {
        let running = self.under_way.values().filter(|key| **key == endpoint.key).count() as u32;
        if running >= SENT_AT_ONCE || endpoint.is_gone(self.store()).await? {
            return Ok(());
        }
        let (now, room) = (self.now(), SENT_AT_ONCE - running);
        for delivery in self.store().claim_deliveries(&endpoint.key, (now, now + LEASE), room).await? {
            let attempt = attempt(self.runtime.clone(), self.poster.clone(), endpoint.clone(), delivery);
            self.under_way.insert(self.attempts.spawn(attempt).id(), endpoint.key.clone());
        }
        Ok(())
    }

    /// False at once if no attempt is running. All that have ended make room, or each look would send only one more.
    async fn next_ended(&mut self) -> bool {
        let Some(first) = self.attempts.join_next_with_id().await else { return false };
        for ended in [first].into_iter().chain(std::iter::from_fn(|| self.attempts.try_join_next_with_id())) {
            self.under_way.remove(&ended.as_ref().map_or_else(|error| error.id(), |(id, _)| *id));
            if let Ok((_, Err(error))) = ended {
                tracing::error!(%error, "a delivery could not be recorded, and will be repeated");
            }
        }
        true
    }
}

fn parcels(commit: &Unsent, endpoints: &[Endpoint]) -> Vec<Parcel> {
    let conversation = commit.conversation.as_str();
    let read = |events: &str| {
        let records = read_batch(events);
        records.inspect_err(|error| tracing::error!(conversation, %error, "unreadable events were not delivered")).ok()
    };
    let (opening, records) = (read(&commit.opening).unwrap_or_default(), read(&commit.events).unwrap_or_default());
    let subject = match opening.first().map(|record| &record.event) {
        Some(Event::Opened { customer, channel }) if channel != SAMPLE => Subject { conversation, channel, customer },
        _ => return Vec::new(),
    };
    let mut parcels = Vec::new();
    for endpoint in endpoints {
        for record in &records {
            parcels.extend(endpoint.bodies(&subject, record).into_iter().map(|body| Parcel {
                endpoint: endpoint.key.clone(),
                conversation: conversation.to_owned(),
                seq: record.seq,
                body: body.to_string(),
            }));
        }
    }
    parcels
}

async fn attempt(runtime: Runtime, poster: Arc<Poster>, endpoint: Endpoint, delivery: Delivery) -> Result<()> {
    let sent = endpoint.send(&runtime, &poster, &delivery.parcel).await;
    let (store, now) = (&runtime.parts().store, runtime.parts().clock.now());
    let (name, conversation) = (&endpoint.name, &delivery.parcel.conversation);
    let attempt = match sent {
        Ok(()) => Attempt::Delivered,
        Err(gone @ Failure::Gone) => {
            tracing::error!(endpoint = name, "{gone}");
            endpoint.mark_gone(store).await?;
            Attempt::Failed { error: gone.to_string(), again_at: now }
        }
        Err(failure) => retries::after(&failure, &delivery, now),
    };
    match &attempt {
        Attempt::GivenUp { error } => tracing::error!(endpoint = name, conversation, error, "a delivery was given up"),
        Attempt::Failed { error, .. } if delivery.attempts == 0 => {
            tracing::warn!(endpoint = name, conversation, error, "a delivery failed, and stays queued");
        }
        _ => {}
    }
    Ok(store.settle_delivery(delivery, attempt, now).await?)
}
