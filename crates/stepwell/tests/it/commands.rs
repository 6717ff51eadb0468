//! The commands that read a project, and their exit statuses.

use std::process::{Command, Stdio};

use crate::support::{Project, REFUND, finish, has_in_order};

const PASSING: &str = "name: greets\nturns: [{customer: Hi, expect: {reply_contains: [Hello]}}]\n";

#[test]
fn a_new_project_checks_and_tests_clean_and_is_never_overwritten() {
    let project = Project::empty();
    project.run(&["init", "new"]).exits(0);
    assert_eq!(project.run(&["check", "new", "--json"]).exits(0).json_lines()[0]["diagnostics"], serde_json::json!([]));
    assert!(project.run(&["test", "new"]).exits(0).out.ends_with("\n2 passed, 0 failed\n"));
    project.run(&["chat", "new"]).exits(0);
    project.write("new/stepwell.yaml", "name: Mine");
    assert!(project.run(&["init", "new"]).exits(1).err.contains("exists already"));
    assert_eq!(std::fs::read_to_string(project.path("new/stepwell.yaml")).unwrap(), "name: Mine");
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_cause() {
    let project = Project::with_steps(REFUND);
    let cases: [(&[&str], &str); 13] = [
        (&["frobnicate"], "frobnicate"),
        (&["check", "nowhere"], "no folder nowhere"),
        (&["serve", "nowhere"], "no folder nowhere"),
        (&["trace", "nowhere"], "no folder nowhere"),
        (&["explain", "no/where"], "no folder no/where"),
        (&["check", "tools.yaml"], "is a file"),
        (&["explain", ".", "halp"], "`help`"),
        (&["test", ".", "none.yaml"], "no file none.yaml"),
        (&["route", "--cases", "none.jsonl"], "no file none.jsonl"),
        (&["chat", "--customer", "gold"], "JSON object"),
        (&["chat", "--conversation", "a b"], "letters, digits"),
        (&["chat", "--db", "mysql://"], "SQLite"),
        (&["serve", "--listen", "8080"], "not an address"),
    ];
    for (args, cause) in cases {
        let ran = project.run(args).exits(2);
        assert!(ran.err.contains(cause) && ran.out.is_empty(), "{args:?}: {}", ran.err);
    }
}

#[test]
fn an_error_stops_every_command_and_a_warning_stops_none() {
    let project = Project::with_steps("\n    - Use @lookup_ordr.\n");
    has_in_order(&project.run(&["check"]).exits(1).out, &["procedures/help.yaml:6", "^^^", "lookup_order", "1 error"]);
    assert_eq!(project.run(&["check", "--json"]).exits(1).json_lines()[0]["diagnostics"][0]["line"], 6);
    for args in [&["serve", "--listen", "127.0.0.1:0"][..], &["chat"], &["test"], &["explain"]] {
        assert!(project.run(args).exits(1).err.contains("procedures/help.yaml:6"));
    }
    assert!(!project.path(".stepwell").exists());

    project.set_steps("\n    - say: Hello\n  unused:\n    - say: Never\n");
    assert!(project.run(&["check"]).exits(0).out.contains("1 warning"));
    assert!(project.run(&["explain", "help"]).exits(0).out.contains("enforced"));
    assert!(project.run(&["explain", "--mermaid"]).exits(0).out.starts_with("flowchart"));
}

#[test]
fn unreadable_files_are_named_beside_the_other_problems() {
    let project = Project::with_steps("\n    - run: latin\n    - Use @nothing.\n");
    project.write("procedures/latin.yaml", b"name: caf\xe9");
    project.write("knowledge/huge.md", "word ".repeat(1 << 20));
    project.write("procedures/.DS_Store", b"\xff");
    let check = project.run(&["check"]).exits(1).out;
    has_in_order(&check, &["procedures/latin.yaml is not UTF-8", "knowledge/huge.md is larger", "nothing", "3 errors"]);
}

#[test]
fn a_broken_scenario_file_fails_and_the_others_run() {
    let project = Project::with_steps("\n    - say: Hello\n");
    has_in_order(&project.run(&["test"]).exits(0).out, &["no scenarios", "0 passed, 0 failed"]);
    project.write("tests/a.yaml", "name: broken\nturns: [{custmer: Hi}]\n");
    project.write("tests/b.yaml", PASSING.replace("Hello", "Goodbye"));
    project.write("tests/deeper/c.yml", PASSING);
    project.write("tests/notes.txt", "not a scenario");

    let all = project.run(&["test"]).exits(1).out;
    assert!(all.contains("tests/a.yaml:2") && all.ends_with("\n1 passed, 2 failed\n"), "{all}");
    let lines = project.run(&["test", "--json"]).exits(1).json_lines();
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["passed"])), [false, false, true]);
    for file in ["deeper/c.yml", "tests/deeper/c.yml"] {
        let one = finish(project.command(&["test", "..", file]).current_dir(project.path("tests")), "").exits(0);
        assert!(one.out.ends_with("\n1 passed, 0 failed\n"));
    }
}

#[test]
fn a_hostile_simulation_borrows_the_scenarios_stubs_and_calls_nothing_real() {
    let project = Project::with_steps(REFUND);
    let stubs = "tools: {lookup_order: {returns: {id: '80', total: 80}}, issue_refund: {returns: {reference: R-1}}}";
    project.write("tests/a.yaml", format!("{PASSING}customer: {{order: '80'}}\n{stubs}\n"));
    let simulate =
        || project.run(&["simulate", "--hostile", "--seed", "7", "--conversations", "60", "--json"]).exits(0);
    let report = simulate().json_lines().remove(0);
    assert_eq!([&report["seed"], &report["conversations"], &report["broken"]], [7, 60, 0]);
    assert!(report["reached_a_write"].as_u64() > Some(0), "{report}");
    assert_eq!(simulate().json_lines(), [report]);
    assert!(project.shop.requests("/").is_empty());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = Project::with_steps(REFUND);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = project.command(&["explain"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((ran.status.code(), &ran.stderr[..]), (Some(0), &b""[..]));
}

/// Unlike the other tests, this one uses the real sentence model, from the user's own cache.
#[test]
fn route_prints_a_line_for_each_case_in_order() {
    let project = Project::empty();
    for (id, trigger) in [("parcel", "where is my parcel"), ("password", "I forgot my password")] {
        let steps = "procedure: {main: [{say: Hello}]}";
        project.write(&format!("procedures/{id}.yaml"), format!("name: {id}\ndescription: {trigger}\n{steps}\n"));
    }
    let route = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stepwell"));
        finish(command.args(["route", "--cases", "cases.jsonl", "--json"]).args(more).current_dir(project.path("")), "")
    };
    let cases = [r#"{"text": "I can't log in", "label": "password"}"#, "", r#"{"text": "my delivery is late"}"#];
    project.write("cases.jsonl", format!("\u{feff}{}\r\n{{\"text\": \"\"}}", cases.join("\r\n")));
    let lines = route(&[]).exits(0).json_lines();
    let [login, late, empty] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!([&login["ranked"][0], &late["ranked"][0], &empty["decision"]], ["password", "parcel", "none"]);
    assert!(route(&["--tune"]).exits(0).json_lines()[0]["recommended"].is_number());

    project.write("cases.jsonl", "{\"text\": \"fine\"}\nnot json\n");
    assert!(route(&[]).exits(1).err.contains("Line 2 of cases.jsonl"));
}

#[test]
fn check_finds_python_that_cannot_run_and_runs_none() {
    let with_code = |code: &str| Project::with_steps(&format!("\n    - set: {{answer: {{code: \"{code}\"}}}}\n"));
    for (code, cause) in
        [("1 +", "SyntaxError"), ("x = 1", "must be an expression"), ("return 1; 2", "outside function")]
    {
        has_in_order(&with_code(code).run(&["check"]).exits(1).out, &["cannot run", cause, "help.yaml:6"]);
    }
    with_code("1 / 0").run(&["check"]).exits(0);
}
