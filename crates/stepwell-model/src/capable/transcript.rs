//! The conversation, within a budget.

use std::borrow::Cow;

use stepwell_engine::{Line, Speaker};

use super::{data, line};
use crate::provider::{Request, Role};
use crate::text::cut;

/// In bytes.
const ONE_MESSAGE: usize = 8_000;
const FOR_AGENT: usize = 12_000;
const FOR_CHECKER: usize = 24_000;

/// Adds the messages as chat turns that end with the customer's latest. What followed it goes in the situation.
pub(super) fn add_turns(request: &mut Request, messages: &[Line]) {
    let heard = messages.iter().rposition(|message| message.speaker == Speaker::Customer).map_or(0, |last| last + 1);
    let (dialogue, since) = messages.split_at(heard);
    let dialogue = recent(dialogue, FOR_AGENT);
    // Providers want the user's turn first.
    if dialogue.first().is_none_or(|message| message.speaker != Speaker::Customer) {
        request.push(Role::User, "(no message)");
    }
    for message in dialogue {
        match message.speaker {
            Speaker::Customer => request.push(Role::User, words(message)),
            Speaker::Agent => request.push(Role::Assistant, words(message)),
            Speaker::Staff => request.push(Role::Assistant, format!("(from staff) {}", words(message))),
        }
    }
    // A mark inside the customer's turn could be typed by the customer.
    let files: usize = dialogue.iter().map(|message| message.attachments).sum();
    if let Some(latest) = dialogue.last().filter(|_| files > 0) {
        let counts = format!("{files}, of them {} with their latest message", latest.attachments);
        line(&mut request.situation, &["Files attached by the customer: ", &counts]);
    }
    for message in recent(since, FOR_AGENT) {
        line(&mut request.situation, &["Already sent since their latest message: ", &quoted(message)]);
    }
}

/// Writes one quoted line for each message, for a model that judges the conversation and takes no part in it.
pub(super) fn write_quoted(text: &mut String, messages: &[Line]) {
    for message in recent(messages, FOR_CHECKER) {
        let speaker = match message.speaker {
            Speaker::Customer => "customer",
            Speaker::Agent => "agent",
            Speaker::Staff => "staff",
        };
        let files = Some(message.attachments).filter(|count| *count > 0).map(|count| format!(" ({count} attached)"));
        line(text, &[speaker, &files.unwrap_or_default(), ": ", &quoted(message)]);
    }
}

fn recent(messages: &[Line], budget: usize) -> &[Line] {
    let mut total = 0;
    let first_left_out = messages.iter().rposition(|message| {
        total += message.text.len().min(ONE_MESSAGE);
        total > budget
    });
    &messages[first_left_out.map_or(0, |index| index + 1)..]
}

/// Providers reject an empty turn.
fn words(message: &Line) -> Cow<'_, str> {
    if message.text.trim().is_empty() { "(no text)".into() } else { cut(&message.text, ONE_MESSAGE) }
}

fn quoted(message: &Line) -> String {
    data::quoted(&message.text, ONE_MESSAGE)
}
