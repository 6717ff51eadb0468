//! The local router, trained on a project's procedures.

use std::sync::Arc;

use anyhow::Result;
use stepwell_lang::{Procedure, Project, ReleaseId, Starts};
use stepwell_router::{Encoder, Intent, Router};
use tokio::sync::{Mutex, OnceCell};

/// Loads the sentence model on first use, and keeps the router of the latest release.
#[derive(Default)]
pub struct Routers {
    encoder: OnceCell<Arc<Encoder>>,
    latest: Mutex<Option<(ReleaseId, Arc<Router>)>>,
}

impl Routers {
    pub async fn encoder(&self) -> Result<Arc<Encoder>> {
        Ok(self.encoder.get_or_try_init(|| async { Encoder::load().await.map(Arc::new) }).await?.clone())
    }

    pub async fn for_project(&self, project: &Project) -> Result<Arc<Router>> {
        let mut latest = self.latest.lock().await;
        if let Some((_, router)) = latest.as_ref().filter(|(release, _)| *release == project.release) {
            return Ok(router.clone());
        }
        let encoder = self.encoder().await?;
        let intents: Vec<Intent> = routable(project).map(intent).collect();
        let router = Arc::new(tokio::task::spawn_blocking(move || Router::train(encoder, &intents)).await??);
        *latest = Some((project.release.clone(), router.clone()));
        Ok(router)
    }
}

/// The procedures that a customer's message can start.
pub fn routable(project: &Project) -> impl Iterator<Item = &Procedure> {
    project.procedures.values().filter(|procedure| procedure.starts == Starts::Intent)
}

fn intent(procedure: &Procedure) -> Intent {
    let texts = [&procedure.trigger, &procedure.name].into_iter().chain(&procedure.examples).cloned().collect();
    Intent { id: procedure.id.to_string(), texts }
}
