//! Which conversation a chat request belongs to, and who its customer is.

use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use stepwell_engine::Values;

use crate::{
    limits,
    problem::{Problem, Result},
};

pub(super) const CONVERSATION: &str = "x-conversation-id";
/// What a template or a script leaves where it had no value. Every caller would share that conversation.
const UNFILLED: [&str; 4] = ["{{", "}}", "${", "%7b%7b"];
const NO_VALUE: [&str; 4] = ["undefined", "null", "none", "[object object]"];

/// The places in a body where platforms can name a conversation.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Names {
    call: Value,
    conversation_id: Value,
    metadata: Value,
    elevenlabs_extra_body: Value,
}

impl Names {
    pub fn conversation(&self, headers: &HeaderMap) -> Result<String> {
        let header = Value::from(header(headers, CONVERSATION)?);
        let places = [
            &header,
            &self.call["id"],
            &self.conversation_id,
            &self.metadata["conversation_id"],
            &self.elevenlabs_extra_body["conversation_id"],
        ];
        let name = places.into_iter().find_map(|place| match place {
            Value::String(name) if !name.trim().is_empty() => Some(name.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        });
        let name = name.ok_or_else(|| {
            bad("This request names no conversation, and two customers can have the same history. \
                 Send an id for each call or chat in the header `X-Conversation-Id`, or as `conversation_id` in the body.")
        })?;
        let lower = name.to_lowercase();
        if UNFILLED.iter().any(|mark| lower.contains(mark)) || NO_VALUE.contains(&lower.as_str()) {
            return Err(bad("The conversation's id is a placeholder that was not filled in, so every caller would \
                            share one conversation. Check the variable's name on your platform."));
        }
        Ok(name)
    }
}

/// Never from the body, parts of which a platform fills from the caller's browser or phone number.
pub(super) fn customer(headers: &HeaderMap) -> Result<Values> {
    let json = header(headers, "x-stepwell-customer")?.unwrap_or("{}");
    let customer: Values = serde_json::from_str(json)
        .map_err(|_| bad(r#"`X-Stepwell-Customer` must be a JSON object, such as {"id": "c-42"}."#))?;
    limits::nesting("customer", customer.values())?;
    if customer.values().filter_map(Value::as_str).any(|text| text.contains("{{")) {
        return Err(bad(
            "`X-Stepwell-Customer` holds a placeholder that was not filled in. Check the variable's name.",
        ));
    }
    Ok(customer)
}

pub(super) fn channel(headers: &HeaderMap) -> Result<&str> {
    let channel = header(headers, "x-stepwell-channel")?.unwrap_or("voice");
    limits::name("channel", channel)?;
    Ok(channel)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>> {
    let value = headers.get(name).filter(|value| !value.is_empty()).map(|value| str::from_utf8(value.as_bytes()));
    value.transpose().map_err(|_| bad(&format!("The header `{name}` must be in UTF-8.")))
}

fn bad(detail: &str) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, detail)
}
