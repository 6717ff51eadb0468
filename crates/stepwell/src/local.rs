//! The models that run inside this process. Each is loaded once, when it is first needed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use async_trait::async_trait;
use stepwell_embedded::{DEFAULT_MODEL, Embedded, Writing};
use stepwell_engine::Usage;
use stepwell_lang::{ProcedureId, Project};
use stepwell_model::{Chat, Copied, Local, ModelError, NOTHING, Route, Routed, SmallModel};
use stepwell_router::Decision;
use tokio::sync::Mutex;

use crate::routing::Routers;

#[derive(Default)]
pub struct ThisMachine {
    language_models: Mutex<HashMap<String, Arc<dyn SmallModel>>>,
    routers: Routers,
    /// Of the fixed examples that messages are compared with.
    meanings: Mutex<HashMap<&'static str, Vec<f32>>>,
}

impl ThisMachine {
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let encoder = self.routers.encoder().await.map_err(failed)?;
        let texts: Vec<String> = texts.iter().map(|&text| text.to_owned()).collect();
        blocking(move || encoder.embed(&Vec::from_iter(texts.iter().map(String::as_str)))).await
    }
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
        let (text, among) = (text.to_owned(), among.iter().cloned().collect::<HashSet<_>>());
        let ranking = blocking(move || router.rank(&text, |id| among.contains(id))).await?;
        let decision = match ranking.decide(project.settings.clarify_below) {
            Decision::Start(id) => Route::Start(id.into()),
            Decision::Clarify(ids) => Route::Clarify(ids.into_iter().map(Into::into).collect()),
            Decision::None => Route::None,
        };
        let ranked = ranking.candidates.into_iter().map(|candidate| (candidate.id.into(), candidate.confidence));
        Ok(Routed { ranked: ranked.collect(), decision })
    }

    async fn likeness(&self, text: &str, examples: &[&'static str]) -> Result<Vec<f32>, ModelError> {
        let meaning = self.embed(&[text]).await?.concat();
        let mut meanings = self.meanings.lock().await;
        if examples.iter().any(|example| !meanings.contains_key(example)) {
            meanings.extend(examples.iter().copied().zip(self.embed(examples).await?));
        }
        let cosine = |example| meanings.get(example).into_iter().flatten().zip(&meaning).map(|(a, b)| a * b).sum();
        Ok(examples.iter().map(cosine).collect())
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
    async fn choose(&self, chat: &Chat, labels: &[&str]) -> Result<(Vec<f32>, Usage), ModelError> {
        let labels: Vec<String> = labels.iter().map(|&label| label.to_owned()).collect();
        let choice =
            self.run(chat, move |model, chat| model.choose(chat, &Vec::from_iter(labels.iter().map(|l| &**l)))).await?;
        Ok((choice.probabilities, metered(choice.usage)))
    }

    async fn write(&self, chat: &Chat, max_tokens: usize) -> Result<(String, Usage), ModelError> {
        let writing = Writing { max_tokens, ..Writing::default() };
        let written = self.run(chat, move |model, chat| model.write(chat, writing)).await?;
        Ok((written.text, metered(written.usage)))
    }

    async fn copy(&self, chat: &Chat, source: &str) -> Result<(Option<Copied>, Usage), ModelError> {
        let source = source.to_owned();
        let copied = self.run(chat, move |model, chat| model.copy(chat, &source, NOTHING)).await?;
        Ok((copied.text.map(|text| Copied { text, probability: copied.probability }), metered(copied.usage)))
    }

    async fn warm(&self, chat: &Chat) -> Result<(), ModelError> {
        self.run(chat, |model, chat| model.warm(chat).map(drop)).await
    }
}

fn metered(tokens: stepwell_embedded::Usage) -> Usage {
    Usage {
        model: "embedded".to_owned(),
        calls: 1,
        input_tokens: tokens.prompt_tokens as u64,
        cached_tokens: tokens.cached_tokens as u64,
        output_tokens: tokens.output_tokens as u64,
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
