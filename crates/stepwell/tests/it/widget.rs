//! The chat widget's routes, and attachments.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::support::{Answer, KEY, Project, REFUND, Server, until};

const SITE: &str = "https://shop.example";
const SECRET: &str = "a secret for tests, of some length";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n and the rest";

fn shop(steps: &str) -> Project {
    let project = Project::with_steps(steps);
    let widget = r#"{origins: ["https://Shop.example:443/"], secret: "${WIDGET_SECRET}"}"#;
    project.write("stepwell.yaml", format!("channels: {{widget: {widget}}}"));
    project
}

fn serve(project: &Project, secret: &str) -> Server {
    Server::start(project.serve_command().env("STEPWELL_API_KEY", KEY).env("WIDGET_SECRET", secret))
}

/// As a host site signs, apart from the server's own code.
fn signed(mut claims: Value, algorithm: &str, secret: &str) -> String {
    const SIGN: &str = r#"
import base64, hmac, sys
text = lambda data: base64.urlsafe_b64encode(data).rstrip(b"=")
header, claims, secret = (argument.encode() for argument in sys.argv[1:])
signed = text(header) + b"." + text(claims)
print((signed + b"." + text(hmac.digest(secret, signed, "sha256"))).decode(), end="")"#;
    claims.as_object_mut().unwrap().entry("exp").or_insert(json!(jiff::Timestamp::now().as_second() + 600));
    let arguments = ["-c", SIGN, &json!({"alg": algorithm}).to_string(), &claims.to_string(), secret];
    String::from_utf8(std::process::Command::new("python3").args(arguments).output().unwrap().stdout).unwrap()
}

fn identity(claims: Value) -> String {
    signed(claims, "HS256", SECRET)
}

fn from_site(server: &Server, method: Method, path: &str) -> RequestBuilder {
    server.without_key(method, &format!("/v1/widget{path}")).header("origin", SITE)
}

async fn post(server: &Server, path: &str, body: Value) -> Answer {
    Answer::to(from_site(server, Method::POST, path).json(&body)).await
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

struct Visitor {
    token: String,
    ticket: Value,
    conversation: String,
}

impl Visitor {
    async fn arrive(server: &Server, body: Value) -> Self {
        let passes = post(server, "/conversations", body).await.is(201);
        let conversation = server.get("/v1/conversations").await.is(200)["items"][0]["id"].as_str().unwrap().into();
        Self { token: passes["token"].as_str().unwrap().into(), ticket: passes["ticket"].clone(), conversation }
    }

    async fn with_order(server: &Server, order: &str) -> Self {
        Self::arrive(server, json!({"identity": identity(json!({"sub": "c-1", "order": order}))})).await
    }

    fn request(&self, server: &Server, method: Method, path: &str) -> RequestBuilder {
        from_site(server, method, path).bearer_auth(&self.token)
    }

    async fn send(&self, server: &Server, message: Value) -> u16 {
        status(self.request(server, Method::POST, "/messages").json(&message)).await
    }

    async fn upload(&self, server: &Server, name: &str, content: &[u8]) -> Answer {
        let request = self.request(server, Method::POST, "/attachments");
        Answer::to(request.query(&[("name", name)]).body(content.to_vec())).await
    }

    async fn stream(&self, server: &Server) -> Response {
        self.request(server, Method::GET, "/stream").send().await.unwrap()
    }

    async fn view(&self, server: &Server) -> Value {
        let (mut stream, mut text) = (self.stream(server).await, Vec::new());
        while !text.ends_with(b"\n\n") {
            text.extend(stream.chunk().await.unwrap().unwrap());
        }
        serde_json::from_slice(text.split(|byte| *byte == b'\n').next().unwrap().strip_prefix(b"data:").unwrap())
            .unwrap()
    }

    /// What the visitor sees when the turn has ended.
    async fn say(&self, server: &Server, message: Value) -> Value {
        assert_eq!(self.send(server, message).await, 204);
        until("the turn's end", async || self.view(server).await["typing"] == false).await;
        self.view(server).await
    }
}

#[tokio::test]
async fn only_allowed_sites_are_served_and_only_when_the_widget_is_on() {
    post(&Project::with_steps(REFUND).serve(), "/conversations", json!({})).await.is(401);

    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    for origin in ["https://other.example", "http://shop.example", "https://shop.example.other.example", "null"] {
        for method in [Method::OPTIONS, Method::POST] {
            let answer =
                Answer::to(server.without_key(method, "/v1/widget/conversations").header("origin", origin)).await;
            assert!(!answer.headers.contains_key("access-control-allow-origin"));
            answer.is(403);
        }
    }
    Answer::to(server.without_key(Method::POST, "/v1/widget/conversations")).await.is(403);
    assert_eq!(server.get("/v1/conversations").await.is(200)["items"], json!([]));

    for (method, expected) in [(Method::OPTIONS, 204), (Method::POST, 401)] {
        let response = from_site(&server, method, "/messages").send().await.unwrap();
        assert_eq!(response.status(), expected);
        assert_eq!(response.headers()["access-control-allow-origin"], SITE);
    }
}

#[tokio::test]
async fn the_customer_is_who_the_site_signed_and_nothing_that_the_browser_claims() {
    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    let gold = json!({"sub": "c-1", "tier": "gold"});
    let refused = [
        (signed(gold.clone(), "HS256", "another secret"), "secret"),
        (signed(gold.clone(), "none", SECRET), "HS256"),
        (signed(gold.clone(), "HS512", SECRET), "HS256"),
        (identity(json!({"sub": "c-1", "exp": 1_000_000_000})), "expired"),
        (identity(json!({"sub": "c-1", "exp": null})), "`exp`"),
        (identity(json!({"tier": "gold"})), "`sub`"),
        (String::new(), "JWT"),
    ];
    for (identity, cause) in refused {
        let problem = post(&server, "/conversations", json!({"identity": identity})).await.is(401);
        assert!(problem["detail"].as_str().unwrap().contains(cause), "{problem}");
    }

    let mut body = json!({"id": "mine", "channel": "staff", "customer": gold});
    for customer in [json!({}), json!({"sub": "c-1", "tier": "basic", "id": "c-1"})] {
        let opened = server.conversation(&Visitor::arrive(&server, body.clone()).await.conversation).await;
        assert_eq!((&opened["customer"], &opened["channel"]), (&customer, &json!("web")));
        assert_ne!(opened["id"], "mine");
        body["identity"] = identity(json!({"sub": "c-1", "tier": "basic", "iat": 1})).into();
    }

    drop(server);
    let weak = json!({"identity": signed(json!({"sub": "c-1"}), "HS256", "short")});
    post(&serve(&project, "short"), "/conversations", weak).await.is(500);
}

#[tokio::test]
async fn passes_open_one_conversation_for_one_customer_across_a_restart() {
    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    let (mut first, second) = (Visitor::with_order(&server, "30").await, Visitor::arrive(&server, json!({})).await);
    let history = first.say(&server, json!({"id": "m", "text": "It came broken"})).await;
    drop(server);

    let server = serve(&project, SECRET);
    assert_eq!(first.view(&server).await, history);
    assert_eq!(second.view(&server).await["messages"], json!([]));
    let own = format!("/v1/conversations/{}", first.conversation);
    assert_eq!(status(server.without_key(Method::GET, &own).bearer_auth(&first.token)).await, 401);
    for not_a_token in [first.ticket.as_str().unwrap(), &identity(json!({"conversation": first.conversation})), KEY] {
        assert_eq!(status(from_site(&server, Method::GET, "/stream").bearer_auth(not_a_token)).await, 401);
    }
    for other in [None, Some(identity(json!({"sub": "c-2", "order": "30"})))] {
        post(&server, "/tokens", json!({"ticket": first.ticket, "identity": other})).await.is(410);
    }
    let back = json!({"ticket": first.ticket, "identity": identity(json!({"order": "30", "jti": "x", "sub": "c-1"}))});
    first.token = post(&server, "/tokens", back).await.is(200)["token"].as_str().unwrap().into();
    assert_eq!(first.view(&server).await, history);
    drop(server);

    assert_eq!(first.stream(&serve(&project, &SECRET.to_uppercase())).await.status(), 401);
}

#[tokio::test]
async fn a_visitor_sees_only_the_messages() {
    let steps = r#"
    - {call: lookup_order, with: {order_id: "{{ customer.order }}"}}
    - set: {mark: hidden-variable}
    - note: hidden-note
    - say: One moment.
    - escalate: hidden-reason
"#;
    let project = shop(steps);
    let server = serve(&project, SECRET);
    let visitor = Visitor::with_order(&server, "987654321").await;
    visitor.say(&server, json!({"id": "m", "text": "Help"})).await;
    server
        .post(&format!("/v1/conversations/{}/staff", visitor.conversation), json!({"text": "I am here"}))
        .await
        .is(200);

    let view = visitor.view(&server).await;
    let trace = json!(server.trace(&visitor.conversation).await).to_string();
    for private in ["hidden-variable", "hidden-note", "hidden-reason", "987654321", "lookup_order"] {
        assert!(trace.contains(private) && !view.to_string().contains(private), "{private}: {view}");
    }
    let senders: Vec<&Value> = view["messages"].as_array().unwrap().iter().map(|line| &line["from"]).collect();
    assert_eq!(senders[..2], ["customer", "agent"]);
    assert_eq!(senders[senders.len() - 1], "staff");
}

#[tokio::test]
async fn a_yes_counts_once_and_only_for_a_question_that_was_on_the_screen() {
    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    let visitor = Visitor::with_order(&server, "30").await;
    visitor.say(&server, json!({"id": "1", "text": "It came broken"})).await;
    let view = visitor.say(&server, json!({"id": "2", "text": "Yes", "seen": 1})).await;
    assert_eq!((project.shop.requests("/refunds").len(), &view["choices"]), (0, &json!(["Yes", "No"])));

    let yes = json!({"id": "3", "text": "Yes", "seen": view["seq"]});
    let done = visitor.say(&server, yes.clone()).await;
    assert_eq!(visitor.say(&server, yes).await, done);
    assert_eq!((project.shop.requests("/refunds").len(), &done["choices"]), (1, &json!([])));
}

#[tokio::test]
async fn a_file_is_what_its_content_says_and_stays_in_its_conversation() {
    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    let (owner, other) = (Visitor::with_order(&server, "30").await, Visitor::with_order(&server, "31").await);
    for content in [&b"<svg onload='alert(1)'/>"[..], b"<html>", b""] {
        owner.upload(&server, "photo.png", content).await.is(415);
    }
    let mut large = PNG.to_vec();
    large.resize(10 << 20, 0);
    owner.upload(&server, "", &large).await.is(201);
    owner.upload(&server, "", &[&large[..], b"x"].concat()).await.is(413);
    for (given, kept) in
        [("C:\\Fotos\\Lämpchen.PNG", "Lämpchen.PNG"), ("../a\r\n.html", "a.html.png"), ("", "file.png")]
    {
        assert_eq!(owner.upload(&server, given, PNG).await.is(201)["name"], kept);
    }

    let file = owner.upload(&server, "lamp.png", PNG).await.is(201);
    let path = format!("/attachments/{}", file["id"].as_str().unwrap());
    assert_eq!(status(owner.request(&server, Method::GET, &path)).await, 200);
    assert_eq!(status(other.request(&server, Method::GET, &path)).await, 404);
    assert_eq!(other.send(&server, json!({"id": "m", "attachments": [file["id"]]})).await, 422);
    assert_eq!(owner.send(&server, json!({"id": "m", "attachments": [file]})).await, 422);
    owner.say(&server, json!({"id": "m", "attachments": [file["id"], file["id"]]})).await;
    let described = json!([{"id": file["id"], "name": "lamp.png", "type": "image/png", "size": PNG.len()}]);
    assert_eq!(server.conversation(&owner.conversation).await["messages"][0]["attachments"], described);
}

#[tokio::test]
async fn the_api_stores_a_limited_number_of_files_and_serves_them_sandboxed() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    let upload =
        || Answer::to(server.request(Method::POST, "/v1/conversations/c/attachments?name=a%22b").body("%PDF-1.7"));
    upload().await.is(404);
    server.open("c", 30).await;
    let path = format!("/v1/conversations/c/attachments/{}", upload().await.is(201)["id"].as_str().unwrap());
    for _ in 1..40 {
        upload().await.is(201);
    }
    upload().await.is(409);

    server.get(&path.replace("/c/", "/d/")).await.is(404);
    let response = server.request(Method::GET, &path).send().await.unwrap();
    let header = |name: &str| response.headers()[name].to_str().unwrap();
    assert_eq!((header("content-type"), header("x-content-type-options")), ("application/pdf", "nosniff"));
    assert_eq!(header("content-disposition"), "attachment; filename*=UTF-8''a%22b%2Epdf");
    assert!(header("content-security-policy").ends_with("; sandbox"));
    assert_eq!(response.text().await.unwrap(), "%PDF-1.7");
}

#[tokio::test]
async fn a_flood_is_told_to_wait_and_other_visitors_are_not() {
    let project = shop(REFUND);
    let server = serve(&project, SECRET);
    let (loud, quiet) = (Visitor::with_order(&server, "30").await, Visitor::with_order(&server, "31").await);
    let open = |address| from_site(&server, Method::POST, "/conversations").header("x-forwarded-for", address);
    let message = json!({"id": "m", "text": "Hello"});
    let floods = [
        (60, open("203.0.113.9"), open("203.0.113.10"), 201),
        (
            40,
            loud.request(&server, Method::POST, "/messages").json(&message),
            quiet.request(&server, Method::POST, "/messages").json(&message),
            204,
        ),
        (
            60,
            loud.request(&server, Method::POST, "/attachments"),
            quiet.request(&server, Method::POST, "/attachments"),
            415,
        ),
        (8, loud.request(&server, Method::GET, "/stream"), quiet.request(&server, Method::GET, "/stream"), 200),
    ];
    for (most, repeated, another, usual) in floods {
        let mut held = Vec::new();
        for _ in 0..most {
            held.push(repeated.try_clone().unwrap().send().await.unwrap());
        }
        assert!(held.iter().all(|response| response.status() == usual));
        let refused = Answer::to(repeated).await;
        assert!(refused.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
        refused.is(429);
        assert_eq!(status(another).await, usual);
    }
    until("a free seat", async || loud.stream(&server).await.status() == 200).await;
}

#[tokio::test]
async fn a_card_number_in_a_files_name_is_masked() {
    let project = Project::with_steps(REFUND);
    let server = project.serve();
    server.open("c", 40).await;
    let upload = server.request(Method::POST, "/v1/conversations/c/attachments?name=visa 4242 4242 4242 4242.pdf");
    let name = Answer::to(upload.body("%PDF-1.7")).await.is(201)["name"].to_string();
    assert!(name.contains("visa") && !name.contains("4242 4242"), "{name}");
}
