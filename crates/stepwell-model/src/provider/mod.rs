//! Remote models. Each wire format has a file; waiting and trying again is all in `retry`.

mod anthropic;
mod endpoint;
mod gemini;
mod openai;
mod request;
mod retry;

use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use stepwell_engine::Usage;
use stepwell_lang::ModelSettings;
use tokio::{sync::Semaphore, time::Instant};

pub(crate) use request::{Request, Role};

use crate::ModelError;
use endpoint::Endpoint;
use retry::Failure;

const DEFAULT_RETRIES: u32 = 2;
/// Each holds a connection, with about 30 KB and a file descriptor. Others wait their turn, before their timeout runs.
const CALLS_AT_ONCE: usize = 4_096;
/// Enough of a rejected answer for the model to recognise it.
const QUOTED_BYTES: usize = 2_000;

/// How one provider writes requests and answers.
pub(crate) struct Wire {
    pub default_url: &'static str,
    /// The path's segments after `base`, which are the base URL's own.
    path: fn(base: &[&str], model: &str) -> Vec<String>,
    /// The header that carries the key, and what stands before the key in it.
    key_header: (&'static str, &'static str),
    headers: &'static [(&'static str, &'static str)],
    body: fn(&Request, &Endpoint) -> Value,
    /// The tokens that an answer cost, even if it is of no use.
    usage: fn(&Value) -> Usage,
    text: fn(&Value) -> Result<String, Stop>,
}

pub(crate) use {anthropic::ANTHROPIC, gemini::GEMINI, openai::OLLAMA, openai::OPENAI};

/// Why a well-formed response holds no answer.
enum Stop {
    CutOff,
    Refused,
    /// The response is not in this provider's format.
    Foreign,
}

pub(crate) struct Client {
    wire: &'static Wire,
    settings: ModelSettings,
    /// Covers every try of one question.
    timeout: Duration,
    endpoint: OnceLock<Result<Endpoint, ModelError>>,
    places: Semaphore,
}

impl Client {
    /// Reads no secret and connects nowhere until the first question.
    pub fn new(wire: &'static Wire, settings: ModelSettings, timeout: Duration) -> Self {
        Self { wire, settings, timeout, endpoint: OnceLock::new(), places: Semaphore::new(CALLS_AT_ONCE) }
    }

    /// Calls the model, with retries. An answer that `read` rejects is asked for once more, with `read`'s reason.
    ///
    /// `request` is made anew for each of those, so that only its bytes are held while the model thinks.
    pub async fn ask<T>(
        &self,
        request: impl Fn() -> Request + Sync,
        read: impl Fn(&str) -> Result<T, String> + Sync,
    ) -> Result<(T, Usage), ModelError> {
        let endpoint = self.endpoint.get_or_init(|| Endpoint::new(self.wire, &self.settings));
        let endpoint = endpoint.as_ref().map_err(Clone::clone)?;
        let _place = self.places.acquire().await;
        // The name as written: the value of a `${NAME}` stays out of the trace.
        let usage = Usage { model: self.settings.model.clone().unwrap_or_default(), ..Usage::default() };
        let retries = self.settings.retries.unwrap_or(DEFAULT_RETRIES);
        let mut exchange = Exchange { endpoint, retries, deadline: Instant::now() + self.timeout, usage };
        let outcome = tokio::time::timeout(self.timeout, Box::pin(exchange.run(&request, &read))).await;
        let error = match outcome {
            Ok(Ok(answer)) => return Ok((answer, exchange.usage)),
            Ok(Err(failure)) => ModelError::new(failure.message),
            Err(_) => ModelError::late(self.timeout),
        };
        Err(error.with_usage(exchange.usage))
    }
}

/// All the tries of one question.
struct Exchange<'a> {
    endpoint: &'a Endpoint,
    retries: u32,
    deadline: Instant,
    usage: Usage,
}

impl Exchange<'_> {
    async fn run<T>(
        &mut self,
        request: &(impl Fn() -> Request + Sync),
        read: &(impl Fn(&str) -> Result<T, String> + Sync),
    ) -> Result<T, Failure> {
        let text = self.text(request).await?;
        let reason = match read(&text) {
            Ok(answer) => return Ok(answer),
            Err(reason) => reason,
        };
        let quoted = Value::from(crate::text::cut(&text, QUOTED_BYTES));
        let again = || {
            let mut again = request();
            again.situation += &format!("\nYour last answer, {quoted}, was not usable: {reason}. Answer again.");
            again
        };
        read(&self.text(&again).await?).map_err(|reason| {
            Failure::lasting(format!("The model twice gave an answer that was not usable: {reason}."))
        })
    }

    async fn text(&mut self, request: &(impl Fn() -> Request + Sync)) -> Result<String, Failure> {
        let body = self.body(&request());
        let response = match self.send(body).await {
            Err(failure) if failure.is_about_schema() && request().schema.is_some() => {
                let body = self.body(&request().with_schema_in_words());
                self.send(body).await?
            }
            response => response?,
        };
        let wire = self.endpoint.wire;
        let cost = Usage { model: self.usage.model.clone(), calls: 1, ..(wire.usage)(&response) };
        self.usage += &cost;
        (wire.text)(&response).map_err(Failure::from)
    }

    fn body(&self, request: &Request) -> Bytes {
        let body = (self.endpoint.wire.body)(request, self.endpoint);
        serde_json::to_vec(&body).unwrap_or_default().into_boxed_slice().into()
    }

    async fn send(&self, body: Bytes) -> Result<Value, Failure> {
        retry::persist(self.retries, self.deadline, || self.endpoint.post(body.clone())).await
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::lasting(match stop {
            Stop::CutOff => "The model's answer was cut off at its length limit. Use a model with a larger context.",
            Stop::Refused => "The model's provider refused to answer this conversation.",
            Stop::Foreign => "The model's service answered in a format that is not its provider's. Check `base_url`.",
        })
    }
}

fn count(tokens: &Value) -> u64 {
    // No real count is larger, and sums of these cannot overflow.
    tokens.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// The `text` of the parts that `is_answer` picks, joined.
fn joined_text(parts: &Value, is_answer: impl Fn(&Value) -> bool) -> String {
    let parts = parts.as_array().into_iter().flatten();
    parts.filter(|part| is_answer(part)).filter_map(|part| part["text"].as_str()).collect()
}
