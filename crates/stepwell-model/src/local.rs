//! What runs on this machine. The binary implements these traits, which keeps the heavy crates out of this one's build.

use std::sync::Arc;

use async_trait::async_trait;
use stepwell_engine::Usage;
use stepwell_lang::{ProcedureId, Project};

use crate::ModelError;

#[async_trait]
pub trait Local: Send + Sync {
    /// The embedded language model of this name, or the default one. The first call downloads and loads it.
    async fn language_model(&self, name: Option<&str>) -> Result<Arc<dyn SmallModel>, ModelError>;

    /// Ranks the procedures in `among` for a customer's message.
    async fn route(&self, project: &Arc<Project>, text: &str, among: &[ProcedureId]) -> Result<Routed, ModelError>;

    /// How close `text` is in meaning to each of the `examples`, up to 1. Without a sentence model, to none.
    async fn likeness(&self, _text: &str, examples: &[&'static str]) -> Result<Vec<f32>, ModelError> {
        Ok(vec![0.0; examples.len()])
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Routed {
    /// With their probabilities, the likeliest first.
    pub ranked: Vec<(ProcedureId, f32)>,
    pub decision: Route,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Route {
    Start(ProcedureId),
    Clarify(Vec<ProcedureId>),
    None,
}

/// One narrow job. All but `input` stays the same between calls, so the model reads it only once.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chat {
    pub system: String,
    /// Inputs with their right answers.
    pub examples: Vec<(String, String)>,
    pub input: String,
}

/// What a model answers when no label fits, or there is nothing to copy.
pub const NOTHING: &str = "none";

#[derive(Debug, Clone, PartialEq)]
pub struct Copied {
    pub text: String,
    /// Low when the model wanted to say something else.
    pub probability: f32,
}

/// Each job gives its outcome and what it cost.
#[async_trait]
pub trait SmallModel: Send + Sync {
    /// The probability of each label as the answer.
    async fn choose(&self, chat: &Chat, labels: &[&str]) -> Result<(Vec<f32>, Usage), ModelError>;

    /// A free answer of at most `max_tokens`.
    async fn write(&self, chat: &Chat, max_tokens: usize) -> Result<(String, Usage), ModelError>;

    /// An answer that is a stretch of `source`, or none.
    async fn copy(&self, chat: &Chat, source: &str) -> Result<(Option<Copied>, Usage), ModelError>;

    /// Reads the system text and the examples ahead of the first call.
    async fn warm(&self, chat: &Chat) -> Result<(), ModelError>;
}
