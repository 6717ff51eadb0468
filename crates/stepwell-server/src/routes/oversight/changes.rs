//! A stream that says that something has changed, and no more.

use std::{convert::Infallible, time::Duration};

use axum::{
    extract::State,
    response::{
        IntoResponse,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures_util::{StreamExt, stream};

use crate::server::App;

/// Asking the store costs a turn nothing, and also notices what another process commits.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Server-sent events: one at once, then at most two a second while any conversation changes.
#[utoipa::path(
    get, path = "/v1/changes", operation_id = "follow_changes",
    responses((status = OK, description = "The stream.", content_type = "text/event-stream", body = String))
)]
pub(super) async fn follow(State(app): State<App>) -> impl IntoResponse {
    let stopped = app.stopped();
    let changes = stream::unfold((app, None), async |(app, told)| {
        loop {
            if told.is_some() {
                tokio::time::sleep(LOOK_EVERY).await;
            }
            let last = Some(app.store().last_batch().await.ok()?);
            if last != told {
                return Some((Ok::<_, Infallible>(Event::default().data("changed")), (app, last)));
            }
        }
    });
    ([("x-accel-buffering", "no")], Sse::new(changes.take_until(stopped)).keep_alive(KeepAlive::default()))
}
