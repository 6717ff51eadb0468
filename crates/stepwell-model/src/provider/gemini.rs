//! Gemini's `generateContent`.

use serde_json::{Value, json};
use stepwell_engine::Usage;

use super::{Endpoint, Request, Stop, Wire, count, joined_text};
use crate::schema::{self, Allowance};

pub(crate) static GEMINI: Wire = Wire {
    default_url: "https://generativelanguage.googleapis.com",
    path,
    key_header: ("x-goog-api-key", ""),
    headers: &[],
    body,
    usage,
    text,
};

const ALLOWANCE: Allowance = Allowance { unions: usize::MAX, optional: usize::MAX };

fn path(base: &[&str], model: &str) -> Vec<String> {
    let has_version = base.last().is_some_and(|segment| segment.starts_with("v1"));
    let method = format!("{}:generateContent", model.trim_start_matches("models/"));
    (!has_version).then_some("v1beta").into_iter().chain(["models", &method]).map(String::from).collect()
}

fn body(request: &Request, _endpoint: &Endpoint) -> Value {
    let turns =
        request.turns.iter().map(|turn| json!({"role": turn.role.name("model"), "parts": [{"text": turn.text}]}));
    let mut body = json!({"contents": turns.collect::<Value>(), "generationConfig": {}});
    let instructions = request.instructions();
    if !instructions.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": instructions}]});
    }
    let config = &mut body["generationConfig"];
    if let Some(schema) = request.schema.as_ref().and_then(|schema| schema::within(schema, ALLOWANCE)) {
        config["responseMimeType"] = "application/json".into();
        config["responseJsonSchema"] = schema;
    }
    if let Some(limit) = request.max_tokens {
        config["maxOutputTokens"] = limit.into();
    }
    body
}

fn usage(response: &Value) -> Usage {
    let usage = &response["usageMetadata"];
    Usage {
        input_tokens: count(&usage["promptTokenCount"]),
        cached_tokens: count(&usage["cachedContentTokenCount"]),
        output_tokens: count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]),
        ..Usage::default()
    }
}

fn text(response: &Value) -> Result<String, Stop> {
    if response["promptFeedback"]["blockReason"].is_string() {
        return Err(Stop::Refused);
    }
    let candidate = response["candidates"].get(0).ok_or(Stop::Foreign)?;
    match candidate["finishReason"].as_str() {
        Some("MAX_TOKENS") => Err(Stop::CutOff),
        Some("SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII") => Err(Stop::Refused),
        _ => Ok(joined_text(&candidate["content"]["parts"], |part| part["thought"] != true)),
    }
}
