use stepwell_lang::Severity;

use crate::support::*;

const CHECKED: &str = "- Use @find_ride.\n- checkpoint: {gate: {rule: results.find_ride.paid}}\n";

#[test]
fn unwise_flows_are_warned_of() {
    let cases = [
        ("- escalate\n- say: One.\n- say: Two.".to_owned(), "say: One.", "never runs"),
        ("- say: Again.\n- goto: main".into(), "goto: main", "never waits"),
        ("- run: p".into(), "run: p", "never waits"),
        ("- Use @send_mechanic.".into(), "send_mechanic", "nothing in code guards it"),
        (format!("{CHECKED}- Use @credit_ride."), "credit_ride", "`ride_id` is not tied"),
        ("- {call: credit_ride, limit: {amount: 9000}}".into(), "9000", "cannot raise"),
        (
            "- {call: credit_ride, limit: {amount: {max: 5000, above: approval}}}".into(),
            "{max: 5000, above: approval}",
            "cannot raise",
        ),
        ("- decide: [{if: rider == 'kim', then: []}]".into(), "rider == 'kim'", "looks like a rule"),
        ("- Greet {{ rider }}.".into(), "{{ rider }}", "not filled in"),
        ("- Mention dock #4.".into(), "#4", "as a comment"),
        (
            "- decide: [{if: they insist, then: {goto: pay}}]\n- checkpoint: customer\n- {id: pay, call: credit_ride}"
                .into(),
            "{goto: pay}",
            "past the checkpoint",
        ),
    ];
    for (steps, underlined, words) in cases {
        assert_problems(Severity::Warning, &[(YAML, &main_of(&steps))], &[(underlined, words)]);
    }
    let prose = [(PLAIN, "1. If they are hurt, hand off to the Safety team.")];
    assert_problems(Severity::Warning, &prose, &[("hand off to", "not enforced")]);
}

#[test]
fn sound_flows_are_not() {
    let cases = [
        "- say: Again.\n- wait: message\n- goto: main".to_owned(),
        "- {for_each: '[1]', steps: [{say: One.}]}".into(),
        "- checkpoint: customer\n- Use @send_mechanic.".into(),
        format!("{CHECKED}- {{do: Use @credit_ride., with: {{ride_id: '{{{{ results.find_ride.id }}}}'}}}}"),
        "- decide: [{if: it is dear, then: {checkpoint: approval}}]\n- call: credit_ride".into(),
        "- decide: [{if: they insist, then: {goto: ask}}]\n- Explain.\n- {id: ask, checkpoint: customer}\n- call: credit_ride".into(),
    ];
    for steps in cases {
        assert_problems(Severity::Warning, &[(YAML, &main_of(&steps))], &[]);
    }
}

#[test]
fn an_early_end_needs_a_gate() {
    let quitter = main_of("- decide: [{if: they refuse, then: end}]\n- Thank them.");
    let ungated = main_of("- run: quitter\n- call: send_mechanic");
    let gated = main_of("- run: quitter\n- checkpoint: {gate: {completed: quitter}}\n- call: send_mechanic");
    let called = ("procedures/quitter.yaml", quitter.as_str());
    assert_problems(Severity::Warning, &[called, (YAML, &ungated)], &[("quitter", "can end early")]);
    assert_problems(Severity::Warning, &[called, (YAML, &gated)], &[]);
}
