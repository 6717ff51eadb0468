//! The OpenAI-compatible endpoint, Chatwoot and outgoing webhooks.

mod caller;
mod completions;

use stepwell_channels::chat::Chats;
use utoipa_axum::routes;

use super::Table;
use crate::access::{CONVERSE, READ_OR_CONVERSE};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    chats: Chats,
}

pub(super) fn table() -> Table {
    vec![(CONVERSE, routes!(completions::complete)), (READ_OR_CONVERSE, routes!(completions::models))]
}
