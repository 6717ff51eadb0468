//! OpenAI's chat completions, so that a voice platform can use Stepwell as its model.

use std::convert::Infallible;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures_util::{FutureExt, StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use stepwell_channels::chat::{self, ChatMessage, History, Request};
use utoipa::ToSchema;

use super::caller::{self, Names};
use crate::{
    extract::Body,
    limits,
    problem::{Problem, Result},
    server::App,
};

const MODEL: &str = "stepwell";

/// OpenAI's other fields are accepted, and have no effect.
#[derive(Deserialize, ToSchema)]
pub(super) struct ChatRequest {
    /// `{role, content}`. Only what the user has newly said reaches the conversation.
    #[schema(value_type = Vec<Object>)]
    messages: Vec<ChatMessage>,
    /// Any name. The answer repeats it.
    model: Option<String>,
    stream: Option<bool>,
    #[serde(default)]
    #[schema(value_type = Option<Object>)]
    stream_options: Value,
    #[serde(flatten)]
    #[schema(ignore)]
    names: Names,
}

/// Answer as an OpenAI model would. The conversation is opened on first use.
#[utoipa::path(
    post, path = "/v1/chat/completions", operation_id = "complete_chat", request_body = ChatRequest,
    params(
        ("X-Conversation-Id" = Option<String>, Header, description = "Needed unless the body names the conversation."),
        ("X-Stepwell-Customer" = Option<String>, Header, description = "The customer as a JSON object, read at opening."),
        ("X-Stepwell-Channel" = Option<String>, Header, description = "`voice` by default, read at opening."),
    ),
    responses((status = OK, description = "A `chat.completion` or, with `stream`, its chunks.", body = Object))
)]
pub(super) async fn complete(State(app): State<App>, headers: HeaderMap, body: Result<Body<ChatRequest>>) -> Response {
    let answered = async { respond(&app, &headers, body?.0).await };
    answered.await.unwrap_or_else(|problem| for_openai(problem).into_response())
}

async fn respond(app: &App, headers: &HeaderMap, body: ChatRequest) -> Result<Response> {
    let (name, history) = (body.names.conversation(headers)?, History::of(&body.messages));
    if !history.latest.is_empty() {
        limits::message(&history.latest.text, &history.latest.attachments)?;
    }
    app.admit_turn()?;
    let id = chat::open(&app.runtime, &name, &caller::customer(headers)?, caller::channel(headers)?).await?;
    app.admit_input(&id)?;
    let request = app.integrations.chats.receive(&app.runtime, &id, history).await?;
    let (now, model) = (app.now(), body.model.unwrap_or_else(|| MODEL.to_owned()));
    let number = getrandom::u64().map_err(Problem::internal)?;
    let head = Head(json!({"id": format!("chatcmpl-{number:016x}"), "created": now.as_second(), "model": model}));
    let response = match body.stream {
        Some(true) => streamed(head, request, body.stream_options["include_usage"] == true),
        _ => Json(head.whole(&request.answer().await?)).into_response(),
    };
    Ok(([(caller::CONVERSATION, id)], response).into_response())
}

/// The stream owns the request, so a client that hangs up cancels it. A reply is checked whole, so it is one chunk.
fn streamed(head: Head, request: Request, with_usage: bool) -> Response {
    let first = head.chunk(json!({"role": "assistant", "content": ""}), None);
    let rest = request.answer().map(move |answer| match answer {
        Ok(text) => {
            let usage = with_usage.then(|| head.with("chat.completion.chunk", json!([]), usage()));
            let text = [head.chunk(json!({"content": text}), None), head.chunk(json!({}), Some("stop"))];
            text.into_iter().chain(usage).collect()
        }
        Err(error) => vec![json!(for_openai(error.into()))],
    });
    let chunks = stream::iter([first]).chain(rest.map(stream::iter).flatten_stream()).map(|chunk| chunk.to_string());
    let events = chunks.chain(stream::iter(["[DONE]".to_owned()])).map(|data| Event::default().data(data));
    let sse = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
    ([("x-accel-buffering", "no")], sse).into_response()
}

/// What every part of an answer begins with.
struct Head(Value);

impl Head {
    fn whole(&self, text: &str) -> Value {
        let message = json!({"role": "assistant", "content": text, "refusal": null});
        let choices = json!([{"index": 0, "message": message, "logprobs": null, "finish_reason": "stop"}]);
        self.with("chat.completion", choices, usage())
    }

    fn chunk(&self, delta: Value, finish_reason: Option<&str>) -> Value {
        let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]);
        self.with("chat.completion.chunk", choices, Value::Null)
    }

    fn with(&self, object: &str, choices: Value, usage: Value) -> Value {
        let mut all = self.0.clone();
        (all["object"], all["choices"], all["usage"]) = (object.into(), choices, usage);
        all
    }
}

/// The caller is charged no tokens. What Stepwell's own models used is in the trace.
fn usage() -> Value {
    json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0})
}

/// Adds the member in which OpenAI's clients look for the cause.
fn for_openai(problem: Problem) -> Problem {
    let fields = json!(problem);
    let status = fields["status"].as_u64().and_then(|status| StatusCode::from_u16(status.try_into().ok()?).ok());
    let kind = if status.is_some_and(|it| it.is_client_error()) { "invalid_request_error" } else { "server_error" };
    problem.with("error", json!({"message": fields["detail"], "type": kind, "param": null, "code": null}))
}

/// The one model, for clients that list models before they ask.
#[utoipa::path(
    get, path = "/v1/models", operation_id = "list_models",
    responses((status = OK, description = "OpenAI's list of models.", body = Object))
)]
pub(super) async fn models() -> Json<Value> {
    Json(json!({"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}]}))
}
