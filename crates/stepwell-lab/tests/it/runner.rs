//! The runner itself: no expectation may be one that cannot fail.

use stepwell_lab::scenario::parse;

use crate::support::{files, play, release};

#[tokio::test]
async fn every_kind_of_expectation_can_fail() {
    let release = release(&files("tests/projects/rental"));
    for wrong in [
        "called: []",
        "called: [{tool: find_booking, args: {booking_id: B-2}}]",
        "reply_contains: [tandem]",
        "reply_lacks: [WHAT WENT]",
        "status: closed",
        "procedure: null",
        "step: find",
        "vars: {fault: brakes}",
        "replies: 2",
        "refused: [done]",
        "refused: 1",
        "refused: true",
        "offered: [pay_back]",
        "checklist: {greet: done}",
        "checklist: [greet]",
        "team: workshop",
        "outcome: completed",
        "agent: other",
        "choices: [Yes]",
        "shown: [map]",
        "notes: [anything]",
    ] {
        let scenario = format!(
            "now: 2027-03-10T10:00:00Z
tools: {{find_booking: {{returns: {{id: B-1, price: 60, ended: 2027-03-08}}}}}}
turns:
  - customer: The bike on B-1 broke
    model: [start: faulty-bike, {{call: find_booking, args: {{booking_id: B-1}}}}, say: What went wrong?]
    expect: {{{wrong}}}"
        );
        let report = play(&release, "one.yaml", &scenario).await.remove(0);
        assert_eq!(report.failures.len(), 1, "{wrong}: {report}");
        assert!(report.to_string().contains("one.yaml:4: turn 1: expected"), "{report}");
    }
}

#[tokio::test]
async fn a_call_without_a_stub_and_a_decision_without_an_approval_fail() {
    let release = release(&files("tests/projects/rental"));
    let text = "
- turns: [{customer: B-1, model: [start: faulty-bike, {call: find_booking, args: {booking_id: B-1}}]}]
- turns: [approval: approve]";
    let reports = play(&release, "two.yaml", text).await;
    assert_eq!(reports[0].failures[0].message, "find_booking was called and has no stub under `tools`");
    assert_eq!(reports[1].failures[0].message, "there is no approval to decide");
}

#[tokio::test]
async fn a_card_number_never_reaches_the_record() {
    let release = release(&files("tests/projects/rental"));
    let report = play(&release, "card.yaml", "turns: [customer: Use 4242 4242 4242 4242 please]").await.remove(0);
    let record = serde_json::to_string(&report.trace).unwrap();
    assert!(record.contains("Use [card ending 4242] please") && !record.contains("4242 4242"), "{record}");
}

#[test]
fn every_mistake_in_a_file_is_underlined() {
    let text = "now: noon\nturns:\n  - customer: Hi\n    model: [strat: x]\n    expect: {status: actve, caled: []}\n";
    let problems = parse("bad.yaml", text).unwrap_err();
    let underlined: Vec<&str> = problems.iter().map(|problem| &text[problem.span.clone()]).collect();
    assert_eq!(underlined, ["noon", "strat", "actve", "caled"]);
}

#[tokio::test]
async fn the_manuals_examples_work_on_the_shop() {
    let manual = include_str!("../../../../docs/testing.md");
    let blocks: Vec<&str> = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let release = release(&files("../../examples/shop"));
    let report = play(&release, "manual.yaml", blocks[0]).await.remove(0);
    assert!(report.passed, "{report}");
    parse("manual.yaml", &format!("{}turns:\n{}", blocks[1], blocks[2])).unwrap();
    stepwell_lab::simulation::parse(&release.project, "manual.yaml", blocks[3]).unwrap();
}
