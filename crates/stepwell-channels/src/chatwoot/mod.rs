//! Being a Chatwoot agent bot. Its webhooks come repeated and out of order, and wait five seconds for an answer.

pub(crate) mod errands;
mod notes;
mod payload;

use data_encoding::HEXLOWER_PERMISSIVE;
use ring::hmac;
use stepwell_engine::{Event, Input, Message, Status};
use stepwell_net::secrets::expand;
use stepwell_runtime::{Runtime, RuntimeError};

use crate::{Result, nodes::Locks, open_once, text::digest};
use notes::{Desk, Notes, Stage};
use payload::{Happening, Webhook};

const CHANNEL: &str = "chatwoot";
const TOLERANCE_SECONDS: u64 = 300;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// A stranger is not told which of these it is.
    #[error(
        "This webhook is not signed with the secret under `channels.chatwoot`, or that is not set. \
         Chatwoot signs a bot's webhooks from version 4.13."
    )]
    Unsigned,
    #[error("This webhook was signed more than five minutes from this server's time. Check both clocks.")]
    Stale,
    #[error("This webhook is not valid JSON.")]
    Unreadable,
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

/// A webhook as it arrived.
pub struct Signed<'a> {
    pub timestamp: &'a str,
    pub signature: &'a str,
    pub body: &'a [u8],
}

/// Takes each conversation's webhooks one at a time, whichever nodes they reach.
#[derive(Default)]
pub struct Bot(Locks);

impl Bot {
    /// Returns once the webhook's effect is stored. Text past `longest` characters is cut off.
    pub async fn receive(
        &self,
        runtime: &Runtime,
        signed: Signed<'_>,
        longest: usize,
    ) -> std::result::Result<(), Refusal> {
        verify(runtime, &signed)?;
        let payload = serde_json::from_slice(signed.body).map_err(|_| Refusal::Unreadable)?;
        let Some(webhook) = Webhook::read(&payload, longest) else { return Ok(()) };
        let _turn = self.0.take(runtime.parts(), &digest([&webhook.conversation])).await.map_err(RuntimeError::from)?;
        Ok(Intake { runtime, notes: Notes::of(runtime, &webhook.conversation), webhook: &webhook }.run().await?)
    }
}

fn verify(runtime: &Runtime, signed: &Signed) -> std::result::Result<(), Refusal> {
    let project = runtime.live().project;
    let settings = project.settings.channels.chatwoot.as_ref().ok_or(Refusal::Unsigned)?;
    let secret = expand(&settings.secret).map_err(|error| {
        tracing::error!(%error, "a webhook from Chatwoot could not be verified");
        Refusal::Unsigned
    })?;
    let tag = signed.signature.strip_prefix("sha256=").and_then(|hex| HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).ok());
    let (key, content) = (secret.as_bytes(), [signed.timestamp.as_bytes(), b".", signed.body].concat());
    hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, key), &content, &tag.unwrap_or_default())
        .map_err(|_| Refusal::Unsigned)?;
    let now = runtime.parts().clock.now().as_second();
    let is_fresh = signed.timestamp.parse().is_ok_and(|then| now.abs_diff(then) <= TOLERANCE_SECONDS);
    if is_fresh { Ok(()) } else { Err(Refusal::Stale) }
}

/// The conversation is told first and the notes are written second, so a webhook that fails halfway can be repeated.
struct Intake<'a> {
    runtime: &'a Runtime,
    notes: Notes<'a>,
    webhook: &'a Webhook,
}

impl Intake<'_> {
    async fn run(&self) -> Result<()> {
        let desk = self.follow_stage().await?;
        let is_the_bots = self.webhook.stage == Stage::Pending && desk.stage == Stage::Pending;
        match &self.webhook.happening {
            Happening::Customer { id, message } if is_the_bots => self.hear_customer(*id, message.clone()).await,
            Happening::Staff { id, text } => self.hear_staff(*id, text, &desk).await,
            _ => Ok(()),
        }
    }

    /// Every webhook says where the conversation stood, so any of them can make up for one that was lost.
    async fn follow_stage(&self) -> Result<Desk> {
        let (known, &Webhook { stage, has_buttons, .. }) = (self.notes.desk().await?, self.webhook);
        let as_of = self.webhook.as_of.unwrap_or_else(|| self.notes.now());
        if as_of < known.as_of || (stage == Stage::Pending && as_of < known.open_until) {
            return Ok(known);
        }
        let has_changed = stage != known.stage;
        match stage {
            Stage::Pending if has_changed => self.tell(Input::HandBack).await?,
            Stage::Resolved if has_changed => self.tell(Input::Close).await?,
            _ => {}
        }
        let since = if has_changed { as_of } else { known.since };
        let desk = Desk { stage, as_of, since, has_buttons, ..Desk::default() };
        self.notes.set_desk(&desk).await?;
        Ok(desk)
    }

    async fn tell(&self, input: Input) -> Result<()> {
        match self.runtime.post(&self.webhook.conversation, input).await {
            Ok(_) | Err(RuntimeError::NoConversation(_) | RuntimeError::Rejected(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn open(&self) -> Result<()> {
        open_once(self.runtime, &self.webhook.conversation, &self.webhook.customer, CHANNEL).await
    }

    async fn hear_customer(&self, id: u64, message: Message) -> Result<()> {
        self.open().await?;
        self.tell(Input::Message(Message { early: self.precedes_question(id).await?, ..message })).await
    }

    /// Chatwoot numbers messages in order, so a yes with a lower number than the open question does not answer it.
    async fn precedes_question(&self, id: u64) -> Result<bool> {
        let conversation = &self.webhook.conversation;
        let stored = self.runtime.parts().store.conversation(conversation).await?;
        if stored.is_none_or(|stored| stored.status != Status::AwaitingConfirmation.as_str()) {
            return Ok(false);
        }
        let trace = self.runtime.trace(conversation, 0).await?;
        let asked = trace.iter().rfind(|record| matches!(record.event, Event::ConfirmationAsked { .. }));
        let shown = self.notes.question().await?;
        Ok(asked.is_some_and(|asked| shown.seq < asked.seq || id < shown.message))
    }

    async fn hear_staff(&self, id: u64, text: &str, desk: &Desk) -> Result<()> {
        let is_over = self.webhook.as_of.is_some_and(|as_of| as_of < desk.since) && desk.stage == Stage::Pending;
        if is_over || desk.stage == Stage::Resolved || self.notes.has_seen(id).await? {
            return Ok(());
        }
        if desk.stage == Stage::Pending {
            self.open().await?;
        }
        self.notes.mark_said_there(&self.runtime.mask(text)).await?;
        self.tell(Input::Staff { text: text.to_owned() }).await?;
        self.notes.mark_seen(id).await
    }
}
