//! What a webhook of Chatwoot's says.

use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_engine::{Message, Values};

use super::{CHANNEL, notes::Stage};

/// The kinds of inbox that show an `input_select` as buttons.
const WITH_BUTTONS: [&str; 4] = ["Channel::WebWidget", "Channel::Whatsapp", "Channel::Telegram", "Channel::Line"];

pub(super) struct Webhook {
    /// Its id in Stepwell.
    pub conversation: String,
    /// Only Chatwoot's own numbers: a visitor can set every other attribute of a contact.
    pub customer: Values,
    pub stage: Stage,
    /// When the conversation was at that stage, in seconds since 1970.
    pub as_of: Option<f64>,
    pub has_buttons: bool,
    pub happening: Happening,
}

/// An `id` is Chatwoot's for the message or, for a button, for the message that it belongs to.
pub(super) enum Happening {
    Customer { id: u64, message: Message },
    Staff { id: u64, text: String },
    Other,
}

impl Webhook {
    /// None if it is not about a conversation.
    pub fn read(payload: &Value, longest: usize) -> Option<Self> {
        let event = payload["event"].as_str()?;
        let conversation = if event.starts_with("conversation_") { payload } else { &payload["conversation"] };
        let account =
            [&payload["account"]["id"], &conversation["account_id"], &conversation["messages"][0]["account_id"]];
        let (account, number) = (account.into_iter().find_map(Value::as_u64)?, conversation["id"].as_u64()?);
        let (inbox, contact) = (conversation["inbox_id"].as_u64(), conversation["meta"]["sender"]["id"].as_u64());
        let known = json!({"account": account, "conversation": number, "inbox": inbox, "contact": contact});
        Some(Self {
            conversation: format!("{CHANNEL}:{account}:{number}"),
            customer: Values::from_iter([(CHANNEL.to_owned(), known)]),
            stage: Stage::deserialize(&conversation["status"]).ok()?,
            as_of: conversation["updated_at"].as_f64(),
            has_buttons: conversation["channel"].as_str().is_some_and(|inbox| WITH_BUTTONS.contains(&inbox)),
            happening: happening(event, payload, longest).unwrap_or(Happening::Other),
        })
    }
}

/// Chatwoot's account and conversation in one of Stepwell's ids.
pub(super) fn numbers_in(conversation: &str) -> Option<(u64, u64)> {
    let (account, number) = conversation.strip_prefix(CHANNEL)?.strip_prefix(':')?.split_once(':')?;
    Some((account.parse().ok()?, number.parse().ok()?))
}

fn happening(event: &str, message: &Value, longest: usize) -> Option<Happening> {
    let id = message["id"].as_u64().filter(|_| message["private"] != true)?;
    let text = |value: &Value| value.as_str().unwrap_or_default().trim().chars().take(longest).collect::<String>();
    let from_customer = |name: String, text: String, attachments: Vec<Value>| {
        let is_empty = text.is_empty() && attachments.is_empty();
        let message = Message { id: Some(name), text, attachments, ..Message::default() };
        (!is_empty).then_some(Happening::Customer { id, message })
    };
    match (event, message["message_type"].as_str()?) {
        ("message_created", "incoming") => {
            let attachments = message["attachments"].as_array().into_iter().flatten().map(attachment).collect();
            from_customer(format!("{CHANNEL}:{id}"), text(&message["content"]), attachments)
        }
        ("message_updated", _) if message["content_type"] == "input_select" => {
            let pressed = &message["content_attributes"]["submitted_values"][0]["value"];
            from_customer(format!("{CHANNEL}:{id}:choice"), text(pressed), Vec::new())
        }
        ("message_created", "outgoing") if is_from_staff(message) => {
            let text = Some(text(&message["content"])).filter(|text| !text.is_empty());
            Some(Happening::Staff { id, text: text.unwrap_or_else(|| "(an attachment)".to_owned()) })
        }
        _ => None,
    }
}

/// Not the bot's own, nor an automation's or a campaign's. An echo is what staff wrote in the network's own app.
fn is_from_staff(message: &Value) -> bool {
    let is_campaign = !message["additional_attributes"]["campaign_id"].is_null();
    (message["sender"]["type"] == "user" && !is_campaign) || message["content_attributes"]["external_echo"] == true
}

fn attachment(file: &Value) -> Value {
    json!({"type": file["file_type"].as_str(), "url": file["data_url"].as_str(), "size": file["file_size"].as_u64()})
}
