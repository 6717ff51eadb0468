//! The models that run inside this process. Each is loaded once, when it is first needed.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use stepwell_embedded::{DEFAULT_MODEL, Embedded, Writing};
use stepwell_lang::{ProcedureId, Project};
use stepwell_model::{Chat, Local, ModelError, Route, Routed, SmallModel};
use stepwell_router::Decision;
use tokio::sync::Mutex;

use crate::routing::Routers;

/// What the model answers when the source holds nothing to copy.
const NOTHING: &str = "none";

#[derive(Default)]
pub struct ThisMachine {
    language_models: Mutex<HashMap<String, Arc<dyn SmallModel>>>,
    routers: Routers,
}

#[async_trait]
impl Local for ThisMachine {
    async fn language_model(&self, name: Option<&str>) -> Result<Arc<dyn SmallModel>, ModelError> {
        let (name, mut loaded) = (name.unwrap_or(DEFAULT_MODEL), self.language_models.lock().await);
        if let Some(model) = loaded.get(name) {
            return Ok(model.clone());
        }
        let model = Arc::new(InProcess(Arc::new(Embedded::load(name).await.map_err(failed)?)));
        loaded.insert(name.to_owned(), model.clone());
        Ok(model)
    }

    async fn route(&self, project: &Arc<Project>, text: &str, among: &[ProcedureId]) -> Result<Routed, ModelError> {
        let router = self.routers.for_project(project).await.map_err(failed)?;
        let (text, among) = (text.to_owned(), among.to_vec());
        let ranking = blocking(move || router.rank(&text, |id| among.iter().any(|open| open.as_str() == id))).await?;
        let decision = match ranking.decide(project.settings.clarify_below) {
            Decision::Start(id) => Route::Start(id.into()),
            Decision::Clarify(ids) => Route::Clarify(ids.into_iter().map(Into::into).collect()),
            Decision::None => Route::None,
        };
        let ranked = ranking.candidates.into_iter().map(|candidate| (candidate.id.into(), candidate.confidence));
        Ok(Routed { ranked: ranked.collect(), decision })
    }
}

struct InProcess(Arc<Embedded>);

impl InProcess {
    async fn run<T: Send + 'static>(
        &self,
        chat: &Chat,
        job: impl FnOnce(&Embedded, &stepwell_embedded::Chat) -> Result<T, stepwell_embedded::Error> + Send + 'static,
    ) -> Result<T, ModelError> {
        let (model, Chat { system, examples, input }) = (self.0.clone(), chat.clone());
        blocking(move || job(&model, &stepwell_embedded::Chat { system, examples, input })).await
    }
}

#[async_trait]
impl SmallModel for InProcess {
    async fn choose(&self, chat: &Chat, labels: &[&str]) -> Result<Vec<f32>, ModelError> {
        let labels: Vec<String> = labels.iter().map(|&label| label.to_owned()).collect();
        let choice =
            self.run(chat, move |model, chat| model.choose(chat, &Vec::from_iter(labels.iter().map(|l| &**l))));
        Ok(choice.await?.probabilities)
    }

    async fn write(&self, chat: &Chat, max_tokens: usize) -> Result<String, ModelError> {
        Ok(self
            .run(chat, move |model, chat| model.write(chat, Writing { max_tokens, ..Writing::default() }))
            .await?
            .text)
    }

    async fn copy(&self, chat: &Chat, source: &str) -> Result<Option<String>, ModelError> {
        let source = source.to_owned();
        Ok(self.run(chat, move |model, chat| model.copy(chat, &source, NOTHING)).await?.text)
    }

    async fn warm(&self, chat: &Chat) -> Result<(), ModelError> {
        self.run(chat, |model, chat| model.warm(chat).map(drop)).await
    }
}

async fn blocking<T: Send + 'static, E: ToString>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, ModelError> {
    tokio::task::spawn_blocking(|| work().map_err(failed)).await.map_err(failed)?
}

fn failed(error: impl ToString) -> ModelError {
    ModelError::new(error.to_string())
}
