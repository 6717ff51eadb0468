//! Translates between conversations and other systems. It decides nothing about a conversation, and serves no HTTP.
//!
//! [`chat`] finds what is new in a resent history, [`chatwoot`] takes a helpdesk's webhooks, and the [`courier`] sends
//! what was committed to webhooks and to Chatwoot.

pub mod chat;
pub mod chatwoot;
pub mod courier;
pub mod nodes;
mod text;
mod webhooks;

use stepwell_engine::Values;
use stepwell_runtime::{Runtime, RuntimeError};

type Result<T> = std::result::Result<T, RuntimeError>;

/// Opens the conversation unless it exists, in which case it keeps its customer and channel.
async fn open_once(runtime: &Runtime, id: &str, customer: &Values, channel: &str) -> Result<()> {
    if runtime.parts().store.conversation(id).await?.is_some() {
        return Ok(());
    }
    match runtime.open(Some(id.to_owned()), customer.clone(), channel.to_owned()).await {
        Ok(_) | Err(RuntimeError::Exists(_)) => Ok(()),
        Err(error) => Err(error),
    }
}
