//! `chat`, `demo` and `trace`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use crate::support::{Project, REFUND, has_in_order};

#[test]
fn one_person_plays_customer_and_staff_and_the_trace_tells_why() {
    let project = Project::with_steps(REFUND);
    let lines = "\u{feff}It came broken\r\n\r\n/approve\r\nyes\r\n/approve\r\n/staff Mira here\r\n/quit\r\nunread\r\n";
    let chat = project.pipe(&["chat", "--customer", r#"{"order": "450"}"#], lines).exits(0);
    has_in_order(&chat.out, &["Conversation ", "lookup_order", "[Yes] [No]", "/approve", "R-77", "Staff have this"]);
    assert!(chat.err.contains("No call is waiting for approval."));
    assert!(!chat.out.contains('\u{1b}') && project.shop.requests("/resolve/").is_empty());

    let trace = project.run(&["trace"]).exits(0).out;
    let story =
        ["customer  It came broken", "Started help", "Drafted issue_refund", "decided in code", "Staff approved"];
    has_in_order(&trace, &story);
    assert!(!trace.contains("unread"));
}

#[test]
fn a_conversation_continues_under_its_id() {
    let project = Project::with_steps(REFUND);
    project.pipe(&["chat", "--conversation", "c", "--customer", r#"{"order": "80"}"#], "It came broken").exits(0);
    project.run(&["chat", "--conversation", "later"]).exits(0);
    let events = project.pipe(&["chat", "--conversation", "c", "--json"], "Yes\n").exits(0).json_lines();
    assert_eq!([&events[0]["conversation"], &events[0]["text"]], ["c", "Yes"]);
    assert!(events.iter().any(|event| event["text"] == "Refunded, reference R-77."));

    let id_of =
        |args: &[&str]| Vec::from_iter(project.run(args).exits(0).json_lines().iter().map(|it| it["id"].clone()));
    assert_eq!(id_of(&["trace", "--json"]), ["later"]);
    assert_eq!(id_of(&["trace", "c", "--json"]), ["c"]);
    assert_eq!(id_of(&["trace", ".", "--list", "--json"]), ["later", "c"]);
    assert!(project.run(&["trace", "other"]).exits(1).err.contains("no conversation other"));
}

#[test]
fn an_outside_event_moves_the_run_and_cannot_drive_the_terminal() {
    let project = Project::with_steps("\n    - wait: {event: paid}\n    - say: \"Got {{ event.data.note }}\"\n");
    let lines = "Paying now\n/event paid {oops\n/event paid {\"note\": \"it\\u001b[2J\"}\n";
    let chat = project.pipe(&["chat"], lines).exits(0);
    has_in_order(&chat.out, &["/event NAME", "agent> Got it"]);
    assert!(chat.err.contains("not JSON") && !chat.out.contains('\u{1b}'));
}

#[test]
fn a_reply_that_comes_later_appears_without_a_line() {
    let project = Project::with_steps("\n    - {wait: {event: paid, timeout: 1s}, otherwise: [{say: Too late.}]}\n");
    let mut command = project.command(&["chat"]);
    let mut chat = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    writeln!(chat.stdin.as_ref().unwrap(), "Paying now").unwrap();
    let mut lines = BufReader::new(chat.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "agent> Too late."));
    assert!(chat.wait().unwrap().success());
}

#[test]
fn the_demo_leaves_a_trace_even_with_no_model() {
    let project = Project::empty();
    let demo = project.pipe(&["demo"], "My lamp arrived broken\n").exits(0);
    has_in_order(
        &demo.out,
        &["http://127.0.0.1:", "API key: sw_", "/ledger", "agent> ", "recorded nothing", "stepwell trace"],
    );
    assert!(project.run(&["trace"]).exits(0).out.contains("My lamp arrived broken"));
}
