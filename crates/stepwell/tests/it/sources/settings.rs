//! Settings, and the switch on a tool.

use reqwest::Method;
use serde_json::json;

use super::{As, greeter};
use crate::support::{Project, REFUND, TOOLS};

#[tokio::test]
async fn a_setting_is_a_draft_and_one_that_would_be_an_error_is_refused() {
    let project = greeter();
    let server = project.serve();
    let author = As::author(&server).await;
    let change =
        async |base, patch| author.ask(Method::PATCH, "/v1/settings", json!({"base": base, "patch": patch})).await;
    assert_eq!(change(None, json!({"name": "Shop: north"})).await.is(201)["text"], "name: \"Shop: north\"\n");
    change(None, json!({"name": "Late"})).await.is(409);
    change(Some(1), json!({"audiences": {"gold": "customer.tier =="}})).await.is(422);
    change(Some(1), json!({"audiences": {"gold": "true"}, "guidance": [{"text": "Hi.", "audience": "gold"}]}))
        .await
        .is(201);
    change(Some(2), json!({"audiences": {"gold": null}})).await.is(422);
    let settings = author.get("/v1/settings").await.is(200);
    assert_eq!([&settings["draft"], &settings["values"]["audiences"]], [&json!(true), &json!({"gold": "true"})]);
}

#[tokio::test]
async fn a_switch_stops_a_running_conversation_and_publishes_no_draft() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let author = As::author(&server).await;
    let switch = async |on| author.ask(Method::PATCH, "/v1/tools/issue_refund", json!({"enabled": on})).await;
    server.reach_question("c", 80).await;
    author.edit("tools.yaml", "max: 400", "max: 900").await.is(201);
    switch(false).await.is(201);
    switch(false).await.is(200);
    assert_eq!(author.get("/v1/tools").await.is(200)["items"][1]["enabled"], false);
    assert_eq!(author.text("tools.yaml").await, TOOLS.replace("max: 400", "max: 900") + "  enabled: false\n");
    let rollback = server.post("/v1/releases/review", json!({"release": 1})).await.is(200);
    assert_eq!(rollback["findings"]["blast_radius"]["protections_lost"][0]["kind"], "enabled");
    server.say("c", "Yes").await;
    assert_eq!(project.shop.requests("/refunds").len(), 0);

    let live = switch(true).await.is(201)["changes"][0]["to"].clone();
    assert_eq!(author.get(&format!("/v1/sources/tools.yaml?version={live}")).await.is(200)["text"], TOOLS);
    server.reach_question("later", 80).await;
    server.say("later", "Yes").await;
    assert_eq!(project.shop.requests("/refunds").len(), 1);
}
