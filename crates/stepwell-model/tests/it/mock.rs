//! A model's service on loopback that answers from a script.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::{Json, Router};
use serde_json::{Value, json};
use stepwell_engine::{Line, Offer, Speaker};
use stepwell_lang::{ModelSettings, ProcedureId, Project, Provider};
use stepwell_model::{Local, ModelError, Models, Route, Routed, SmallModel};

#[derive(Clone, Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    pub delay: Duration,
}

#[derive(Clone)]
pub struct Received {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Clone)]
pub struct Mock {
    url: String,
    script: Arc<Mutex<VecDeque<Response>>>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    /// Past the end of its script it answers 418, which nothing retries.
    pub async fn start(script: impl IntoIterator<Item = Response>) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Self { url, script: Arc::new(Mutex::new(script.into_iter().collect())), received: Arc::default() };
        let served = mock.clone();
        let app = Router::new().fallback(async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            served.received.lock().unwrap().push(Received { path: uri.to_string(), headers, body });
            let response = served.script.lock().unwrap().pop_front().unwrap_or_else(|| failure(418, "no script"));
            tokio::time::sleep(response.delay).await;
            let headers = response.headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            (StatusCode::from_u16(response.status).unwrap(), headers.collect::<HeaderMap>(), response.body)
        });
        tokio::spawn(async { axum::serve(listener, app).await });
        mock
    }

    pub fn then(&self, response: Response) {
        self.script.lock().unwrap().push_back(response);
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn last(&self) -> Received {
        self.received().pop().unwrap()
    }

    pub fn settings(&self, provider: Provider) -> ModelSettings {
        let (model, base_url) = (Some("mock-1".to_owned()), Some(self.url.clone()));
        ModelSettings { provider: Some(provider), model, base_url, ..ModelSettings::default() }
    }
}

impl Received {
    /// The system message of a request in OpenAI's format.
    pub fn system(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    pub fn schema(&self) -> &Value {
        &self.body["response_format"]["json_schema"]["schema"]
    }

    pub fn fields(&self) -> Vec<&str> {
        self.schema()["properties"].as_object().unwrap().keys().map(String::as_str).collect()
    }

    /// Every message, and the schema.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().unwrap().iter().map(|it| it["content"].as_str().unwrap());
        format!("{}{}", messages.collect::<Vec<_>>().join("\n"), self.schema())
    }
}

pub fn ok(body: Value) -> Response {
    Response { status: 200, body: body.to_string(), ..Response::default() }
}

pub fn failure(status: u16, message: &str) -> Response {
    Response { status, ..ok(json!({"error": {"message": message}})) }
}

/// A provider's response with this text, for 100 tokens in, 60 of them cached, and 7 out.
pub fn says(provider: Provider, text: &str) -> Response {
    ok(match provider {
        Provider::Anthropic => json!({
            "content": [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": 30, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 60, "output_tokens": 7},
        }),
        Provider::Gemini => json!({
            "candidates": [{"content": {"parts": [{"text": "{", "thought": true}, {"text": text}]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 2},
        }),
        _ => json!({
            "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens": 7},
        }),
    })
}

pub fn fills(form: &Value) -> Response {
    says(Provider::OpenAi, &form.to_string())
}

/// A machine with no language model, whose router gives this ranking or fails.
pub struct Machine(pub Option<Vec<&'static str>>);

#[async_trait]
impl Local for Machine {
    async fn language_model(&self, _: Option<&str>) -> Result<Arc<dyn SmallModel>, ModelError> {
        Err(ModelError::new("There is no embedded model here."))
    }

    async fn route(&self, _: &Arc<Project>, _: &str, _: &[ProcedureId]) -> Result<Routed, ModelError> {
        let ranked = self.0.as_ref().ok_or_else(|| ModelError::new("There is no router here."))?;
        Ok(Routed { ranked: ranked.iter().map(|id| ((*id).into(), 0.1)).collect(), decision: Route::None })
    }
}

pub fn models() -> Models {
    Models::new(Arc::new(Machine(None)))
}

pub fn compiled(files: &[(&str, &str)], model: ModelSettings) -> Arc<Project> {
    let compiled =
        stepwell_lang::compile(&files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect());
    assert!(!compiled.has_errors(), "{:#?}", compiled.diagnostics);
    let mut project = compiled.project;
    project.settings.agent_model = Some(model);
    Arc::new(project)
}

pub fn line(speaker: Speaker, text: &str) -> Line {
    Line { seq: 1, speaker, text: text.into(), attachments: 0 }
}

/// A customer's hello, with nothing running.
pub fn hello(model: ModelSettings) -> Offer {
    let mut project = Project::default();
    project.settings.agent_model = Some(model);
    let messages = vec![line(Speaker::Customer, "Hello")];
    Offer { project: Arc::new(project), may_say: true, may_escalate: true, unread: true, messages, ..Offer::default() }
}
