//! Which model to call, and how.

use super::http::connection;
use crate::{CheckerPrompts, ModelSettings, Profile, Provider, yaml::Node};

const KEYS: [&str; 9] =
    ["provider", "model", "base_url", "api_key", "timeout", "retries", "profile", "fallback", "prompts"];
const PROVIDERS: [(&str, Provider); 5] = [
    ("openai", Provider::OpenAi),
    ("ollama", Provider::Ollama),
    ("anthropic", Provider::Anthropic),
    ("gemini", Provider::Gemini),
    ("embedded", Provider::Embedded),
];

/// A checker may leave its provider out, and then changes only what it names of the agent's model.
pub(crate) fn model(node: Node) -> ModelSettings {
    if node.as_text().is_some() {
        return ModelSettings { provider: node.one_of(&PROVIDERS), ..ModelSettings::default() };
    }
    let fields = node.fields(&KEYS);
    let provider = if node.key() == "checker" { fields.get("provider") } else { fields.required("provider") };
    ModelSettings {
        provider: provider.and_then(|provider| provider.one_of(&PROVIDERS)),
        model: fields.get("model").and_then(connection),
        base_url: fields.get("base_url").and_then(connection),
        api_key: fields.get("api_key").and_then(connection),
        timeout: fields.get("timeout").and_then(Node::duration),
        retries: fields.get("retries").and_then(Node::count),
        profile: fields
            .get("profile")
            .and_then(|node| node.one_of(&[("capable", Profile::Capable), ("small", Profile::Small)])),
        fallback: fields.get("fallback").map(|fallback| Box::new(model(fallback))),
        prompts: fields.get("prompts").map(prompts).unwrap_or_default(),
    }
}

fn prompts(node: Node) -> CheckerPrompts {
    let fields = node.fields(&["checklist", "extraction"]);
    CheckerPrompts { checklist: fields.string("checklist"), extraction: fields.string("extraction") }
}
