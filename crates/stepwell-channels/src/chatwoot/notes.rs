//! What is remembered of a conversation's other half, in Chatwoot.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use stepwell_runtime::Runtime;

use crate::{Result, text::digest};

/// How far Chatwoot's clock may be ahead of this one, in seconds.
const CLOCKS_DIFFER: f64 = 5.0;

/// Chatwoot's status of a conversation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// The bot's.
    #[default]
    Pending,
    Resolved,
    /// Staff's, snoozed or not.
    #[serde(other)]
    Open,
}

/// Times are seconds since 1970.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Desk {
    pub stage: Stage,
    /// When it was last known to be at this stage, and when first.
    pub as_of: f64,
    pub since: f64,
    pub has_buttons: bool,
    /// A webhook that calls it pending before this time was made before the bot opened it.
    #[serde(skip)]
    pub open_until: f64,
}

/// The bot has opened a conversation that was pending `since` then.
#[derive(Serialize, Deserialize)]
struct Opened {
    since: f64,
    at: f64,
}

/// The last reply with choices that Chatwoot has taken.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Question {
    pub seq: u64,
    /// Chatwoot's id for it.
    pub message: u64,
}

pub(super) struct Notes<'a> {
    runtime: &'a Runtime,
    conversation: &'a str,
}

impl<'a> Notes<'a> {
    pub fn of(runtime: &'a Runtime, conversation: &'a str) -> Self {
        Self { runtime, conversation }
    }

    pub fn now(&self) -> f64 {
        self.runtime.parts().clock.now().as_duration().as_secs_f64()
    }

    /// What webhooks have said, unless none has yet shown that the bot opened the conversation.
    pub async fn desk(&self) -> Result<Desk> {
        let (desk, opened): (Desk, Option<Opened>) = (self.get("desk").await?, self.get("opened").await?);
        Ok(match opened.filter(|opened| desk.stage == Stage::Pending && desk.since == opened.since) {
            Some(opened) => Desk { stage: Stage::Open, open_until: opened.at + CLOCKS_DIFFER, ..desk },
            None => desk,
        })
    }

    pub async fn set_desk(&self, desk: &Desk) -> Result<()> {
        self.set("desk", desk).await
    }

    /// Without this, a lost webhook would hide that the conversation ever left the bot, and so its return too.
    pub async fn mark_opened(&self, before: &Desk) -> Result<()> {
        self.set("opened", Opened { since: before.since, at: self.now() }).await
    }

    pub async fn question(&self) -> Result<Question> {
        self.get("question").await
    }

    pub async fn set_question(&self, question: &Question) -> Result<()> {
        self.set("question", question).await
    }

    pub async fn has_seen(&self, message: u64) -> Result<bool> {
        self.get(&format!("seen {message}")).await
    }

    pub async fn mark_seen(&self, message: u64) -> Result<()> {
        self.set(&format!("seen {message}"), true).await
    }

    /// Whether staff wrote this in Chatwoot, and not in the console.
    pub async fn was_said_there(&self, text: &str) -> Result<bool> {
        self.get(&format!("said {}", digest([text]))).await
    }

    pub async fn mark_said_there(&self, text: &str) -> Result<()> {
        self.set(&format!("said {}", digest([text])), true).await
    }

    async fn get<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let note = self.runtime.parts().store.channel_note(self.conversation, name).await?;
        Ok(note.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    async fn set(&self, name: &str, value: impl Serialize) -> Result<()> {
        let json = serde_json::json!(value).to_string();
        Ok(self.runtime.parts().store.set_channel_note(self.conversation, name, json).await?)
    }
}
