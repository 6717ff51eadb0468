//! Several servers on one database, each of which can take any request.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, Project, REFUND, Server, until};

#[tokio::test]
async fn nodes_that_start_together_make_one_key_and_one_release() {
    let project = Project::with_steps(REFUND);
    let nodes = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| Server::start(&mut project.serve_command()))).map(|node| node.join().unwrap())
    });
    let shown = nodes.iter().flat_map(|node| node.greeting.lines()).filter_map(|line| line.strip_prefix("API key: "));
    let [key] = shown.collect::<Vec<_>>()[..] else { panic!("not exactly one key was shown") };
    for node in &nodes {
        let releases = Answer::to(node.without_key(Method::GET, "/v1/releases").bearer_auth(key)).await.is(200);
        assert_eq!(releases["items"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_key_that_is_made_or_revoked_counts_on_every_node_at_once() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    let made = first.post("/v1/keys", json!({"name": "site", "scopes": ["read"]})).await.is(201);
    let read =
        || Answer::to(second.without_key(Method::GET, "/v1/releases").bearer_auth(made["key"].as_str().unwrap()));
    read().await.is(200);
    first.request(Method::DELETE, &format!("/v1/keys/{}", made["id"])).send().await.unwrap();
    read().await.is(401);
}

#[tokio::test]
async fn a_preview_goes_on_wherever_its_next_input_arrives() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    let opened = first.post("/v1/previews", json!({"customer": {"order": "450"}, "real_writes": true})).await.is(201);
    let path = format!("/v1/previews/{}", opened["id"].as_str().unwrap());
    let give = async |node: &Server, input: Value| node.post(&format!("{path}/inputs"), input).await.is(200);
    let asked = give(&second, json!({"message": "hello"})).await;
    assert_eq!(first.get(&path).await.is(200), asked);
    let waiting = give(&first, json!({"message": "yes"})).await;
    let approve = json!({"approve": waiting["approvals"][0]["id"]});
    assert!(give(&second, approve.clone()).await["story"].to_string().contains("R-77"));
    first.post(&format!("{path}/inputs"), approve).await.is(409);
    assert_eq!((project.shop.requests("/orders").len(), project.shop.requests("/refunds").len()), (1, 1));
}

fn chat(node: &Server, messages: &[&Value]) -> reqwest::RequestBuilder {
    let request = node.request(Method::POST, "/v1/chat/completions").header("x-conversation-id", "c");
    request.json(&json!({"messages": messages}))
}

async fn complete(node: &Server, messages: &[&Value]) -> Value {
    Answer::to(chat(node, messages)).await.is(200)["choices"][0]["message"].clone()
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

#[tokio::test]
async fn a_yes_that_goes_on_at_another_node_does_not_pay() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    first.open("c", 40).await;
    let (broken, yes, more) = (user("It came broken"), user("yes"), user("yes but wait"));
    let question = complete(&first, &[&broken]).await;
    let (guess, whole) = ([&broken, &question, &yes], [&broken, &question, &more]);
    tokio::join!(complete(&first, &guess), complete(&second, &whole));
    let said = first.trace("c").await.into_iter().filter(|event| event["type"] == "customer_said").nth(1).unwrap();
    assert_eq!((&said["text"], project.shop.requests("/refunds").len()), (&more["content"], 0));
}

#[tokio::test]
async fn a_chat_request_that_is_retried_on_another_node_gets_the_whole_answer_also_if_the_first_dies() {
    for dies in [false, true] {
        let project = Project::with_steps(REFUND);
        let (first, second) = (project.serve(), project.serve());
        first.open("c", 40).await;
        let (broken, yes) = (user("It came broken"), user("yes"));
        let messages = [&broken, &complete(&second, &[&broken]).await, &yes];
        project.shop.hold("/refunds");
        tokio::spawn(chat(&first, &messages).send());
        project.shop.receives("/refunds").await;
        let retry = tokio::spawn(Answer::to(chat(&second, &messages)));
        let _first = (!dies).then_some(first);
        project.shop.release();
        assert_eq!(retry.await.unwrap().is(200)["choices"][0]["message"]["content"], "Refunded, reference R-77.");
        assert_eq!(second.count("c", "consent_given").await, 1);
    }
}

#[tokio::test]
async fn a_webhook_that_one_node_publishes_gets_each_event_once_from_then_on() {
    const HOOK: &str = "webhooks: [{url: '${SHOP_URL}/polite/chat/completions', secret: '${HOOK}', events: [runs]}]";
    let project = Project::with_steps("\n    - say: Hello.\n");
    let start = || {
        let mut command = project.serve_command();
        Server::start(command.env("STEPWELL_API_KEY", crate::support::KEY).env("HOOK", "whsec_c2VjcmV0cw=="))
    };
    let nodes = [start(), start()];
    let save = nodes[0].request(Method::PUT, "/v1/sources/stepwell.yaml").json(&json!({"text": HOOK, "base": null}));
    assert!(save.send().await.unwrap().status().is_success());
    nodes[0].post("/v1/releases", json!({})).await.is(201);
    for number in 0..20 {
        let (node, id) = (&nodes[number % 2], format!("c{number}"));
        node.open(&id, 40).await;
        node.say(&id, "Hello").await;
    }
    until("every delivery", async || project.shop.requests("/polite").len() >= 20).await;
    until("an empty outbox", async || nodes[1].get("/v1/deliveries").await.is(200)["items"][0]["waiting"] == 0).await;
    assert_eq!(project.shop.requests("/polite").len(), 20);
}

#[cfg(unix)]
#[tokio::test]
async fn a_node_that_is_told_to_stop_is_not_ready_and_serves_through_its_delay() {
    let project = Project::with_steps(REFUND);
    let mut command = project.serve_command();
    let node = Server::start(command.args(["--stop-delay", "600"]).env("STEPWELL_API_KEY", crate::support::KEY));
    let ask = |path| Answer::to(node.without_key(Method::GET, path));
    ask("/healthz?ready").await.is(200);
    ask("/readyz").await.is(401);
    node.get("/readyz").await.is(200);
    node.terminate();
    until("the stop", async || ask("/healthz?ready").await.status == 503).await;
    node.get("/readyz").await.is(503);
    ask("/healthz").await.is(200);
    node.reach_question("c", 40).await;
}

#[tokio::test]
async fn the_switch_stops_the_agent_on_every_node() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    second.reach_question("c", 40).await;
    let switch = |body: Value| Answer::to(first.request(Method::PUT, "/v1/staff-only").json(&body));
    switch(json!({})).await.is(422);
    switch(json!({"on": true})).await.is(200);
    assert_eq!(second.get("/v1/staff-only").await.is(200), json!({"on": true}));
    assert_eq!(second.say("c", "yes").await["status"], "escalated");
    assert!(project.shop.requests("/refunds").is_empty());
    switch(json!({"on": false})).await.is(200);
    second.reach_question("later", 40).await;
}

#[tokio::test]
async fn an_erased_customer_is_gone_from_every_node_and_from_the_audit_log() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    for (id, customer) in [("ada-1", "ada"), ("ada-2", "ada"), ("bob-1", "bob")] {
        second.post("/v1/conversations", json!({"id": id, "customer": {"id": customer}})).await.is(201);
        second.post(&format!("/v1/conversations/{id}/staff"), json!({"text": "Hello"})).await.is(200);
    }
    let erase = |body: Value| first.post("/v1/erasures", body);
    for unclear in [json!({}), json!({"customer": ""}), json!({"customer": "ada", "conversation": "bob-1"})] {
        erase(unclear).await.is(422);
    }
    assert_eq!(erase(json!({"customer": "ada"})).await.is(200)["conversations"].as_array().unwrap().len(), 2);
    second.get("/v1/conversations/ada-1").await.is(404);
    second.post("/v1/conversations/ada-2/messages", json!({"text": "Hi"})).await.is(404);
    let log = second.get("/v1/audit-log").await.is(200).to_string();
    assert!(log.contains("2 conversations") && log.contains("bob-1") && !log.contains("ada"), "{log}");
    for erased in [json!(["bob-1"]), json!([])] {
        assert_eq!(erase(json!({"conversation": "bob-1"})).await.is(200)["conversations"], erased);
    }
}
