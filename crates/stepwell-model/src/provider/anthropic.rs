//! Anthropic's Messages API.

use serde_json::{Value, json};
use stepwell_engine::Usage;

use super::{Endpoint, Request, Stop, Wire, count, joined_text};
use crate::schema::{self, Allowance};

pub(crate) static ANTHROPIC: Wire = Wire {
    default_url: "https://api.anthropic.com",
    path,
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
    body,
    usage,
    text,
};

const DEFAULT_MAX_TOKENS: u32 = 8_192;
/// The most that the API accepts in one request.
const ALLOWANCE: Allowance = Allowance { unions: 16, optional: 24 };

fn path(base: &[&str], _model: &str) -> Vec<String> {
    let version = (base.last() != Some(&"v1")).then_some("v1");
    version.into_iter().chain(["messages"]).map(String::from).collect()
}

fn body(request: &Request, endpoint: &Endpoint) -> Value {
    let format = match request.schema.as_ref().map(|schema| schema::within(schema, ALLOWANCE)) {
        Some(None) => return body(&request.with_schema_in_words(), endpoint),
        format => format.flatten(),
    };
    let stable = json!({"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}});
    let blocks = [stable, json!({"type": "text", "text": request.situation})];
    let has_text = |block: &Value| block["text"].as_str().is_some_and(|text| !text.trim().is_empty());
    let turns = request.turns.iter().map(|turn| json!({"role": turn.role.name("assistant"), "content": turn.text}));
    let mut body = json!({"model": endpoint.model, "max_tokens": request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS)});
    if blocks.iter().any(has_text) {
        body["system"] = blocks.into_iter().filter(has_text).collect();
    }
    body["messages"] = turns.collect();
    if let Some(schema) = format {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    body
}

fn usage(response: &Value) -> Usage {
    let usage = &response["usage"];
    let cached_tokens = count(&usage["cache_read_input_tokens"]);
    Usage {
        input_tokens: count(&usage["input_tokens"]) + count(&usage["cache_creation_input_tokens"]) + cached_tokens,
        cached_tokens,
        output_tokens: count(&usage["output_tokens"]),
        ..Usage::default()
    }
}

fn text(response: &Value) -> Result<String, Stop> {
    match response["stop_reason"].as_str() {
        Some("max_tokens" | "model_context_window_exceeded") => Err(Stop::CutOff),
        Some("refusal") => Err(Stop::Refused),
        _ => Ok(joined_text(response.get("content").ok_or(Stop::Foreign)?, |block| block["type"] == "text")),
    }
}
