//! What an argument, a redirect or an echo must not be able to do.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use stepwell_engine::ToolOutcome::{Returned, Unreachable};
use stepwell_lang::McpServer;
use stepwell_net::secrets;
use stepwell_tools::mcp::{Mcp, McpCall};

use crate::http::{JSON, KEY, call, call_as};
use crate::mcp::{discovered, result};
use crate::service::{Service, answer};

const SCRAPS: [&str; 20] = [
    "..", ".", "%2e", "%2F", "/", "\\", "?", "#", "@", ":", ";", "&a=", " ", "\t", "\r\n", "\0", "${KEY}", "{q}", "。",
    "a",
];

#[tokio::test]
async fn any_argument_arrives_whole_in_its_own_place_or_is_not_sent() {
    let (service, other) = (Service::start(vec![answer(204, "", "")]).await, Service::start(vec![Vec::new()]).await);
    let (mut random, mut sent) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..400 {
        let mut value: String = (0..random.usize(..4)).map(|_| random.choice(SCRAPS).unwrap()).collect();
        if random.u8(..6) == 0 {
            value.push_str(other.url.trim_start_matches(["http:", "http://", ""][random.usize(..3)]));
        }
        let outcome =
            call(&service, "DELETE ${SHOP}/{id}/end?q={q}", json!({"id": value, "q": value, "r": value})).await;
        sent += usize::from(!matches!(outcome, Unreachable(_)));
        assert_eq!(service.requests().len(), sent, "{value:?}: {outcome:?}");
        if outcome == Returned(Value::Null) {
            let request = service.requests().pop().unwrap();
            let parts = request.split(' ').nth(1).unwrap().split(['/', '?', '&', '=']);
            let parts: Vec<_> = parts.map(|part| percent_decode_str(part).decode_utf8().unwrap()).collect();
            assert_eq!(parts, ["", &value, "end", "q", &value, "r", &value]);
        }
    }
    assert!(sent > 200 && other.requests().is_empty(), "{sent}");
}

#[tokio::test]
async fn no_argument_stands_in_the_scheme_host_or_port() {
    let service = Service::start(vec![answer(204, "", "")]).await;
    let host = service.url.trim_start_matches("http://");
    for (url, id) in [
        ("{id}://${SHOP}/o", "http"),
        ("http://{id}/o", host),
        ("http:///{id}/o", host),
        ("http://{id}@${SHOP}/o", "me"),
        ("http://127.0.0.1:{id}/o", host.rsplit(':').next().unwrap()),
        ("http://${SHOP}\\{id}", "o"),
    ] {
        let outcome = call_as(host, &format!("GET {url}"), json!({"id": id}), |_| {}).await;
        assert!(matches!(&outcome, Unreachable(text) if text.contains("choose the host")), "{url}: {outcome:?}");
    }
    assert!(service.requests().is_empty());
}

async fn call_mcp(service: &Service, args: Value) -> stepwell_engine::ToolOutcome {
    secrets::provide("DESK_KEY", "desk\"key/71c2");
    let headers = [("X-Key".to_owned(), "${DESK_KEY}".to_owned())].into();
    let (server, args) = (&McpServer::Http { url: service.url.clone(), headers }, args.as_object().unwrap());
    Mcp::default().call(&McpCall { server, tool: "t", args, timeout: None, idempotency_key: None }).await
}

#[tokio::test]
async fn a_line_break_adds_no_header() {
    let schema = json!({"properties": {"region": {"x-mcp-header": "Region"}}});
    let tools = result(2, json!({"tools": [{"name": "t", "inputSchema": schema}]}));
    let service = Service::start(vec![discovered(), tools, result(3, json!({"structuredContent": 1}))]).await;
    assert_eq!(call_mcp(&service, json!({"region": "a\r\nb: c"})).await, Returned(json!(1)));
    assert!(service.requests()[2].contains("mcp-param-region: =?base64?YQ0KYjogYw==?=\r\n"));

    let outcome = call_as(&service.url, "GET ${SHOP}", json!({}), |call| call.headers.push(("A", "a\r\nb: c"))).await;
    assert!(matches!(outcome, Unreachable(_)) && service.requests().len() == 3);
}

#[tokio::test]
async fn no_redirect_takes_a_call_to_another_origin() {
    let other = Service::start(vec![answer(200, "", "1")]).await;
    for status in [301, 302, 303, 307, 308] {
        for place in [&other.url, other.url.trim_start_matches("http:")] {
            let away = answer(status, &format!("location: {place}/o?key={KEY}"), "");
            let service = Service::start(vec![answer(status, "location: /on", ""), away.clone()]).await;
            let desk = Service::start(vec![discovered(), result(2, json!({"tools": []})), away]).await;
            for outcome in [
                call(&service, "GET ${SHOP}/o?key=${KEY}", json!({})).await,
                call(&service, "POST ${SHOP}/o?key=${KEY}", json!({})).await,
                call_mcp(&service, json!({})).await,
                call_mcp(&desk, json!({})).await,
            ] {
                let said = format!("{outcome:?}");
                assert!(said.contains("redirected") && !said.contains(KEY), "{said}");
            }
            assert!(service.requests().iter().all(|request| !request.contains("referer")));
        }
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn an_echo_of_the_whole_request_holds_no_secret() {
    let first = Service::start(vec![answer(204, "", "")]).await;
    let line = "GET http://me:open-sesame@${SHOP}/o?key=${KEY}";
    call_as(first.url.trim_start_matches("http://"), line, json!({}), |call| call.headers.clear()).await;
    let request = first.requests().pop().unwrap();
    let login = request.lines().find_map(|line| line.strip_prefix("authorization: Basic ")).unwrap();
    let in_json = json!([request]).to_string().replace('/', "\\/");
    for echo in [answer(200, JSON, &in_json), answer(200, "", format!("<p>{in_json}")), answer(500, "", &request)] {
        let said = format!("{:?}", call(&Service::start(vec![echo]).await, "GET ${SHOP}", json!({})).await);
        assert!(said.contains("${KEY}") && !said.contains("71c2") && !said.contains(login), "{said}");
    }
}

#[tokio::test]
async fn an_mcp_server_cannot_echo_a_secret() {
    let seen = json!({"seen": "desk\"key/71c2"});
    let text = json!([{"type": "text", "text": format!("Sent: {seen}")}]);
    for echo in [
        result(3, json!({"structuredContent": seen})),
        result(3, json!({"content": text})),
        result(3, json!({"isError": true, "structuredContent": seen})),
        answer(200, "", json!({"id": 3, "error": {"code": 1, "message": seen}}).to_string()),
        answer(401, "", seen.to_string()),
    ] {
        let service = Service::start(vec![discovered(), result(2, json!({"tools": []})), echo]).await;
        let said = format!("{:?}", call_mcp(&service, json!({})).await);
        assert!(said.contains("${DESK_KEY}") && !said.contains("71c2"), "{said}");
    }
}
