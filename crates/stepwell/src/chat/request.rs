//! What a typed line asks for.

use anyhow::{Result, anyhow, bail};
use serde_json::json;
use stepwell_engine::{Input, Message};
use stepwell_server::limits;

pub const HELP: &str = "\
Write as the customer. To press a button, type its label.
  /approve, /reject    decide the call that has waited longest for staff
  /staff TEXT          write as staff, which takes the conversation over
  /handback            give the conversation back to the agent
  /event NAME [JSON]   send an outside event
  /trace               tell why each step was taken
  /quit                leave
To begin a message with a slash, type two.";

pub enum Request {
    Nothing,
    Input(Box<Input>),
    Decide { approved: bool },
    Trace,
    Help,
    Quit,
}

pub fn parse(line: &str) -> Result<Request> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let input = match first_word(line) {
        ("", _) => return Ok(Request::Nothing),
        ("/approve", _) => return Ok(Request::Decide { approved: true }),
        ("/reject", _) => return Ok(Request::Decide { approved: false }),
        ("/trace", _) => return Ok(Request::Trace),
        ("/help", _) => return Ok(Request::Help),
        ("/quit" | "/exit", _) => return Ok(Request::Quit),
        ("/handback", _) => Input::HandBack,
        ("/staff", text) => limits::text("TEXT", text).map(|()| Input::Staff { text: text.to_owned() })?,
        ("/event", rest) => event(rest)?,
        (word, _) if word.starts_with('/') && !word.starts_with("//") => bail!("There is no such command.\n{HELP}"),
        _ => message(line.strip_prefix('/').unwrap_or(line))?,
    };
    Ok(Request::Input(Box::new(input)))
}

fn message(text: &str) -> Result<Input> {
    limits::message(text, &[])?;
    Ok(Input::Message(Message { text: text.to_owned(), ..Message::default() }))
}

fn event(words: &str) -> Result<Input> {
    let (name, data) = match first_word(words) {
        (name, "") => (name, json!({})),
        (name, data) => (name, serde_json::from_str(data).map_err(|error| anyhow!("The data is not JSON: {error}."))?),
    };
    limits::name("NAME", name)?;
    limits::nesting("JSON", [&data])?;
    Ok(Input::Signal { name: name.to_owned(), data })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
