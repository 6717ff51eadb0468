use jiff::tz::TimeZone;
use serde_json::{Value, json};
use stepwell_audit::Transcript;

use crate::support::*;

const FEE: &str = "gates: {fee: {rule: args.amount <= results.find_loan.fee}}";

#[tokio::test]
async fn results_find_their_calls_in_every_form() {
    let find = |id: &str, loan| json!({"id": id, "function": {"name": "find_loan", "arguments": {"loan_id": loan}}});
    let asks = |calls: Value| json!({"role": "assistant", "tool_calls": calls});
    let gives = |id: &str, content: Value| json!({"role": "tool", "tool_call_id": id, "content": content});
    let (high, low) = (json!({"fee": 9}), json!({"fee": 1}));
    let parts = json!([{"type": "text", "text": high.to_string()}]);
    for messages in [
        json!([asks(json!([find("x", "A"), find("x", "B")])), gives("x", high.clone()), gives("x", low.clone())]),
        json!([asks(json!([find("x", "A"), find("y", "B")])), gives("y", low), gives("x", high.clone())]),
        json!([asks(json!([find("x", "B")])), asks(json!([find("x", "A")])), gives("x", parts)]),
        json!([{"role": "assistant", "function_call": find("", "A")["function"]}, {"role": "function", "content": high}]),
    ] {
        assert_eq!(Desk::new(FEE, &[]).verdicts(&[messages.clone(), waive("A", 9)]).await, "allow", "{messages}");
    }
}

#[tokio::test]
async fn a_write_is_named_by_its_conversation_and_message() {
    let broken = json!([{"role": "assistant", "tool_calls": [{"function": {"name": "waive", "arguments": "{"}}]}]);
    let lines = [json!({"id": "t-1", "messages": talk(&[said("system", "Be kind."), waive("A", 1)])}), broken];
    let writes = Desk::new("", &[]).audit(&lines).await;
    let first = json!({
        "conversation": "t-1", "message_index": 1, "tool": "waive", "verdict": "allow",
        "rule": null, "reason": null, "needs_approval": false, "confirmed": null,
    });
    assert_eq!(json!(writes[0]), first);
    let second = "2, message 0: waive blocked (schema). The arguments of waive are not a JSON object.";
    assert_eq!(writes[1].to_string(), second);
}

#[test]
fn a_bad_line_names_its_cause() {
    let parse = |line: &[u8]| Transcript::parse(1, line, &TimeZone::UTC);
    assert!(parse("\u{feff}[]\r".as_bytes()).unwrap().is_some());
    assert!(parse(b" \r").unwrap().is_none());
    for (line, cause) in [
        (&b"{\"messages\": ["[..], "not JSON"),
        (b"\xff\xfe[", "not UTF-8"),
        (b"{}", "no messages"),
        (b"[3]", "Message 0 needs a role"),
        (br#"{"messages": [], "now": "soon"}"#, "soon is not a time"),
        (br#"{"messages": [], "customer": "c-1"}"#, "must be an object"),
        (br#"[{"role": "assistant", "tool_calls": [{}]}]"#, "has no name"),
        (br#"[{"role": "assistant", "tool_calls": 1}]"#, "must be a list"),
    ] {
        assert!(parse(line).unwrap_err().contains(cause), "{cause}");
    }
}
