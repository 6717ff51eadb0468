//! What a service's answer means. A write is `Refused` only when the service says that it did not happen.

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Response, StatusCode};
use serde_json::Value;
use stepwell_engine::ToolOutcome;
use stepwell_net::{read_body, secrets};

use super::HttpCall;
use crate::limits::{LARGEST_ANSWER, check_depth};

const LONGEST_QUOTE: usize = 500;
/// A proxy's status for a request that it passed on and then abandoned.
pub(crate) const ABANDONED: u16 = 499;

pub(super) async fn interpret(response: Response, call: &HttpCall<'_>) -> ToolOutcome {
    let status = response.status();
    let body = read(response).await;
    if status.is_success() {
        return body.map_or_else(ToolOutcome::Unknown, ToolOutcome::Returned);
    }
    if status == StatusCode::NOT_FOUND {
        return ToolOutcome::NotFound;
    }
    if status.is_redirection() {
        let message =
            format!("The service redirected the call ({status}). Give the tool the final address as its url.");
        // Many services answer a finished write with a redirect to its result.
        return if call.write.is_some() { ToolOutcome::Unknown(message) } else { ToolOutcome::Refused(message) };
    }
    let message = format!("The service answered {status}{}", quote(body.unwrap_or_default()));
    // To a repeated key, a conflict means that the first call is still running.
    let is_in_progress = status == StatusCode::CONFLICT && call.write.is_some_and(|write| write.is_repeat);
    if status.is_client_error() && status.as_u16() != ABANDONED && !is_in_progress {
        ToolOutcome::Refused(message)
    } else {
        ToolOutcome::Unknown(message)
    }
}

async fn read(response: Response) -> Result<Value, String> {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
    let bytes = read_body(response, LARGEST_ANSWER).await;
    let bytes = bytes.map_err(|error| format!("The service was called, but {error}."))?;
    let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(&bytes);
    let mut body = match serde_json::from_str(&text) {
        Ok(value) => value,
        Err(_) if text.trim().is_empty() => Value::Null,
        // As text, half of `{"ok": false}` would count as a success.
        Err(error) if content_type.contains("json") && text.trim_start().starts_with(['{', '[']) => {
            return Err(format!("The service was called, but its answer is broken JSON: {error}."));
        }
        Err(_) => Value::String(text.into_owned()),
    };
    check_depth(&body).map_err(|fault| format!("The service was called, but its answer is {fault}."))?;
    secrets::redact_result(&mut body);
    Ok(body)
}

/// Secrets go before the cut, which could otherwise leave half of one.
pub(crate) fn quote(body: Value) -> String {
    let text = match body {
        Value::Null => return ".".to_owned(),
        Value::String(text) => text,
        other => other.to_string(),
    };
    format!(": {}", secrets::redact(text.trim()).chars().take(LONGEST_QUOTE).collect::<String>())
}
