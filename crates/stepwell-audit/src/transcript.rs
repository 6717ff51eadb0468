//! One line of a file: a conversation in OpenAI's chat format.

use std::collections::VecDeque;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde_json::Value;
use stepwell_engine::Values;

#[derive(Debug)]
pub struct Transcript {
    /// The line's `id`, or else its number.
    pub(crate) id: Value,
    pub(crate) line: usize,
    pub(crate) customer: Values,
    pub(crate) channel: String,
    pub(crate) now: Option<Timestamp>,
    pub(crate) entries: Vec<Entry>,
}

#[derive(Debug)]
pub(crate) enum Entry {
    Customer(String),
    Agent(String),
    Call(RecordedCall),
}

#[derive(Debug)]
pub(crate) struct RecordedCall {
    pub message_index: usize,
    pub tool: String,
    /// `None` if they are not a JSON object.
    pub args: Option<Values>,
    pub result: Option<Value>,
}

impl Transcript {
    /// Reads the line with this number, unless it is blank. The error says what is wrong with it.
    pub fn parse(line: usize, bytes: &[u8], zone: &TimeZone) -> Result<Option<Self>, String> {
        let text = str::from_utf8(bytes).map_err(|_| "It is not UTF-8 text. Save the file again as UTF-8.")?;
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Ok(None);
        }
        let value: Value = serde_json::from_str(text).map_err(|error| {
            format!("It is not JSON from column {} on. Put each conversation on one line.", error.column())
        })?;
        let field = |name: &str| value.get(name).filter(|field| !field.is_null());
        let messages = field("messages").unwrap_or(&value).as_array();
        let messages = messages.ok_or("It has no messages. Write a list of them, or an object with `messages`.")?;
        let customer = field("customer").map(|given| given.as_object().cloned().ok_or("`customer` must be an object."));
        Ok(Some(Self {
            id: field("id").cloned().unwrap_or_else(|| line.into()),
            line,
            customer: customer.transpose()?.unwrap_or_default(),
            channel: field("channel").and_then(Value::as_str).unwrap_or("web").to_owned(),
            now: field("now").map(|now| read_time(&text_of(now), zone)).transpose()?,
            entries: entries(messages)?,
        }))
    }
}

/// A time without a zone is in `zone`.
pub fn read_time(text: &str, zone: &TimeZone) -> Result<Timestamp, String> {
    let local = |_| zone.to_timestamp(text.parse::<DateTime>()?);
    text.parse().or_else(local).map_err(|_| format!("{text} is not a time. Write one like 2027-03-01T09:30:00Z."))
}

fn entries(messages: &[Value]) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    // The calls of the latest message that has any, by their place among the entries, until each has its result.
    let mut waiting = VecDeque::new();
    for (index, message) in messages.iter().enumerate() {
        let text = text_of(&message["content"]);
        match message["role"].as_str() {
            Some("system" | "developer") => {}
            Some("user") => entries.push(Entry::Customer(text)),
            Some("assistant") => {
                entries.extend((!text.is_empty()).then_some(Entry::Agent(text)));
                let calls = calls_of(index, message)?;
                if !calls.is_empty() {
                    waiting = calls.iter().enumerate().map(|(nth, (id, _))| (entries.len() + nth, *id)).collect();
                }
                entries.extend(calls.into_iter().map(|(_, call)| Entry::Call(call)));
            }
            Some("tool" | "function") => {
                // Ids may repeat or be missing, so they only choose among calls that were made together.
                let first = waiting.iter().position(|(_, id)| **id == message["tool_call_id"]).unwrap_or(0);
                if let Some(Entry::Call(call)) = waiting.remove(first).and_then(|(at, _)| entries.get_mut(at)) {
                    call.result = Some(result_of(&message["content"], text));
                }
            }
            _ => return Err(format!("Message {index} needs a role: system, user, assistant or tool.")),
        }
    }
    Ok(entries)
}

/// Each call with its id.
fn calls_of(message_index: usize, message: &Value) -> Result<Vec<(&Value, RecordedCall)>, String> {
    let calls = match (&message["tool_calls"], &message["function_call"]) {
        (Value::Array(calls), _) => calls.as_slice(),
        (Value::Null, Value::Null) => &[],
        (Value::Null, call) => std::slice::from_ref(call),
        _ => return Err(format!("The `tool_calls` of message {message_index} must be a list.")),
    };
    let read = |call| {
        let function = Value::get(call, "function").unwrap_or(call);
        let tool = function["name"].as_str().ok_or(format!("A call in message {message_index} has no name."))?;
        let args = match &function["arguments"] {
            Value::Null => Some(Values::new()),
            Value::String(text) if text.trim().is_empty() => Some(Values::new()),
            Value::String(text) => serde_json::from_str(text).ok(),
            other => other.as_object().cloned(),
        };
        Ok((&call["id"], RecordedCall { message_index, tool: tool.to_owned(), args, result: None }))
    };
    calls.iter().map(read).collect()
}

/// Text, or the text of a list of content parts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part.get("text").unwrap_or(part).as_str()).collect::<Vec<_>>().join("\n")
        }
        other => other.to_string(),
    }
}

fn result_of(content: &Value, text: String) -> Value {
    let is_parts = |parts: &Vec<Value>| !parts.is_empty() && parts.iter().all(|part| part["type"] == "text");
    if content.is_string() || content.as_array().is_some_and(is_parts) {
        serde_json::from_str(&text).unwrap_or(Value::String(text))
    } else {
        content.clone()
    }
}
