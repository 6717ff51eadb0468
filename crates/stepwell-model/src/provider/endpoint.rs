//! Where a model is, and one try at reaching it.

use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Url, redirect};
use serde_json::Value;
use stepwell_lang::ModelSettings;
use stepwell_net::{BodyError, secrets};

use super::{Failure, Stop, Wire};
use crate::ModelError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const LARGEST_RESPONSE: usize = 4 << 20;

pub(super) struct Endpoint {
    pub wire: &'static Wire,
    pub model: String,
    pub url: Url,
    http: reqwest::Client,
}

impl Endpoint {
    pub fn new(wire: &'static Wire, settings: &ModelSettings) -> Result<Self, ModelError> {
        let unnamed = || ModelError::new("This provider has no default model. Name one with `model` in stepwell.yaml.");
        let model = secrets::expand(settings.model.as_deref().ok_or_else(unnamed)?)?;
        let url = address(wire, &secrets::expand(settings.base_url.as_deref().unwrap_or(wire.default_url))?, &model)
            .ok_or_else(|| {
                ModelError::new("The model's `base_url` is not an address that begins with http or https.")
            })?;
        let http = stepwell_net::client_for(&url)
            .default_headers(headers(wire, settings.api_key.as_deref())?)
            // A redirect would carry the key and the conversation to another host.
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .build()
            .map_err(|error| ModelError::new(unreachable(error)))?;
        Ok(Self { wire, model, url, http })
    }

    pub async fn post(&self, body: Bytes) -> Result<Value, Failure> {
        let response = self.http.post(self.url.clone()).body(body).send().await.map_err(|error| {
            // A host that lets a connection time out is not back a moment later.
            if error.is_timeout() { Failure::lasting(unreachable(error)) } else { Failure::passing(unreachable(error)) }
        })?;
        let status = response.status();
        if !status.is_success() {
            let headers = response.headers().clone();
            let body = stepwell_net::read_body(response, LARGEST_RESPONSE).await.unwrap_or_default();
            return Err(Failure::from_status(status, &headers, &body));
        }
        let body = stepwell_net::read_body(response, LARGEST_RESPONSE).await.map_err(|error| {
            let message = format!("The model's service failed: {error}.");
            if matches!(error, BodyError::TooLarge { .. } | BodyError::Compressed) {
                Failure::lasting(message)
            } else {
                Failure::passing(message)
            }
        })?;
        serde_json::from_slice(&body).map_err(|_| Stop::Foreign.into())
    }
}

fn unreachable(error: reqwest::Error) -> String {
    let cause = stepwell_net::describe(error);
    format!("The model could not be reached: {cause}. Check that it is running and that `base_url` is right.")
}

fn address(wire: &Wire, base: &str, model: &str) -> Option<Url> {
    let mut url = Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let base = url.path().trim_end_matches('/').to_owned();
    let rest = (wire.path)(&base.split('/').skip(1).collect::<Vec<_>>(), model);
    url.set_path(&base);
    url.path_segments_mut().ok()?.pop_if_empty().extend(rest);
    Some(url)
}

fn headers(wire: &Wire, key: Option<&str>) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    for (name, value) in wire.headers {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    let Some(written) = key else { return Ok(headers) };
    let key = secrets::expand(written)?;
    if key == written {
        secrets::remember("api_key", key.trim());
    }
    let (name, prefix) = wire.key_header;
    let mut value = HeaderValue::from_str(&[prefix, key.trim()].concat())
        .map_err(|_| ModelError::new("The model's `api_key` has a character that no key has. Copy it again."))?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::{ANTHROPIC, GEMINI, OLLAMA, OPENAI};

    #[test]
    fn base_urls_work_as_people_write_them() {
        let cases = [
            (&OPENAI, "http://h/v1", "http://h/v1/chat/completions"),
            (&OPENAI, "http://h/v1/", "http://h/v1/chat/completions"),
            (&OPENAI, "http://h", "http://h/chat/completions"),
            (&OPENAI, "http://h/v1/chat/completions", "http://h/v1/chat/completions"),
            (&OPENAI, "http://h/a%20b?api-version=1", "http://h/a%20b/chat/completions?api-version=1"),
            (&OLLAMA, "http://h:11434", "http://h:11434/v1/chat/completions"),
            (&OLLAMA, "http://h:11434/v1", "http://h:11434/v1/chat/completions"),
            (&ANTHROPIC, "http://h", "http://h/v1/messages"),
            (&ANTHROPIC, "http://h/v1/", "http://h/v1/messages"),
            (&GEMINI, "http://h", "http://h/v1beta/models/a%3Fb:generateContent"),
            (&GEMINI, "http://h/v1", "http://h/v1/models/a%3Fb:generateContent"),
        ];
        for (wire, base, expected) in cases {
            assert_eq!(address(wire, base, "a?b").unwrap().as_str(), expected);
        }
        assert_eq!(address(&OPENAI, "localhost:8000", "m"), None);
    }
}
