//! Where Chatwoot sends a bot's webhooks.

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use stepwell_channels::chatwoot::{Refusal, Signed};

use crate::{
    body,
    limits::{BODY_BYTES, TEXT_CHARACTERS},
    problem::{Problem, Result},
    server::App,
};

/// An email's text is in its webhook several times over.
const LARGEST: usize = 4 * BODY_BYTES;

/// Take a webhook of a Chatwoot agent bot. Its signature stands in for a key.
#[utoipa::path(
    post, path = "/v1/chatwoot", operation_id = "receive_chatwoot_webhook", request_body = Object,
    params(("X-Chatwoot-Timestamp" = String, Header), ("X-Chatwoot-Signature" = String, Header)),
    responses((status = NO_CONTENT, description = "It is stored, or needs no action. Replies follow through Chatwoot's API."))
)]
pub(super) async fn receive(State(app): State<App>, headers: HeaderMap, body: Body) -> Result<StatusCode> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).ok_or(Refusal::Unsigned);
    let (timestamp, signature) = (header("x-chatwoot-timestamp")?, header("x-chatwoot-signature")?);
    // It is taken even under overload: Chatwoot may not send it again, and it may be a takeover.
    let body = body::read(&app, body, LARGEST, "Shorten the message.").await?;
    let signed = Signed { timestamp, signature, body: &body };
    app.integrations.chatwoot.receive(&app.runtime, signed, TEXT_CHARACTERS).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unsigned | Refusal::Stale => Self::new(StatusCode::UNAUTHORIZED, refusal),
            Refusal::Unreadable => Self::new(StatusCode::BAD_REQUEST, refusal),
            Refusal::Runtime(error) => error.into(),
        }
    }
}
