//! Counting and logging what conversations commit. Previews and tests commit elsewhere, so they do not count.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    sync::{Mutex, PoisonError},
};

use jiff::Timestamp;
use lru::LruCache;
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::Registry,
};
use stepwell_engine::{Event, Finding, Record, Usage};

use super::metrics::{CountBy, add, durations};

const UNFINISHED_KEPT: NonZeroUsize = NonZeroUsize::MIN.saturating_add(49_999);
/// A model's name may come from its provider's answer.
const MOST_MODELS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Model {
    role: &'static str,
    model: String,
}

pub(crate) struct Turns {
    ended: CountBy,
    seconds: Histogram,
    model_calls: Family<Model, Counter>,
    input_tokens: Family<Model, Counter>,
    cached_tokens: Family<Model, Counter>,
    output_tokens: Family<Model, Counter>,
    model_failures: Counter,
    tool_calls: CountBy,
    escalations: Counter,
    models: Mutex<HashSet<String>>,
    /// When the customer wrote, in each turn that has committed and not ended.
    unfinished: Mutex<LruCache<String, Timestamp>>,
}

impl Turns {
    pub(super) fn new(registry: &mut Registry) -> Self {
        Self {
            ended: add(registry, "turns", "Turns that ended", Family::default()),
            seconds: add(registry, "turn_duration_seconds", "From a message to its stored answer", durations()),
            model_calls: add(registry, "model_calls", "Calls that a model answered", Family::default()),
            input_tokens: add(registry, "model_input_tokens", "Tokens read, cached ones included", Family::default()),
            cached_tokens: add(registry, "model_cached_tokens", "Tokens read from a cache", Family::default()),
            output_tokens: add(registry, "model_output_tokens", "Tokens written", Family::default()),
            model_failures: add(registry, "model_failures", "Times that no model answered usably", Counter::default()),
            tool_calls: add(registry, "tool_calls", "Calls of tools", Family::default()),
            escalations: add(registry, "escalations", "Handoffs to staff", Counter::default()),
            models: Mutex::default(),
            unfinished: Mutex::new(LruCache::sparse(UNFINISHED_KEPT)),
        }
    }

    pub fn observe(&self, conversation: &str, records: &[Record], now: Timestamp) {
        let unfinished = || self.unfinished.lock().unwrap_or_else(PoisonError::into_inner);
        let mut began = unfinished().pop(conversation);
        for record in records {
            if let Some((usage, by_checker)) = record.event.usage() {
                self.used(if by_checker { "checker" } else { "agent" }, usage);
            }
            match &record.event {
                Event::CustomerSaid(_) => began = began.or(Some(record.at)),
                Event::ModelFailed { .. } => _ = self.model_failures.inc(),
                Event::CallFinished { finding, .. } => {
                    self.tool_calls.get_or_create(&[("outcome", outcome(*finding))]).inc();
                }
                Event::Escalated(_) => {
                    self.escalations.inc();
                    tracing::info!(conversation, "a conversation was handed to staff");
                }
                Event::TurnEnded { status } => {
                    let (status, taken) = (status.as_str(), began.take().map(|began| now.duration_since(began)));
                    self.ended.get_or_create(&[("status", status)]).inc();
                    taken.inspect(|taken| self.seconds.observe(taken.as_secs_f64().max(0.0)));
                    tracing::info!(conversation, status, ms = taken.map(|it| it.as_millis() as i64), "a turn ended");
                }
                _ => {}
            }
        }
        if let Some(began) = began {
            unfinished().put(conversation.to_owned(), began);
        }
    }

    fn label_of<'a>(&self, model: &'a str) -> &'a str {
        let mut known = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        let has_place = known.contains(model) || (known.len() < MOST_MODELS && known.insert(model.to_owned()));
        if has_place { model } else { "other" }
    }

    fn used(&self, role: &'static str, usage: &Usage) {
        if usage.calls == 0 {
            return;
        }
        let model = Model { role, model: self.label_of(&usage.model).to_owned() };
        self.model_calls.get_or_create(&model).inc_by(usage.calls.into());
        self.input_tokens.get_or_create(&model).inc_by(usage.input_tokens);
        self.cached_tokens.get_or_create(&model).inc_by(usage.cached_tokens);
        self.output_tokens.get_or_create(&model).inc_by(usage.output_tokens);
    }
}

fn outcome(finding: Finding) -> &'static str {
    match finding {
        Finding::Success => "success",
        Finding::Empty => "empty",
        Finding::Several => "several",
        Finding::Accepted => "accepted",
        Finding::Failure => "failure",
        Finding::Unknown => "unknown",
    }
}
