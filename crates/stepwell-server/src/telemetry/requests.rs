//! What every request passes: it is counted, timed, logged and given a span.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request, State},
    http::{Method, StatusCode},
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::Registry,
};
use tracing::{Instrument, Level, Span};

use super::{
    metrics::{CountBy, add, durations},
    spans,
};
use crate::{
    connections::Surplus,
    problem::{Problem, Shed},
    server::App,
};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const OTHER: &str = "other";
/// Machines ask for these all day. They get no span and no line, and are answered past the limit on connections.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const LONGEST_ID: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    method: &'static str,
    /// The template, such as `/v1/conversations/{id}`.
    route: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answered {
    status: u16,
}

pub(super) struct Requests {
    answered: Family<(Route, Answered), Counter>,
    seconds: Family<Route, Histogram>,
    shed: CountBy,
}

impl Requests {
    pub fn new(registry: &mut Registry) -> Self {
        let seconds: Family<_, _> = Family::new_with_constructor(durations);
        Self {
            answered: add(registry, "http_requests", "Requests that were answered", Family::default()),
            seconds: add(registry, "http_request_duration_seconds", "Time until an answer began", seconds),
            shed: add(registry, "shed_requests", "Requests that a limit turned away", Family::default()),
        }
    }

    fn observe(&self, route: Route, response: &Response, seconds: f64) {
        self.seconds.get_or_create(&route).observe(seconds);
        self.answered.get_or_create(&(route, Answered { status: response.status().as_u16() })).inc();
        if let Some(Shed(limit)) = response.extensions().get() {
            self.shed.get_or_create(&[("limit", limit)]).inc();
        }
    }
}

pub(crate) async fn watch(State(app): State<App>, request: Request, next: Next) -> Response {
    let (began, method) = (Instant::now(), method_name(request.method()));
    let route = request.extensions().get().map_or(OTHER, MatchedPath::as_str).to_owned();
    let is_probe = PROBES.contains(&route.as_str());
    let span = if is_probe { Span::none() } else { spans::of_request(method, &route, request.headers()) };
    let conversation = tracing::enabled!(kind: tracing::metadata::Kind::EVENT, Level::INFO)
        .then(|| conversation_in(&request, &route))
        .flatten();
    let response = match request.extensions().get() {
        Some(Surplus) if !is_probe => Problem::overloaded("connections", "Too many are connected.").into_response(),
        _ => next.run(request).instrument(span.clone()).await,
    };
    let (status, taken) = (response.status(), began.elapsed());
    spans::answered(&span, status);
    if !is_probe {
        // Unless the conversation was found, the path may hold anything.
        let conversation = conversation.filter(|_| status.is_success() || status == StatusCode::CONFLICT);
        let (status, ms) = (status.as_u16(), taken.as_millis() as u64);
        tracing::info!(method, route, status, ms, conversation, "a request was answered");
    }
    app.metrics.requests.observe(Route { method, route }, &response, taken.as_secs_f64());
    response
}

fn method_name(method: &Method) -> &'static str {
    METHODS.into_iter().find(|name| method == name).unwrap_or(OTHER)
}

fn conversation_in(request: &Request, route: &str) -> Option<String> {
    let id = request.uri().path().split('/').nth(3).filter(|_| route.starts_with("/v1/conversations/{id}"))?;
    Some(percent_encoding::percent_decode_str(id).decode_utf8_lossy().chars().take(LONGEST_ID).collect())
}
