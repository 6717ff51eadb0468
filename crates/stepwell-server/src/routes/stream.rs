//! A conversation's events as they are stored.

use std::vec;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures_util::{StreamExt, stream};
use stepwell_engine::Record;
use tokio::sync::watch;

use super::trace::After;
use crate::{
    extract::{Id, Query},
    problem::{Problem, Result},
    server::App,
};

/// Server-sent events: the trace so far, then each new event. An event's `id` is its `seq`.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/stream", operation_id = "follow_trace",
    params(("id" = String, Path), After, ("Last-Event-ID" = Option<u64>, Header, description = "Resume after this event.")),
    responses((status = OK, description = "The stream.", content_type = "text/event-stream", body = String))
)]
pub(super) async fn follow(
    State(app): State<App>,
    Id(id): Id,
    Query(from): Query<After>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let after = last_event_id(&headers)?.unwrap_or(from.after);
    let (commits, stopped) = (app.runtime.watch(&id), app.stopped());
    let unsent = app.runtime.trace(&id, after).await?.into_iter();
    let records = stream::unfold(Follower { app, id, after, commits, unsent }, Follower::next);
    let events = records.map(|record| Event::default().id(record.seq.to_string()).json_data(record));
    let sse = Sse::new(events.take_until(stopped)).keep_alive(KeepAlive::default());
    // Without this header, nginx holds events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], sse))
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<u64>> {
    let Some(value) = headers.get("last-event-id").filter(|value| !value.is_empty()) else { return Ok(None) };
    let bad = || Problem::new(StatusCode::BAD_REQUEST, "Last-Event-ID must be the `id` of an event: a whole number.");
    value.to_str().ok().and_then(|digits| digits.parse().ok()).map(Some).ok_or_else(bad)
}

struct Follower {
    app: App,
    id: String,
    after: u64,
    commits: watch::Receiver<u64>,
    unsent: vec::IntoIter<Record>,
}

impl Follower {
    /// If the store fails the stream ends, and the client resumes it.
    async fn next(mut self) -> Option<(Record, Self)> {
        loop {
            if let Some(record) = self.unsent.next() {
                self.after = record.seq;
                return Some((record, self));
            }
            self.commits.changed().await.ok()?;
            self.unsent = self.app.runtime.trace(&self.id, self.after).await.ok()?.into_iter();
        }
    }
}
