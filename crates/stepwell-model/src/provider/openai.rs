//! OpenAI's chat completions, which Ollama, vLLM and llama.cpp speak too.

use serde_json::{Value, json};
use stepwell_engine::Usage;

use super::{Endpoint, Request, Stop, Wire, count, joined_text};

pub(crate) static OPENAI: Wire = Wire {
    default_url: "https://api.openai.com/v1",
    path,
    key_header: ("authorization", "Bearer "),
    headers: &[],
    body,
    usage,
    text,
};

pub(crate) static OLLAMA: Wire = Wire {
    default_url: "http://localhost:11434/v1",
    path: |base, model| base.is_empty().then(|| "v1".to_owned()).into_iter().chain(path(base, model)).collect(),
    ..OPENAI
};

/// Self-hosted servers read these as the edges of a chat turn, wherever they stand.
const TURN_MARKERS: [&str; 7] = ["<|", "<｜", "<start_of_turn", "<end_of_turn", "[INST]", "[/INST]", "[SYSTEM_PROMPT]"];

fn path(base: &[&str], _model: &str) -> Vec<String> {
    const PATH: [&str; 2] = ["chat", "completions"];
    if base.ends_with(&PATH) { Vec::new() } else { PATH.map(String::from).into() }
}

fn body(request: &Request, endpoint: &Endpoint) -> Value {
    let message = |role: &str, text: String| json!({"role": role, "content": without_markers(text)});
    let system = Some(request.instructions()).filter(|text| !text.is_empty()).map(|text| message("system", text));
    let turns = request.turns.iter().map(|turn| message(turn.role.name("assistant"), turn.text.clone()));
    let mut body = json!({"model": endpoint.model});
    body["messages"] = system.into_iter().chain(turns).collect();
    if let Some(schema) = &request.schema {
        body["response_format"] = json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true}});
        body["response_format"]["json_schema"]["schema"] = schema.clone();
    }
    if let Some(limit) = request.max_tokens {
        // OpenAI's newer models reject the old name, and Ollama knows no other.
        let is_openai = endpoint.url.host_str() == Some("api.openai.com");
        body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
    }
    body
}

fn without_markers(mut text: String) -> String {
    for marker in TURN_MARKERS {
        if text.contains(marker) {
            let (bracket, rest) = marker.split_at(1);
            text = text.replace(marker, &format!("{bracket} {rest}"));
        }
    }
    text
}

fn usage(response: &Value) -> Usage {
    let usage = &response["usage"];
    Usage {
        input_tokens: count(&usage["prompt_tokens"]),
        cached_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
        output_tokens: count(&usage["completion_tokens"]),
        ..Usage::default()
    }
}

fn text(response: &Value) -> Result<String, Stop> {
    let choice = &response["choices"][0];
    let message = choice.get("message").ok_or(Stop::Foreign)?;
    let has_refusal = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    if has_refusal || choice["finish_reason"] == "content_filter" {
        return Err(Stop::Refused);
    }
    if choice["finish_reason"] == "length" {
        return Err(Stop::CutOff);
    }
    Ok(match &message["content"] {
        Value::String(content) => after_reasoning(content).to_owned(),
        parts => joined_text(parts, |part| part["type"] == "text"),
    })
}

/// Some self-hosted models think aloud before they answer.
fn after_reasoning(content: &str) -> &str {
    let thinking = content.trim_start().strip_prefix("<think>");
    thinking.and_then(|rest| rest.split_once("</think>")).map_or(content, |(_, answer)| answer.trim_start())
}
