//! The three wire formats, and what happens when a service fails.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};
use stepwell_engine::{Answer, Move, Source, Usage, VariableOffer};
use stepwell_lang::Provider::{self, Anthropic, Gemini, Ollama, OpenAi};
use stepwell_lang::{ModelSettings, Parameter};
use stepwell_model::{Model, ModelError, Models};

use crate::mock::{Mock, Response, failure, hello, models, ok, says};

const HI: &str = r#"{"say": "Hi"}"#;
const PROVIDERS: [Provider; 4] = [OpenAi, Ollama, Anthropic, Gemini];

async fn answer(settings: ModelSettings) -> Result<Answer, ModelError> {
    models().answer(&hello(settings)).await
}

async fn error(settings: ModelSettings) -> String {
    answer(settings).await.unwrap_err().to_string()
}

fn busy(status: u16, header: &'static str, value: &str) -> Response {
    Response { headers: vec![(header, value.to_owned())], ..failure(status, "busy") }
}

#[tokio::test]
async fn each_provider_is_asked_in_its_own_format_and_metered() {
    let cases = [
        (OpenAi, "/chat/completions", "authorization", "Bearer key-123", "/response_format/json_schema/schema"),
        (Ollama, "/v1/chat/completions", "authorization", "Bearer key-123", "/response_format/json_schema/schema"),
        (Anthropic, "/v1/messages", "x-api-key", "key-123", "/output_config/format/schema"),
        (
            Gemini,
            "/v1beta/models/mock-1:generateContent",
            "x-goog-api-key",
            "key-123",
            "/generationConfig/responseJsonSchema",
        ),
    ];
    for (provider, path, header, key, schema) in cases {
        let mock = Mock::start([says(provider, HI)]).await;
        let answer =
            answer(ModelSettings { api_key: Some("key-123".into()), ..mock.settings(provider) }).await.unwrap();
        assert_eq!(answer.moves[0].mv, Move::Say("Hi".into()));
        let usage = Usage { model: "mock-1".into(), calls: 1, input_tokens: 100, cached_tokens: 60, output_tokens: 7 };
        assert_eq!(answer.usage, usage);
        let request = mock.last();
        assert_eq!((request.path.as_str(), request.headers[header].to_str().unwrap()), (path, key));
        assert_eq!(request.body.pointer(schema).unwrap()["required"], json!(["escalate", "say"]));
    }
}

#[tokio::test]
async fn anthropic_caches_the_stable_part_and_keeps_within_its_schema_limits() {
    for (variables, is_enforced) in [(30, true), (60, false)] {
        let mock = Mock::start([says(Anthropic, HI)]).await;
        let mut offer = hello(mock.settings(Anthropic));
        let parameter = Parameter::new("v", json!({"enum": ["a", "b"]})).unwrap();
        let variable = |n| VariableOffer {
            name: format!("v{n}"),
            parameter: parameter.clone(),
            value: None,
            source: Source::Agent,
        };
        offer.variables = (0..variables).map(variable).collect();
        models().answer(&offer).await.unwrap();
        let request = mock.last();
        assert_eq!(request.headers["anthropic-version"], "2023-06-01");
        assert_eq!(request.body["system"][0]["cache_control"], json!({"type": "ephemeral"}));
        let schema = &request.body["output_config"]["format"]["schema"];
        assert_eq!(schema.is_object(), is_enforced);
        assert_eq!(request.body["system"][1]["text"].as_str().unwrap().contains("to this schema"), !is_enforced);
        if is_enforced {
            assert_eq!(schema["properties"]["set"]["required"].as_array().unwrap().len(), 30 - 24);
            assert_eq!(schema.to_string().matches("anyOf").count(), 30 - 24 + 1);
            assert!(!schema.to_string().contains("[null"), "{schema}");
        }
    }
}

#[tokio::test]
async fn passing_failures_are_retried_and_others_are_not() {
    for (status, requests) in [(408, 2), (429, 2), (500, 2), (503, 2), (529, 2), (400, 1), (401, 1), (404, 1), (307, 1)]
    {
        let mut first = busy(status, "retry-after-ms", "1");
        first.headers.push(("location", "/elsewhere".into()));
        let mock = Mock::start([first, says(OpenAi, HI)]).await;
        assert_eq!(answer(mock.settings(OpenAi)).await.is_ok(), requests == 2, "{status}");
        assert_eq!(mock.received().len(), requests, "{status}");
    }
}

#[tokio::test]
async fn retries_are_bounded() {
    for (retries, requests) in [(None, 3), (Some(0), 1), (Some(4), 5)] {
        let mock = Mock::start(vec![busy(503, "retry-after", "0"); 9]).await;
        assert!(error(ModelSettings { retries, ..mock.settings(OpenAi) }).await.contains("overloaded (status 503)"));
        assert_eq!(mock.received().len(), requests);
    }
}

#[tokio::test]
async fn a_pause_longer_than_a_customer_would_wait_is_not_taken() {
    for (pause, timeout) in [("3600", None), ("5", Some(SignedDuration::from_secs(4)))] {
        let mock = Mock::start([busy(429, "retry-after", pause), says(OpenAi, HI)]).await;
        assert!(error(ModelSettings { timeout, ..mock.settings(OpenAi) }).await.contains("limiting requests"));
    }
}

#[tokio::test]
async fn nonsense_is_asked_for_once_more_with_the_reason() {
    for provider in PROVIDERS {
        let mock = Mock::start([says(provider, "Sure!"), says(provider, HI)]).await;
        let usage = answer(mock.settings(provider)).await.unwrap().usage;
        assert_eq!((usage.calls, usage.input_tokens), (2, 200));
        assert!(mock.last().body.to_string().contains("it is not a JSON object"));
    }
    for nonsense in ["", "[]", "{\"say\": ", "{}", r#"{"weather": "fine"}"#, r#"{"say": {"a": 1}}"#] {
        let mock = Mock::start(vec![says(OpenAi, nonsense); 3]).await;
        let error = answer(mock.settings(OpenAi)).await.unwrap_err();
        assert!(error.to_string().contains("twice gave an answer that was not usable"), "{nonsense}: {error}");
        assert_eq!((mock.received().len(), error.usage.calls), (2, 2));
    }
}

#[tokio::test]
async fn untidy_answers_are_read() {
    let answers = [
        "```json\n{\"say\": \"Hi\"}\n```",
        "Here you go: {\"say\": \" Hi \", \"mood\": 3} Anything else?",
        "<think>Perhaps {\"say\": \"no\"}</think>\n{\"say\": \"Hi\"}",
        r#"{"start": "", "call": "none", "set": [], "done": false, "escalate": "null", "say": "Hi"}"#,
    ];
    for text in answers {
        let mock = Mock::start([says(OpenAi, text)]).await;
        let moves = answer(mock.settings(OpenAi)).await.unwrap().moves;
        assert_eq!(moves.into_iter().map(|it| it.mv).collect::<Vec<_>>(), [Move::Say("Hi".into())], "{text}");
    }
}

#[tokio::test]
async fn truncation_refusals_and_foreign_bodies_are_errors() {
    let cases = [
        (OpenAi, json!({"choices": [{"message": {"content": HI}, "finish_reason": "length"}]}), "cut off"),
        (OpenAi, json!({"choices": [{"message": {"refusal": "No."}}]}), "refused"),
        (Anthropic, json!({"content": [], "stop_reason": "max_tokens"}), "cut off"),
        (Anthropic, json!({"content": [], "stop_reason": "refusal"}), "refused"),
        (Gemini, json!({"candidates": [{"finishReason": "MAX_TOKENS"}]}), "cut off"),
        (Gemini, json!({"candidates": [{"finishReason": "SAFETY"}]}), "refused"),
        (Gemini, json!({"promptFeedback": {"blockReason": "OTHER"}}), "refused"),
    ];
    let foreign = PROVIDERS.map(|provider| (provider, json!("a web page"), "Check `base_url`"));
    for (provider, body, expected) in cases.into_iter().chain(foreign) {
        let mock = Mock::start([ok(body)]).await;
        let error = error(mock.settings(provider)).await;
        assert!(error.contains(expected), "{provider:?}: {error}");
    }
}

#[tokio::test]
async fn a_service_without_schemas_gets_the_schema_in_words() {
    let mock = Mock::start([failure(400, "This response_format type is unavailable"), says(OpenAi, HI)]).await;
    answer(mock.settings(OpenAi)).await.unwrap();
    assert!(mock.last().schema().is_null() && mock.last().system().contains("to this schema: {"));
}

#[tokio::test]
async fn the_fallback_answers_when_the_model_hangs_fails_or_talks_nonsense() {
    let hang = Response { delay: Duration::from_secs(600), ..says(OpenAi, HI) };
    let cases = [(vec![hang], 50, 1), (vec![failure(401, "")], 30_000, 1), (vec![says(OpenAi, "?"); 2], 30_000, 3)];
    for (script, timeout, calls) in cases {
        let (first, second) = (Mock::start(script).await, Mock::start([says(Gemini, HI)]).await);
        let fallback = Some(Box::new(ModelSettings { model: Some("spare".into()), ..second.settings(Gemini) }));
        let timeout = Some(SignedDuration::from_millis(timeout));
        let usage = answer(ModelSettings { fallback, timeout, ..first.settings(OpenAi) }).await.unwrap().usage;
        assert_eq!((usage.model.as_str(), usage.calls), ("spare", calls));
    }
}

#[tokio::test]
async fn errors_name_the_cause_and_no_secret_or_address() {
    let said = "Bad key sk-very-secret at https://internal.example/v1?token=abc";
    for status in [400, 401, 500] {
        let mock = Mock::start([failure(status, said)]).await;
        let (api_key, retries) = (Some("sk-very-secret".into()), Some(0));
        let error = error(ModelSettings { api_key, retries, ..mock.settings(OpenAi) }).await;
        assert!(error.contains(&format!("status {status}")), "{error}");
        assert!(!error.contains("very-secret") && !error.contains("internal") && !error.contains("127.0"), "{error}");
    }
    let mock = Mock::start([]).await;
    let unset = ModelSettings { api_key: Some("${STEPWELL_TEST_UNSET}".into()), ..mock.settings(OpenAi) };
    assert!(error(unset).await.contains("STEPWELL_TEST_UNSET is not set"));
    assert!(mock.received().is_empty());
}

#[tokio::test]
async fn a_dead_endpoint_is_reported() {
    // Bound and not listening, so the port is this test's own and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let base_url = Some(format!("http://{}", socket.local_addr().unwrap()));
    let error = error(ModelSettings { provider: Some(OpenAi), base_url, ..ModelSettings::default() }).await;
    assert!(error.contains("could not be reached") && !error.contains("127.0"), "{error}");
}

#[tokio::test]
async fn a_completion_is_text_or_json_that_fits_its_schema() {
    let script = ["A draft.", r#"{"score": 11}"#, r#"{"score": 7, "why": null}"#];
    let mock = Mock::start(script.map(|text| says(OpenAi, text))).await;
    let project = hello(mock.settings(OpenAi)).project;
    assert_eq!(models().complete(&project, "Write.", "Go", None).await.unwrap().text, "A draft.");
    assert!(mock.last().schema().is_null());
    let properties = json!({"score": {"type": "integer", "maximum": 10}, "why": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["score"]});
    let done = models().complete(&project, "Score.", "Go", Some(schema)).await.unwrap();
    assert_eq!((serde_json::from_str::<Value>(&done.text).unwrap(), done.usage.calls), (json!({"score": 7}), 2));
    assert_eq!(mock.last().schema()["required"], json!(["score", "why"]));
}

#[test]
fn the_description_names_the_models_and_reads_no_secret() {
    let embedded =
        ModelSettings { provider: Some(Provider::Embedded), model: Some("tiny".into()), ..Default::default() };
    let remote = ModelSettings {
        provider: Some(OpenAi),
        model: Some("m".into()),
        base_url: Some("${STEPWELL_TEST_UNSET}".into()),
        fallback: Some(Box::new(embedded.clone())),
        ..ModelSettings::default()
    };
    let description = Models::describe(&hello(remote).project);
    assert_eq!(description.text, "m (OpenAI-compatible), falling back to the embedded model tiny");
    assert!(!description.embedded && Models::describe(&hello(embedded).project).embedded);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Mock::start([says(OpenAi, HI)]).await;
    let mock = Mock::start([busy(307, "location", &elsewhere.settings(OpenAi).base_url.unwrap())]).await;
    assert!(error(mock.settings(OpenAi)).await.contains("redirects"));
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn an_answer_too_deep_to_store_is_not_used() {
    let deep = format!(r#"{{"say": "Hi", "call": "any", "args": {{"a": {}{}}}}}"#, "[".repeat(120), "]".repeat(120));
    let mock = Mock::start([says(OpenAi, &deep), says(OpenAi, &deep)]).await;
    assert!(error(mock.settings(OpenAi)).await.contains("nested too deeply"));
}
