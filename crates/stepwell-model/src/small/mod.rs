//! The strategy for small models. Code decides all that it can, and the model gets narrow jobs with examples.
//!
//! `read` finds things in messages, facts and instructions, `speak` words replies, `act` picks the next moves, and
//! `judge` is the checker. Nothing is remembered between two offers.

mod act;
mod examples;
mod jobs;
mod judge;
mod read;
mod remote;
mod speak;

use std::sync::Arc;

use async_trait::async_trait;
use stepwell_engine::{Answer, Assumes, Findings, Inquiry, Offer, Proposal};
use stepwell_lang::{Project, Starts};

use self::{act::Turn, jobs::Jobs, read::Scene};
use crate::{Local, Model, ModelError, SmallModel, provider::Client};

type Try<T> = Result<T, ModelError>;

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

    async fn model(&self) -> Try<Arc<dyn SmallModel>> {
        match &self.backend {
            Backend::Embedded(name) => self.local.language_model(name.as_deref()).await,
            Backend::Remote(client) => Ok(client.clone()),
        }
    }
}

#[async_trait]
impl Model for Small {
    async fn answer(&self, offer: &Offer) -> Try<Answer> {
        let jobs = Jobs::new(self);
        let scene = Scene::of_offer(offer, &jobs);
        let plan = Turn { offer, scene, local: &*self.local, aside: None }.plan().await;
        let plan = plan.map_err(|error| jobs.charge(error))?;
        let moves = plan.moves.into_iter().map(|mv| Proposal { mv, assumes: Assumes::Success }).collect();
        Ok(Answer { moves, verdicts: Vec::new(), reason: plan.reason, usage: jobs.usage() })
    }

    async fn check(&self, inquiry: &Inquiry) -> Try<Findings> {
        let jobs = Jobs::new(self);
        let findings = Scene::of_inquiry(inquiry, &jobs).findings(inquiry).await.map_err(|error| jobs.charge(error))?;
        Ok(Findings { usage: jobs.usage(), ..findings })
    }

    async fn warm(&self, project: &Arc<Project>) -> Try<()> {
        let startable = project.procedures.values().filter(|procedure| procedure.starts == Starts::Intent);
        let among: Vec<_> = startable.map(|procedure| procedure.id.clone()).collect();
        if !among.is_empty() {
            self.local.route(project, "hello", &among).await?;
        }
        self.local.likeness("hello", &read::ways_to_remark()).await?;
        let model = self.model().await?;
        for job in examples::ALL {
            model.warm(&job.chat(String::new())).await?;
        }
        Ok(())
    }
}
