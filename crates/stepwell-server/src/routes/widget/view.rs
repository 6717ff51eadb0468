//! The part of a conversation that its customer may see. Whatever is not named here stays on the server.

use axum::{
    extract::State,
    response::{
        IntoResponse,
        sse::{self, KeepAlive, Sse},
    },
};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::Serialize;
use stepwell_engine::{Event, Record, Reply, Status};
use tokio::sync::watch;

use super::{
    attachments::Attached,
    pace::{READS, STREAMS},
    passes::Visitor,
};
use crate::{pace::Seat, problem::Result, server::App};

#[derive(Serialize)]
struct Line {
    seq: u64,
    at: Timestamp,
    from: &'static str,
    /// The browser's own id for a customer's message.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(flatten)]
    content: Reply,
    attachments: Vec<Attached>,
}

#[derive(Serialize)]
struct Update {
    seq: u64,
    /// Those since the last update.
    messages: Vec<Line>,
    /// The buttons that the customer can press now.
    choices: Vec<String>,
    /// The agent is working on an answer.
    typing: bool,
    closed: bool,
}

#[derive(Default)]
struct View {
    seq: u64,
    status: Status,
    in_turn: bool,
    last_choices: Vec<String>,
    /// The last message has none, or has had an answer.
    choices_are_past: bool,
}

impl View {
    fn update(&mut self, records: Vec<Record>) -> Update {
        let messages = records.into_iter().filter_map(|record| self.take(record)).collect();
        let has_choices = match self.status {
            _ if self.in_turn => false,
            // A message that crossed the question does not answer it.
            Status::AwaitingConfirmation => true,
            Status::Closed => false,
            _ => !self.choices_are_past,
        };
        Update {
            seq: self.seq,
            messages,
            choices: if has_choices { self.last_choices.clone() } else { Vec::new() },
            typing: self.in_turn && self.status != Status::WithStaff,
            closed: !self.in_turn && self.status == Status::Closed,
        }
    }

    fn take(&mut self, Record { seq, at, event }: Record) -> Option<Line> {
        self.seq = seq;
        let line = |from, content| Line { seq, at, from, id: None, content, attachments: Vec::new() };
        let line = match event {
            Event::CustomerSaid(message) => {
                self.in_turn = true;
                let attachments = message.attachments.into_iter().flat_map(serde_json::from_value).collect();
                Line { id: message.id, attachments, ..line("customer", message.text.into()) }
            }
            Event::Replied { reply, .. } => line("agent", reply),
            Event::StaffSaid { text } => line("staff", text.into()),
            Event::TurnEnded { status } => {
                (self.in_turn, self.status) = (false, status);
                return None;
            }
            _ => return None,
        };
        self.choices_are_past = line.content.choices.is_empty();
        if !self.choices_are_past {
            self.last_choices.clone_from(&line.content.choices);
        }
        Some(line)
    }
}

struct Follower {
    app: App,
    conversation: String,
    commits: watch::Receiver<u64>,
    view: View,
    _seat: Seat,
}

impl Follower {
    /// If the store fails the stream ends, and the widget connects again.
    async fn next(mut self) -> Option<(Update, Self)> {
        self.commits.changed().await.ok()?;
        let records = self.app.runtime.trace(&self.conversation, self.view.seq).await.ok()?;
        Some((self.view.update(records), self))
    }
}

/// Server-sent events, each `{seq, messages, choices, typing, closed}`. The first has all the messages so far.
#[utoipa::path(
    get, path = "/v1/widget/stream", operation_id = "follow_from_widget",
    responses((status = OK, description = "The stream.", content_type = "text/event-stream", body = String))
)]
pub(super) async fn follow(State(app): State<App>, visitor: Visitor) -> Result<impl IntoResponse> {
    let _seat = app.pace.seat(STREAMS, &visitor)?;
    app.pace.count(READS, &visitor, app.now())?;
    let Visitor { conversation, until, .. } = visitor;
    let (commits, stopped, mut view) = (app.runtime.watch(&conversation), app.stopped(), View::default());
    let history = view.update(app.runtime.trace(&conversation, 0).await?);
    let expired = tokio::time::sleep(until.duration_since(app.now()).try_into().unwrap_or_default());
    let later = stream::unfold(Follower { app, conversation, commits, view, _seat }, Follower::next);
    let updates = stream::iter([history]).chain(later).take_until(stopped).take_until(expired);
    let sse = Sse::new(updates.map(|update| sse::Event::default().json_data(update)));
    Ok(([("x-accel-buffering", "no")], sse.keep_alive(KeepAlive::default())))
}
