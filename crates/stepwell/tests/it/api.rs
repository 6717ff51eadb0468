//! The HTTP API's contract.

use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::support::{Answer, Project, REFUND, Server};

#[tokio::test]
async fn a_refund_runs_from_the_first_message_to_the_shop_without_any_model() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let new = json!({"customer": {"order": "80"}, "channel": "email"});
    let opened = server.post("/v1/conversations", new).await.is(201);
    assert_eq!(opened["status"], "active");
    let id = opened["id"].as_str().unwrap();

    let asked = server.say(id, "It came broken").await;
    assert_eq!(asked["replies"][0]["choices"], json!(["Yes", "No"]));
    let standing = server.conversation(id).await;
    assert_eq!([&standing["id"], &standing["status"], &standing["channel"]], [id, "awaiting_confirmation", "email"]);
    assert_eq!(standing["choices"], json!(["Yes", "No"]));
    assert!(project.shop.requests("/refunds").is_empty());

    let done = server.send(id, json!({"choice": "Yes"})).await;
    assert_eq!(done, json!({"replies": [{"text": "Refunded, reference R-77."}], "status": "active"}));
    let standing = server.conversation(id).await;
    let speakers: Vec<_> = standing["messages"].as_array().unwrap().iter().map(|said| &said["from"]).collect();
    assert_eq!(speakers, ["customer", "agent", "customer", "agent"]);
    assert_eq!(standing["choices"], json!([]));
    for (event, seq) in server.trace(id).await.iter().zip(1..) {
        assert!(event["seq"] == seq && event["at"].is_string() && event["type"].is_string(), "{event}");
    }
    assert_eq!(project.shop.requests("/refunds").len(), 1);
    assert!(project.shop.requests("/resolve/").is_empty(), "a model was asked for");
    assert!(project.path(".stepwell/.gitignore").exists());
}

#[tokio::test]
async fn every_described_route_but_health_and_sign_in_refuses_a_stranger() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let description = server.get("/openapi.json").await.is(200);
    assert!(description["paths"]["/v1/conversations/{id}/messages"]["post"].is_object());
    for (path, operations) in description["paths"].as_object().unwrap() {
        if ["/v1/session", "/widget.js"].contains(&path.as_str()) {
            continue;
        }
        // Visitors and Chatwoot bring a token or a signature in place of a key.
        let takes_no_key = ["/healthz", "/v1/widget", "/v1/chatwoot"].iter().any(|root| path.starts_with(root));
        for (method, operation) in operations.as_object().unwrap() {
            let request = || server.without_key(method.to_uppercase().parse().unwrap(), &path.replace("{id}", "c"));
            assert_eq!(operation["security"].is_null(), takes_no_key, "{path}");
            for request in [request(), request().bearer_auth("wrong"), request().bearer_auth("")] {
                let answer = Answer::to(request).await;
                assert_eq!(answer.headers.contains_key("www-authenticate"), path != "/healthz", "{path}");
                answer.is(if path == "/healthz" { 200 } else { 401 });
            }
        }
    }
    Answer::to(server.without_key(Method::GET, "/metrics")).await.is(401);
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name} is not described");
    }
}

#[tokio::test]
async fn the_first_start_makes_a_key_and_shows_it_once() {
    let project = Project::with_steps(REFUND);
    let greeting = Server::start(&mut project.serve_command()).greeting.clone();
    let key = greeting.split_whitespace().find(|word| word.starts_with("sw_")).unwrap();
    let server = Server::start(&mut project.serve_command());
    assert!(!server.greeting.contains("key"));
    Answer::to(server.without_key(Method::GET, "/v1/approvals").bearer_auth(key)).await.is(200);
    for file in project.path(".stepwell").read_dir().unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(key));
    }
}

#[tokio::test]
async fn a_wrong_request_is_a_problem_and_leaves_no_event() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("c", 80).await;
    let nested = |levels| format!(r#"{{"name": "x", "data": {}{}}}"#, "[".repeat(levels), "]".repeat(levels));
    let text = |length| json!({"text": "é".repeat(length)}).to_string();
    let long_id = json!({"id": "x".repeat(300), "text": "hi"}).to_string();
    let cases = [
        ("GET /v1/nothing", "", 404),
        ("DELETE /v1/conversations", "", 405),
        ("GET /v1/conversations/none", "", 404),
        ("GET /v1/conversations/none/trace", "", 404),
        ("GET /v1/conversations/none/stream", "", 404),
        ("GET /v1/conversations/%FF", "", 400),
        ("GET /v1/conversations?status=asleep", "", 400),
        ("GET /v1/conversations?cursor=what", "", 400),
        ("GET /v1/approvals?limit=many", "", 400),
        ("POST /v1/conversations", r#"{"id": "c"}"#, 409),
        ("POST /v1/conversations", r#"{"id": "a/b"}"#, 422),
        ("POST /v1/conversations", &long_id, 422),
        ("POST /v1/conversations", r#"{"customer": "gold"}"#, 422),
        ("POST /v1/conversations", "[]", 400),
        ("POST /v1/conversations/none/messages", r#"{"text": "hi"}"#, 404),
        ("POST /v1/conversations/c/messages", r#"{"text": "#, 400),
        ("POST /v1/conversations/c/messages", "{}", 422),
        ("POST /v1/conversations/c/messages", r#"{"text": " "}"#, 422),
        ("POST /v1/conversations/c/messages", r#"{"text": 5}"#, 422),
        ("POST /v1/conversations/c/messages", r#"{"text": "No", "choice": "Yes"}"#, 422),
        ("POST /v1/conversations/c/messages", &long_id, 422),
        ("POST /v1/conversations/c/messages", &text(20_001), 422),
        ("POST /v1/conversations/c/messages", &text(2_000_000), 413),
        ("POST /v1/conversations/c/events", &nested(33), 422),
        ("POST /v1/conversations/c/events", &nested(100_000), 400),
        ("POST /v1/conversations/c/staff", r#"{"text": ""}"#, 422),
        ("POST /v1/conversations/c/handback", "", 409),
        ("POST /v1/approvals/c~1", r#"{"decision": "approve"}"#, 404),
        ("POST /v1/approvals/c~1", r#"{"decision": "perhaps"}"#, 422),
    ];
    for (call, body, status) in cases {
        let (method, path) = call.split_once(' ').unwrap();
        let answer = Answer::to(server.request(method.parse().unwrap(), path).body(body.to_owned())).await;
        assert_eq!(answer.status, status, "{call}: {}", answer.body);
        answer.is(status);
    }
    assert_eq!(server.count("c", "customer_said").await + server.count("c", "signalled").await, 0);

    let fine = [
        ("/v1/conversations", String::new(), 201),
        ("/v1/conversations/c/events", nested(32), 200),
        ("/v1/conversations/c/messages", format!("\u{feff}{}\r\n", text(20_000)), 200),
        ("/v1/conversations/c/messages", json!({"attachments": [{"url": "photo.png"}]}).to_string(), 200),
    ];
    for (path, body, status) in fine {
        Answer::to(server.request(Method::POST, path).body(body)).await.is(status);
    }
    assert_eq!(server.count("c", "customer_said").await, 2);
}

#[tokio::test]
async fn each_decision_reaches_its_own_call_once() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    for (id, order) in [("first", 450), ("second", 540)] {
        server.reach_question(id, order).await;
        assert_eq!(server.say(id, "Yes").await["status"], "awaiting_approval");
    }
    let pending = server.get("/v1/approvals").await.is(200);
    let [second, first] = &pending["items"].as_array().unwrap()[..] else { panic!("{pending}") };
    assert_eq!([&first["conversation"], &first["tool"]], ["first", "issue_refund"]);
    assert_eq!(first["args"], json!({"order_id": "450", "amount": 450}));

    let path = |approval: &Value| format!("/v1/approvals/{}", approval["id"].as_str().unwrap());
    server.post(&path(second), json!({"decision": "reject"})).await.is(200);
    assert!(project.shop.requests("/refunds").is_empty());
    let approved = server.post(&path(first), json!({"decision": "approve"})).await.is(200);
    assert_eq!(approved["replies"][0]["text"], "Refunded, reference R-77.");
    for decided in [first, second] {
        server.post(&path(decided), json!({"decision": "approve"})).await.is(409);
    }
    assert_eq!(project.shop.requests("/refunds").len(), 1);
    assert_eq!(server.get("/v1/approvals").await.is(200)["items"], json!([]));
    assert_eq!(server.get("/v1/approvals?status=rejected").await.is(200)["items"][0]["conversation"], "second");
}

#[tokio::test]
async fn staff_take_over_hand_back_and_close() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.reach_question("c", 80).await;
    let taken = server.post("/v1/conversations/c/staff", json!({"text": "Mira here"})).await.is(200);
    assert_eq!(taken["status"], "with_staff");
    assert_eq!(server.say("c", "Yes").await, json!({"replies": [], "status": "with_staff"}));
    assert_ne!(server.post("/v1/conversations/c/handback", json!({})).await.is(200)["status"], "with_staff");
    assert_eq!(server.post("/v1/conversations/c/close", json!({})).await.is(200)["status"], "closed");
    assert!(project.shop.requests("/refunds").is_empty());
}

#[tokio::test]
async fn conversations_are_listed_in_pages_and_by_status() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("a", 80).await;
    server.reach_question("b", 80).await;
    server.open("c", 80).await;
    let ids = |page: &Value| Value::from_iter(page["items"].as_array().unwrap().iter().map(|item| item["id"].clone()));
    let first = server.get("/v1/conversations?limit=2").await.is(200);
    let last = server.get(&format!("/v1/conversations?cursor={}", first["next"].as_str().unwrap())).await.is(200);
    assert_eq!([ids(&first), ids(&last), last["next"].clone()], [json!(["c", "b"]), json!(["a"]), Value::Null]);
    assert_eq!(ids(&server.get("/v1/conversations?status=awaiting_confirmation").await.is(200)), json!(["b"]));
}

#[tokio::test]
async fn a_stream_gives_each_event_once_and_resumes() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.reach_question("c", 80).await;
    let stream = || server.request(Method::GET, "/v1/conversations/c/stream");
    let whole = stream().send().await.unwrap();
    let resumed = stream().header("last-event-id", "3").send().await.unwrap();
    assert_eq!(whole.headers()["content-type"], "text/event-stream");
    server.say_and_go("c", "Yes").await;
    server.hears("c", "R-77").await;
    let trace = server.trace("c").await;
    assert_eq!(events(whole, trace.len()).await, trace);
    assert_eq!(events(resumed, trace.len() - 3).await, trace[3..]);
    Answer::to(stream().header("last-event-id", "three")).await.is(400);
}

async fn events(mut stream: Response, wanted: usize) -> Vec<Value> {
    let mut text = String::new();
    while text.matches("}\n\n").count() < wanted {
        text += str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    let event = |block: &str| {
        let (id, data) = block.strip_prefix("id: ")?.split_once("\ndata: ")?;
        serde_json::from_str::<Value>(data).ok().filter(|event| event["seq"].as_u64() == id.parse().ok())
    };
    text.split("\n\n").filter_map(event).collect()
}
