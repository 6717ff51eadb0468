//! The OpenAI-compatible endpoint, Chatwoot and outgoing webhooks.

mod caller;
mod chatwoot;
mod completions;
mod deliveries;

use std::io;

use stepwell_channels::{chat::Chats, chatwoot::Bot, courier::Courier};
use utoipa_axum::routes;

use super::Table;
use crate::{
    access::{ADMINISTER, Access, CONVERSE, READ, READ_OR_CONVERSE},
    server::App,
};

/// What these routes keep between requests.
#[derive(Default)]
pub(crate) struct Kept {
    chats: Chats,
    chatwoot: Bot,
}

pub(super) fn table() -> Table {
    vec![
        (CONVERSE, || routes!(completions::complete)),
        (READ_OR_CONVERSE, || routes!(completions::models)),
        (Access::Anyone, || routes!(chatwoot::receive)),
        (READ, || routes!(deliveries::list)),
        (ADMINISTER, || routes!(deliveries::retry)),
    ]
}

/// Delivers what is committed from now on, until the server stops.
pub(crate) async fn start_delivering(app: &App) -> io::Result<()> {
    let (courier, stopped) = (Courier::new(app.runtime.clone()).await.map_err(io::Error::other)?, app.stopped());
    tokio::spawn(async {
        tokio::select! {
            () = courier.run() => {}
            () = stopped => {}
        }
    });
    Ok(())
}
