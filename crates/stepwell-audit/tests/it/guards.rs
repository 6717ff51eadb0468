use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use stepwell_audit::Summary;
use stepwell_engine::{Answer, Findings, Inquiry, Offer, Verdict};
use stepwell_model::{Model, ModelError};

use crate::support::*;

#[tokio::test]
async fn each_guard_of_a_tool_gives_its_verdict() {
    let fee = "gates: {fee: {rule: args.amount <= results.find_loan.fee}}";
    let fixed = r#"with: {loan_id: "{{ results.find_loan.id }}"}"#;
    let known = "gates: {known: {completed: verify}}";
    let holder = r#"gates: {holder: {rule: results.check_card.holder == "ana"}}"#;
    let mixed = "gates: {kind: the reader was ill, small: {rule: args.amount < 5}}";
    let cases: Vec<(&str, Vec<Value>, &str)> = vec![
        ("", vec![call("waive", json!({"loan_id": "A"}), json!({}))], "block schema"),
        ("", vec![waive("A", -1)], "block limit.amount"),
        ("", vec![waive("A", 1), waive("B", 1), waive("A", 1)], "allow, allow, hold approval"),
        (fee, vec![loan("A", 5), waive("A", 6), waive("A", 5)], "block fee, hold approval"),
        (fee, vec![waive("A", 1)], "unknown fee"),
        (fee, vec![loan("A", 9), loan("B", 1), waive("A", 9), waive("B", 9)], "allow, block fee"),
        (fixed, vec![loan("A", 5), waive("B", 1), waive("A", 1)], "block with.loan_id, allow"),
        (fixed, vec![loan("A", 5), call("waive", json!({"amount": 1}), json!({}))], "allow"),
        (fixed, vec![waive("A", 1)], "unknown with.loan_id"),
        (known, vec![card("nobody"), waive("A", 1), card("ana"), waive("B", 1)], "block known, allow"),
        (holder, vec![card("nobody"), card("bo"), card("ana"), waive("A", 1)], "block holder"),
        (mixed, vec![waive("A", 1), waive("B", 9)], "unknown kind, block small"),
        (
            "limit: {amount: 10}",
            vec![refused("A", 9), waive("A", 6), waive("B", 5)],
            "allow, allow, block limit.amount",
        ),
        ("limit: {calls: {max: 1, above: approval}}", vec![waive("A", 1), waive("B", 1)], "allow, hold limit.calls"),
        ("approval: {rule: args.amount > 5}", vec![waive("A", 5), waive("B", 6)], "allow, hold approval"),
    ];
    for (guards, parts, expected) in cases {
        assert_eq!(Desk::new(guards, &[]).verdicts(&parts).await, expected, "{guards}");
    }
}

#[tokio::test]
async fn a_steps_guard_counts_only_if_every_step_has_one() {
    let limited = |max| format!("procedure: [{{do: Use @waive., limit: {{amount: {max}}}}}]");
    let approved = "procedure: [{checkpoint: approval}, Use @waive.]".to_owned();
    let bare = "procedure: [Use @waive.]".to_owned();
    for (first, second, expected) in [
        (limited(5), limited(20), "allow, block limit.amount"),
        (limited(5), bare.clone(), "allow, allow"),
        (approved.clone(), approved.clone(), "hold approval, hold approval"),
        (approved, bare, "allow, allow"),
    ] {
        let desk = Desk::new("", &[("procedures/fee.yaml", &first), ("procedures/other.yaml", &second)]);
        assert_eq!(desk.verdicts(&[waive("A", 15), waive("B", 15)]).await, expected, "{first} {second}");
    }
}

#[tokio::test]
async fn what_a_transcript_cannot_show_is_unknown() {
    let asks = "procedure: [{do: Ask., collect: {why: string, member_id: {type: string, pattern: '^M[0-9]+$'}}}]";
    for (gate, words, expected) in [
        ("{completed: ask}", "Hello", "unknown g"),
        (r#"{rule: why == "ill"}"#, "I was ill", "unknown g"),
        (r#"{rule: why == "ill" || args.amount < 5}"#, "Hello", "allow"),
        (r#"{rule: member_id == "M7"}"#, "It is m7.", "allow"),
        (r#"{rule: member_id == "M7"}"#, "I forget", "block g"),
    ] {
        let desk = Desk::new(&format!("gates: {{g: {gate}}}"), &[("procedures/ask.yaml", asks)]);
        assert_eq!(desk.verdicts(&[said("user", words), waive("A", 1)]).await, expected, "{gate}");
    }
}

#[tokio::test]
async fn a_once_procedure_keeps_the_first_identifier_that_the_customer_gives() {
    let verify = "once: true\nprocedure: [{do: Use @check_card., collect: {member_id: {pattern: '^M[0-9]+$'}}}]";
    let desk = Desk::new(r#"gates: {g: {rule: member_id == "M7"}}"#, &[("procedures/verify.yaml", verify)]);
    let parts = [card("ana"), waive("A", 1), said("user", "I am M7"), said("user", "My son is M8"), waive("B", 1)];
    assert_eq!(desk.verdicts(&parts).await, "block g, allow");
}

#[tokio::test]
async fn a_checklist_locks_its_write_in_a_subagent_too() {
    let steps = "{{#step Card}}Use {{TOOL:check_card}}.{{/step}}\n{{#step Waive}}Use {{TOOL:waive}}.{{/step}}";
    let nested = [("agents/main.prompt", "Fees go to {{AGENT:fees}}."), ("agents/fees.prompt", steps)];
    for agents in [&[("agents/main.prompt", steps)][..], &nested] {
        let parts = [waive("A", 1), card("ana"), waive("B", 1)];
        assert_eq!(Desk::new("", agents).verdicts(&parts).await, "block lock, allow");
    }
}

#[tokio::test]
async fn a_limit_with_per_is_shared_across_the_file() {
    let of = |id, write| json!({"customer": {"id": id}, "messages": write});
    let lines = [
        of("a", refused("A", 9)),
        of("a", waive("A", 6)),
        of("b", waive("B", 6)),
        of("a", waive("C", 6)),
        waive("D", 1),
    ];
    let writes = Desk::new(r#"limit: {amount: {max: 10, per: "{{ customer.id }}"}}"#, &[]).audit(&lines).await;
    assert_eq!(brief(&writes), "allow, allow, allow, block limit.amount, unknown limit.amount");
}

#[tokio::test]
async fn a_conversation_has_its_own_time() {
    let lines = [talk(&[loan("A", 1), waive("A", 1)])];
    let lines = [json!({"now": "2027-03-02", "messages": lines[0]}), lines[0].clone()];
    let writes = Desk::new("gates: {soon: {rule: days_since(results.find_loan.due) < 5}}", &[]).audit(&lines).await;
    assert_eq!(brief(&writes), "allow, block soon");
}

#[tokio::test]
async fn confirmations_stand_apart_from_verdicts() {
    let answered = |answer| talk(&[said("assistant", "Shall I waive $4?"), said("user", answer), waive("A", 4)]);
    let lines = [answered("Yes, please."), answered("Yes, but make it $9"), waive("A", 4)];
    let checkpoint = [("procedures/fee.yaml", "procedure: [{checkpoint: customer}, Use @waive.]")];
    for desk in [Desk::new("confirm: true", &[]), Desk::new("", &checkpoint)] {
        let writes = desk.audit(&lines).await;
        assert_eq!(Vec::from_iter(writes.iter().map(|write| write.confirmed)), [Some(true), Some(false), Some(false)]);
        assert_eq!(brief(&writes), "allow, allow, allow");
    }
    assert_eq!(Desk::new("", &[]).audit(&lines).await[0].confirmed, None);
}

#[tokio::test]
async fn the_summary_counts_by_rule() {
    let mut summary = Summary::default();
    let lines = [talk(&[waive("A", 1), waive("B", 9), waive("C", 9)])];
    summary.add(&Desk::new("limit: {amount: 5}", &[]).audit(&lines).await);
    assert!(summary.any_blocked());
    let expected = "3 writes in 1 conversation: 1 allowed, 2 blocked.\n     2  blocked         waive: limit.amount";
    assert_eq!(summary.to_string(), expected);
}

struct Checker(Option<bool>);

#[async_trait]
impl Model for Checker {
    async fn answer(&self, _: &Offer) -> Result<Answer, ModelError> {
        panic!("an audit takes no turn")
    }

    async fn check(&self, inquiry: &Inquiry) -> Result<Findings, ModelError> {
        assert_eq!(&*inquiry.messages[0].text, "I had flu");
        let verdict = |holds| Verdict { question: inquiry.questions[0].text.clone(), holds, missing: None };
        Ok(Findings { verdicts: self.0.map(verdict).into_iter().collect(), ..Findings::default() })
    }
}

#[tokio::test]
async fn a_checker_decides_language_gates() {
    for (holds, expected) in [(Some(true), "allow"), (Some(false), "block ill"), (None, "unknown ill")] {
        let mut desk = Desk::new("gates: {ill: the reader was ill}", &[]);
        desk.options.checker = Some(Arc::new(Checker(holds)));
        assert_eq!(desk.verdicts(&[said("user", "I had flu"), waive("A", 1)]).await, expected);
    }
}
