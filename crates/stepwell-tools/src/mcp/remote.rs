//! Streamable HTTP: a POST for each message, answered in JSON or by a stream of events.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::OnceLock;

use futures_util::{StreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use sse_stream::SseByteStream;
use stepwell_net::{BodyError, describe, read_body, secrets};

use super::wire::{Failure, is_response, reply_to, result_of};
use crate::http::{self, ABANDONED, Http, quote};
use crate::limits::LARGEST_MESSAGE;

const SESSION: &str = "mcp-session-id";

pub(super) struct Remote {
    client: Client,
    url: Url,
    headers: HeaderMap,
    /// What a server of an older revision gave in answer to `initialize`.
    session: OnceLock<HeaderValue>,
}

impl Remote {
    pub fn new(url: &str, written: &BTreeMap<String, String>, http: &Http) -> Result<Self, String> {
        let expand = |text| secrets::expand(text).map_err(|error| error.to_string());
        let url = http::web_address(&expand(url)?)?;
        let mut headers = HeaderMap::new();
        for (name, value) in written {
            http::set_header(&mut headers, name, &expand(value)?)?;
        }
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        // Any call may be a write, so none follows a redirect or reuses an old connection.
        Ok(Self { client: http.client(&url, true)?, url, headers, session: OnceLock::new() })
    }

    pub async fn notify(&self, message: &Value, headers: &[(String, String)]) -> Result<(), Failure> {
        self.post(message, headers).await.map(drop)
    }

    pub async fn request(&self, message: &Value, headers: &[(String, String)]) -> Result<Value, Failure> {
        let response = self.post(message, headers).await?;
        if let Some(session) = response.headers().get(SESSION).filter(|_| message["method"] == "initialize") {
            self.session.get_or_init(|| session.clone());
        }
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if kind.to_ascii_lowercase().starts_with("text/event-stream") {
            return self.follow(response, &message["id"], headers).await;
        }
        let body = read_body(response, LARGEST_MESSAGE).await.map_err(lost)?;
        let answer = serde_json::from_slice(&body).ok().filter(|answer| is_answer(answer, &message["id"]));
        result_of(answer.ok_or_else(|| lost("its answer is not MCP. Check the url, which usually ends in /mcp"))?)
    }

    async fn post(&self, message: &Value, more: &[(String, String)]) -> Result<Response, Failure> {
        let mut headers = self.headers.clone();
        for (name, value) in more {
            http::set_header(&mut headers, name, value).map_err(Failure::Unsent)?;
        }
        if let Some(session) = self.session.get() {
            headers.insert(SESSION, session.clone());
        }
        match self.client.post(self.url.clone()).json(message).headers(headers).send().await {
            Ok(response) if response.status().is_success() => Ok(response),
            Ok(response) => Err(self.failure(response).await),
            Err(error) if error.is_connect() || error.is_builder() => Err(Failure::Unsent(format!(
                "The MCP server could not be reached: {}. Check that it is running, and the tool's url.",
                describe(error)
            ))),
            Err(error) => Err(Failure::Lost(format!("The MCP server did not answer: {}.", describe(error)))),
        }
    }

    async fn failure(&self, response: Response) -> Failure {
        let status = response.status();
        if status.is_redirection() {
            return lost(format!("it redirected the call ({status}). Give the tool the final address as its url"));
        }
        let body = read_body(response, LARGEST_MESSAGE).await.unwrap_or_default();
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let said = answer["error"]["message"].as_str().map_or_else(|| String::from_utf8_lossy(&body), Into::into);
        let message = format!("The MCP server answered {status}{}", quote(said.into()));
        match status {
            // Servers differ in which of the two they give for a session that they have forgotten.
            StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST if self.session.get().is_some() => Failure::Stale(message),
            // A conflict may mean that an earlier try is still running.
            StatusCode::CONFLICT => Failure::Lost(message),
            _ if status.is_client_error() && status.as_u16() != ABANDONED => {
                Failure::Declined { code: answer["error"]["code"].as_i64(), message }
            }
            _ => Failure::Lost(message),
        }
    }

    /// Reads events until the answer to `id` is among them.
    async fn follow(&self, response: Response, id: &Value, headers: &[(String, String)]) -> Result<Value, Failure> {
        let chunks = stream::try_unfold((response, 0), |(mut response, read)| async move {
            match response.chunk().await.map_err(|error| BodyError::Broken(describe(error)))? {
                Some(chunk) if read + chunk.len() > LARGEST_MESSAGE => {
                    Err(BodyError::TooLarge { limit: LARGEST_MESSAGE })
                }
                chunk => {
                    Ok(chunk.map(|chunk| (read + chunk.len(), chunk)).map(|(read, chunk)| (chunk, (response, read))))
                }
            }
        });
        let mut events = pin!(SseByteStream::new(chunks));
        while let Some(event) = events.next().await {
            let data = event.map_err(broken_stream)?.data.unwrap_or_default();
            let message: Value = serde_json::from_str(&data).unwrap_or_default();
            if is_answer(&message, id) {
                return result_of(message);
            }
            if let Some(reply) = reply_to(&message) {
                // The call is under way, so whatever befalls this reply says nothing of it.
                let _ = self.notify(&reply, headers).await;
            }
        }
        Err(lost("its stream ended before the answer"))
    }
}

fn is_answer(message: &Value, id: &Value) -> bool {
    is_response(message) && (message["id"] == *id || (message["id"].is_null() && message["error"].is_object()))
}

fn broken_stream(error: sse_stream::Error) -> Failure {
    match error {
        sse_stream::Error::Body(cause) => lost(cause),
        other => lost(format!("its stream cannot be read: {other}")),
    }
}

fn lost(cause: impl std::fmt::Display) -> Failure {
    Failure::Lost(format!("The MCP server was called, but {cause}."))
}
