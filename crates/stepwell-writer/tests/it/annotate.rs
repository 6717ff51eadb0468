use serde_json::json;
use stepwell_lang::compile;
use stepwell_writer::{Adviser, Annotated, Refusal, annotate};

use crate::{Says, project};

const PATH: &str = "agents/main.prompt";
const PROMPT: &str = "You work at a hotel.

## Tone
- Use short sentences.
- Thank people often.

## Refunds
1. Find the booking with {{TOOL:find_booking}}.
   a. The reference is in their email.
2. If there is a fee, state it.
3. Pay them back with {{TOOL:issue_refund}}.
";

async fn annotated(text: &str, adviser: Option<&dyn Adviser>) -> Result<Annotated, Refusal> {
    annotate(&project(&[(PATH, text)]), PATH, adviser).await
}

#[tokio::test]
async fn a_list_becomes_a_checklist_that_locks_its_write() {
    let result = annotated(PROMPT, None).await.unwrap();
    assert_eq!(result.steps, ["Find the booking", "State it", "Pay them back"]);
    let compiled = compile(&project(&[(PATH, &result.text)]));
    assert!(!compiled.has_errors());
    let checklist = &compiled.project.checklists["refunds"];
    assert_eq!(checklist.description, "Refunds");
    assert!(checklist.steps[0].text.ends_with("their email."));
    assert_eq!(checklist.steps[1].applies_when.as_ref().unwrap().to_string(), "there is a fee");
    assert_eq!((checklist.steps[2].locks.len(), checklist.steps[2].requires.len()), (1, 2));
}

#[tokio::test]
async fn any_front_matter_and_line_end_is_kept_and_a_second_run_adds_nothing() {
    let old = "{{#procedure old}}\n{{#step Greet}}Say hello.{{/step}}\n{{/procedure}}\n";
    let tops = [
        String::new(),
        "---\n---\n".into(),
        "---\ndescription: The desk # for now\nprocedures:\n---\n".into(),
        format!(
            "---\nprocedures:\n    # first\n    old: {{description: Hello}}\nsteps: {{greet: {{attempts: 2}}}}\n---\n{old}"
        ),
        format!("---\nprocedures: {{old: {{enabled: false}}}}\nsteps: {{}}\n---\n{old}"),
    ];
    for text in tops.iter().map(|top| format!("{top}{PROMPT}")) {
        for text in [text.clone(), text.trim_end().to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let once = annotated(&text, None).await.expect(&text);
            assert_eq!(once.steps.len(), 3, "{text}");
            assert_eq!(once.text.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
            assert_eq!(once.text.replace("\r\n", "").contains('\n'), !text.contains('\r'));
            assert_eq!(annotated(&once.text, None).await.unwrap().text, once.text);
        }
    }
}

#[tokio::test]
async fn new_steps_join_the_checklist_of_those_beside_them() {
    let result = annotated("Refunds:\n1. {{#step Ask why}}Ask why.{{/step}}\n2. Ask why.\n", None).await.unwrap();
    assert_eq!(
        result.text,
        "Refunds:\n1. {{#step Ask why}}Ask why.{{/step}}\n2. {{#step Ask why 2}}Ask why.{{/step}}\n"
    );
}

#[tokio::test]
async fn what_cannot_be_done_safely_is_refused() {
    for (top, reason) in [
        ("{{#step Open}}", "do not pair up"),
        ("---\n", "never closed"),
        ("---\nchecker: false\n---\n", "checker is switched off"),
        ("---\nsteps: {gone: {attempts: 2}}\n---\n", "`gone` would not stay"),
    ] {
        let refusal = annotated(&format!("{top}{PROMPT}"), None).await.unwrap_err();
        assert!(refusal.0.contains(reason), "{refusal}");
    }
}

#[tokio::test]
async fn a_model_marks_prose_by_sentence_number() {
    let text = "Be kind. Ask who they are. Then pay with {{TOOL:issue_refund}}. Smile.";
    let says = |last: usize| {
        let steps =
            json!([{"title": "Ask}} who\n", "first": 2, "last": 2}, {"title": "Pay", "first": 3, "last": last}]);
        Says(json!({"procedures": [{"name": "Pay back", "description": "Refunds: \"all\"", "steps": steps}]}))
    };
    let once = annotated(text, Some(&says(3))).await.unwrap();
    assert!(once.text.ends_with(
        "Be kind. {{#procedure pay-back}}{{#step Ask who}}Ask who they are.{{/step}} \
         {{#step Pay}}Then pay with {{TOOL:issue_refund}}.{{/step}}{{/procedure}} Smile."
    ));
    assert_eq!(annotated(&once.text, Some(&says(3))).await.unwrap().text, once.text);
    for last in [0, 9] {
        annotated(text, Some(&says(last))).await.unwrap_err();
    }
    let by_rule = annotated(PROMPT, Some(&Says(json!("no")))).await.unwrap();
    assert_eq!((by_rule.steps.len(), by_rule.notes.len()), (3, 1));
}
