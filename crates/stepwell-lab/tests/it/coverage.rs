//! What scenarios reach, and their reports as JUnit.

use stepwell_lab::{coverage::Coverage, scenario::junit};
use stepwell_lang::Sources;

use crate::support::{files, play, release};

const FLOW: &str = "trigger: anything
procedure:
  main:
    - run: inner
    - decide:
        - if: it rains
          then: [say: Wet.]
        - if: it snows
          then: []
    - id: choose
      prompt: Choose.
      tools:
        - {name: left, description: Left., then: []}
        - {name: right, description: Right., then: []}
    - checkpoint: {gate: {rule: 'channel == \"web\"'}}
      otherwise: [say: Not here.]
";

async fn coverage(files: &Sources, scenarios: &str) -> String {
    let release = release(files);
    let reports = play(&release, "one.yaml", scenarios).await;
    Coverage::of(&release, reports.iter().map(|report| report.trace.as_slice())).to_string()
}

#[tokio::test]
async fn what_was_never_reached_is_listed_with_its_line() {
    let inner = "starts: never\nprocedure: {main: [note: Inside.]}";
    let files = [("procedures/outer.yaml", FLOW), ("procedures/inner.yaml", inner)];
    let files = files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
    let first = "- {judge: {snows: true}, turns: [{customer: Hi, model: [start: outer, call: left]}]}\n";
    assert_eq!(
        coverage(&files, first).await,
        "procedures/outer.yaml:5: never reached: the way on from main.2 when no condition holds
procedures/outer.yaml:6: never reached: the branch `it rains`
procedures/outer.yaml:7: never reached: step main.2.1.1
procedures/outer.yaml:14: never reached: right at choose
procedures/outer.yaml:16: never reached: step main.4.otherwise.1
procedures/outer.yaml:16: never reached: the `otherwise` of main.4
Reached: 5 of 7 steps, 1 of 3 branches, 0 of 1 otherwises, 1 of 2 prompt tools."
    );
    let rest = "- {judge: {rains: true}, channel: sms, turns: [{customer: Hi, model: [start: outer, call: right]}]}
- turns: [{customer: Hi, model: [start: outer]}]";
    let all = coverage(&files, &format!("{first}{rest}")).await;
    assert_eq!(all, "Reached: 7 of 7 steps, 3 of 3 branches, 1 of 1 otherwises, 2 of 2 prompt tools.");
}

#[tokio::test]
async fn a_checklist_step_counts_when_it_is_done() {
    let taxi = "{judge: {destination: true}, turns: [{customer: To the zoo, model: [set: {wish: taxi}]}]}";
    let text = coverage(&files("tests/projects/desk"), taxi).await;
    assert!(text.contains("checklist step order-it") && !text.contains("checklist step ask-where-to"), "{text}");
}

#[tokio::test]
async fn junit_counts_and_escapes() {
    let text = "- {name: \"a <b> & \\e\", turns: [{customer: Hi, expect: {status: closed}}]}\n- turns: [customer: Hi]";
    let xml = junit(&play(&release(&files("tests/projects/rental")), "one.yaml", text).await);
    assert!(xml.contains(r#"<testsuite name="one.yaml" tests="2" failures="1">"#), "{xml}");
    assert!(xml.contains("name=\"a &lt;b&gt; &amp; \u{fffd}\""), "{xml}");
    assert!(xml.contains(r#"<failure message="expected the status &quot;closed&quot;"#), "{xml}");
}
