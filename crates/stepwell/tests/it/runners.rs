//! Python tools, and tools that were imported. `checks/mcp` tries MCP against its official SDK.

use crate::support::{Project, TOOLS, has_in_order};

const PYTHON_TOOLS: &str = r#"
late_fee:
  parameters: {due: string, waived: {type: boolean, optional: true}}
  effect: read
  python: |
    from datetime import date
    days = (now.date() - date.fromisoformat(due)).days
    {"fee": 0 if waived else days * 2, "due": args["due"]}
phone_home:
  python: {code: "import socket; socket.socket()"}
"#;

#[test]
fn a_python_tool_runs_in_a_scenario_on_its_clock() {
    let project = Project::with_steps(
        r#"
    - {call: late_fee, with: {due: "{{ customer.due }}", waived: null}, attempts: 1, otherwise: [say: No fee.]}
    - say: "Fee {{ results.late_fee.fee }} since {{ results.late_fee.due }}."
"#,
    );
    project.write("tools.yaml", PYTHON_TOOLS);
    project.write("stepwell.yaml", "timezone: Asia/Tokyo");
    project.write(
        "tests/fees.yaml",
        r#"
- name: it counts days in the project's zone
  now: 2027-03-10T20:00:00Z
  customer: {due: "2027-03-01"}
  turns: [{customer: Hi, expect: {called: [late_fee], reply_contains: [Fee 20 since 2027-03-01]}}]
- name: an exception is a failure
  customer: {due: soon}
  turns: [{customer: Hi, expect: {reply_contains: [No fee]}}]
- name: a stub comes first
  customer: {due: soon}
  tools: {late_fee: {returns: {fee: 1, due: then}}}
  turns: [{customer: Hi, expect: {reply_contains: [Fee 1 since then]}}]
"#,
    );
    has_in_order(&project.run(&["test"]).exits(0).out, &["3 passed, 0 failed"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_python_tool_has_no_network() {
    let project = Project::with_steps("\n    - {call: phone_home, attempts: 1, otherwise: [say: Sorry.]}");
    project.write("tools.yaml", PYTHON_TOOLS);
    let events = project.pipe(&["chat", "--json"], "Hi\n").exits(0).json_lines();
    let call = events.iter().find(|event| event["type"] == "call_finished").unwrap();
    assert_eq!(call["finding"], "failure");
    has_in_order(call["result"].as_str().unwrap(), &["line 1: PermissionError"]);
}

const SPEC: &str = r#"
openapi: 3.1.0
info: {title: Shop}
paths:
  /orders:
    get: {operationId: findOrder, parameters: [{name: order_id, in: query, required: true, schema: {type: string}}]}
  /refunds:
    post: {operationId: issueRefund}
"#;

#[test]
fn an_imported_operation_is_added_and_runs() {
    let project = Project::with_steps(
        "\n    - {call: find_order, with: {order_id: '42'}}\n    - say: 'Total {{ results.find_order.total }}.'",
    );
    project.write("api.yaml", SPEC);
    let tools = || std::fs::read_to_string(project.path("tools.yaml")).unwrap();
    has_in_order(
        &project.run(&["import", "openapi", "api.yaml", "--dry-run"]).exits(0).out,
        &["find_order:", "Would add 1"],
    );
    assert_eq!(tools(), TOOLS);
    let shown = project.run(&["import", "openapi", "api.yaml"]).exits(0).out;
    has_in_order(&shown, &["read    find_order (GET /orders)", "kept    issue_refund", "SHOP_URL", "Added 1 tool"]);
    assert!(tools().starts_with(TOOLS));
    has_in_order(&project.pipe(&["chat"], "Hi\n").exits(0).out, &["Total 42."]);
    project.run(&["import", "openapi", "tools.yaml"]).exits(1);
    project.run(&["import", "openapi", "missing.yaml"]).exits(2);
    project.run(&["import", "mcp"]).exits(2);
}

#[tokio::test]
async fn stepwells_own_api_can_be_imported() {
    let project = Project::with_steps("\n    - say: Hello.");
    let server = project.serve();
    project.write("api.json", server.get("/openapi.json").await.body.to_string());
    let report = project.run(&["import", "openapi", "api.json", "--json"]).exits(0).json_lines().remove(0);
    assert!(report["added"].as_array().unwrap().len() > 30, "{}", report["skipped"]);
    assert!(report["variables"]["STEPWELL_URL"].is_string());
    project.run(&["check"]).exits(0);
}
