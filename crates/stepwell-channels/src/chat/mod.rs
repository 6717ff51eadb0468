//! Being the "model" of a client that resends its whole history, retries, and asks before its user has finished.

mod history;
mod past;
mod place;

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use stepwell_engine::{Message, Values};
use stepwell_runtime::{Runtime, RuntimeError};
use stepwell_words::{Language, Phrase};
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

pub use history::{ChatMessage, History, Utterance};
use past::{Past, Reading};

use crate::{Result, lines::Lines, open_once, text::digest};

/// How long an answer to a confirmation waits for its speaker to go on.
const SETTLES_FOR: Duration = Duration::from_secs(1);

/// The requests that are being answered.
#[derive(Default)]
pub struct Chats(Lines<Line>);

#[derive(Default)]
struct Line {
    /// Requests take turns, so that each finds all earlier ones in the trace.
    turn: Arc<Mutex<()>>,
    turns_ended: AtomicU64,
    /// The request with the fullest version of what the user is saying, while it lasts.
    newest: watch::Sender<Option<(Utterance, Weak<History>)>>,
}

/// A request that has arrived. Dropping it, or the future of its answer, cancels it.
pub struct Request {
    runtime: Runtime,
    conversation: String,
    history: Arc<History>,
    line: Arc<Line>,
    turns_ended_before: u64,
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
    pub fn receive(&self, runtime: &Runtime, conversation: &str, history: History) -> Request {
        let (line, history) = (self.0.of(conversation), Arc::new(history));
        line.newest.send_if_modified(|newest| {
            let is_overtaken = |(fuller, request): &(Utterance, Weak<History>)| {
                request.strong_count() > 0 && history.latest.is_start_of(fuller)
            };
            let is_newest = !history.latest.is_empty() && !newest.as_ref().is_some_and(is_overtaken);
            if is_newest {
                *newest = Some((history.latest.clone(), Arc::downgrade(&history)));
            }
            is_newest
        });
        let turns_ended_before = line.turns_ended.load(Ordering::SeqCst);
        Request { runtime: runtime.clone(), conversation: conversation.to_owned(), history, line, turns_ended_before }
    }
}

impl Request {
    /// What to say. It is empty if the request was superseded, or the agent is silent.
    pub async fn answer(self) -> Result<String> {
        let turn = self.line.turn.clone().lock_owned().await;
        let past = self.past().await?;
        if self.history.latest.is_empty() {
            return Ok(if past.is_empty() { self.greeting() } else { past.news(&self.history) });
        }
        let mut message = match past.read(&self.history) {
            Reading::Retry(index) => return Ok(past.answer(index, &self.history)),
            Reading::New(message) => message,
        };
        message.early |= self.line.turns_ended.load(Ordering::SeqCst) > self.turns_ended_before;
        if past.awaits_confirmation() && !message.early && !self.settles().await {
            return Ok(String::new());
        }
        let id = message.id.clone().unwrap_or_default();
        self.send(message, turn).await?;
        let past = self.past().await?;
        Ok(past.answer(past.index_of(&id).ok_or(RuntimeError::Interrupted)?, &self.history))
    }

    async fn past(&self) -> Result<Past> {
        Ok(Past::of(self.runtime.trace(&self.conversation, 0).await?))
    }

    fn greeting(&self) -> String {
        let own = self.runtime.live().project.settings.phrases.get(Phrase::Greeting.key()).cloned();
        own.unwrap_or_else(|| Phrase::Greeting.text(Language::English).to_owned())
    }

    async fn settles(&self) -> bool {
        let mut newest = self.line.newest.subscribe();
        let superseded =
            newest.wait_for(|newest| newest.as_ref().is_some_and(|(said, _)| *said != self.history.latest));
        tokio::select! {
            biased;
            _ = superseded => false,
            () = self.runtime.parts().clock.sleep(SETTLES_FOR) => true,
        }
    }

    /// The turn outlives a cancelled request, and the next request must wait for it all the same.
    async fn send(&self, message: Message, turn: OwnedMutexGuard<()>) -> Result<()> {
        let (runtime, conversation, line) = (self.runtime.clone(), self.conversation.clone(), self.line.clone());
        let sending = tokio::spawn(async move {
            let sent = runtime.send(&conversation, message).await;
            line.turns_ended.fetch_add(1, Ordering::SeqCst);
            drop(turn);
            sent.map(drop)
        });
        sending.await.unwrap_or(Err(RuntimeError::Interrupted))
    }
}
