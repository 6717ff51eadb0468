//! What the bot does in Chatwoot for a conversation's events.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stepwell_engine::{Event, Record, Reply};
use stepwell_lang::Chatwoot;
use stepwell_net::secrets::expand;
use stepwell_runtime::Runtime;
use stepwell_store::outbox::Parcel;

use super::{
    CHANNEL,
    notes::{Notes, Question, Stage},
    payload::numbers_in,
};
use crate::{
    courier::{
        Subject,
        post::{self, Failure, Poster},
    },
    text::{in_words, without_buttons},
};

const LARGEST_ANSWER: usize = 1 << 20;
/// The conversation or the message is at fault, and not the connection or the token.
const HOPELESS: [u16; 4] = [400, 404, 413, 422];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Errand {
    Reply(Reply),
    /// Staff's words, unless they came from Chatwoot.
    Relay(String),
    Note(String),
    Assign(u32),
    Move(Stage),
}

pub(crate) fn of(settings: &Chatwoot, subject: &Subject, record: &Record) -> Vec<Errand> {
    if subject.channel != CHANNEL || numbers_in(subject.conversation).is_none() {
        return Vec::new();
    }
    match &record.event {
        Event::Replied { reply, .. } if !in_words(reply).is_empty() => vec![Errand::Reply(reply.clone())],
        Event::Noted { text } => vec![Errand::Note(text.clone())],
        // A reply of staff's leaves a conversation pending, where none of them would see the customer's answer.
        Event::StaffSaid { text } => vec![Errand::Relay(text.clone()), Errand::Move(Stage::Open)],
        Event::Escalated(handoff) => {
            let to = handoff.team.as_deref().unwrap_or("staff");
            let note = Errand::Note(format!("Handed to {to}: {}\n\n{}", handoff.reason, handoff.summary));
            let team = handoff.team.as_ref().and_then(|team| settings.teams.get(&team.to_lowercase()));
            [Some(note), team.copied().map(Errand::Assign), Some(Errand::Move(Stage::Open))]
                .into_iter()
                .flatten()
                .collect()
        }
        Event::HandedBack => vec![Errand::Move(Stage::Pending)],
        Event::Closed => vec![Errand::Move(Stage::Resolved)],
        _ => Vec::new(),
    }
}

pub(crate) async fn run(
    settings: &Chatwoot,
    runtime: &Runtime,
    poster: &Poster,
    parcel: &Parcel,
) -> Result<(), Failure> {
    let errand: Errand = serde_json::from_str(&parcel.body).map_err(|error| Failure::Hopeless(error.to_string()))?;
    let (notes, later) =
        (Notes::of(runtime, &parcel.conversation), runtime.trace(&parcel.conversation, parcel.seq).await?);
    let desk = notes.desk().await?;
    let is_done = match &errand {
        Errand::Relay(text) => notes.was_said_there(text).await?,
        Errand::Move(stage) => *stage == desk.stage,
        _ => false,
    };
    if is_done || later.iter().any(|record| errand.is_overtaken_by(&record.event)) {
        return Ok(());
    }
    let answer = call(settings, poster, &parcel.conversation, errand.request(desk.has_buttons)).await?;
    match errand {
        Errand::Move(Stage::Open) => notes.mark_opened(&desk).await?,
        Errand::Reply(reply) if !reply.choices.is_empty() => {
            notes.set_question(&Question { seq: parcel.seq, message: answer["id"].as_u64().unwrap_or(0) }).await?;
        }
        _ => {}
    }
    Ok(())
}

impl Errand {
    /// An errand may have waited out an outage.
    fn is_overtaken_by(&self, later: &Event) -> bool {
        matches!(
            (self, later),
            (Self::Reply(_), Event::StaffSaid { .. })
                | (Self::Move(_), Event::HandedBack | Event::Closed)
                | (Self::Move(Stage::Pending | Stage::Resolved), Event::StaffSaid { .. } | Event::Escalated(_))
                | (Self::Move(Stage::Resolved), Event::CustomerSaid(_))
        )
    }

    fn request(&self, has_buttons: bool) -> (&'static str, Value) {
        let message =
            |text: &str, private| json!({"content": inert(text), "message_type": "outgoing", "private": private});
        match self {
            Self::Reply(reply) if has_buttons && !reply.choices.is_empty() => {
                let items: Vec<Value> =
                    reply.choices.iter().map(|label| json!({"title": label, "value": label})).collect();
                let mut body = message(&without_buttons(reply), false);
                (body["content_type"], body["content_attributes"]) = ("input_select".into(), json!({"items": items}));
                ("messages", body)
            }
            Self::Reply(reply) => ("messages", message(&in_words(reply), false)),
            Self::Relay(text) => ("messages", message(text, false)),
            Self::Note(text) => ("messages", message(text, true)),
            Self::Assign(team) => ("assignments", json!({"team_id": team})),
            Self::Move(stage) => ("toggle_status", json!({"status": stage})),
        }
    }
}

/// Chatwoot runs outgoing text as a Liquid template and acts on mentions, and this text may quote the customer.
fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '{' | '%') && inert.ends_with('{') {
            inert.push(' ');
        }
        inert.push(c);
    }
    inert.replace("mention://", "mention: //")
}

async fn call(settings: &Chatwoot, poster: &Poster, id: &str, (path, body): (&str, Value)) -> Result<Value, Failure> {
    let ((account, number), base) = (numbers_in(id).unwrap_or_default(), expand(&settings.url)?);
    let url = format!("{}/api/v1/accounts/{account}/conversations/{number}/{path}", base.trim_end_matches('/'));
    let request = poster.post(&url, body.to_string())?.header("api_access_token", expand(&settings.token)?);
    let response = post::send(request).await.map_err(|failure| match failure {
        Failure::Status { status, .. } if HOPELESS.contains(&status.as_u16()) => Failure::Hopeless(failure.to_string()),
        other => other,
    })?;
    let answer = stepwell_net::read_body(response, LARGEST_ANSWER).await.unwrap_or_default();
    Ok(serde_json::from_slice(&answer).unwrap_or_default())
}
