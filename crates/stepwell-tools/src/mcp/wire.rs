//! JSON-RPC messages, and the ways in which a request can fail.

use serde_json::{Value, json};
use stepwell_engine::ToolOutcome;

use crate::http::quote;

const METHOD_NOT_FOUND: i64 = -32601;
pub(super) const HEADER_MISMATCH: i64 = -32020;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Failure {
    #[error("{0}")]
    Unsent(String),
    /// The connection is of no more use, and the server has not acted on the request.
    #[error("{0}")]
    Stale(String),
    /// The server turned it down before any tool ran.
    #[error("{message}")]
    Declined { code: Option<i64>, message: String },
    /// It was sent, and what became of it is not known.
    #[error("{0}")]
    Lost(String),
}

impl Failure {
    pub fn outcome(self) -> ToolOutcome {
        match self {
            Self::Unsent(message) | Self::Stale(message) => ToolOutcome::Unreachable(message),
            Self::Declined { message, .. } => ToolOutcome::Refused(message),
            Self::Lost(message) => ToolOutcome::Unknown(message),
        }
    }

    pub fn has_code(&self, wanted: i64) -> bool {
        matches!(self, Self::Declined { code, .. } if *code == Some(wanted))
    }
}

pub(super) fn is_response(message: &Value) -> bool {
    message.get("method").is_none() && (message.get("result").is_some() || message.get("error").is_some())
}

pub(super) fn result_of(mut response: Value) -> Result<Value, Failure> {
    let Some(error) = response.get_mut("error").filter(|error| error.is_object()) else {
        return Ok(response.get_mut("result").map(Value::take).unwrap_or_default());
    };
    let message = format!("The MCP server answered with an error{}", quote(error["message"].take()));
    // These say that the request itself was wrong. Any other may come from a tool that failed halfway.
    Err(match error["code"].as_i64() {
        code @ Some(-32700 | -32602..=-32600 | UNSUPPORTED_VERSION..=HEADER_MISMATCH) => {
            Failure::Declined { code, message }
        }
        _ => Failure::Lost(message),
    })
}

/// A server of an older revision may ask something of its client, and wait. Stepwell offers it nothing but a ping.
pub(super) fn reply_to(message: &Value) -> Option<Value> {
    let (id, method) = (message.get("id")?, message.get("method")?);
    Some(if method == "ping" {
        json!({"jsonrpc": "2.0", "id": id, "result": {}})
    } else {
        let error = json!({"code": METHOD_NOT_FOUND, "message": "Stepwell only calls tools."});
        json!({"jsonrpc": "2.0", "id": id, "error": error})
    })
}
