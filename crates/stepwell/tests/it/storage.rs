//! Stores of earlier formats, and stores that are copied.

use std::{fs, path::Path};

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server, has_in_order};

/// Later versions may add to an answer, and take nothing from it.
fn holds(answer: &Value, earlier: &Value) -> bool {
    match (answer, earlier) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| holds(now.get(key).unwrap_or(&Value::Null), then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => answer == earlier,
    }
}

fn serve_on(project: &Project, db: &str) -> Server {
    Server::start(project.serve_command().env("STEPWELL_API_KEY", KEY).args(["--db", db]))
}

async fn is_whole_and_goes_on(project: &Project, db: &str, fixture: &Value) {
    let server = serve_on(project, db);
    for (path, earlier) in fixture["answers"].as_object().unwrap() {
        let answer = server.get(path).await.is(200);
        assert!(holds(&answer, earlier), "{path}\nnow:  {answer}\nthen: {earlier}");
    }
    let sign_in = json!({"name": "lead", "password": "a password for tests"});
    server.without_key(Method::POST, "/v1/session").json(&sign_in).send().await.unwrap().error_for_status().unwrap();
    let search = server.without_key(Method::GET, "/v1/search?text=ship").bearer_auth(fixture["key"].as_str().unwrap());
    assert_eq!(Answer::to(search).await.is(200)["items"][0]["id"], "refunded");

    let returned = json!({"name": "returned", "data": {}});
    let asked = server.post("/v1/conversations/waiting/events", returned.clone()).await.is(200);
    assert_eq!(asked["status"], "awaiting_confirmation");
    assert_eq!(server.say("asked", "Yes").await["replies"][0]["text"], "Refunded, reference R-77.");
    server.post("/v1/approvals/large~2", json!({"decision": "approve"})).await.is(200);
    server.hears("large", "R-77").await;
    assert_eq!(server.say("staff", "Hello?").await["status"], "with_staff");

    // This customer has had their one refund.
    let again = json!({"id": "again", "customer": {"id": "customer-90", "order": "91"}});
    server.post("/v1/conversations", again).await.is(201);
    server.say("again", "Another one broke").await;
    assert_ne!(
        server.post("/v1/conversations/again/events", returned).await.is(200)["status"],
        "awaiting_confirmation"
    );
    assert_eq!(project.shop.requests("/refunds").len(), 2);
    let erased = project.run(&["erase", "--customer", "customer-90", "--db", db, "--json"]).exits(0);
    assert_eq!(erased.json_lines(), [json!({"erased": ["again", "refunded"]})]);
}

#[tokio::test]
async fn the_store_of_every_format_opens_whole() {
    for format in 6..=stepwell_store::FORMAT {
        let store = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}.db"));
        let answers = fs::read(store.with_extension("json")).expect("each format has a fixture: see make.py");
        let fixture: Value = serde_json::from_slice(&answers).unwrap();
        for db in [Some("old.db".to_owned()), crate::nodes::postgres().await].into_iter().flatten() {
            let project = Project::empty();
            for (path, text) in fixture["files"].as_object().unwrap() {
                project.write(path, text.as_str().unwrap());
            }
            project.write("old.db", fs::read(&store).unwrap());
            if db != "old.db" {
                let moved = project.run(&["move", "--db", "old.db", "--to", &db]).exits(0);
                assert!(moved.out.contains("now holds 5 conversations"), "{}", moved.out);
            }
            is_whole_and_goes_on(&project, &db, &fixture).await;
        }
    }
}

#[tokio::test]
async fn a_backup_is_made_and_restored_while_serving() {
    for db in crate::nodes::databases().await {
        let project = Project::with_steps(REFUND);
        let server = serve_on(&project, &db);
        server.reach_question("c", 80).await;
        project.run(&["backup", "--db", &db, "--to", "monday.db"]).exits(0);
        server.say("c", "No").await;
        server.open("later", 80).await;

        let refused = project.run(&["restore", "--db", &db, "--from", "monday.db"]).exits(1);
        has_in_order(&refused.err, &["holds data already", "--replace"]);
        project.run(&["restore", "--db", &db, "--from", "tools.yaml", "--replace"]).exits(1);
        server.get("/v1/conversations/later").await.is(200);
        project.run(&["restore", "--db", &db, "--from", "monday.db", "--replace"]).exits(0);
        server.get("/v1/conversations/later").await.is(404);
        assert_eq!(server.say("c", "Yes").await["replies"][0]["text"], "Refunded, reference R-77.");
    }
}

#[test]
fn a_wrong_address_is_explained_without_its_password() {
    let project = Project::with_steps(REFUND);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (db, status, cause) in [
        (format!("postgres://lead:hunter22@{closed}/support"), 1, "cannot be reached"),
        (format!("postgres://lead:hunter22@{closed}/support?sslmode=surely"), 2, "sslmode"),
        (format!("postgres://lead:hunter22@{closed}/support?colour=red"), 2, "colour"),
        (format!("postgres://lead:a@hunter22@{closed}/support"), 2, "%40"),
        (format!("postgres://lead:a?hunter22@{closed}/support?sslmode=surely"), 2, "`sslmode` is not"),
        ("host=127.0.0.1 password=hunter22".into(), 2, "not a URL"),
        ("postgres:/support".into(), 2, "not a URL"),
        (format!("lead:hunter22@{closed}/support"), 2, "not a URL"),
        (format!("mysql://lead:hunter22@{closed}/support"), 2, "only SQLite and PostgreSQL"),
    ] {
        let ran = project.run(&["trace", "--db", &db]).exits(status);
        assert!(ran.err.contains(cause) && !ran.err.contains("hunter22"), "{}", ran.err);
    }
}
