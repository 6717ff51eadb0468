//! Turns an offer into a prompt, and a model's answer into moves.
//!
//! [`Models`] picks the model that a project's settings name. `capable` asks for a whole turn in one call, `small`
//! breaks it into narrow jobs, and `provider` speaks to remote models for both.

mod capable;
mod chain;
mod codes;
mod english;
mod error;
pub mod local;
mod models;
mod provider;
mod schema;
mod settings;
mod small;
mod text;

use std::sync::Arc;

use async_trait::async_trait;
use stepwell_engine::{Answer, Findings, Inquiry, Offer, Proposal};
use stepwell_lang::Project;

pub use capable::{CHECKLIST_PROMPT, EXTRACTION_PROMPT};
pub use error::ModelError;
pub use local::*;
pub use models::{Completion, Description, Models};

/// Whatever proposes moves and judges language.
#[async_trait]
pub trait Model: Send + Sync {
    async fn answer(&self, offer: &Offer) -> Result<Answer, ModelError>;

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError>;

    /// The moves that are known before a turn, as a scripted model's are.
    fn script(&self) -> Vec<Proposal> {
        Vec::new()
    }

    /// For work outside a conversation. A scripted model has none.
    fn models(&self) -> Option<&Models> {
        None
    }

    /// Downloads and loads whatever runs on this machine.
    async fn warm(&self, _project: &Arc<Project>) -> Result<(), ModelError> {
        Ok(())
    }
}
