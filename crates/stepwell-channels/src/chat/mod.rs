//! Being the "model" of a client that resends its whole history, retries, and asks before its user has finished.

mod history;
mod newest;
mod past;
mod place;

use std::{sync::Arc, time::Duration};

use stepwell_engine::{Message, Status, Values};
use stepwell_runtime::{Runtime, RuntimeError};
use stepwell_words::{Language, Phrase};
use tracing::Instrument;

pub use history::{ChatMessage, History, Utterance};
use newest::Newest;
use past::{Past, Reading};

use crate::{
    Result,
    nodes::{Held, Locks},
    open_once,
    text::digest,
};

/// How long an answer to a confirmation waits for its speaker to go on.
const SETTLES_FOR: Duration = Duration::from_secs(1);
const LISTEN_EVERY: Duration = Duration::from_millis(100);

/// A conversation's requests take turns, on whichever nodes, so that each finds all earlier ones in the trace.
#[derive(Default)]
pub struct Chats(Arc<Locks>);

/// A request that has arrived. Dropping it, or the future of its answer, cancels it.
pub struct Request {
    runtime: Runtime,
    conversation: String,
    history: History,
    turns: Arc<Locks>,
    /// The conversation's last event when it arrived.
    arrived_after: u64,
}

/// Opens the conversation that a platform calls `name`, if need be, and returns its id.
pub async fn open(runtime: &Runtime, name: &str, customer: &Values, channel: &str) -> Result<String> {
    match open_once(runtime, name, customer, channel).await {
        Err(RuntimeError::BadId) => {
            let id = format!("chat-{}", digest([name]));
            open_once(runtime, &id, customer, channel).await.map(|()| id)
        }
        opened => opened.map(|()| name.to_owned()),
    }
}

impl Chats {
    /// From now on it supersedes the conversation's requests that are still settling.
    pub async fn receive(&self, runtime: &Runtime, conversation: &str, mut history: History) -> Result<Request> {
        history.mask(|text| runtime.mask(text));
        let stored = runtime.parts().store.conversation(conversation).await?;
        let stored = stored.ok_or_else(|| RuntimeError::NoConversation(conversation.to_owned()))?;
        let (arrived_after, now) = (stored.last_seq, runtime.parts().clock.now());
        if stored.status == Status::AwaitingConfirmation.as_str() && !history.latest.is_empty() {
            Newest::of(runtime, conversation).offer(&history.latest, arrived_after, now).await?;
        }
        let (runtime, conversation) = (runtime.clone(), conversation.to_owned());
        Ok(Request { runtime, conversation, history, turns: self.0.clone(), arrived_after })
    }
}

impl Request {
    /// What to say. It is empty if the request was superseded, or the agent is silent.
    pub async fn answer(self) -> Result<String> {
        let turn = self.turns.take(self.runtime.parts(), &digest([&self.conversation])).await?;
        let past = self.past().await?;
        if self.history.latest.is_empty() {
            return Ok(if past.is_empty() { self.greeting() } else { past.news(&self.history) });
        }
        let mut message = match past.read(&self.history) {
            Reading::Retry(index) => return self.repeat(past, index).await,
            Reading::New(message) => message,
        };
        message.early |= past.last_turn_ended > self.arrived_after;
        if past.awaits_confirmation() && !message.early && !self.settles().await? {
            return Ok(String::new());
        }
        let id = message.id.clone().unwrap_or_default();
        self.send(message, turn).await?;
        let past = self.past().await?;
        Ok(past.answer(past.index_of(&id).ok_or(RuntimeError::Interrupted)?, &self.history))
    }

    /// If the first request's node died in its turn, the answer is whole only once another has finished that turn.
    async fn repeat(&self, mut past: Past, index: usize) -> Result<String> {
        while past.is_answering(index) {
            self.runtime.parts().clock.sleep(LISTEN_EVERY).await;
            past = self.past().await?;
        }
        Ok(past.answer(index, &self.history))
    }

    async fn past(&self) -> Result<Past> {
        Ok(Past::of(self.runtime.trace(&self.conversation, 0).await?))
    }

    fn greeting(&self) -> String {
        let own = self.runtime.live().project.settings.phrases.get(Phrase::Greeting.key()).cloned();
        own.unwrap_or_else(|| Phrase::Greeting.text(Language::English).to_owned())
    }

    async fn settles(&self) -> Result<bool> {
        let (newest, clock) = (Newest::of(&self.runtime, &self.conversation), &self.runtime.parts().clock);
        let settled_at = clock.now() + SETTLES_FOR;
        loop {
            let is_over = clock.now() >= settled_at;
            match newest.differs_from(&self.history.latest).await? {
                true => return Ok(false),
                false if is_over => return Ok(true),
                false => clock.sleep(LISTEN_EVERY).await,
            }
        }
    }

    /// The turn outlives a cancelled request, and the next request must wait for it all the same.
    async fn send(&self, message: Message, turn: Held) -> Result<()> {
        let (runtime, conversation) = (self.runtime.clone(), self.conversation.clone());
        let sending = async move {
            let sent = runtime.send(&conversation, message).await;
            drop(turn);
            sent.map(drop)
        };
        tokio::spawn(sending.in_current_span()).await.unwrap_or(Err(RuntimeError::Interrupted))
    }
}
