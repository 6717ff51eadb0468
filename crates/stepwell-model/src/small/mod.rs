//! The strategy for small models: narrow jobs with examples.

use std::sync::Arc;

use async_trait::async_trait;
use stepwell_engine::{Answer, Findings, Inquiry, Offer};

use crate::{Local, Model, ModelError, provider::Client};

pub(crate) enum Backend {
    /// With the model's name, unless it is the default one.
    Embedded(Option<String>),
    Remote(Arc<Client>),
}

pub(crate) struct Small {
    backend: Backend,
    local: Arc<dyn Local>,
}

impl Small {
    pub(crate) fn new(backend: Backend, local: Arc<dyn Local>) -> Self {
        Self { backend, local }
    }
}

#[async_trait]
impl Model for Small {
    async fn answer(&self, _offer: &Offer) -> Result<Answer, ModelError> {
        Err(ModelError::new("Small models cannot answer yet."))
    }

    async fn check(&self, _inquiry: &Inquiry) -> Result<Findings, ModelError> {
        Err(ModelError::new("Small models cannot check yet."))
    }
}
