//! Versions and releases.

mod connections;
#[cfg(unix)]
mod folder;
mod settings;
mod sync;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server};

const HELP: &str = "procedures/help.yaml";

/// A server, and the key that it is asked with.
struct As<'a>(&'a Server, String);

impl<'a> As<'a> {
    fn admin(server: &'a Server) -> Self {
        Self(server, KEY.to_owned())
    }

    async fn author(server: &'a Server) -> Self {
        let made = server.post("/v1/keys", json!({"name": "Author", "scopes": ["read", "author"]})).await.is(201);
        Self(server, made["key"].as_str().unwrap().to_owned())
    }

    async fn ask(&self, method: Method, path: &str, body: Value) -> Answer {
        Answer::to(self.0.without_key(method, path).bearer_auth(&self.1).json(&body)).await
    }

    async fn get(&self, path: &str) -> Answer {
        Answer::to(self.0.without_key(Method::GET, path).bearer_auth(&self.1)).await
    }

    async fn text(&self, path: &str) -> String {
        self.get(&address(path)).await.is(200)["text"].as_str().unwrap().to_owned()
    }

    /// On top of the latest version.
    async fn save(&self, path: &str, text: &str) -> Answer {
        let base = self.0.get(&address(path)).await.body["latest"].clone();
        self.ask(Method::PUT, &address(path), json!({"text": text, "base": base})).await
    }

    async fn edit(&self, path: &str, old: &str, new: &str) -> Answer {
        let text = self.text(path).await;
        assert!(text.contains(old), "{text}");
        self.save(path, &text.replace(old, new)).await
    }

    async fn publish(&self, choice: Value) -> Answer {
        self.ask(Method::POST, "/v1/releases", choice).await
    }
}

fn address(path: &str) -> String {
    format!("/v1/sources/{}", path.bytes().map(|byte| format!("%{byte:02X}")).collect::<String>())
}

async fn greeting(server: &Server) -> Value {
    let opened = server.post("/v1/conversations", json!({})).await.is(201);
    server.say(opened["id"].as_str().unwrap(), "Hello").await["replies"][0]["text"].clone()
}

fn greeter() -> Project {
    Project::with_steps("\n    - say: One.\n")
}

#[tokio::test]
async fn a_draft_is_published_set_live_restored_and_rolled_back() {
    let project = greeter();
    let server = project.serve();
    let author = As::author(&server).await;
    let saved = author.edit(HELP, "One.", "Two.").await.is(201);
    assert_eq!([&saved["latest"], &saved["live"], &saved["name"]], [&json!(2), &json!(1), &json!("Help")]);
    assert_eq!(author.edit(HELP, "Two.", "Two.").await.is(200)["latest"], 2);
    assert_eq!(greeting(&server).await, "One.");

    assert_eq!(
        author.publish(json!({"base": 1})).await.is(201)["changes"],
        json!([{"path": HELP, "from": 1, "to": 2}])
    );
    assert_eq!(greeting(&server).await, "Two.");
    assert_eq!(author.publish(json!({"base": 1, "release": 1})).await.is(409)["release"], 2);
    assert_eq!(author.publish(json!({})).await.is(200)["number"], 2);
    author.save("knowledge/hours.md", "# Hours\nNine to five.").await.is(201);
    author.publish(json!({})).await.is(201);
    assert_eq!(author.publish(json!({"release": 1})).await.is(201)["changes"][0]["to"], Value::Null);
    assert_eq!(greeting(&server).await, "One.");
    author.publish(json!({"versions": {HELP: 2}})).await.is(201);

    let restored =
        author.ask(Method::POST, &format!("{}/restore", address(HELP)), json!({"version": 1, "base": 2})).await;
    assert_eq!(restored.is(201)["latest"], 3);
    let compared = author.get(&format!("{}/compare?from=2&to=3", address(HELP))).await.is(200);
    assert_eq!(compared["hunks"][0]["rows"].as_array().unwrap().last().unwrap()["new"]["text"], "    - say: One.");
    let deeds = server.get("/v1/audit-log").await.is(200);
    assert_eq!(deeds["items"][0]["subject"], "release 5: procedures/help.yaml");
    drop(server);
    assert_eq!(greeting(&project.serve()).await, "Two.");
}

#[tokio::test]
async fn of_simultaneous_saves_one_wins_and_is_kept_byte_for_byte() {
    let project = greeter();
    let server = project.serve();
    let (admin, address) = (As::admin(&server), address("knowledge/100% été #1.md"));
    let text = |number| format!("\u{feff}# Try {number}\r\n\tend \0");
    for base in [Value::Null, json!(1)] {
        let save =
            |number| admin.ask(Method::PUT, &address, json!({"text": text(number) + &base.to_string(), "base": base}));
        let answers = <[Answer; 4]>::from(tokio::join!(save(0), save(1), save(2), save(3)));
        let won: Vec<_> = (0..4).filter(|number| answers[*number].status != 409).collect();
        let latest = admin.get(&address).await.is(200);
        assert_eq!((won.len(), &latest["text"]), (1, &json!(text(won[0]) + &base.to_string())));
        assert!(answers.iter().all(|answer| answer.body["version"] == latest["latest"]));
    }
}

#[tokio::test]
async fn errors_and_bad_paths_are_refused_and_a_deletion_is_a_version() {
    let project = greeter();
    let server = project.serve();
    let admin = As::admin(&server);
    let bad =
        "../a.md knowledge/../a.md /tools.yaml procedures//a.md procedures/a.txt a.yaml tests/.a.yaml tests/a\\b.yaml";
    for path in bad.split(' ') {
        admin.save(path, "text").await.is(422);
    }
    for path in ["procedures/Help.yaml", "procedures/old/help.md", "tools.yml"] {
        admin.save(path, "text").await.is(409);
    }
    admin.edit(HELP, "say:", "sya:").await.is(201);
    assert_eq!(admin.publish(json!({})).await.is(422)["diagnostics"][0]["line"], 6);
    admin.publish(json!({"versions": {HELP: 9}})).await.is(404);
    admin.publish(json!({"version": {HELP: 1}})).await.is(422);
    admin.ask(Method::DELETE, &address(HELP), json!({"base": 1})).await.is(409);
    assert_eq!(admin.ask(Method::DELETE, &address(HELP), json!({"base": 2})).await.is(200)["deleted"], true);
    assert_eq!(greeting(&server).await, "One.");
    let old = admin.get(&format!("{}?version=1", address(HELP))).await.is(200);
    admin.save("procedures/Help.yaml", &old["text"].as_str().unwrap().replace("One.", "Two.")).await.is(201);
    admin.publish(json!({})).await.is(201);
    assert_eq!(greeting(&server).await, "Two.");
    assert_eq!(admin.get("/v1/sources").await.is(200)["items"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_review_finds_the_lost_checkpoint_by_proof_test_and_replay() {
    let project = Project::with_steps(REFUND);
    let scenario = "name: it asks first\ncustomer: {order: '80'}\ntools: {lookup_order: {returns: {id: '80', total: 80}}}\n\
                    turns: [{customer: Broken, expect: {status: awaiting_confirmation}}]";
    project.write("tests/asks.yaml", scenario);
    let server = project.serve();
    server.reach_question("c", 80).await;
    let review = async || server.post("/v1/releases/review", json!({})).await.is(200);
    assert_eq!(review().await["findings"]["tests"]["passed"], 1);

    As::admin(&server).edit(HELP, "    - checkpoint: customer\n", "").await.is(201);
    let findings = review().await["findings"].clone();
    assert_eq!(findings["blast_radius"]["protections_lost"][0]["kind"], "confirmation");
    assert_eq!(findings["proofs"][0]["tool"], "issue_refund");
    assert_eq!(findings["tests"]["failed"][0]["name"], "it asks first");
    assert_eq!(findings["replay"]["differing"][0]["id"], "c");
    assert_eq!((project.shop.requests("/orders").len(), project.shop.requests("/refunds").len()), (1, 0));
}
