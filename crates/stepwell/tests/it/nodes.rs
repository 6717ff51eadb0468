//! Two servers on one database: SQLite and, where STEPWELL_TEST_POSTGRES names one, PostgreSQL.

use std::{env, time::Duration};

use reqwest::Method;
use serde_json::json;

use crate::support::{Answer, KEY, Project, REFUND, Server, until};

const UNASKED: &str = "\n    - {call: lookup_order, with: {order_id: '80'}}\n    - call: issue_refund\n";
const LOOK_AGAIN: &str = "{call: lookup_order, with: {order_id: '90'}}";
/// Long enough for a request to have reached its server.
const A_MOMENT: Duration = Duration::from_millis(300);

/// The address of a new schema.
pub async fn postgres() -> Option<String> {
    let server = env::var("STEPWELL_TEST_POSTGRES").ok()?;
    let schema = stepwell_server::new_key().unwrap();
    let (client, connection) = tokio_postgres::connect(&server, tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    client.batch_execute(&format!("CREATE SCHEMA {schema}")).await.unwrap();
    Some(format!("{server}?options=-csearch_path%3D{schema}"))
}

pub async fn databases() -> Vec<String> {
    [Some("shared.db".to_owned()), postgres().await].into_iter().flatten().collect()
}

async fn on_two_nodes(steps: &str, test: impl AsyncFn(&Project, [Server; 2])) {
    for db in databases().await {
        let project = Project::with_steps(steps);
        let node = || Server::start(project.serve_command().env("STEPWELL_API_KEY", KEY).env("STEPWELL_DB", &db));
        test(&project, [node(), node()]).await;
    }
}

#[tokio::test]
async fn either_node_takes_any_turn_and_streams_it() {
    on_two_nodes(REFUND, async |project, [one, other]| {
        one.open("c", 450).await;
        other.post("/v1/conversations", json!({"id": "c"})).await.is(409);
        let mut stream = one.request(Method::GET, "/v1/conversations/c/stream").send().await.unwrap();
        assert_eq!(other.say("c", "It came broken").await["status"], "awaiting_confirmation");
        assert_eq!(one.say("c", "Yes").await["status"], "awaiting_approval");
        other.post("/v1/approvals/c~2", json!({"decision": "approve"})).await.is(200);
        let mut heard = String::new();
        while !heard.contains("Refunded") {
            heard += &String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap());
        }
        one.post("/v1/approvals/c~2", json!({"decision": "approve"})).await.is(409);
        assert_eq!(project.shop.requests("/refunds").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn two_yeses_on_two_nodes_give_one_refund() {
    on_two_nodes(REFUND, async |project, [one, other]| {
        for round in 1..=10 {
            let id = format!("c{round}");
            one.reach_question(&id, 80).await;
            let is_repeat = round % 2 == 0;
            let yes = json!({"text": "Yes", "id": is_repeat.then_some("m-2")});
            let (first, second) = tokio::join!(one.send(&id, yes.clone()), other.send(&id, yes.clone()));
            assert_eq!(first == second, is_repeat, "{first} {second}");
            assert_eq!(one.count(&id, "customer_said").await, if is_repeat { 2 } else { 3 });
            assert_eq!(project.shop.requests("/refunds").len(), round);
        }
    })
    .await;
}

#[tokio::test]
async fn a_yes_that_crosses_the_question_on_another_node_is_no_consent() {
    on_two_nodes(REFUND, async |project, [one, other]| {
        one.open("c", 80).await;
        project.shop.hold("/orders");
        let looked_up = async |times| until("look-ups", async || project.shop.requests("/orders").len() >= times).await;
        let release = async {
            looked_up(2).await;
            project.shop.release();
        };
        let (first, second, ()) = tokio::join!(one.say("c", "Yes"), other.say("c", "Yes"), release);
        assert_eq!([&first["status"], &second["status"]], ["awaiting_confirmation"; 2]);
        assert_eq!((one.count("c", "customer_said").await, project.shop.requests("/refunds").len()), (2, 0));
    })
    .await;
}

#[tokio::test]
async fn staff_on_another_node_win_against_a_running_turn() {
    on_two_nodes(&UNASKED.replace("call: issue_refund", LOOK_AGAIN), async |project, [one, other]| {
        one.open("c", 80).await;
        project.shop.hold("/orders");
        let take_over = async {
            project.shop.receives("/orders").await;
            other.post("/v1/conversations/c/staff", json!({"text": "I have this one."})).await.is(200);
            project.shop.release();
        };
        let (answer, ()) = tokio::join!(one.say("c", "It came broken"), take_over);
        assert_eq!(answer, json!({"replies": [], "status": "with_staff"}));
        assert_eq!((one.count("c", "customer_said").await, project.shop.requests("/").len()), (1, 1));
    })
    .await;
}

#[tokio::test]
async fn staff_do_not_queue_behind_a_message_that_waits_for_another_node() {
    on_two_nodes(UNASKED, async |project, [one, other]| {
        one.open("c", 80).await;
        project.shop.hold("/orders");
        one.say_and_go("c", "It came broken").await;
        project.shop.receives("/orders").await;
        let take_over = async {
            tokio::time::sleep(A_MOMENT).await;
            assert_eq!(other.conversation("c").await["status"], "active");
            let request = other.request(Method::POST, "/v1/conversations/c/staff").header("prefer", "respond-async");
            Answer::to(request.json(&json!({"text": "I have this one."}))).await.is(202);
            project.shop.release();
        };
        let (answer, ()) = tokio::join!(other.say("c", "Hello?"), take_over);
        assert_eq!((&answer["status"], project.shop.requests("/refunds").len()), (&json!("with_staff"), 0));
    })
    .await;
}

#[tokio::test]
async fn a_yes_that_queues_behind_an_event_is_no_answer_to_a_later_question() {
    let twice = format!("{REFUND}{}", REFUND.replace("{{ customer.order }}", "90"));
    on_two_nodes(&twice, async |project, [one, other]| {
        one.reach_question("c", 80).await;
        project.shop.hold("/refunds");
        one.say_and_go("c", "Yes").await;
        project.shop.receives("/refunds").await;
        let event = other.post("/v1/conversations/c/events", json!({"name": "seen", "data": {}}));
        let yes = async {
            tokio::time::sleep(A_MOMENT).await;
            other.say("c", "Yes").await
        };
        let release = async {
            tokio::time::sleep(5 * A_MOMENT).await;
            project.shop.release();
        };
        let (_, answer, ()) = tokio::join!(event, yes, release);
        assert_eq!((&answer["status"], project.shop.requests("/refunds").len()), (&json!("awaiting_confirmation"), 1));
    })
    .await;
}

#[tokio::test]
async fn a_dead_nodes_write_is_finished_by_the_other() {
    on_two_nodes(REFUND, async |project, [one, other]| {
        one.reach_question("c", 80).await;
        project.shop.hold("/refunds");
        one.say_and_go("c", "Yes").await;
        project.shop.receives("/refunds").await;
        drop(one);
        project.shop.release();
        other.hears("c", "R-77").await;
        let keys = project.shop.requests("/refunds");
        assert!(matches!(&keys[..], [first, second] if first == second), "{keys:?}");
    })
    .await;
}

#[tokio::test]
async fn what_one_node_publishes_the_other_runs_at_once() {
    on_two_nodes("\n    - say: Old words.\n", async |_, [one, other]| {
        let path = "/v1/sources/procedures%2Fhelp.yaml";
        let text = one.get(path).await.is(200)["text"].as_str().unwrap().replace("Old", "New");
        one.request(Method::PUT, path).json(&json!({"text": text, "base": 1})).send().await.unwrap();
        one.post("/v1/releases", json!({})).await.is(201);
        other.open("c", 80).await;
        assert_eq!(other.say("c", "Hello").await["replies"][0]["text"], "New words.");
    })
    .await;
}
