//! Signing in, roles and keys.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server};

const PASSWORD: &str = "a long enough one";

/// What each role may do, written out apart from the server's own table.
fn may(role: &str, method: &str, path: &str) -> bool {
    let under = |roots: &[&str]| roots.iter().any(|root| path.starts_with(root));
    let ends = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    let is_converse = path == "/v1/conversations"
        || (under(&["/v1/conversations"]) && ends(&["/messages", "/events", "/attachments"]));
    match role {
        "admin" => true,
        _ if under(&["/v1/users", "/v1/keys", "/v1/audit-log", "/v1/erasures"]) => false,
        _ if under(&["/v1/previews"]) => role == "author",
        _ if method == "get" => true,
        _ if is_converse || under(&["/v1/chat/", "/v1/deliveries"]) => false,
        _ if under(&["/v1/conversations", "/v1/approvals", "/v1/staff-only"]) => role == "staff",
        _ => role == "author",
    }
}

async fn sign_in(server: &Server, credentials: Value) -> Result<String, u16> {
    let response = server.without_key(Method::POST, "/v1/session").json(&credentials).send().await.unwrap();
    let cookie = response.headers().get("set-cookie").ok_or(response.status().as_u16())?.to_str().unwrap();
    assert!(cookie.contains("; HttpOnly; SameSite=Strict"), "{cookie}");
    Ok(cookie.split(';').next().unwrap().to_owned())
}

async fn add_and_sign_in(server: &Server, role: &str) -> String {
    server.post("/v1/users", json!({"name": role, "password": PASSWORD, "role": role})).await.is(201);
    sign_in(server, json!({"name": role.to_uppercase(), "password": PASSWORD})).await.unwrap()
}

fn from_console(server: &Server, cookie: &str, method: Method, path: &str) -> RequestBuilder {
    server.without_key(method, path).header("cookie", cookie).header("x-stepwell-console", "1")
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn each_role_is_refused_what_it_may_not_do_on_every_route() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let paths = server.get("/openapi.json").await.is(200)["paths"].as_object().unwrap().clone();
    // These have no role to check: they are open, or take a token or signature of their own.
    let apart = ["/healthz", "/v1/session", "/v1/widget", "/widget.js", "/v1/chatwoot"];
    let routes = paths.iter().filter(|(path, _)| !apart.iter().any(|root| path.starts_with(root)));
    let routes: Vec<(&String, &String)> =
        routes.flat_map(|(path, item)| item.as_object().unwrap().keys().map(move |method| (method, path))).collect();
    assert!(routes.len() > 20);
    let mut wrong = Vec::new();
    for role in ["nobody", "viewer", "staff", "author", "admin"] {
        let cookie = if role == "nobody" { "a=b".to_owned() } else { add_and_sign_in(&server, role).await };
        for (method, path) in &routes {
            let address = path.replace(['{', '}'], "");
            let got = status(from_console(&server, &cookie, method.to_uppercase().parse().unwrap(), &address)).await;
            let is_right = match role {
                "nobody" => got == 401,
                _ => got != 401 && (got != 403) == may(role, method, path),
            };
            wrong.extend((!is_right).then(|| format!("{role} {method} {path}: {got}")));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[tokio::test]
async fn a_session_changes_nothing_for_another_site_and_the_log_names_who_approved() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let cookie = add_and_sign_in(&server, "staff").await;
    server.reach_question("c", 450).await;
    server.say("c", "yes").await;
    let approval =
        format!("/v1/approvals/{}", server.get("/v1/approvals").await.is(200)["items"][0]["id"].as_str().unwrap());
    let approve = json!({"decision": "approve"});

    Answer::to(server.without_key(Method::POST, &approval).header("cookie", &cookie).json(&approve)).await.is(403);
    let forged = server.without_key(Method::POST, "/v1/session").header("origin", "https://other.example");
    Answer::to(forged.json(&json!({"key": KEY}))).await.is(403);
    assert!(project.shop.requests("/refunds").is_empty());

    Answer::to(from_console(&server, &cookie, Method::POST, &approval).json(&approve)).await.is(200);
    let deed = server.get("/v1/audit-log").await.is(200)["items"][0].clone();
    assert_eq!((&deed["who"], &deed["action"]), (&json!("staff"), &json!("approved")));
    assert!(deed["subject"].as_str().unwrap().contains(r#""amount":450"#), "{deed}");
}

#[tokio::test]
async fn a_key_does_only_what_its_scopes_allow_and_its_sessions_end_with_it() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let made = server.post("/v1/keys", json!({"name": "site", "scopes": ["converse"]})).await.is(201);
    let with_key = |method, path| server.without_key(method, path).bearer_auth(made["key"].as_str().unwrap());
    assert_eq!(status(with_key(Method::POST, "/v1/conversations")).await, 201);
    assert_eq!(status(with_key(Method::GET, "/v1/conversations")).await, 403);
    assert_eq!(status(with_key(Method::POST, "/v1/approvals/x")).await, 403);
    assert!(!server.get("/v1/keys").await.is(200).to_string().contains("sw_"));

    let cookie = sign_in(&server, json!({"key": made["key"]})).await.unwrap();
    assert_eq!(status(from_console(&server, &cookie, Method::POST, "/v1/conversations")).await, 201);
    assert_eq!(status(server.request(Method::DELETE, &format!("/v1/keys/{}", made["id"]))).await, 204);
    assert_eq!(status(with_key(Method::POST, "/v1/conversations")).await, 401);
    assert_eq!(status(from_console(&server, &cookie, Method::POST, "/v1/conversations")).await, 401);
}

#[tokio::test]
async fn guessing_is_stopped_a_new_password_ends_sessions_and_the_last_admin_stays() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let cookie = add_and_sign_in(&server, "admin").await;
    server.post("/v1/users", json!({"name": "short", "password": "123456", "role": "staff"})).await.is(422);
    Answer::to(server.request(Method::DELETE, "/v1/users/1")).await.is(409);
    Answer::to(server.request(Method::PATCH, "/v1/users/1").json(&json!({"role": "viewer"}))).await.is(409);

    assert_eq!(
        status(server.request(Method::PATCH, "/v1/users/1").json(&json!({"password": "another long one"}))).await,
        204
    );
    assert_eq!(status(from_console(&server, &cookie, Method::GET, "/v1/users")).await, 401);
    for _ in 0..10 {
        assert_eq!(sign_in(&server, json!({"name": "admin", "password": PASSWORD})).await, Err(401));
    }
    assert_eq!(sign_in(&server, json!({"name": "Admin", "password": "another long one"})).await, Err(429));

    for file in ["stepwell.db", "stepwell.db-wal"] {
        let stored =
            String::from_utf8_lossy(&std::fs::read(project.path(".stepwell").join(file)).unwrap()).into_owned();
        assert!(!stored.contains(PASSWORD) && !stored.contains(cookie.split_once('=').unwrap().1));
    }
}
