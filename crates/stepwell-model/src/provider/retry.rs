//! Which failures are tried again, and after how long.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;
use stepwell_net::secrets;
use tokio::time::Instant;

use crate::text;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// A customer is waiting: past this, the fallback model or a person serves them better.
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(10);
const EXPLANATION_BYTES: usize = 300;

pub(super) struct Failure {
    pub message: String,
    kind: Kind,
}

enum Kind {
    Lasting,
    /// The service cannot enforce the answer's schema.
    Schema,
    /// With the pause that the service asked for.
    Passing(Option<Duration>),
}

impl Failure {
    pub fn lasting(message: impl Into<String>) -> Self {
        Self { message: message.into(), kind: Kind::Lasting }
    }

    pub fn passing(message: String) -> Self {
        Self { message, kind: Kind::Passing(None) }
    }

    pub fn from_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let code = status.as_u16();
        let said = explanation(body);
        let message = match code {
            300..=399 => format!("The model's service redirects elsewhere (status {code}). Correct `base_url`."),
            // These explanations quote parts of the key.
            401 | 403 => format!("The model's service did not accept the key (status {code}). Check `api_key`."),
            404 => format!("The model was not found (status 404). Check `model` and `base_url`.{said}"),
            429 => format!("The model's service is limiting requests (status 429). Check your quota.{said}"),
            408 | 500.. => format!("The model's service is failing or overloaded (status {code}).{said}"),
            _ => format!("The model's service rejected the request (status {code}).{said}"),
        };
        let said = said.to_lowercase();
        let names_schema = ["schema", "grammar", "response_format"].iter().any(|word| said.contains(word));
        let kind = match code {
            408 | 429 | 500.. => Kind::Passing(asked_pause(headers)),
            400 | 422 if names_schema => Kind::Schema,
            _ => Kind::Lasting,
        };
        Self { message, kind }
    }

    pub fn is_about_schema(&self) -> bool {
        matches!(self.kind, Kind::Schema)
    }
}

/// Repeats `attempt` while it fails in a way that may pass. It starts no pause that would outlast `deadline`.
pub(super) async fn persist<F>(retries: u32, deadline: Instant, attempt: impl Fn() -> F) -> Result<Value, Failure>
where
    F: Future<Output = Result<Value, Failure>>,
{
    let mut backoff = FIRST_PAUSE;
    for _ in 0..retries {
        let failure = match attempt().await {
            Ok(response) => return Ok(response),
            Err(failure) => failure,
        };
        let Kind::Passing(asked) = failure.kind else { return Err(failure) };
        let pause = asked.unwrap_or_else(|| backoff.mul_f64(0.5 + fastrand::f64() / 2.0));
        if pause > LONGEST_ASKED_PAUSE || Instant::now() + pause >= deadline {
            return Err(failure);
        }
        tracing::debug!(?pause, "{} It will be asked again.", failure.message);
        tokio::time::sleep(pause).await;
        backoff = LONGEST_PAUSE.min(backoff * 2);
    }
    attempt().await
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |name: &str| Duration::try_from_secs_f64(header(name)?.parse().ok()?).ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Duration::try_from(date.duration_since(Timestamp::now())).ok()
    };
    seconds("retry-after-ms").map(|pause| pause / 1000).or_else(|| seconds("retry-after")).or_else(until_date)
}

/// The service's own words, without secrets or addresses, as a sentence to append.
fn explanation(body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
    let Some(said) = places.into_iter().find_map(Value::as_str) else { return String::new() };
    let said = secrets::redact(said);
    let words: Vec<_> =
        said.split_whitespace().map(|word| if word.contains("://") { "(link)" } else { word }).collect();
    format!(" It said: {}", text::cut(&words.join(" "), EXPLANATION_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_pause_that_a_service_asks_for() {
        let pause = |headers: &[(&'static str, &str)]| {
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            asked_pause(&headers.collect())
        };
        assert_eq!(pause(&[("retry-after", "2")]), Some(Duration::from_secs(2)));
        assert_eq!(pause(&[("retry-after", "2"), ("retry-after-ms", "150")]), Some(Duration::from_millis(150)));
        assert!(pause(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]).unwrap() > LONGEST_ASKED_PAUSE);
        for nonsense in ["-1", "NaN", "1e99", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"] {
            assert_eq!(pause(&[("retry-after", nonsense)]), None, "{nonsense}");
        }
    }
}
