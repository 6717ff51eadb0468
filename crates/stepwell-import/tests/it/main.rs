#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use serde_json::{Value, json};
use stepwell_import::{Imported, append, from_mcp, from_openapi};
use stepwell_lang::{McpServer, Report, yaml};

const HOTEL: &str = include_str!("hotel.yaml");

fn import(spec: &str) -> Imported {
    append("", &from_openapi(spec, None).unwrap(), &[]).unwrap()
}

fn read(text: &str) -> Value {
    yaml::parse(&Report::new("", text)).unwrap().root().to_json()
}

#[test]
fn operations_become_tools() {
    let expected = r#"
get_stay:
  description: Find a stay.
  parameters:
    stay_id: {type: integer}
    with_guests: {type: boolean, optional: true}
    fields: {type: string, description: Put a comma between values., optional: true}
  http:
    method: GET
    url: "${HOTEL_URL}/stays/{stay_id}?withGuests={with_guests}"
    headers: {Authorization: "Bearer ${HOTEL_TOKEN}"}
stays_change:
  description: "Change a stay: dates or room."
  parameters:
    roomId: {type: string, maxLength: 4, identifier: true}
    price: {type: number, exclusiveMinimum: 0, optional: true}
    guest: {type: object, properties: {name: {type: [string, "null"]}, host: {type: object}}, optional: true}
    stay_id: {type: integer}
    notify: {type: string, enum: ["yes", "no"], optional: true}
  http:
    method: PATCH
    url: "${HOTEL_URL}/stays/{stay_id}?notify={notify}"
    headers: {X-Key: "${HOTEL_KEY}", Hotel-Version: 2027-01}
  idempotent: true
"#;
    for spec in [HOTEL.to_owned(), read(HOTEL).to_string(), format!("\u{feff}{}", HOTEL.replace('\n', "\r\n"))] {
        assert_eq!(read(&import(&spec).text), read(expected));
    }
    let shown = import(HOTEL).to_string();
    for words in [
        "The optional `filter` is left out",
        "HEAD /stays/{stayId}: a tool cannot use HEAD",
        "POST /photos: its body is multipart/form-data",
        "PUT /photos: its body is not an object",
        "GET /photos: it refers to other.yaml#/Page",
        "DELETE /photos: its references go round",
        "GET /${HOME}: it has a `${`",
        "HOTEL_URL: the service's address, such as https://eu.hotel.example/v1",
        "The writes have no guards yet.",
    ] {
        assert!(shown.contains(words), "{words}\n{shown}");
    }
}

#[test]
fn swagger_forms_and_bodies() {
    let id = json!({"name": "id", "in": "path", "required": true, "type": "string"});
    let spec = json!({
        "swagger": "2.0", "info": {"title": "Pay"}, "security": [{"k": []}],
        "securityDefinitions": {"k": {"type": "apiKey", "in": "query", "name": "key"}},
        "paths": {"/a/{id}": {
            "post": {"parameters": [id, {"name": "sum", "in": "formData", "type": "number", "required": true}]},
            "put": {"parameters": [id, {"name": "b", "in": "body", "schema": {"properties": {"id": {"type": "integer"}}}}]},
        }},
    });
    let tools = read(&import(&spec.to_string()).text);
    assert_eq!(tools["post_a_by_id"]["parameters"], json!({"sum": {"type": "number"}, "id": {"type": "string"}}));
    assert_eq!(tools["post_a_by_id"]["http"]["headers"]["Content-Type"], "application/x-www-form-urlencoded");
    assert_eq!(tools["put_a_by_id"]["http"]["url"], "${PAY_URL}/a/{path_id}?key=${PAY_KEY}");
}

#[test]
fn schemas_that_multiply_stay_small() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", (n + 1) % 40)});
        let properties: Value = (0..20).map(|field| (format!("f{field}"), next.clone())).collect();
        (n.to_string(), json!({"properties": properties}))
    };
    let schema = json!({"$defs": (0..40).map(level).collect::<Value>(), "properties": {"a": {"$ref": "#/$defs/0"}}});
    let imported = of_mcp(json!({"name": "t", "inputSchema": schema}));
    assert!(imported.added.len() == 1 && imported.text.len() < 50_000);
}

fn of_mcp(tool: Value) -> Imported {
    let server = McpServer::Stdio { command: "desk".into(), args: Vec::new(), env: [].into() };
    append("", &from_mcp(&server, &[tool]), &[]).unwrap()
}

#[test]
fn any_text_stays_text() {
    for text in
        ["no", "null", "1.0", "a: b", "a #b", "- a", "{{ a }}", "*a", "“a”", "a\n  b: c", "\u{85}\u{1b}", "", " a"]
    {
        let properties = json!({text: {"enum": [text]}});
        let imported = of_mcp(json!({"name": "t", "inputSchema": {"properties": properties, "required": [text]}}));
        assert_eq!(read(&imported.text)["t"]["parameters"], properties, "{text:?} {imported}");
    }
}

#[test]
fn what_is_there_is_left_alone() {
    let catalogue = from_openapi(HOTEL, None).unwrap();
    for existing in ["get_stay: {python: 1}", "\u{feff}# Ours\r\nget_stay:\r\n  python: |\r\n    1\r\n"] {
        let imported = append(existing, &catalogue, &[]).unwrap();
        assert_eq!((imported.kept, imported.added.len()), (vec!["get_stay".to_owned()], 1));
        assert_eq!(imported.text.contains("\r\n"), existing.contains('\r'));
        assert_eq!(read(&format!("{existing}{}", imported.text))["get_stay"], read(existing)["get_stay"]);
    }
    for existing in ["{}", "a: [", "- a", "a: {python: 1}\n...\n", "  a: {python: 1}\n"] {
        assert!(append(existing, &catalogue, &[]).is_err(), "{existing}");
    }
    for wanted in ["getStay", "get_stay", "GET /stays/{stayId}"] {
        let imported = append("", &catalogue, &[wanted.to_owned()]).unwrap();
        assert_eq!(Vec::from_iter(imported.variables.keys()), ["HOTEL_TOKEN", "HOTEL_URL"]);
    }
    assert!(append("", &catalogue, &["get_sty".to_owned()]).unwrap_err().0.contains("Did you mean `get_stay`?"));
}

#[test]
fn references_that_repeat_too_much_are_refused() {
    let parameter = json!({"name": "a", "in": "query", "schema": {"type": "string", "enum": ["x".repeat(1 << 20)]}});
    let operation = json!({"get": {"parameters": [{"$ref": "#/shared"}]}});
    let paths: Value = (0..5000).map(|number| (format!("/p{number}"), operation.clone())).collect();
    let spec = json!({"openapi": "3.0.0", "shared": parameter, "paths": paths}).to_string();
    assert!(from_openapi(&spec, None).unwrap_err().0.contains("repeat too much"));
}
