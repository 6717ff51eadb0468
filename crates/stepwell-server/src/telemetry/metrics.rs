//! What `/metrics` tells.

use std::{fmt, time::Duration};

use prometheus_client::{
    encoding::text::{encode, encode_registry},
    metrics::{counter::Counter, family::Family, gauge::ConstGauge, histogram::Histogram},
    registry::{Metric, Registry},
};
use stepwell_channels::courier::{self, Report};

use super::{requests::Requests, turns::Turns};
use crate::server::App;

const PREFIX: &str = "stepwell";
const SECONDS: [f64; 12] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];
/// The other metrics are wanted most when the database is away.
const WAIT_FOR_BACKLOG: Duration = Duration::from_secs(2);

pub(super) type CountBy = Family<[(&'static str, &'static str); 1], Counter>;

pub(super) fn durations() -> Histogram {
    Histogram::new(SECONDS)
}

pub(super) fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

pub(crate) struct Metrics {
    pub(super) requests: Requests,
    pub turns: Turns,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix(PREFIX);
        Self { requests: Requests::new(&mut registry), turns: Turns::new(&mut registry), registry }
    }

    /// In OpenMetrics' text format.
    pub async fn text(&self, app: &App) -> Result<String, fmt::Error> {
        let mut text = String::new();
        encode_registry(&mut text, &self.registry)?;
        encode(&mut text, &gauges(app).await)?;
        Ok(text)
    }
}

async fn gauges(app: &App) -> Registry {
    let reports = tokio::time::timeout(WAIT_FOR_BACKLOG, courier::report(&app.runtime)).await.ok().and_then(Result::ok);
    let sum = |part: fn(&Report) -> u32| Some(reports.as_ref()?.iter().map(|report| part(report) as usize).sum());
    let mut registry = Registry::default();
    for (name, help, value) in [
        ("stepwell_running_turns", "Conversations with work under way", Some(app.runtime.busy())),
        ("stepwell_connections", "Open connections", Some(app.connections.receiver_count())),
        ("stepwell_deliveries_waiting", "Deliveries in the outbox of all nodes", sum(|report| report.waiting)),
        ("stepwell_deliveries_given_up", "Deliveries that are no longer tried", sum(|report| report.given_up)),
        ("process_resident_memory_bytes", "Resident memory", resident_bytes()),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
    }
    registry
}

/// Only Linux tells.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib: usize = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib << 10)
}
