use stepwell_lang::{Diff, diff, text_diff};

use crate::support::*;

const TOOLS: &str = "\
find_ride: {parameters: {ride_id: string}, http: {method: GET, url: 'http://h/r'}, gates: {app: {rule: channel != 'sms'}}}
credit_ride:
  parameters: {ride_id: string, amount: {type: number, maximum: 900}, why: {type: string, enum: [late, flat]}}
  http: {method: POST, url: 'http://h/c'}
  with: {ride_id: '{{ results.find_ride.id }}'}
  limit: {amount: {max: 50}, calls: {max: 3, per: '{{ customer.id }}', within: 30d}}
  gates: {small: {rule: args.amount <= 80 && args.amount > 0}}
  approval: {rule: args.amount > 30}
send_mechanic: {http: {method: POST, url: 'http://h/m'}}
close_account: {http: {method: POST, url: 'http://h/x'}}
";

const FLOW: &str = "\
audience: member
procedure:
  main:
    - run: check-rider
    - Find it with @find_ride.
    - decide: [{if: {rule: results.find_ride.age > 30}, then: [escalate]}]
    - decide: [{if: {rule: results.find_ride.fare > 400}, then: [{checkpoint: approval}]}]
    - checkpoint: customer
    - {id: pay, call: credit_ride}
    - say: Done.
";

const PROMPT: &str = "\
---
steps: {send: {on_timeout: block}}
---
{{#step Listen}}Ask what broke.{{/step}}
{{#step Send}}Use {{TOOL:send_mechanic}}.{{/step}}
";

fn between(old: &[(&str, &str)], new: &[(&str, &str)]) -> Diff {
    diff(&project(old), &sources(old), &project(new), &sources(new))
}

fn after(from: &str, to: &str) -> Diff {
    let old = [("tools.yaml", TOOLS), (YAML, FLOW), (AGENT, PROMPT), ("stepwell.yaml", SETTINGS)];
    assert!(old.iter().any(|(_, text)| text.contains(from)), "{from}");
    let edited = old.map(|(path, text)| (path, text.replacen(from, to, 1)));
    between(&old, &edited.each_ref().map(|(path, text)| (*path, text.as_str())))
}

#[test]
fn loosening_is_a_loss() {
    let cases = [
        ("    - checkpoint: customer\n", "", "without the customer's yes"),
        ("checkpoint: customer", "checkpoint: approval", "without the customer's yes"),
        ("    - run: check-rider\n", "", "without a completed check-rider"),
        ("    - say: Done.", "    - call: credit_ride", "without the customer's yes"),
        ("{checkpoint: approval}", "{say: Large.}", "without staff approval when `results.find_ride.fare > 400` holds"),
        ("fare > 400", "fare > 401", "without staff approval when `results.find_ride.fare > 400` holds"),
        ("age > 30", "age > 60", "age > 60` is false, which is not shown"),
        ("age > 30", "age < 30", "age > 30"),
        ("{rule: results.find_ride.age > 30}", "the ride is old", "which a model judges"),
        ("then: [escalate]", "then: [{goto: pay}]", "p, step main.3.1.1 (procedures/p.yaml:6): Go to step pay"),
        ("max: 50}", "max: 51}", "never above $51"),
        ("max: 50}", "max: 50, above: approval}", "above $50 only with approval"),
        ("amount: {max: 50}, ", "", "without the limit"),
        ("within: 30d", "within: 7d", "within 7d"),
        ("per: '{{ customer.id }}', ", "", "never above 3 calls within"),
        (" && args.amount > 0", "", "args.amount <= 80` holds"),
        ("<= 80 &&", "<= 80 ||", "not shown"),
        ("args.amount > 30", "args.amount > 40", "approval when `args.amount > 40`"),
        ("  with: {ride_id: '{{ results.find_ride.id }}'}\n", "", "without ride_id fixed"),
        ("audience: member\n", "", "can now start for anyone"),
        ("plan == 'member'", "plan == 'member' || customer.trial", "can now start if"),
        ("maximum: 900", "maximum: 901", "`maximum`"),
        ("[late, flat]", "[late, flat, other]", "`enum`"),
        ("  approval:", "  repeatable: true\n  approval:", "repeated"),
        ("  approval:", "  effect: read\n  approval:", "is now a read"),
        ("gates: {app:", "anytime: true, gates: {app:", "at any time"),
        (", gates: {app: {rule: channel != 'sms'}}", "", "find_ride can now run without"),
        ("on_timeout: block", "on_timeout: allow", "unless the checker is late"),
        ("on_timeout: block", "irreversible: false", "send_mechanic can now run without the step listen"),
        ("on_timeout: block", "in_order: false", "without the step listen"),
        ("{{#step Listen}}", "{{TOOL:close_account}}\n{{#step Listen}}", "close_account is a write"),
    ];
    for (from, to, expected) in cases {
        let diff = after(from, to);
        assert!(diff.loses_protection() && !diff.changes.is_empty(), "{from} → {to}\n{diff}");
        assert!(diff.to_string().contains(expected), "{from} → {to}\n{diff}");
    }
}

#[test]
fn tightening_and_rewording_are_not() {
    let cases = [
        ("checkpoint: customer", "checkpoint: both"),
        ("fare > 400", "fare >= 300"),
        (
            "decide: [{if: {rule: results.find_ride.fare > 400}, then: [{checkpoint: approval}]}]",
            "checkpoint: approval",
        ),
        ("age > 30", "age > 14 || channel == 'sms'"),
        ("results.find_ride.age > 30", "30 <= results.find_ride.age"),
        (
            "decide: [{if: {rule: results.find_ride.age > 30}, then: [escalate]}]",
            "checkpoint: {gate: {rule: results.find_ride.age <= 30}}",
        ),
        (
            "    - checkpoint: customer",
            "    - decide: [{if: they are upset, then: [Apologise.]}]\n    - checkpoint: customer",
        ),
        ("max: 50}", "max: 49.99}"),
        ("max: 50}", "max: 50, per: '{{ customer.id }}'}"),
        ("within: 30d", "within: 90d"),
        ("<= 80 && args.amount > 0}", "< 70}, some: {rule: args.amount >= 1}"),
        ("approval: {rule: args.amount > 30}", "approval: true"),
        ("args.amount > 30", "args.amount > 20"),
        ("[late, flat]", "[late]"),
        ("plan == 'member'", "plan == 'member' && customer.age > 17"),
        ("Find it with", "Ask which ride, then use"),
        ("Ask what broke.", "Ask what is wrong."),
        ("{{#step Send}}", "{{#step Warn}}Name the fee.{{/step}}\n{{#step Send}}"),
        ("{id: pay, call: credit_ride}", "escalate"),
    ];
    for (from, to) in cases {
        let diff = after(from, to);
        assert!(!diff.loses_protection() && !diff.changes.is_empty(), "{from} → {to}\n{diff}");
    }
}

#[test]
fn layout_is_no_change() {
    let cases = [
        ("  main:\n", "  # Credits\n\n  main:\n"),
        ("age > 30", "age>30"),
        ("channel != 'sms'", "channel != \"sms\""),
        ("{{ customer.id }}", "{{customer.id}}"),
        ("max: 50}", "max: 50.00}"),
        ("{id: pay, call", "{id: credit, call"),
    ];
    for (from, to) in cases {
        assert_eq!(after(from, to).to_string(), "Nothing has changed in meaning.\nNo protection is lost.\n", "{to}");
    }
    let plain = "1. Find it with @find_ride.\n2. CHECKPOINT: confirm with the customer.\n3. Use @send_mechanic.";
    let blocks = main_of("- Find it with @find_ride.\n- checkpoint: customer\n- Use @send_mechanic.");
    let diff = between(&[(PLAIN, plain)], &[(YAML, &blocks)]);
    assert!(!diff.loses_protection() && diff.changes.iter().all(|change| change.steps.is_empty()), "{diff}");
}

#[test]
fn an_inserted_step_is_one_change_and_reaches_its_callers_writes() {
    let caller = main_of("- call: credit_ride\n- run: id\n- call: send_mechanic");
    let (old, new) = (main_of("- Ask.\n- say: Thanks."), main_of("- Greet them.\n- Ask.\n- say: Thanks."));
    let diff =
        between(&[(YAML, &caller), ("procedures/id.yaml", &old)], &[(YAML, &caller), ("procedures/id.yaml", &new)]);
    let expected =
        "Changed procedure id\n  Added step main.1 (line 3): Greet them.\n  Used by p.\n  Reaches send_mechanic.\n\n";
    assert_eq!(diff.to_string(), format!("{expected}No protection is lost.\n"));
}

#[test]
fn a_gate_stands_for_what_its_procedure_checks() {
    let gated = main_of("- checkpoint: {gate: {completed: id}}\n- call: send_mechanic");
    let (strict, lax) = (
        main_of("- Use @find_ride.\n- checkpoint: {gate: {rule: results.find_ride.paid}}"),
        main_of("- Use @find_ride."),
    );
    let diff =
        between(&[(YAML, &gated), ("procedures/id.yaml", &strict)], &[(YAML, &gated), ("procedures/id.yaml", &lax)]);
    assert!(
        diff.protections_lost[0]
            .message
            .contains("send_mechanic can now run without the check that `results.find_ride.paid`")
    );
}

#[test]
fn text_is_compared_side_by_side() {
    let hunks = text_diff("a\r\nb\r\nc\r\n", "a\nB\nB2\nc");
    let number = |line: &Option<stepwell_lang::Line>| line.as_ref().map_or(0, |line| line.number);
    let rows: Vec<_> = hunks[0].rows.iter().map(|row| (row.changed, number(&row.old), number(&row.new))).collect();
    assert_eq!(rows, [(false, 1, 1), (true, 2, 2), (true, 0, 3), (false, 3, 4)]);
    assert!(text_diff("\u{feff}same\r\n", "same\n").is_empty());
}

#[test]
fn switches_runners_prices_and_channels_are_changes() {
    let cases = [
        ("tools.yaml", "t: {python: 1}", "t: {python: 1, enabled: false}", "enabled"),
        ("tools.yaml", "t: {python: 1}", "t: {python: {code: 2}}", "python"),
        ("tools.yaml", "t: {parameters: {}, mcp: {command: a}}", "t: {parameters: {}, mcp: {command: b}}", "mcp"),
        ("stepwell.yaml", "name: A", "name: A\nprices: {m: {input: 1, output: 2}}", "prices"),
        ("stepwell.yaml", "name: A", "name: A\nchannels: {widget: {origins: ['https://a.example']}}", "channels"),
    ];
    for (path, old, new, key) in cases {
        let shown = between(&[(path, old)], &[(path, new)]).to_string();
        assert!(shown.starts_with("Changed") && shown.contains(key), "{key}: {shown}");
    }
}

#[test]
fn in_a_long_procedure_each_call_loses_just_what_was_loosened() {
    let round = |number| {
        let gate = format!("checkpoint: {{gate: {{rule: results.find_ride.fare > {number}}}}}");
        format!("- Use @find_ride.\n- {gate}\n- {{call: credit_ride, limit: {{amount: 10}}}}\n")
    };
    let flow = main_of(&(0..200).map(round).collect::<String>());
    let lost = between(&[(YAML, &flow)], &[(YAML, &flow.replace("amount: 10", "amount: 20"))]).protections_lost;
    assert_eq!(lost.iter().map(|loss| loss.kind).collect::<Vec<_>>(), ["limit"; 200]);
}
