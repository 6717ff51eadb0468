//! What is masked, what is deleted, and what a model may be asked.

use std::sync::{Arc, Mutex};

use axum::{Json, Router};
use serde_json::{Value, json};
use stepwell_store::{Commit, Store};

use crate::support::{Project, has_in_order, until};

const STORE: &str = ".stepwell/stepwell.db";
const CARDS: [&str; 5] =
    ["4242424242424242", "5555555555554444", "378282246310005", "6011111111111117", "4000056655665556"];
/// It would pass for a card.
const PARCEL: &str = "4012888888881881";

/// A project whose model and look-up are one server, which keeps what it is sent. Each answer costs 100 tokens.
async fn project(settings: &str) -> (Project, Arc<Mutex<Vec<String>>>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, prompts) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
    let kept = prompts.clone();
    let answer = async move |prompt: String| {
        if prompt.is_empty() {
            let number: u64 = CARDS[3].parse().unwrap();
            let payment = json!({"card_number": CARDS[2], "pan": number, "holder": "SSN 078-05-1120"});
            return Json(json!({"id": PARCEL, "tracking_number": PARCEL, "payment": payment}));
        }
        kept.lock().unwrap().push(prompt);
        let choice = json!({"message": {"content": r#"{"say": "Go on."}"#}, "finish_reason": "stop"});
        Json(json!({"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}))
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    let project = Project::with_steps("\n    - call: account\n    - Keep talking.\n");
    project.write("tools.yaml", format!("account: {{description: The account., http: {{method: GET, url: '{url}'}}}}"));
    project.write(
        "stepwell.yaml",
        format!("models: {{agent: {{provider: openai, model: m, base_url: '{url}'}}}}\n{settings}"),
    );
    (project, prompts)
}

#[tokio::test]
async fn cards_and_patterns_reach_neither_the_model_nor_the_store() {
    let (project, prompts) =
        project(r"privacy: {mask: {ssn: '\b\d{3}-\d{2}-\d{4}\b', iban: 'FR\d{2}(?: \d{3,4}){6}'}}").await;
    let server = project.serve();
    server.post("/v1/conversations", json!({"id": "c", "customer": {"card": CARDS[4]}})).await.is(201);
    let text = format!("My card is {}, and I am 078-05-1120. FR76 3000 4242 4242 4242 4242 189!", CARDS[0]);
    server.send("c", json!({"text": text, "attachments": [{"name": format!("{}.png", CARDS[1])}]})).await;
    server.post("/v1/conversations/c/events", json!({"name": "paid", "data": {"with": [CARDS[1]]}})).await.is(200);
    server.post("/v1/conversations/c/staff", json!({"text": format!("Is it {}?", CARDS[0])})).await.is(200);
    drop(server);

    let files = [STORE.to_owned(), format!("{STORE}-wal")].map(|name| std::fs::read(project.path(&name)).unwrap());
    for kept in [prompts.lock().unwrap().concat(), String::from_utf8_lossy(&files.concat()).into_owned()] {
        has_in_order(&kept, &["My card is [card ending 4242], and I am [ssn]. [iban]!"]);
        assert!(kept.contains("[card ending 0005]") && kept.contains("SSN [ssn]") && kept.contains(PARCEL));
        assert_eq!(CARDS.into_iter().chain(["078-05-1120"]).find(|secret| kept.contains(secret)), None);
    }
}

#[test]
fn settings_that_would_lose_data_or_do_nothing_are_errors() {
    let project = Project::with_steps("\n    - say: Hello.\n");
    for (settings, cause) in [
        ("privacy: {keep_for: 6m}", "a day or more"),
        (r#"privacy: {mask: {ssn: "\bSSN"}}"#, "single quotes"),
        ("privacy: {keep_for: 1y}", "`180d`"),
        (r"privacy: {mask: {ssn: '/\d{9}/'}}", "slashes"),
        (
            "models: {agent: {provider: openai, model: m}}\nprices: {n: {input: 1, output: 1}}\nbudget: {day: {cost: 5}}",
            "`m`",
        ),
        ("privacy: {mask: {all: 'x*'}}", "empty text"),
        ("privacy: {mask: {open: '(a'}}", "unclosed group"),
        ("budget: {day: {cost: 5}}", "`prices`"),
        ("budget: {conversation: {tokens: 0.5}}", "whole number"),
    ] {
        project.write("stepwell.yaml", settings);
        let ran = project.run(&["check"]).exits(1);
        assert!(ran.out.contains(cause), "{}", ran.out);
    }
}

#[tokio::test]
async fn only_an_admin_changes_what_is_kept_masked_or_spent() {
    let project = Project::with_steps("\n    - say: Hello.\n");
    project.write("stepwell.yaml", "privacy: {mask: {ssn: 'S\\d+'}}");
    let server = project.serve();
    let author = server.post("/v1/keys", json!({"name": "author", "scopes": ["read", "author"]})).await.is(201);
    for (text, is_saved) in [
        ("name: Shop", false),
        ("privacy: {mask: {ssn: 'S\\d+'}, keep_for: 1d}", false),
        ("privacy: {mask: {ssn: 'S\\d+'}}\nbudget: {day: {tokens: 1}}", false),
        ("privacy: {mask: {ssn: 'S\\d+'}}\nname: Shop", true),
    ] {
        let save = server.without_key(reqwest::Method::PUT, "/v1/sources/stepwell.yaml");
        let save = save.bearer_auth(author["key"].as_str().unwrap()).json(&json!({"text": text, "base": 1}));
        assert_eq!(save.send().await.unwrap().status().is_success(), is_saved, "{text}");
    }
}

#[tokio::test]
async fn an_erased_conversation_does_not_live_on_in_a_server() {
    let (project, prompts) = project("").await;
    let server = project.serve();
    for text in ["I am Quillfeather", "Hello"] {
        server.post("/v1/conversations", json!({"id": "c", "customer": {"id": 17}})).await.is(201);
        server.say("c", text).await;
        project.run(&["erase", "--customer", "17"]).exits(0);
        server.post("/v1/conversations/c/messages", json!({"text": "Still there?"})).await.is(404);
    }
    assert!(!prompts.lock().unwrap().last().unwrap().contains("Quillfeather"));
    project.run(&["erase", "--customer", "17"]).exits(1);
}

#[tokio::test]
async fn what_is_past_keeping_is_deleted() {
    let (project, _) = project("privacy: {keep_for: 30d}").await;
    let store = Store::open(project.path(STORE)).unwrap();
    for (id, days) in [("old", 31), ("recent", 29)] {
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        store.append(Commit { conversation: id.into(), first_seq: 1, at, ..Commit::default() }).await.unwrap();
    }
    let _server = project.serve();
    until("the deletion", async || store.conversation("old").await.unwrap().is_none()).await;
    assert!(store.conversation("recent").await.unwrap().is_some());
}

fn is_handoff(answer: &Value) -> bool {
    answer["status"] == "escalated" && answer["replies"].as_array().unwrap().len() == 1
}

#[tokio::test]
async fn a_spent_budget_hands_off_and_asks_no_model() {
    let prices = "prices: {m: {input: 10000, output: 10000}}";
    let (project, prompts) =
        project(&format!("{prices}\nbudget: {{conversation: {{tokens: 200}}, day: {{cost: 4}}}}")).await;
    let mut server = project.serve();
    for id in ["a", "b"] {
        server.open(id, 80).await;
    }
    for round in 0..3 {
        assert_eq!(is_handoff(&server.say("a", "Hello").await), round == 2);
    }
    server.post("/v1/conversations/a/handback", json!({})).await.is(200);
    assert!(!is_handoff(&server.say("a", "Hello again").await));
    assert!(!is_handoff(&server.say("b", "Hello").await));
    server = project.serve();
    assert!(is_handoff(&server.say("b", "Hello").await));
    has_in_order(&server.conversation("b").await["handoff"].to_string(), &["Today's budget of 4 USD"]);
    assert_eq!(prompts.lock().unwrap().len(), 4);
}
