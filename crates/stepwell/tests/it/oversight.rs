//! The inbox, the search and the dashboards.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server, TOOLS, has_in_order, until};

type Query<'q> = &'q [(&'q str, &'q str)];

async fn items(server: &Server, path: &str) -> Vec<Value> {
    server.get(path).await.is(200)["items"].as_array().unwrap().clone()
}

async fn inbox(server: &Server, query: &str) -> Vec<String> {
    let line = |item: &Value| format!("{} {}", item["conversation"], item["task"]["kind"]).replace('"', "");
    items(server, &format!("/v1/inbox?{query}")).await.iter().map(line).collect()
}

async fn found(server: &Server, query: Query<'_>) -> Vec<String> {
    let page = Answer::to(server.request(Method::GET, "/v1/search").query(query)).await.is(200);
    page["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
}

async fn runs(server: &Server) -> Value {
    server.get("/v1/statistics/runs").await.is(200)
}

async fn download(server: &Server, path: &str) -> String {
    server.request(Method::GET, path).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
}

#[tokio::test]
async fn the_inbox_follows_a_conversation_from_hand_to_hand() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let mut changes = server.request(Method::GET, "/v1/changes").send().await.unwrap();
    changes.chunk().await.unwrap();
    server.reach_question("large", 450).await;
    server.say("large", "yes").await;
    assert_eq!(changes.chunk().await.unwrap().unwrap(), "data: changed\n\n");
    server.post("/v1/conversations", json!({"id": "broken"})).await.is(201);
    server.say("broken", "Hello").await;
    assert_eq!(inbox(&server, "").await, ["large approval", "broken handoff"]);

    let first = server.get("/v1/inbox?limit=1").await.is(200);
    let task = &first["items"][0]["task"];
    assert_eq!(task["args"], json!({"order_id": "450", "amount": 450}));
    assert!(task["reason"].as_str().unwrap().contains("400") && task["until"].is_string());
    assert_eq!(inbox(&server, &format!("cursor={}", first["next"].as_str().unwrap())).await, ["broken handoff"]);

    server.post("/v1/approvals/large~2", json!({"decision": "approve"})).await.is(200);
    server.post("/v1/conversations/broken/staff", json!({"text": "I'm here"})).await.is(200);
    assert!(inbox(&server, "").await.is_empty());
    assert_eq!(inbox(&server, "view=with_staff").await, ["broken with_staff"]);
    drop(server);

    let server = project.serve();
    server.say("broken", "Thanks").await;
    assert_eq!(inbox(&server, "").await, ["broken unanswered"]);
    server.post("/v1/conversations/broken/close", json!({})).await.is(200);
    assert!(items(&server, "/v1/inbox/counts").await.is_empty());
}

#[tokio::test]
async fn staff_settle_an_unknown_outcome_which_keeps_or_frees_its_share_of_a_limit() {
    for (happened, next_status) in [(true, "active"), (false, "awaiting_confirmation")] {
        let project = Project::with_steps(REFUND);
        let shared = TOOLS.replace("{amount: {max: 400, above: approval}}", "{amount: {max: 100, per: everyone}}");
        project
            .write("tools.yaml", shared.replace("/refunds\"}", "/down/chat/completions\"}").replace("true", "false"));
        let server = project.serve();
        server.reach_question("first", 80).await;
        server.say("first", "yes").await;
        assert_eq!(inbox(&server, "view=unknown").await, ["first unknown"]);

        let settle = async |call| {
            server.post("/v1/conversations/first/settle", json!({"call": call, "happened": happened})).await
        };
        settle(1).await.is(409);
        assert_eq!(settle(2).await.is(200)["replies"], json!([]));
        settle(2).await.is(409);
        assert_eq!(inbox(&server, "").await, ["first handoff"]);
        assert_eq!(server.count("first", "outcome_settled").await, 1);
        let deed = items(&server, "/v1/audit-log").await.remove(0);
        assert_eq!(deed["action"], if happened { "settled as done" } else { "settled as not done" });
        assert!(deed["subject"].as_str().unwrap().contains("issue_refund"));

        server.open("second", 70).await;
        assert_eq!(server.say("second", "It came broken").await["status"], next_status);
    }
}

#[tokio::test]
async fn a_search_takes_words_as_words() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let said =
        [("a", 10, "The crème jug is NOT \"fine\""), ("b", 20, "注文が壊れています"), ("c-3", 30, "A cracked jug")];
    for (id, order, text) in said {
        server.open(id, order).await;
        server.say(id, text).await;
    }
    assert_eq!(found(&server, &[("text", "jug")]).await, ["c-3", "a"]);
    server.say("c-3", "yes").await;
    let cases: [(Query, &[&str]); 14] = [
        (&[("text", "CREME")], &["a"]),
        (&[("text", "jug crack")], &["c-3"]),
        (&[("text", "cracked R-77")], &["c-3"]),
        (&[("text", "jug NOT \"fine")], &["a"]),
        (&[("text", "jug OR 壊れ")], &[]),
        (&[("text", "壊れ")], &["b"]),
        (&[("text", "* ( \0")], &[]),
        (&[("text", "c-3")], &["c-3"]),
        (&[("customer", "20")], &["b"]),
        (&[("customer", "jug")], &[]),
        (&[("text", "jug"), ("status", "awaiting_confirmation")], &["a"]),
        (&[("procedure", "help"), ("outcome", "completed")], &["c-3"]),
        (&[("step", "main.2"), ("outcome", "open"), ("from", "2020-01-01T00:00:00Z")], &["b", "a"]),
        (&[("before", "2020-01-01T00:00:00Z")], &[]),
    ];
    for (query, ids) in cases {
        assert_eq!(found(&server, query).await, ids, "{query:?}");
    }
    let next = server.get("/v1/search?text=jug&limit=1").await.is(200)["next"].clone();
    assert_eq!(found(&server, &[("text", "jug"), ("cursor", next.as_str().unwrap())]).await, ["a"]);
    server.get(&format!("/v1/search?text={}", "a".repeat(300))).await.is(422);

    let csv = download(&server, "/v1/export?format=csv&text=jug").await;
    has_in_order(&csv, &["\n\"c-3\",", "\n\"a\","]);
    assert!(!csv.contains("\n\"b\","));
    assert_eq!(download(&server, "/v1/export").await.lines().count(), 3);
    project.write("tests/saved.yaml", download(&server, "/v1/conversations/c-3/export?format=scenario").await);
    assert!(project.run(&["test"]).exits(0).out.contains("1 passed"));
}

#[tokio::test]
async fn each_run_counts_once_under_the_release_that_it_started_with() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    for id in ["a", "b", "c"] {
        server.reach_question(id, 80).await;
    }
    server.say("a", "no").await;
    assert_eq!(runs(&server).await["states"], json!({"failed": 1, "open": 2}));
    assert_eq!(found(&server, &[("outcome", "failed"), ("step", "main.2")]).await, ["a"]);
    drop(server);

    project.set_steps("\n    - escalate: {team: returns}\n");
    let server = project.serve();
    server.say("b", "yes").await;
    server.open("d", 80).await;
    server.say("d", "Hello").await;
    let counted = runs(&server).await;
    let releases = counted["procedures"][0]["releases"].as_array().unwrap();
    let releases: Vec<Value> = releases.iter().map(|it| json!([it["number"], it["live"], it["states"]])).collect();
    let old = json!({"completed": 1, "failed": 1, "open": 1});
    assert_eq!(releases, [json!([2, true, {"escalated": 1}]), json!([1, false, old])]);
    assert_eq!(counted["over_time"].as_array().unwrap().len(), 7);
    assert_eq!(inbox(&server, "team=returns").await, ["d handoff"]);

    let path = &server.get("/v1/conversations/b/story").await.is(200)["runs"][0];
    has_in_order(&path.to_string(), &["\"release\":1", "completed", "Call lookup_order", "Checkpoint", "issue_refund"]);
}

#[tokio::test]
async fn the_demo_has_samples_and_an_approval_that_reaches_the_shop() {
    let project = Project::empty();
    let mut command = project.command(&["demo"]);
    let server = Server::start(command.env("STEPWELL_API_KEY", KEY).stdin(std::process::Stdio::piped()));
    until("the user's own conversation", async || found(&server, &[("customer", "visitor")]).await.len() == 1).await;
    let waiting = ["sample-43 approval", "sample-44 handoff", "sample-45 unknown", "sample-45 handoff"];
    assert_eq!(inbox(&server, "").await, waiting);
    assert_eq!(server.get("/v1/statistics/runs?days=30").await.is(200)["states"]["silent"], 3);
    assert_eq!(found(&server, &[("outcome", "silent")]).await.len(), 3);
    let approved = server.post("/v1/approvals/sample-43~2", json!({"decision": "approve"})).await.is(200);
    // The first entry of the ledger has this reference.
    assert!(approved.to_string().contains("RF-7001"), "{approved}");
}
