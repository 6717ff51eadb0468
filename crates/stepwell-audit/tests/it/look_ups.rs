use std::sync::{Arc, Mutex};

use axum::{Json, Router, extract::Request, routing::any};
use serde_json::json;

use crate::support::*;

const READS: &str =
    "repeatable: true\ngates:\n  fee:\n    code: args['amount'] <= tools.find_loan(loan_id=args['loan_id'])['fee']";

#[tokio::test]
async fn code_reads_from_the_transcript_until_a_write_touches_the_record() {
    let parts =
        [loan("A", 5), loan("B", 5), waive("C", 1), refused("A", 9), waive("A", 5), waive("A", 5), waive("B", 5)];
    let expected = "unknown fee, block fee, allow, unknown fee, allow";
    assert_eq!(Desk::new(READS, &[]).verdicts(&parts).await, expected);
}

#[tokio::test]
async fn only_look_up_reaches_the_service_and_only_to_read() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let service = Router::new().fallback(any(async move |request: Request| {
        let header = |name| request.headers()[name].to_str().unwrap().to_owned();
        let at = format!("{}.{}", header("x-audit-line"), header("x-audit-calls-before"));
        log.lock().unwrap().push(format!("{} {} at {at}", request.method(), request.uri()));
        Json(json!({"fee": 2}))
    }));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/loans", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, service).await });

    let writing = "gates:\n  sly:\n    code: tools.waive(loan_id='A', amount=1)";
    let lines = [talk(&[loan("A", 5), waive("A", 5), waive("B", 5)])];
    for (guards, look_up, expected) in [
        (READS, false, "allow, unknown fee"),
        (writing, true, "unknown sly, unknown sly"),
        (READS, true, "allow, block fee"),
    ] {
        let mut desk = Desk::new(guards, &[]);
        desk.options.look_up = look_up;
        assert_eq!(brief(&desk.audit_at(&url, &lines).await), expected);
    }
    assert_eq!(*seen.lock().unwrap(), ["GET /loans?loan_id=B at 1.2"]);
}
