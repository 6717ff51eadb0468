//! The models that a project's settings name.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use stepwell_engine::{Answer, Findings, Inquiry, Offer, Usage};
use stepwell_lang::Project;

use crate::small::{Backend, Small};
use crate::{Local, Model, ModelError};

pub struct Models {
    local: Arc<dyn Local>,
}

/// Which models a project uses, for a start-up line.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    pub text: String,
    /// The agent's model runs inside this process.
    pub embedded: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    /// With a schema, this is JSON.
    pub text: String,
    pub usage: Usage,
}

impl Models {
    pub fn new(local: Arc<dyn Local>) -> Self {
        Self { local }
    }

    pub fn describe(_project: &Project) -> Description {
        Description { text: "the embedded model".to_owned(), embedded: true }
    }

    pub async fn complete(
        &self,
        _project: &Project,
        _system: &str,
        _user: &str,
        _schema: Option<Value>,
    ) -> Result<Completion, ModelError> {
        Err(ModelError::new("Remote models cannot be called yet."))
    }
}

#[async_trait]
impl Model for Models {
    async fn answer(&self, offer: &Offer) -> Result<Answer, ModelError> {
        Small::new(Backend::Embedded(None), self.local.clone()).answer(offer).await
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        Small::new(Backend::Embedded(None), self.local.clone()).check(inquiry).await
    }
}
