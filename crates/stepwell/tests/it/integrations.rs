//! What only the binary can show of the integrations: that they survive being killed.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server, until};

async fn complete(server: &Server, messages: &[Value]) -> Value {
    let request = server.request(Method::POST, "/v1/chat/completions").header("x-conversation-id", "c");
    Answer::to(request.json(&json!({"messages": messages}))).await.is(200)["choices"][0]["message"].clone()
}

#[tokio::test]
async fn a_chat_request_that_is_retried_after_a_restart_gets_the_same_answer() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("c", 40).await;
    let mut messages = vec![json!({"role": "user", "content": "It came broken"})];
    messages.extend([complete(&server, &messages).await, json!({"role": "user", "content": "yes"})]);
    let answer = complete(&server, &messages).await;
    assert_eq!(answer["content"], "Refunded, reference R-77.");
    drop(server);
    assert_eq!(complete(&project.serve(), &messages).await, answer);
    assert_eq!(project.shop.requests("/refunds").len(), 1);
}

#[tokio::test]
async fn a_delivery_that_could_not_be_signed_says_why_and_is_sent_after_a_restart() {
    let project = Project::with_steps(REFUND);
    project.write("stepwell.yaml", "webhooks: [{url: '${SHOP_URL}/nonsense/chat/completions', secret: '${HOOK}'}]");
    let server = project.serve();
    server.reach_question("c", 40).await;
    let state = async |server: &Server| server.get("/v1/deliveries").await.is(200)["items"][0].clone();
    until("the cause", async || state(&server).await["last_error"].to_string().contains("HOOK is not set")).await;
    drop(server);
    let server = Server::start(project.serve_command().env("STEPWELL_API_KEY", KEY).env("HOOK", "whsec_c2VjcmV0cw=="));
    until("the delivery", async || state(&server).await["waiting"] == 0).await;
    assert_eq!(project.shop.requests("/nonsense").len(), 1);
}
