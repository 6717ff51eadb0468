//! What the customer writes.

use axum::{extract::State, response::Response};
use serde::Deserialize;
use serde_json::Value;
use stepwell_engine::{Input, Message};
use utoipa::ToSchema;

use super::turn::{Turn, take};
use crate::{
    extract::{Body, Id, RespondAsync},
    limits,
    problem::{Problem, Result},
    server::App,
};

#[derive(Deserialize, ToSchema)]
pub(super) struct NewMessage {
    /// It may be empty only if something is attached.
    #[schema(max_length = 20_000)]
    text: Option<String>,
    /// The label of a button that the customer pressed, in place of `text`.
    choice: Option<String>,
    /// Your own id for the message. Sent again, it gets the first answer and does nothing more.
    #[schema(min_length = 1, max_length = 256)]
    id: Option<String>,
    #[schema(max_items = 20)]
    attachments: Option<Vec<Value>>,
}

impl NewMessage {
    fn checked(self) -> Result<Message> {
        let text = match (self.text, self.choice) {
            (Some(text), Some(choice)) if !text.is_empty() && text != choice => {
                return Err(Problem::invalid("A message has either `text` or `choice`. Leave one out."));
            }
            (text, choice) => choice.or(text).unwrap_or_default(),
        };
        let attachments = self.attachments.unwrap_or_default();
        limits::message(&text, &attachments)?;
        self.id.iter().try_for_each(|id| limits::name("id", id))?;
        Ok(Message { id: self.id, text, attachments, ..Message::default() })
    }
}

/// Send a message from the customer.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/messages", operation_id = "send_message",
    params(("id" = String, Path), ("Prefer" = Option<String>, Header, description = "`respond-async` answers at once.")),
    request_body = NewMessage, responses(Turn)
)]
pub(super) async fn send(
    State(app): State<App>,
    Id(id): Id,
    prefer: RespondAsync,
    Body(message): Body<NewMessage>,
) -> Result<Response> {
    take(&app, &id, Input::Message(message.checked()?), prefer).await
}
