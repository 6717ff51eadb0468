use std::time::Duration;

use serde_json::{Value, json};
use stepwell_engine::ToolOutcome::{self, NotFound, Refused, Returned, Unknown, Unreachable};
use stepwell_net::secrets;
use stepwell_tools::http::{Http, HttpCall, Write};

use crate::service::{HANG, Service, answer};

pub const KEY: &str = "key+4f/9a=71c2";
pub const JSON: &str = "content-type: application/json";

pub async fn call_as(base: &str, line: &str, args: Value, adjust: fn(&mut HttpCall<'_>)) -> ToolOutcome {
    let (method, url) = line.split_once(' ').unwrap();
    let mut call = HttpCall {
        method,
        url,
        headers: vec![("Authorization", "Bearer ${KEY}")],
        timeout: Some(Duration::from_secs(60)),
        args: args.as_object().unwrap(),
        write: (method != "GET").then_some(Write { idempotency_key: "c-1:7", is_repeat: false }),
    };
    adjust(&mut call);
    let lookup =
        |name: &str| [("SHOP", base), ("KEY", KEY)].iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
    Http::default().call_with(&call, &|template| secrets::expand_with(template, lookup)).await
}

pub async fn call(service: &Service, line: &str, args: Value) -> ToolOutcome {
    call_as(&service.url, line, args, |_| {}).await
}

#[tokio::test]
async fn arguments_go_to_the_path_the_query_or_the_body() {
    for (line, args, target, body) in [
        ("GET ${SHOP}/o/{id}", json!({"id": "a/b?c#d é", "n": 2}), "GET /o/a%2Fb%3Fc%23d%20%C3%A9?n=2", ""),
        ("GET ${SHOP}/o/{id}", json!({"id": "${KEY}"}), "GET /o/%24%7BKEY%7D", ""),
        ("GET ${SHOP}/o/{id}", json!({"id": "%2e%2e"}), "GET /o/%252e%252e", ""),
        ("GET ${SHOP}/o/{id}.json", json!({"id": 1001.0}), "GET /o/1001.json", ""),
        ("GET ${SHOP}/o?v=1&q={q}&page={page}", json!({"q": "a&b=c+d"}), "GET /o?v=1&q=a%26b%3Dc%2Bd", ""),
        ("GET ${SHOP}/o?v=1", json!({"tag": ["a", "${KEY}"], "no": null}), "GET /o?v=1&tag=a&tag=%24%7BKEY%7D", ""),
        ("POST ${SHOP}/o?tagId={tags}", json!({"tags": ["a b", 2]}), "POST /o?tagId=a%20b&tagId=2", "{}"),
        ("DELETE ${SHOP}/o/{id}", json!({"id": 7, "hard": true}), "DELETE /o/7?hard=true", ""),
        ("POST ${SHOP}/o/{id}/refunds", json!({"id": 7, "amount": 19.99}), "POST /o/7/refunds", r#"{"amount":19.99}"#),
    ] {
        let service = Service::start(vec![answer(204, "", "")]).await;
        // A base URL that ends in a slash changes nothing.
        assert_eq!(call_as(&format!("{}/", service.url), line, args, |_| {}).await, Returned(Value::Null));
        let request = &service.requests()[0];
        assert!(request.starts_with(&format!("{target} HTTP")), "{request}");
        assert!(request.ends_with(&format!("\r\n\r\n{body}")), "{request}");
        assert!(request.contains(&format!("authorization: Bearer {KEY}\r\n")), "{request}");
        assert_eq!(request.contains("idempotency-key: c-1:7\r\n"), !line.starts_with("GET"), "{request}");
    }
}

#[tokio::test]
async fn a_form_is_sent_where_the_headers_say_so() {
    let service = Service::start(vec![answer(204, "", "")]).await;
    let as_form = |call: &mut HttpCall<'_>| call.headers.push(("Content-Type", "application/x-www-form-urlencoded"));
    call_as(&service.url, "POST ${SHOP}/r", json!({"note": "a&b=c", "amount": 5}), as_form).await;
    assert!(service.requests()[0].ends_with("\r\n\r\nnote=a%26b%3Dc&amount=5"));
}

#[tokio::test]
async fn a_call_that_cannot_be_made_safely_never_leaves() {
    let service = Service::start(vec![answer(200, "", "")]).await;
    for (line, id, cause) in [
        ("POST ${SHOP}/o/{id}", json!(".."), "another address"),
        ("POST ${SHOP}/o/{id}", json!("."), "another address"),
        ("POST ${SHOP}/o/{id}", json!("1/../../admin"), "another address"),
        ("POST ${SHOP}/o/{id}", json!(""), "empty"),
        ("POST ${SHOP}/o/{id}", json!(null), "empty"),
        ("POST ${SHOP}{id}", json!("x"), "choose the host"),
        ("POST ${BILLING_URL}/o", json!(1), "BILLING_URL is not set"),
        ("POST ${KEY}/o", json!(1), "not a web address"),
    ] {
        let outcome = call(&service, line, json!({"id": id})).await;
        assert!(matches!(&outcome, Unreachable(text) if text.contains(cause) && !text.contains(KEY)), "{outcome:?}");
    }
    assert!(service.requests().is_empty());
}

#[tokio::test]
async fn a_service_that_is_down_was_never_reached() {
    // Bound but not listening, so that no other program can have the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let base = format!("http://{}", socket.local_addr().unwrap());
    let outcome = call_as(&base, "POST ${SHOP}/refunds?key=${KEY}", json!({}), |_| {}).await;
    assert!(matches!(&outcome, Unreachable(text) if !text.contains("127.0.0.1") && !text.contains(KEY)), "{outcome:?}");
}

#[tokio::test]
async fn a_write_is_sent_once_and_unknown_unless_the_service_is_clear() {
    let (refused, unknown) = (Refused(String::new()), Unknown(String::new()));
    for (bytes, expected) in [
        (answer(404, "", "no such order"), &NotFound),
        (answer(409, "", "already refunded"), &refused),
        (answer(422, JSON, "{broken"), &refused),
        (answer(429, "", ""), &refused),
        (answer(499, "", ""), &unknown),
        (answer(500, "", ""), &unknown),
        (answer(503, "retry-after: 0", ""), &unknown),
        (answer(303, "location: /refunds/1", ""), &unknown),
        (answer(307, "location: /refunds", ""), &unknown),
        (answer(200, "content-length: 99", "{}"), &unknown),
        (answer(200, JSON, r#"{"ok": fal"#), &unknown),
        (answer(200, "", "x".repeat(2_000_001)), &unknown),
        (b"not HTTP".to_vec(), &unknown),
        (Vec::new(), &unknown),
    ] {
        let service = Service::start(vec![bytes]).await;
        let outcome = call(&service, "POST ${SHOP}/refunds", json!({})).await;
        assert_eq!(std::mem::discriminant(&outcome), std::mem::discriminant(expected), "{outcome:?}");
        assert_eq!(service.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_conflict_on_a_repeated_key_is_unknown() {
    let service = Service::start(vec![answer(409, "", "")]).await;
    let repeat = |call: &mut HttpCall<'_>| call.write.as_mut().unwrap().is_repeat = true;
    assert!(matches!(call_as(&service.url, "POST ${SHOP}/refunds", json!({}), repeat).await, Unknown(_)));
}

#[tokio::test]
async fn a_tool_that_hangs_is_unknown_at_its_time_limit() {
    let service = Service::start(vec![HANG.to_vec()]).await;
    let hurry = |call: &mut HttpCall<'_>| call.timeout = Some(Duration::from_millis(200));
    let outcome = call_as(&service.url, "POST ${SHOP}/refunds", json!({}), hurry).await;
    assert!(matches!(&outcome, Unknown(text) if text.contains("within 200ms")), "{outcome:?}");
}

#[tokio::test]
async fn a_body_is_json_or_else_text() {
    for (header, body, expected) in [
        ("", &b"[1]"[..], json!([1])),
        (JSON, b"\xef\xbb\xbf{\"a\": 1}", json!({"a": 1})),
        (JSON, b"Error: no stock", json!("Error: no stock")),
        ("content-type: text/plain; charset=ISO-8859-1", b"Gr\xfc\xdfe", json!("Grüße")),
    ] {
        let service = Service::start(vec![answer(200, header, body)]).await;
        assert_eq!(call(&service, "GET ${SHOP}/o", json!({})).await, Returned(expected));
    }
}

#[tokio::test]
async fn a_read_follows_redirects_only_within_its_origin() {
    let other = Service::start(vec![answer(200, "", "2")]).await;
    let away = answer(302, &format!("location: {}/o", other.url), "");
    let service = Service::start(vec![answer(301, "location: /o/", ""), answer(200, "", "1"), away]).await;
    assert_eq!(call(&service, "GET ${SHOP}/o", json!({})).await, Returned(json!(1)));
    assert!(matches!(call(&service, "GET ${SHOP}/o", json!({})).await, Refused(_)));
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn an_echoed_secret_is_removed() {
    let escaped = format!(r#"{{"seen": ["Bearer {}"]}}"#, KEY.replace('/', "\\/"));
    let at_the_cut = format!("{}{KEY}", "x".repeat(492));
    let service = Service::start(vec![answer(200, JSON, escaped), answer(401, "", at_the_cut)]).await;
    assert_eq!(call(&service, "GET ${SHOP}/o", json!({})).await, Returned(json!({"seen": ["Bearer ${KEY}"]})));
    let outcome = call(&service, "GET ${SHOP}/o", json!({})).await;
    assert!(matches!(&outcome, Refused(text) if text.contains("401") && text.ends_with("x${KEY}")), "{outcome:?}");
}
