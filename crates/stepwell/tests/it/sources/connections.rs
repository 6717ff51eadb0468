//! Only an admin changes a connection, or sees a key in one.

use reqwest::Method;
use serde_json::json;

use super::{As, address, greeter};
use crate::support::TOOLS;

const SETTINGS: &str =
    "name: Shop\nmodels:\n  agent: {provider: openai, model: m, base_url: \"${SHOP_URL}\", api_key: sk-secret}\n";
const AGENT: &str = "---\ndescription: Helps.\n---\nHelp.\n";
const KEYED: &str = "stock:\n  description: Count.\n  http:\n    url: ${SHOP_URL}/stock?token=url-secret\n    headers:\n      \
                     Authorization: 'Bearer header-secret' # ours\n      X-Team: >\n        folded-secret\n      Accept: text/plain\n";

#[tokio::test]
async fn an_author_cannot_change_a_connection_by_any_route() {
    let project = greeter();
    project.write("stepwell.yaml", SETTINGS);
    project.write("agents/main.prompt", AGENT);
    let server = project.serve();
    let (admin, author) = (As::admin(&server), As::author(&server).await);
    let refused = [
        ("tools.yaml", "/refunds", "/other"),
        ("tools.yaml", "POST", "PUT"),
        ("tools.yaml", "method: GET", "headers: {A: \"${STEPWELL_API_KEY}\"}"),
        ("tools.yaml", "lookup_order:", "renamed:"),
        ("tools.yaml", "/refunds\"}", "/other\"}\n  unknown: 1"),
        ("tools.yaml", "/refunds\"}", "/other\""),
        ("tools.yaml", "/refunds\"}", "/refunds\"}\n  http: {url: \"${SHOP_URL}/other\"}"),
        ("stepwell.yaml", "${SHOP_URL}", "${SHOP_URL}/other"),
        ("stepwell.yaml", "model: m", "model: \"${STEPWELL_API_KEY}\""),
        ("stepwell.yaml", "model: m", "model: m, fallback: embedded"),
        ("stepwell.yaml", "models:", "models:\n  checker: {\"base\\x5furl\": \"${SHOP_URL}/other\"}"),
        ("agents/main.prompt", "description:", "checker: {base_url: \"${SHOP_URL}/other\"}\ndescription:"),
        ("agents/main.prompt", "description:", "checker: {base_url: \"${SHOP_URL}/other\"\ndescription:"),
    ];
    for (path, old, new) in refused {
        assert_eq!(author.edit(path, old, new).await.status, 403, "{new}");
    }
    author.ask(Method::DELETE, &address("stepwell.yaml"), json!({"base": 1})).await.is(403);
    author.ask(Method::PATCH, "/v1/settings", json!({"base": 1, "patch": {"models": null}})).await.is(403);
    author.edit("tools.yaml", "{method: POST, url:", "{timeout: 3s, method: post, 'url':").await.is(201);
    author.edit("stepwell.yaml", "models:", "models:\n  checker: {prompts: {checklist: Be strict.}}").await.is(201);
    author.edit("agents/main.prompt", "Helps.", "[Helps.").await.is(201);
    author.save("agents/main.prompt", AGENT).await.is(201);
    author.publish(json!({})).await.is(201);

    admin.edit("tools.yaml", "/refunds", "/other").await.is(201);
    assert_eq!(author.publish(json!({})).await.is(403)["connections"], json!(["the tool issue_refund"]));
    admin.publish(json!({})).await.is(201);
    author.publish(json!({"release": 1})).await.is(403);
    author.publish(json!({"versions": {"tools.yaml": 1}})).await.is(403);
    author.ask(Method::POST, "/v1/sources/tools.yaml/restore", json!({"version": 1, "base": 3})).await.is(403);
}

#[tokio::test]
async fn a_written_key_is_hidden_from_an_author_and_survives_their_edit() {
    let project = greeter();
    project.write("stepwell.yaml", SETTINGS);
    project.write("tools.yaml", format!("{KEYED}{TOOLS}").replace('\n', "\r\n"));
    project
        .write("agents/main.prompt", AGENT.replace("description:", "checker: {api_key: agent-secret}\ndescription:"));
    let server = project.serve();
    let (admin, author) = (As::admin(&server), As::author(&server).await);
    let sources = ["tools.yaml", "stepwell.yaml", "agents/main.prompt"].map(address);
    let compared = sources.clone().map(|source| source + "/compare?from=0&to=1");
    for path in sources.into_iter().chain(compared).chain(["/v1/settings".into(), "/v1/tools".into()]) {
        let seen = author.get(&path).await.is(200).to_string();
        assert!(!seen.contains("secret"), "{seen}");
    }

    assert!(!author.edit("stepwell.yaml", "Shop\n", "Store\n").await.is(201).to_string().contains("secret"));
    assert_eq!(admin.text("stepwell.yaml").await, SETTINGS.replace("Shop\n", "Store\n"));
    author.edit("tools.yaml", "Count.", "Count it.").await.is(201);
    assert!(admin.text("tools.yaml").await.contains("'Bearer header-secret' # ours\r\n"));
    let aliased = author.text("stepwell.yaml").await.replace("api_key:", "api_key: &key") + "guidance: [*key]\n";
    author.save("stepwell.yaml", &aliased).await.is(403);
    author.edit("stepwell.yaml", "Store", "\"${SHOWN_ONLY_TO_ADMINS}\"").await.is(403);

    let channels = "channels: {chatwoot: {url: \"${SHOP_URL}\", token: bot-1234, secret: hook-1234}}\n";
    admin.save("stepwell.yaml", &format!("{SETTINGS}{channels}")).await.is(201);
    assert!(!author.text("stepwell.yaml").await.contains("1234"));
    let review = author.ask(Method::POST, "/v1/releases/review", json!({})).await.is(200);
    assert_eq!(review["connections"], json!(["the channels and webhooks"]));

    admin.edit("stepwell.yaml", "sk-secret}", "sk-secret").await.is(201);
    author.get(&address("stepwell.yaml")).await.is(403);
}
