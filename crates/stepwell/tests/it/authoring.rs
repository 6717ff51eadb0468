//! The editors' routes, and previews.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, Project, REFUND, Server};

const HELP: &str = "/v1/drafts/procedures%2Fhelp.yaml";
const MAIN: &str = "/v1/drafts/agents%2Fmain.prompt";

async fn text_of(server: &Server, path: &str) -> String {
    let source = server.get(&format!("/v1/sources/{}", path.replace('/', "%2F"))).await.is(200);
    source["text"].as_str().unwrap().to_owned()
}

async fn give(server: &Server, preview: &Value, input: Value) -> Value {
    server.post(&format!("/v1/previews/{}/inputs", preview["id"].as_str().unwrap()), input).await.is(200)
}

fn states(preview: &Value) -> Vec<&str> {
    preview["progress"][0]["steps"].as_array().unwrap().iter().filter_map(|step| step["state"].as_str()).collect()
}

#[tokio::test]
async fn an_edited_block_becomes_text_and_its_error_is_placed_in_utf16() {
    let project = Project::with_steps("\n    - say: 𝄞 é # kept\n    - call: lookup_order\n");
    let server = project.serve();
    let mut draft = server.get(HELP).await.is(200);
    assert_eq!(server.post(&format!("{HELP}/text"), draft.clone()).await.is(200)["text"], draft["text"]);

    let call = &mut draft["blocks"]["lists"]["procedure"][0]["lists"]["steps"][1];
    call["fields"]["call"] = json!("lookup_ordr");
    let id = call["id"].to_string();
    let written = server.post(&format!("{HELP}/text"), draft).await.is(200);
    let checked = server.post(&format!("{HELP}/check"), written.clone()).await.is(200);
    let units: Vec<u16> = written["text"].as_str().unwrap().encode_utf16().collect();
    let between = |from: &Value, to: &Value| {
        String::from_utf16(&units[from.as_u64().unwrap() as usize..to.as_u64().unwrap() as usize]).unwrap()
    };
    assert_eq!(between(&checked["diagnostics"][0]["from"], &checked["diagnostics"][0]["to"]), "lookup_ordr");
    assert_eq!(between(&written["places"][&id][0], &written["places"][&id][1]), "- call: lookup_ordr");
    assert_eq!(checked["names"]["tools"][0]["parameters"], json!(["order_id"]));
}

#[tokio::test]
async fn a_preview_reads_for_real_stubs_its_writes_and_leaves_no_record() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let unsaved = text_of(&server, "procedures/help.yaml").await.replace("name: Help", "name: Unsaved");
    for (real_writes, refunds) in [(false, 0), (true, 1)] {
        let setup = json!({"texts": {"procedures/help.yaml": unsaved}, "customer": {"order": "450"}, "real_writes": real_writes});
        let preview = server.post("/v1/previews", setup).await.is(201);
        let asked = give(&server, &preview, json!({"message": "hello"})).await;
        assert_eq!(
            (&asked["progress"][0]["name"], &states(&asked)[..3]),
            (&json!("Unsaved"), &["done", "open", "locked"][..])
        );
        let waiting = give(&server, &preview, json!({"message": "yes"})).await;
        assert_eq!(server.get("/v1/approvals").await.is(200)["items"], json!([]));
        let done = give(&server, &preview, json!({"approve": waiting["approvals"][0]["id"]})).await;
        assert!(states(&done).iter().all(|state| *state == "done"), "{done}");
        assert_eq!(project.shop.requests("refunds").len(), refunds);
    }
    assert_eq!(project.shop.requests("orders").len(), 2);
    assert_eq!(server.get("/v1/conversations").await.is(200)["items"], json!([]));
}

#[tokio::test]
async fn a_preview_is_its_authors_alone_and_gains_no_connection_or_power() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let checker = format!("---\nchecker: {{provider: openai, model: m, base_url: \"{}\"}}\n---\nHi", project.shop.url);
    server.post("/v1/previews", json!({"texts": {"agents/main.prompt": checker}})).await.is(403);
    server.post("/v1/previews", json!({"texts": {"tools.yaml": ""}})).await.is(422);
    server.post("/v1/previews", json!({"texts": {"procedures/help.yaml": "procedure: [{call: nope}]"}})).await.is(422);

    let key = server.post("/v1/keys", json!({"name": "author", "scopes": ["read", "author"]})).await.is(201);
    let as_author = |method, path: &str| server.without_key(method, path).bearer_auth(key["key"].as_str().unwrap());
    Answer::to(as_author(Method::POST, "/v1/previews").json(&json!({"real_writes": true}))).await.is(403);
    let first =
        format!("/v1/previews/{}", server.post("/v1/previews", json!({})).await.is(201)["id"].as_str().unwrap());
    Answer::to(as_author(Method::GET, &first)).await.is(404);
    server.get(&first).await.is(200);
    for _ in 0..32 {
        server.post("/v1/previews", json!({})).await.is(201);
    }
    server.get(&first).await.is(404);
}

#[tokio::test]
async fn a_rename_reaches_every_file_or_none() {
    let project = Project::with_steps(REFUND);
    project.write("procedures/outer.md", "Procedure: Outer\n\n1. Run help.\n");
    project.write("agents/main.prompt", "{{#procedure pay}}{{#step Ask}}Ask.{{/step}}{{/procedure}} {{AGENT:sub}}");
    project.write("agents/sub.prompt", "Follow {{PROCEDURE:pay}}, or {{PROCEDURE:help}}.");
    let server = project.serve();
    for (body, status) in [
        (json!({"to": "outer", "base": 1}), 422),
        (json!({"to": "../x", "base": 1}), 422),
        (json!({"to": "x", "base": 7}), 409),
    ] {
        server.post(&format!("{HELP}/rename"), body).await.is(status);
    }
    let renamed = server.post(&format!("{HELP}/rename"), json!({"to": "aid", "base": 1})).await.is(200);
    assert_eq!(
        renamed,
        json!({"path": "procedures/aid.yaml", "changed": ["agents/sub.prompt", "procedures/outer.md"]})
    );
    server.get(HELP).await.is(404);
    server.post(&format!("{MAIN}/rename"), json!({"checklist": "pay", "to": "settle", "base": 1})).await.is(200);
    assert_eq!(text_of(&server, "agents/sub.prompt").await, "Follow {{PROCEDURE:settle}}, or {{PROCEDURE:aid}}.");
    let checked = &server.get(MAIN).await.is(200)["checked"];
    assert_eq!(
        (&checked["broken"], &checked["full_prompt"]),
        (&json!([]), &json!("Procedure settle: \n[Ask] Ask. sub"))
    );
}

#[tokio::test]
async fn steps_are_generated_and_audiences_are_added() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let prompt = "To refund:\n\n1. Find the order with {{TOOL:lookup_order}}.\n2. Pay with {{TOOL:issue_refund}}.\n";
    let generated = server.post(&format!("{MAIN}/steps"), json!({"text": prompt})).await.is(200);
    let checked = server.post(&format!("{MAIN}/check"), generated).await.is(200);
    assert_eq!(checked["outline"]["steps"][1]["tools"], json!(["issue_refund"]));

    for (rule, status) in [("customer.tier ==", 422), ("customer.tier == \"gold\"", 204), ("true", 422)] {
        let request = server.request(Method::POST, "/v1/audiences").json(&json!({"name": "gold", "rule": rule}));
        assert_eq!(request.send().await.unwrap().status(), status, "{rule}");
    }
    let audience = &server.get(HELP).await.is(200)["checked"]["names"]["audiences"][0];
    assert_eq!(audience["detail"], "customer.tier == \"gold\"");
}
