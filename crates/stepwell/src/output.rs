//! Results go to standard output, and all else to standard error.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::OnceLock,
};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use stepwell_server::story::Kind;

static WRITE_ERROR: OnceLock<io::Error> = OnceLock::new();

pub fn line(text: impl Display) {
    if !is_closed()
        && let Err(error) = writeln!(io::stdout(), "{text}")
    {
        _ = WRITE_ERROR.set(error);
    }
}

/// One value on one line.
pub fn json(value: &impl Serialize) {
    line(serde_json::json!(value));
}

pub fn report(report: &(impl Serialize + Display), as_json: bool) {
    if as_json { json(report) } else { line(harmless(&report.to_string())) }
}

pub fn aside(text: impl Display) {
    let text = text.to_string();
    if !crate::logging::takes(&text) {
        _ = writeln!(io::stderr(), "{text}");
    }
}

pub fn is_closed() -> bool {
    WRITE_ERROR.get().is_some()
}

/// A reader that has seen enough, as `head` does, is no failure.
pub fn failure() -> Option<&'static io::Error> {
    WRITE_ERROR.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// `text` as standard output shows a sentence of this kind.
pub fn styled(kind: Kind, text: &str) -> String {
    let style = match kind {
        _ if !has_colour(&io::stdout()) => Style::new(),
        Kind::Customer => Style::new().bold(),
        Kind::Agent | Kind::Staff => Style::new(),
        Kind::Trouble | Kind::Handoff => AnsiColor::Yellow.on_default(),
        Kind::Step | Kind::Call | Kind::Checkpoint | Kind::Note | Kind::Detail => Style::new().dimmed(),
    };
    format!("{style}{}{style:#}", harmless(text))
}

/// `text` after `label`, with its further lines under its first, so that none can pass for another's.
pub fn labelled(label: &str, text: &str) -> String {
    let next_line = format!("\n{}", " ".repeat(label.chars().count()));
    format!("{label}{}", text.lines().collect::<Vec<_>>().join(&next_line))
}

/// What customers, models and tools write must not drive the terminal.
fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
