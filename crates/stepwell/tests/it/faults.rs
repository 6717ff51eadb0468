//! Whatever breaks, the customer is told once, staff learn the cause, and the message is kept.

use crate::support::{KEY, Project, REFUND, Server, TOOLS};

const NEEDS_A_MODEL: &str = "\n    - Ask how you can help.\n";

async fn hands_off(server: &Server, cause: &str) {
    server.open("c", 80).await;
    let answer = server.say("c", "It came broken").await;
    assert_eq!(answer["status"], "escalated", "{answer}");
    assert_eq!(answer["replies"].as_array().unwrap().len(), 1, "{answer}");
    let standing = server.conversation("c").await;
    assert_eq!(standing["messages"][0]["text"], "It came broken");
    assert!(standing["handoff"]["reason"].as_str().unwrap().contains(cause), "{}", standing["handoff"]);
}

fn deciding_on(predicate: &str) -> Project {
    Project::with_steps(&format!("\n    - decide:\n        - if: {predicate}\n          then: [{{say: It holds.}}]\n"))
}

#[tokio::test]
async fn a_missing_environment_variable() {
    let project = Project::with_steps(REFUND);
    let server = Server::start(project.serve_command().env("STEPWELL_API_KEY", KEY).env_remove("SHOP_URL"));
    hands_off(&server, "SHOP_URL").await;
}

#[tokio::test]
async fn a_rule_over_a_missing_value() {
    hands_off(&deciding_on("{rule: customer.age > 17}").serve(), "age").await;
}

#[tokio::test]
async fn a_model_that_is_down_or_talks_nonsense() {
    for (path, cause) in [("down", "503"), ("nonsense", "no usable answer")] {
        let project = Project::with_steps(NEEDS_A_MODEL);
        let model = format!(r#"{{provider: openai, model: any, base_url: "{}/{path}", retries: 0}}"#, project.shop.url);
        project.write("stepwell.yaml", format!("models:\n  agent: {model}\n"));
        hands_off(&project.serve(), cause).await;
        assert!(!project.shop.requests(path).is_empty());
    }
}

#[tokio::test]
async fn an_embedded_model_that_cannot_be_downloaded() {
    hands_off(&Project::with_steps(NEEDS_A_MODEL).serve(), "model").await;
}

#[tokio::test]
async fn a_tool_that_hangs() {
    let project = Project::with_steps(REFUND);
    project.write("tools.yaml", TOOLS.replace("method: GET", "method: GET, timeout: 200ms"));
    project.shop.hold("/orders");
    hands_off(&project.serve(), "lookup_order").await;
}

#[tokio::test]
async fn python_that_loops() {
    hands_off(&deciding_on(r#"{code: "while True: pass\nTrue"}"#).serve(), "was stopped").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn python_that_reads_a_file() {
    let elsewhere = Project::empty();
    elsewhere.write("private.txt", "private");
    let project = deciding_on(&format!(r#"{{code: "open('{}').read()"}}"#, elsewhere.path("private.txt").display()));
    hands_off(&project.serve(), "PermissionError").await;
}
