//! A server that is killed or stopped, and started again.

use serde_json::json;

use crate::support::{Project, REFUND, Server, TOOLS, until};

#[tokio::test]
async fn a_question_outlives_a_kill_and_a_run_keeps_its_steps() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("c", 80).await;
    let first = json!({"id": "m-1", "text": "It came broken"});
    let asked = server.send("c", first.clone()).await;
    drop(server);

    project.set_steps("\n    - say: Refunds have moved.\n");
    let server = project.serve();
    server.post("/v1/conversations", json!({"id": "c"})).await.is(409);
    assert_eq!(server.send("c", first).await, asked);
    assert_eq!(server.say("c", "Yes").await["replies"][0]["text"], "Refunded, reference R-77.");
    server.open("new", 80).await;
    assert_eq!(server.say("new", "Hello").await["replies"][0]["text"], "Refunds have moved.");
    assert_eq!(project.shop.requests("/refunds").len(), 1);
}

#[tokio::test]
async fn a_timer_fires_after_a_restart() {
    let project =
        Project::with_steps("\n    - {wait: {event: paid, timeout: 2s}, otherwise: [{say: No payment came.}]}\n");
    let server = project.serve();
    server.open("c", 80).await;
    assert_eq!(server.say("c", "I am paying").await["status"], "waiting");
    drop(server);
    project.serve().hears("c", "No payment came.").await;
}

#[tokio::test]
async fn a_stored_message_is_answered_after_a_kill() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("c", 80).await;
    project.shop.hold("/orders");
    server.say_and_go("c", "It came broken").await;
    drop(server);
    project.shop.release();
    let server = project.serve();
    until("the question", async || server.count("c", "confirmation_asked").await == 1).await;
}

/// Returns the server that was started afterwards.
async fn kill_while_the_shop_refunds(project: &Project) -> Server {
    let server = project.serve();
    server.reach_question("c", 80).await;
    project.shop.hold("/refunds");
    server.say_and_go("c", "Yes").await;
    project.shop.receives("/refunds").await;
    drop(server);
    project.shop.release();
    project.serve()
}

#[tokio::test]
async fn an_idempotent_refund_is_sent_again_under_the_same_key() {
    let project = Project::with_steps(REFUND);
    kill_while_the_shop_refunds(&project).await.hears("c", "R-77").await;
    let keys = project.shop.requests("/refunds");
    assert!(matches!(&keys[..], [first, second] if first == second && !first.is_empty()), "{keys:?}");
}

#[tokio::test]
async fn any_other_refund_goes_to_staff_and_is_not_repeated() {
    let project = Project::with_steps(REFUND);
    project.write("tools.yaml", TOOLS.replace("idempotent: true", "idempotent: false"));
    let server = kill_while_the_shop_refunds(&project).await;
    until("a handoff", async || server.conversation("c").await["status"] == "escalated").await;
    assert_eq!(project.shop.requests("/refunds").len(), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn a_stop_ends_streams_and_lets_the_running_turn_finish() {
    let project = Project::with_steps(REFUND);
    let mut server = project.serve();
    server.reach_question("c", 80).await;
    let stream = server.request(reqwest::Method::GET, "/v1/conversations/c/stream").send().await.unwrap();
    let changes = server.request(reqwest::Method::GET, "/v1/changes").send().await.unwrap();
    project.shop.hold("/refunds");
    server.say_and_go("c", "Yes").await;
    project.shop.receives("/refunds").await;

    server.terminate();
    stream.text().await.unwrap();
    changes.text().await.unwrap();
    project.shop.release();
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
    assert!(project.run(&["trace", "c"]).exits(0).out.contains("Refunded, reference R-77."));
}

#[tokio::test]
async fn a_second_server_does_not_take_a_slow_write_for_a_crashed_one() {
    let project = Project::with_steps(REFUND);
    let (first, second) = (project.serve(), project.serve());
    first.reach_question("c", 50).await;
    project.shop.hold("/refunds");
    first.say_and_go("c", "yes").await;
    project.shop.receives("/refunds").await;
    // Longer than a lease, so that only its renewal keeps the second server away.
    let release = async {
        tokio::time::sleep(std::time::Duration::from_secs(4)).await;
        project.shop.release();
    };
    tokio::join!(second.say_and_go("c", "hello?"), release);
    assert_eq!(project.shop.requests("/refunds").len(), 1);
    assert_eq!(second.count("c", "call_retried").await, 0);
    second.hears("c", "R-77").await;
}
