use std::time::Duration;

use serde_json::{Map, Value, json};
use stepwell_engine::ToolOutcome::{self, Refused, Returned, Unknown, Unreachable};
use stepwell_lang::McpServer;
use stepwell_tools::mcp::{Mcp, McpCall};

use crate::service::{Service, answer};

pub fn result(id: u32, result: Value) -> Vec<u8> {
    answer(200, "content-type: application/json", json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string())
}

fn error(status: u16, code: i32) -> Vec<u8> {
    answer(status, "", json!({"jsonrpc": "2.0", "id": 3, "error": {"code": code, "message": "No."}}).to_string())
}

pub fn discovered() -> Vec<u8> {
    result(1, json!({"supportedVersions": ["2026-07-28"]}))
}

fn at(service: &Service) -> McpServer {
    McpServer::Http { url: service.url.clone(), headers: [].into() }
}

pub async fn call(server: &McpServer) -> ToolOutcome {
    let (args, timeout) = (&Map::new(), Some(Duration::from_secs(60)));
    Mcp::default().call(&McpCall { server, tool: "t", args, timeout, idempotency_key: Some("k-1") }).await
}

/// Of a call that gets this answer, and that is sent just once.
pub async fn outcome(answer: Vec<u8>) -> ToolOutcome {
    let service = Service::start(vec![discovered(), result(2, json!({"tools": []})), answer]).await;
    let outcome = call(&at(&service)).await;
    assert_eq!(service.requests().iter().filter(|request| request.contains(r#"key":"k-1""#)).count(), 1);
    outcome
}

#[tokio::test]
async fn a_result_is_its_structure_or_else_its_text() {
    for (structured, texts, expected) in [
        (json!({"n": 1}), &["One."][..], json!({"n": 1})),
        (json!({"result": []}), &[], json!([])),
        (json!({"result": {"ok": false}}), &[r#"{"ok": false}"#], json!({"ok": false})),
        (json!({"result": "paid"}), &[r#"{"result": "paid"}"#], json!({"result": "paid"})),
        (Value::Null, &[r#"{"n": 1}"#], json!({"n": 1})),
        (Value::Null, &[r#"{"n": 1}"#, r#"{"n": 2}"#], json!([{"n": 1}, {"n": 2}])),
        (Value::Null, &["One.", "2"], json!("One.\n2")),
        (Value::Null, &[], Value::Null),
    ] {
        let content: Value = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        assert_eq!(
            outcome(result(3, json!({"structuredContent": structured, "content": content}))).await,
            Returned(expected)
        );
    }
    let events = ": hi\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"method\": \"notifications/progress\"}\r\n\r\n\
                  data: {\"id\": 3,\r\ndata: \"result\": {\"structuredContent\": 7}}\r\n\r\n";
    assert_eq!(outcome(answer(200, "content-type: text/event-stream", events)).await, Returned(json!(7)));
}

#[tokio::test]
async fn only_a_clear_no_is_a_refusal() {
    for refusal in [result(3, json!({"isError": true, "content": []})), error(200, -32602), answer(403, "", "")] {
        assert!(matches!(outcome(refusal).await, Refused(_)));
    }
    for doubtful in [
        error(200, -32603),
        error(500, -32602),
        answer(307, "location: /elsewhere", ""),
        answer(200, "", "<html>"),
        answer(200, "content-type: text/event-stream", "data: {}\n\n"),
        result(3, json!({})),
        result(3, json!({"resultType": "input_required", "content": []})),
        result(4, json!({"content": []})),
        Vec::new(),
    ] {
        let shown = String::from_utf8_lossy(&doubtful).into_owned();
        assert!(matches!(outcome(doubtful).await, Unknown(_)), "{shown}");
    }
    let service = Service::start(vec![answer(503, "", "")]).await;
    assert!(matches!(call(&at(&service)).await, Unreachable(text) if text.contains("503")));
}

#[tokio::test]
async fn every_page_of_tools_is_listed() {
    let service = Service::start(vec![
        answer(400, "", ""),
        result(2, json!({"protocolVersion": "2025-03-26"})),
        answer(202, "", ""),
        result(3, json!({"tools": [{"name": "a"}], "nextCursor": ""})),
        result(4, json!({"tools": [{"name": "b"}]})),
    ])
    .await;
    assert_eq!(Mcp::default().list_tools(&at(&service)).await.unwrap(), [json!({"name": "a"}), json!({"name": "b"})]);
    let last = service.requests().pop().unwrap();
    assert!(last.contains(r#""cursor":"""#) && last.contains("mcp-protocol-version: 2025-03-26"), "{last}");
}

#[cfg(unix)]
pub fn script(script: &str) -> McpServer {
    McpServer::Stdio { command: "sh".into(), args: vec!["-c".into(), script.into()], env: [].into() }
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_that_does_not_start_is_unreachable() {
    let missing = McpServer::Stdio { command: "stepwell-no-such-server".into(), args: Vec::new(), env: [].into() };
    for (server, words) in [
        (missing, "could not be started"),
        (script("read _; echo 'No module named desk' >&2"), "No module named desk"),
        (script("${STEPWELL_UNSET_SERVER}"), "STEPWELL_UNSET_SERVER is not set"),
    ] {
        let outcome = call(&server).await;
        assert!(matches!(&outcome, Unreachable(text) if text.contains(words)), "{outcome:?}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn what_a_server_started_ends_with_its_connection() {
    let server = script(
        r#"trap '' TERM; sleep 600 & echo A banner.
           read _; echo '{"id": 1, "result": {"supportedVersions": ["2026-07-28"]}}'
           read _; echo '{"id": 2, "result": {"structuredContent": '$!'}}'; wait"#,
    );
    let Returned(pid) = call(&server).await else { panic!("no answer") };
    for _ in 0..600 {
        if std::fs::read_to_string(format!("/proc/{pid}/stat")).ok().is_none_or(|stat| stat.contains(") Z")) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("{pid} is still running");
}
