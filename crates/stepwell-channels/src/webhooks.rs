//! Events as Standard Webhooks.

use data_encoding::{BASE64, BASE64_NOPAD};
use jiff::Timestamp;
use reqwest::StatusCode;
use ring::hmac;
use serde_json::{Value, json};
use stepwell_engine::{Event, Record};
use stepwell_lang::{Topic, Webhook};
use stepwell_net::secrets::expand;
use stepwell_store::outbox::Parcel;

use crate::{
    courier::{
        Subject,
        post::{self, Failure, Poster},
    },
    text::digest,
};

pub(crate) fn body(webhook: &Webhook, subject: &Subject, record: &Record) -> Option<Value> {
    let Subject { conversation, channel, customer } = subject;
    let (_, kind, mut data) = told(conversation, &record.event).filter(|(topic, ..)| webhook.topics.contains(topic))?;
    (data["conversation"], data["seq"]) = (json!(conversation), json!(record.seq));
    (data["channel"], data["customer"]) = (json!(channel), json!(customer));
    Some(json!({"type": kind, "timestamp": record.at, "data": data}))
}

fn told(conversation: &str, event: &Event) -> Option<(Topic, &'static str, Value)> {
    let approval = |call: &stepwell_engine::CallId| stepwell_runtime::approval_id(conversation, *call);
    Some(match event {
        Event::Replied { reply, .. } => {
            let mut data = json!(reply);
            data["from"] = "agent".into();
            (Topic::Replies, "reply.sent", data)
        }
        Event::StaffSaid { text } => (Topic::Replies, "reply.sent", json!({"text": text, "from": "staff"})),
        Event::Escalated(handoff) => {
            let data = json!({"team": handoff.team, "reason": handoff.reason, "summary": handoff.summary});
            (Topic::Handoffs, "handoff.requested", data)
        }
        Event::HandedBack => (Topic::Handoffs, "handoff.ended", json!({})),
        Event::ApprovalRequested { call, tool, args, why, until } => {
            let data = json!({"approval": approval(call), "tool": tool, "args": args, "why": why, "until": until});
            (Topic::Approvals, "approval.requested", data)
        }
        Event::ApprovalDecided { call, approved } => {
            (Topic::Approvals, "approval.decided", json!({"approval": approval(call), "approved": approved}))
        }
        Event::RunEnded { procedure, outcome, why, .. } => {
            (Topic::Runs, "run.finished", json!({"procedure": procedure, "outcome": outcome, "why": why}))
        }
        _ => return None,
    })
}

pub(crate) async fn send(webhook: &Webhook, poster: &Poster, parcel: &Parcel, now: Timestamp) -> Result<(), Failure> {
    // The body names the conversation, the event and its time, so this is the same in every attempt.
    let (id, timestamp) = (format!("msg_{}", digest([&parcel.body])), now.as_second());
    let signature =
        hmac::sign(&key(&expand(&webhook.secret)?)?, format!("{id}.{timestamp}.{}", parcel.body).as_bytes());
    let request = poster
        .post(&expand(&webhook.url)?, parcel.body.clone())?
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", format!("v1,{}", BASE64.encode(signature.as_ref())));
    match post::send(request).await {
        Err(Failure::Status { status: StatusCode::GONE, .. }) => Err(Failure::Gone),
        sent => sent.map(drop),
    }
}

fn key(secret: &str) -> Result<hmac::Key, Failure> {
    let encoded = secret.strip_prefix("whsec_").unwrap_or(secret).trim_end_matches('=');
    let bytes = BASE64_NOPAD.decode(encoded.as_bytes()).ok().filter(|bytes| !bytes.is_empty());
    let wrong = "Its secret must be whsec_ and then base64. Make one with: echo whsec_$(openssl rand -base64 32)";
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &bytes.ok_or(Failure::Misconfigured(wrong))?))
}
