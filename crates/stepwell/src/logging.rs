//! The log on standard error, and a server's spans.

use std::{
    env,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use stepwell_net::secrets::redact;
use stepwell_server::Spans;
use tracing::Level;
use tracing_subscriber::{filter::filter_fn, fmt, prelude::*};

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// The spans are sent for as long as the result is kept.
pub fn start(is_server: bool) -> Option<Spans> {
    let is_json = is_server && env::var("STEPWELL_LOG_FORMAT").is_ok_and(|format| format.eq_ignore_ascii_case("json"));
    IS_JSON.store(is_json, Ordering::Relaxed);
    let asked = env::var("STEPWELL_LOG").ok().and_then(|level| level.parse().ok());
    let level = asked.unwrap_or(if is_json { Level::INFO } else { Level::WARN });
    // The lines of `trace` quote what a model reads.
    let level = if is_server { level.min(Level::DEBUG) } else { level };
    // Only Stepwell's own lines: a library's could hold an address with a secret in it.
    let own = filter_fn(move |it| it.is_event() && *it.level() <= level && it.target().starts_with("stepwell"));
    let lines = fmt::layer().with_writer(move || Redacted { is_server }).with_target(false).log_internal_errors(false);
    let lines = match is_json {
        true => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        false => lines.boxed(),
    };
    let spans = if is_server { Spans::from_environment() } else { Ok(None) };
    let exported = spans.iter().flatten().next().map(Spans::layer);
    let layers =
        [lines.with_filter(own.with_max_level_hint(level)).boxed()].into_iter().chain(exported.map(|it| it.boxed()));
    tracing_subscriber::registry().with(layers.collect::<Vec<_>>()).init();
    if is_server {
        // A panic's message may quote the text that caused it.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(ToString::to_string), "a task panicked");
        }));
    }
    spans.inspect_err(|cause| tracing::warn!("{cause}")).ok().flatten()
}

/// While the log is JSON, every line on standard error must be. Returns whether it took this one.
pub fn takes(line: &str) -> bool {
    let is_json = IS_JSON.load(Ordering::Relaxed);
    match line.split_once(": ") {
        _ if !is_json => {}
        Some(("error", text)) => tracing::error!("{text}"),
        Some(("warning", text)) => tracing::warn!("{text}"),
        _ if line.starts_with("error") => tracing::error!("{line}"),
        _ => tracing::info!("{line}"),
    }
    is_json
}

/// Standard error, less every known secret. It is given whole lines.
struct Redacted {
    is_server: bool,
}

impl Write for Redacted {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = redact(&String::from_utf8_lossy(line));
        let text = if self.is_server { without_quote(text, IS_JSON.load(Ordering::Relaxed)) } else { text };
        io::stderr().write_all(text.as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A model's service that refuses a request may quote the customer. Its words stay in the conversation's trace.
fn without_quote(line: String, is_json: bool) -> String {
    let Some((before, quote)) = line.split_once(" It said: ") else { return line };
    let mut is_escaped = false;
    let ends_string = |c: char| {
        let ends = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    };
    let rest = quote.find(ends_string).filter(|_| is_json).map_or("\n", |end| &quote[end..]);
    format!("{before}{rest}")
}

#[test]
fn a_quote_is_cut_and_json_stays_whole() {
    let line = r#"{"error":"Refused. It said: \"hi\", \\","conversation":"c"}"#;
    assert_eq!(without_quote(line.into(), true), r#"{"error":"Refused.","conversation":"c"}"#);
    assert_eq!(without_quote("Refused. It said: \"hi\"\n".into(), false), "Refused.\n");
}
