use stepwell_lang::{Checklist, Completion, Segment, Severity};

use crate::support::*;

const STEPS: &str = "\
{{#step Find the ride}}Use {{TOOL:find_ride}}.{{/step}}
{{#step Hear what's wrong}}Let them talk.{{/step}}
{{#step Credit it}}Use {{TOOL:credit_ride}}.{{/step}}";

fn with_settings(settings: &str) -> String {
    format!("---\n{settings}\n---\n{STEPS}")
}

fn rows(checklist: &Checklist) -> Vec<String> {
    let row = |step: &stepwell_lang::ChecklistStep| {
        let done = match &step.done_when {
            Completion::Holds(predicate) => format!("Holds({predicate})"),
            other => format!("{other:?}"),
        };
        format!("{} {done} after{:?} locks{:?}", step.id, step.requires, step.locks).replace('"', "")
    };
    checklist.steps.values().map(row).collect()
}

#[test]
fn steps_complete_and_lock_by_default() {
    let expected = [
        "find-the-ride Tool([find_ride]) after[] locks[]",
        "hear-whats-wrong Holds(Hear what's wrong: Let them talk.) after[find-the-ride] locks[]",
        "credit-it Tool([credit_ride]) after[find-the-ride, hear-whats-wrong] locks[credit_ride]",
    ];
    for saved in [STEPS.to_owned(), format!("\u{feff}---\r\n---\r\n{}", STEPS.replace('\n', "\r\n"))] {
        assert_eq!(rows(&project(&[(AGENT, &saved)]).checklists["main"]), expected);
    }
}

#[test]
fn settings_change_order_locks_and_completion() {
    let cases = [
        ("credit-it: {in_order: false}", "Tool([credit_ride]) after[] locks[credit_ride]"),
        (
            "credit-it: {in_order: false, irreversible: true}",
            "Tool([credit_ride]) after[find-the-ride, hear-whats-wrong] locks[credit_ride]",
        ),
        (
            "credit-it: {in_order: false, after: find-the-ride}",
            "Tool([credit_ride]) after[find-the-ride] locks[credit_ride]",
        ),
        (
            "credit-it: {in_order: false, after: [hear-whats-wrong]}",
            "Tool([credit_ride]) after[find-the-ride, hear-whats-wrong] locks[credit_ride]",
        ),
        ("credit-it: {irreversible: false, in_order: false, done_when: {event: paid}}", "Event(paid) after[] locks[]"),
        (
            "Credit it: {in_order: false, done_when: {rule: rider != null}}",
            "Holds(rider != null) after[] locks[credit_ride]",
        ),
        (
            "signed-waiver: {}",
            "Tool([credit_ride]) after[signed-waiver, find-the-ride, hear-whats-wrong] locks[credit_ride]",
        ),
    ];
    for (settings, expected) in cases {
        let project = project(&[(AGENT, &with_settings(&format!("steps: {{{settings}}}")))]);
        assert_eq!(rows(&project.checklists["main"]).pop().unwrap(), format!("credit-it {expected}"), "{settings}");
    }
}

#[test]
fn a_hidden_step_comes_first_and_is_reported() {
    let prompt =
        format!("---\nsteps: {{signed-waiver: {{}}}}\n---\n{{{{#procedure credit}}}}{STEPS}{{{{/procedure}}}}");
    assert_problems(Severity::Warning, &[(AGENT, &prompt)], &[("signed-waiver", "hidden step")]);
    let project = project(&[(AGENT, &prompt)]);
    assert_eq!(rows(&project.checklists["credit"])[0], "signed-waiver Holds(Signed waiver) after[] locks[]");
    assert!(project.checklists["credit"].steps[0].hidden);
}

#[test]
fn sections_references_and_pills() {
    let main = format!(
        "---\nvariables: {{wish: string}}\nprocedures: {{credit: {{applies_when: {{rule: wish == 'credit'}}}}}}\n---\n\
         Show {{{{COMPONENT:dock-map}}}}.\n{{{{#procedure credit}}}}\n{STEPS}\n{{{{/procedure}}}}\nOr {{{{ AGENT:night }}}}."
    );
    let project =
        project(&[(AGENT, &main), ("agents/night.prompt", "{{PROCEDURE:credit}} and {{PROCEDURE:check-rider}}")]);
    let (main, night) = (&project.agents["main"], &project.agents["night"]);
    assert_eq!(format!("{:?}", main.prompt), r#"[Text("Show dock-map.\n"), Checklist("credit"), Text("\nOr night.")]"#);
    assert!(
        main.pills.tools.is_empty() && main.pills.components == ["dock-map"] && main.pills.agents == ["night".into()]
    );
    assert_eq!(project.checklists["credit"].pills.tools, ["find_ride".into(), "credit_ride".into()]);
    assert!(project.checklists["credit"].applies_when.is_some() && project.variables.contains("wish"));
    assert!(matches!(&night.prompt[0], Segment::Checklist(id) if id.as_str() == "credit"));
    assert_eq!((&night.checklists, &night.pills.flows), (&vec!["credit".into()], &vec!["check-rider".into()]));
}

#[test]
fn broken_prompts() {
    let cases = [
        ("{{#step One}}a {{#step Two}}b{{/step}}", "{{#step One}}", "not closed"),
        ("{{#procedure x}}{{#step One}}a{{/step}}", "{{#procedure x}}", "not closed"),
        ("a{{/step}}", "{{/step}}", "none is open"),
        ("{{#step One}}a{{/step}}{{#step one!}}b{{/step}}", "{{#step one!}}", "duplicate"),
        ("{{#procedure x}}{{/procedure}}{{#procedure x }}{{/procedure}}", "{{#procedure x }}", "already has"),
        ("{{#setp One}}a{{/step}}", "{{#setp One}}", "Did you mean `step`?"),
        ("{{TOOL:find_ride}", "{{TOOL:find_ride}", "lost a brace"),
        ("{{TOLL:find_ride}}", "TOLL", "Did you mean `TOOL`?"),
        ("{{TOOL:find_bike}}", "find_bike", "no tool"),
        ("{{AGENT:night}}", "night", "no agent"),
        ("{{PROCEDURE:check}}", "check", "no procedure"),
        ("---\nsteps: {}\nHello", "---", "never closed"),
    ];
    for (prompt, underlined, words) in cases {
        assert_error(AGENT, prompt, underlined, words);
    }
    let namesakes = [
        (AGENT, "{{#procedure night}}{{#step A}}a{{/step}}{{/procedure}}"),
        ("agents/night.prompt", "{{#step B}}b{{/step}}"),
    ];
    assert_problems(Severity::Error, &namesakes, &[("{{#step B}}", "has a procedure named `night`")]);
    assert_error("agents/night.prompt", "Hello.", "", "no agents/main.prompt");
}

#[test]
fn broken_settings() {
    let cases = [
        ("steps: {find-the-ride: {after: [credit-it]}}", "credit-it", "circular"),
        ("steps: {credit-it: {after: [credit-it]}}", "credit-it", "circular"),
        ("steps: {credit-it: {after: [find-ride]}}", "find-ride", "no step"),
        ("steps: {hear-whats-wrong: {irreversible: true}}", "true", "no tool to lock"),
        ("steps: {hear-whats-wrong: {done_when: {tool: send_mechanic}}}", "send_mechanic", "not offered"),
        ("steps: {credit-it: {done_when: {accepted: credit_ride}}}", "credit_ride", "finishes at once"),
        ("steps: {credit-it: {on_timeout: wait}}", "wait", "`block` or `allow`"),
        ("procedures: {main: {checker: false}}", "{{#step Hear what's wrong}}", "switched off"),
        ("checker: false", "{{#step Hear what's wrong}}", "switched off"),
    ];
    for (settings, underlined, words) in cases {
        assert_error(AGENT, &with_settings(settings), underlined, words);
    }
}

#[test]
fn what_only_looks_unwise() {
    let warns =
        |files: &[(&str, &str)], underlined, words| assert_problems(Severity::Warning, files, &[(underlined, words)]);
    warns(&[(AGENT, "{{#procedure x}}Nothing.{{/procedure}}")], "{{#procedure x}}", "empty");
    warns(&[(AGENT, "Hello."), ("agents/night.prompt", "Hello.")], "", "unreachable");
    warns(&[(AGENT, "Use {{TOOL:send_mechanic}}.")], "send_mechanic", "nothing in code guards it");
    warns(&[(AGENT, "Greet {{ customer.name }}.")], "{{ customer.name }}", "nothing is filled in");
}
