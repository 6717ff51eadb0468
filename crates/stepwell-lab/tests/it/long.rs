//! The engine looks at recent and small things first. What is old or large still counts.

use serde_json::{Value, json};

use crate::support::{play, release};

const TOOLS: &str = r#"
find_parcel:
  parameters: {parcel_id: {type: string}}
  http: {method: GET, url: "${POST_URL}/parcels"}
resend:
  parameters: {parcel_id: {type: string}}
  http: {method: POST, url: "${POST_URL}/resend"}
"#;
const ROUNDS: &str = "
starts: first_message
procedure:
  main:
    - {id: ask, do: Find the parcel with @find_parcel or send it again with @resend.}
    - wait: message
    - goto: ask
";

fn call(tool: &str, parcel: &str) -> Value {
    json!({"call": tool, "args": {"parcel_id": parcel}})
}

/// A turn in which the model's reply has this reference.
fn quote(id: &str, refused: usize) -> Value {
    json!({"customer": "And?", "model": [{"say": format!("See {id}.")}], "expect": {"refused": refused}})
}

#[tokio::test]
async fn the_start_of_a_long_run_and_the_end_of_a_large_result_still_count() {
    let large = json!({"scans": vec!["sorted"; 20_000], "last": {"scans": vec!["sorted"; 20_000], "id": "ZX-90417"}});
    let mut turns = vec![
        json!({"customer": "P-7001 is lost, and so is P-7002", "model": [call("resend", "P-7001")]}),
        json!({"customer": "Where is it?", "model": [call("find_parcel", "P-7001")]}),
    ];
    turns.extend([quote("ZX-90418", 1), quote("ZX-90417", 0)]);
    turns.extend(
        (0..50).map(|n| json!({"customer": format!("P-{n}"), "model": [call("find_parcel", &format!("P-{n}"))]})),
    );
    turns.extend([
        quote("RS-55120", 0),
        json!({"customer": "The other", "model": [call("resend", "P-7003")], "expect": {"refused": 1}}),
        json!({"customer": "The other", "model": [call("resend", "P-7002")], "expect": {"called": ["resend"]}}),
        json!({"customer": "Again", "model": [call("resend", "p7001")], "expect": {"status": "awaiting_approval"}}),
    ]);
    let tools = json!({
        "find_parcel": [{"returns": large}, {"returns": {"state": "sorted"}}],
        "resend": {"returns": {"reference": "RS-55120"}},
    });
    let files = [("tools.yaml", TOOLS), ("procedures/rounds.yaml", ROUNDS)];
    let release = release(&files.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).collect());
    let scenario = json!({"name": "long", "tools": tools, "turns": turns}).to_string();
    let reports = play(&release, "tests/long.yaml", &scenario).await;
    assert!(reports[0].passed, "{}", reports[0]);
}
