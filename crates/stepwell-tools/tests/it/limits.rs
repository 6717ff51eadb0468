//! A megabyte arrives whole by every way, and what is past a limit is refused.

use serde_json::{Value, json};
use stepwell_engine::ToolOutcome::{self, Returned, Unknown};

use crate::http::{JSON, call};
use crate::python::{patient, run};
use crate::service::{ENDLESS, Service, answer};
use crate::{mcp, mcp::result};

/// Quotes and letters outside ASCII, which grow most when they are escaped.
fn records(count: usize) -> Value {
    json!(vec![json!({"k": "éééé"}); count])
}

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!(1), |inner, _| json!([inner]))
}

async fn over_http(answer: Vec<u8>) -> ToolOutcome {
    call(&Service::start(vec![answer]).await, "GET ${SHOP}", json!({})).await
}

/// As the Python SDK sends it.
async fn over_mcp(value: &Value) -> ToolOutcome {
    let content = [json!({"type": "text", "text": format!("{value:#}")})];
    mcp::outcome(result(3, json!({"structuredContent": {"result": value}, "content": content}))).await
}

#[track_caller]
fn assert_past(outcome: &ToolOutcome, words: &str) {
    assert!(matches!(outcome, Unknown(text) if text.contains(words)), "{:.300}", format!("{outcome:?}"));
}

#[tokio::test]
async fn what_is_within_the_limits_arrives_whole() {
    let python = patient(true);
    for (value, code) in
        [(records(64_000), "[{'k': 'éééé'}] * 64_000"), (nested(64), "eval('[' * 64 + '1' + ']' * 64)")]
    {
        assert!(over_http(answer(200, JSON, value.to_string())).await == Returned(value.clone()), "{code}");
        assert!(over_mcp(&value).await == Returned(value.clone()), "{code}");
        assert!(run(&python, code).await == Ok(value), "{code}");
    }
}

#[tokio::test]
async fn what_is_too_large_or_too_deep_is_refused() {
    let python = patient(true);
    for (value, code, words) in [
        (records(120_000), "[{'k': 'éééé'}] * 120_000", "larger than the limit"),
        (nested(65), "eval('[' * 65 + '1' + ']' * 65)", "more than 64 levels"),
    ] {
        assert_past(&over_http(answer(200, JSON, value.to_string())).await, words);
        assert_past(&over_mcp(&value).await, words);
        assert!(run(&python, code).await.is_err_and(|error| error.to_string().contains(words)), "{code}");
    }
    assert!(run(&python, "'x' * 20_000_000").await.is_err_and(|error| error.to_string().contains("larger than")));
}

#[tokio::test]
async fn an_answer_that_never_ends_is_cut_off() {
    assert_past(&over_http(ENDLESS.to_vec()).await, "larger than the limit");
    assert_past(&mcp::outcome(ENDLESS.to_vec()).await, "larger than the limit");
    #[cfg(unix)]
    assert_past(
        &mcp::call(&mcp::script(
            r#"read _; echo '{"id": 1, "result": {"supportedVersions": ["2026-07-28"]}}'; read _; cat /dev/zero"#,
        ))
        .await,
        "larger than the limit",
    );
}

#[tokio::test]
async fn a_compressed_answer_is_not_taken_for_text() {
    assert_past(&over_http(answer(200, "content-encoding: gzip", b"\x1f\x8b\x08")).await, "compressed");
    assert_eq!(over_http(answer(204, "content-encoding: gzip", "")).await, Returned(Value::Null));
    assert_eq!(over_http(answer(200, "content-encoding: UTF-8", "1")).await, Returned(json!(1)));
}
