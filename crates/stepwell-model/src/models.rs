//! The models that a project's settings name.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use stepwell_engine::{Answer, Findings, Inquiry, Offer, Usage};
use stepwell_lang::{ModelSettings, Parameter, Project};

use crate::chain::{self, Chain, Link, Place};
use crate::provider::{Request, Role};
use crate::{Chat, Local, Model, ModelError, schema, settings, text};

const AGENT_TIMEOUT: Duration = Duration::from_secs(30);
const CHECKER_TIMEOUT: Duration = Duration::from_secs(10);
/// A completion can be a whole procedure, and no customer waits for it.
const COMPLETION_TIMEOUT: Duration = Duration::from_secs(120);
const EMBEDDED_COMPLETION_TOKENS: usize = 1_024;
const KEPT_CHAINS: usize = 64;

pub struct Models {
    local: Arc<dyn Local>,
    /// By settings and default timeout, so that a new release keeps the open connections of the last.
    chains: Mutex<Vec<(ModelSettings, Duration, Arc<Chain>)>>,
}

/// Which models a project uses, for a start-up line.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// Such as `qwen3 (Ollama)` or `the embedded model`.
    pub text: String,
    /// The agent's model runs inside this process.
    pub embedded: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Completion {
    /// With a schema, this is JSON that fits it.
    pub text: String,
    pub usage: Usage,
}

impl Models {
    pub fn new(local: Arc<dyn Local>) -> Self {
        Self { local, chains: Mutex::default() }
    }

    pub fn describe(project: &Project) -> Description {
        let names = |settings| chain::in_order(settings).map(name_of).collect::<Vec<_>>().join(", falling back to ");
        let (agent, checker) = (settings::agent(project), settings::checker(project, None));
        let mut text = names(&agent);
        if names(&checker) != text {
            text += &format!("; checker: {}", names(&checker));
        }
        Description { text, embedded: settings::remote(&agent).is_none() }
    }

    /// One answer from the agent's model, outside any conversation. A `schema` must be an object's.
    pub async fn complete(
        &self,
        project: &Project,
        system: &str,
        user: &str,
        schema: Option<Value>,
    ) -> Result<Completion, ModelError> {
        let invalid = |error| ModelError::new(format!("The schema for the model's answer is not valid: {error}"));
        let shape = schema.map(|schema| Parameter::new("answer", schema)).transpose().map_err(invalid)?;
        let mut request = Request { system: system.to_owned(), ..Request::default() };
        request.push(Role::User, user);
        if let Some(shape) = &shape {
            request.schema = Some(shape.schema().clone());
            request = Request { schema: schema::strict(shape.schema()), ..request.with_schema_in_words() };
        }
        let chain = self.chain(settings::agent(project), COMPLETION_TIMEOUT)?;
        chain.first(|link| self.complete_on(link, &request, shape.as_ref()), |done| &mut done.usage).await
    }

    async fn complete_on(
        &self,
        link: &Link,
        request: &Request,
        shape: Option<&Parameter>,
    ) -> Result<Completion, ModelError> {
        let name = match &link.place {
            Place::Embedded { name, .. } => name.as_deref(),
            Place::Remote(client) => {
                let (text, usage) = client.ask(|| request.clone(), |answer| fitted(answer, shape)).await?;
                return Ok(Completion { text, usage });
            }
        };
        let input = request.turns.iter().map(|turn| turn.text.as_str()).collect();
        let chat = Chat { system: request.instructions(), input, ..Chat::default() };
        let (answer, usage) = self.local.language_model(name).await?.write(&chat, EMBEDDED_COMPLETION_TOKENS).await?;
        let unusable = |reason| ModelError::new(format!("The embedded model's answer was not usable: {reason}."));
        Ok(Completion { text: fitted(&answer, shape).map_err(unusable)?, usage })
    }

    fn chain(&self, settings: ModelSettings, default_timeout: Duration) -> Result<Arc<Chain>, ModelError> {
        let mut chains = self.chains.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., chain)) = chains.iter().find(|kept| kept.1 == default_timeout && kept.0 == settings) {
            return Ok(chain.clone());
        }
        let chain = Arc::new(Chain::new(&settings, default_timeout, &self.local)?);
        chains.truncate(KEPT_CHAINS - 1);
        chains.insert(0, (settings, default_timeout, chain.clone()));
        Ok(chain)
    }
}

#[async_trait]
impl Model for Models {
    async fn answer(&self, offer: &Offer) -> Result<Answer, ModelError> {
        let chain = self.chain(settings::agent(&offer.project), AGENT_TIMEOUT)?;
        chain.first(|link| link.strategy.answer(offer), |answer| &mut answer.usage).await
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        let settings = settings::checker(&inquiry.project, inquiry.agent.as_ref());
        // A locked action waits for the checker, so its own timeout covers its fallbacks too.
        let timeout = chain::timeout_of(&settings);
        let chain = self.chain(settings, CHECKER_TIMEOUT)?;
        chain::within(timeout, chain.first(|link| link.strategy.check(inquiry), |findings| &mut findings.usage)).await
    }

    fn models(&self) -> Option<&Models> {
        Some(self)
    }

    /// Fallbacks stay cold: they may never be needed.
    async fn warm(&self, project: &Arc<Project>) -> Result<(), ModelError> {
        let (agent, checker) = (settings::agent(project), settings::checker(project, None));
        let other_checker = (name_of(&checker) != name_of(&agent) && settings::remote(&checker).is_none())
            .then_some((checker, CHECKER_TIMEOUT));
        for (settings, timeout) in [(agent, AGENT_TIMEOUT)].into_iter().chain(other_checker) {
            if let Some(link) = self.chain(settings, timeout)?.links.first() {
                link.strategy.warm(project).await?;
            }
        }
        Ok(())
    }
}

fn name_of(settings: &ModelSettings) -> String {
    match (settings::remote(settings), settings.model.as_deref()) {
        (None, None) => "the embedded model".to_owned(),
        (None, Some(model)) => format!("the embedded model {model}"),
        (Some(remote), model) => {
            let kind = if settings.base_url.is_some() { "-compatible" } else { "" };
            format!("{} ({}{kind})", model.unwrap_or("an unnamed model"), remote.name)
        }
    }
}

/// The answer as it is or, with a shape, as the JSON in it.
fn fitted(answer: &str, shape: Option<&Parameter>) -> Result<String, String> {
    let Some(shape) = shape else {
        return if answer.trim().is_empty() { Err("it is empty".to_owned()) } else { Ok(answer.to_owned()) };
    };
    let mut value = Value::Object(text::json_object(answer)?);
    schema::drop_placeholders(&mut value, shape.schema());
    shape.check(&value).map(|()| value.to_string())
}
