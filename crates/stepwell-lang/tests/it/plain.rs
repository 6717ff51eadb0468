use stepwell_lang::Starts;

use crate::support::*;

const FAULTY_BIKE: &str = "\
Procedure: Faulty bike
Trigger: a rider says that the bike was faulty

1. Look the ride up with @find_ride. If they don't know its number,
   help them to find it in the app.
2. If the ride ended more than 14 days ago:
     explain the two-week rule and hand off to the Fleet Care team.
3. If they call the fault \"dangerous\":
     apologise before anything else.
4. CHECKPOINT: agree on the remedy with the customer.
5. Repair → @send_mechanic (urgency level: same day)
   Credit → @credit_ride (limit: $1,200.50; above that, require approval)
6. Thank them.
";

#[test]
fn a_numbered_procedure_becomes_a_graph() {
    let expected = [
        "1 do(Look the ride up with @find_ride. If they don't know its number, help them to find it in the app.) [find_ride] > 2",
        "2 if language(the ride ended more than 14 days ago) > 2.1 3",
        "2.1 do(explain the two-week rule) +lasting > 2.2",
        "2.2 escalate(Fleet Care)",
        "3 if language(they call the fault \"dangerous\") > 3.1 4",
        "3.1 do(apologise before anything else.) +lasting > 4",
        "4 checkpoint +customer > 5",
        "5 do(Repair → @send_mechanic / Credit → @credit_ride) [Repair:send_mechanic urgency_level=\"same_day\"] \
         [Credit:credit_ride amount<=1200.5 +approval] > 6",
        "6 do(Thank them.) > Completed",
    ];
    assert_eq!(graph(PLAIN, FAULTY_BIKE), expected);
}

fn numbered(form: &str) -> String {
    (1..=6).fold(FAULTY_BIKE.to_owned(), |text, n| {
        text.replace(&format!("\n{n}. "), &format!("\n{}", form.replace('N', &n.to_string())))
    })
}

#[test]
fn it_means_the_same_however_it_is_typed() {
    let swap = |from: &str, to: &str| FAULTY_BIKE.replace(from, to);
    let mut variants =
        ["N) ", "(N) ", "Step N: ", "**Step N:** ", "**N.** ", "N.\t", "N.", "- ", "1. ", "## N. ", "\n  N. "]
            .map(numbered)
            .to_vec();
    variants.extend([
        swap("\n", "\r\n"),
        swap("\n", "\r"),
        swap("\n", "  \n\n"),
        format!("\u{feff}{FAULTY_BIKE}"),
        format!("# Our handbook\n\n{FAULTY_BIKE}"),
        format!("Handbook\n========\n<!-- 1. a draft -->\n```\n{FAULTY_BIKE}```\n"),
        swap("\n     ", "\n\t\t").replace("\n   ", "\n\t"),
        swap("\n     ", "\n\t").replace("\n   ", "\n\t"),
        swap("\n     ", "\n").replace("\n   ", "\n"),
        swap("\n     ", "\n   - "),
        swap("\n     ", " "),
        swap(" ", "\u{a0}"),
        swap("Procedure:", "# Procedure:").replace("Trigger:", "**Trigger:**"),
        swap("CHECKPOINT:", "**CHECKPOINT:**").replace("If the", "**If** the").replace("@find_ride", "**@find_ride**"),
        swap("CHECKPOINT:", "*Checkpoint*:")
            .replace("@find_ride", "`@find_ride`")
            .replace("@credit_ride", "@credit\\_ride"),
        swap("\"dangerous\"", "“dangerous”").replace('\'', "’"),
        swap("→", "->"),
        swap(" → ", "=>"),
        swap("$1,200.50", "1200.50 USD"),
        swap("$1,200.50;", "USD 1,200.5,"),
        swap("limit:", "Limit").replace("urgency level: same day", "Urgency Level: same_day"),
        swap("5. Repair", "5. - Repair").replace("   Credit", "   - Credit"),
        swap(" than 14", " than\n   14")
            .replace("rule and hand", "rule and\n     hand")
            .replace("; above", ";\n   above"),
        swap("hand off", "hand\noff").replace("→ @credit", "→\n @credit").replace("bike was", "bike\nwas"),
    ]);
    let expected = graph(PLAIN, FAULTY_BIKE);
    for variant in &variants {
        let flow = &project(&[(PLAIN, variant)]).procedures["p"];
        assert_eq!(graph_of(flow), expected, "{variant}");
        assert_eq!(
            [&flow.name, &flow.description],
            ["Faulty bike", "a rider says that the bike was faulty"],
            "{variant}"
        );
    }
}

#[test]
fn clauses_steer_only_when_they_are_whole() {
    let cases: [(&str, &[&str]); 20] = [
        ("Thank them and end the conversation.", &["1 do(Thank them) > 1.1", "1.1 jump > Ended"]),
        ("End the chat.", &["1 jump > Ended"]),
        ("Ask before you end the chat.", &["1 do(Ask before you end the chat.) > Completed"]),
        ("Run the check-rider flow.", &["1 run(check-rider) > Completed"]),
        ("Never skip the next step.", &["1 do(Never skip the next step.) > Completed"]),
        ("Finally:\n   stop", &["1 do(Finally:) > 1.1", "1.1 jump > Ended"]),
        ("Stop.", &["1 jump > Ended"]),
        ("Apologise and stop.", &["1 do(Apologise) > 1.1", "1.1 jump > Ended"]),
        ("Ask them to stop the bike.", &["1 do(Ask them to stop the bike.) > Completed"]),
        ("Ask whether to pause, stop, or go on.", &["1 do(Ask whether to pause, stop, or go on.) > Completed"]),
        ("Run check-rider, then greet them.", &["1 run(check-rider) > 1.1", "1.1 do(greet them.) > Completed"]),
        ("Run the \"Check the rider\" procedure.", &["1 run(check-rider) > Completed"]),
        ("Switch to `check-rider`.", &["1 switch(check-rider)"]),
        ("Run a quick brake test.", &["1 do(Run a quick brake test.) > Completed"]),
        ("Ask again. Go back to step 1.", &["1 do(Ask again.) > 1.1", "1.1 jump > 1"]),
        ("Hand off to the Lost and Found team and stop.", &["1 escalate(Lost and Found)"]),
        (
            "Say that we do not insure bikes; escalate.",
            &["1 do(Say that we do not insure bikes) > 1.1", "1.1 escalate()"],
        ),
        (
            "If they are hurt, hand off to the Safety team.",
            &["1 do(If they are hurt, hand off to the Safety team.) > Completed"],
        ),
        ("If they ask, say: we open at 9:00.", &["1 do(If they ask, say: we open at 9:00.) > Completed"]),
        ("Say \"Sorry. Stop.\" kindly.", &["1 do(Say \"Sorry. Stop.\" kindly.) > Completed"]),
    ];
    for (step, expected) in cases {
        assert_eq!(graph(PLAIN, &format!("1. {step}")), expected, "{step}");
    }
}

#[test]
fn branches_nest_and_chain() {
    let text = "\
1. If `rider == \"kim\"`:
     - If it rains:
         Offer a cape.
     - Greet them.
   Otherwise, if it is late: stop.
   Otherwise:
     Use @find_ride
     hand off to the Night team
2. If it is cold: go to step 4.
3. Otherwise:
   1. Use @find_ride.
   2. Use @send_mechanic.
4. If it is dark:
     Mention the lights.
   Say goodbye.
";
    let expected = [
        "1 if rule(rider == \"kim\") language(it is late) > 1.1 1.4 1.5",
        "1.1 if language(it rains) > 1.2 1.3",
        "1.2 do(Offer a cape.) +lasting > 1.3",
        "1.3 do(Greet them.) +lasting > 2",
        "1.4 jump > Ended",
        "1.5 do(Use @find_ride) [find_ride] +lasting > 1.6",
        "1.6 escalate(Night)",
        "2 if language(it is cold) > 2.1 3",
        "2.1 jump > 4",
        "3 do(Use @find_ride.) [find_ride] +lasting > 3.1",
        "3.1 do(Use @send_mechanic.) [send_mechanic] +lasting > 4",
        "4 if language(it is dark) > 4.1 4.2",
        "4.1 do(Mention the lights.) +lasting > 4.2",
        "4.2 do(Say goodbye.) > Completed",
    ];
    assert_eq!(graph(PLAIN, text), expected);
}

#[test]
fn checkpoints_gates_and_brackets() {
    let cases = [
        ("CHECKPOINT: confirm both the day and the dock with the customer.", "checkpoint +customer"),
        ("CHECKPOINT: get the customer's approval.", "checkpoint +customer"),
        ("CHECKPOINT: confirm the approved amount; no staff approval is needed.", "checkpoint +customer"),
        ("CHECKPOINT: confirm with the customer that a manager will call.", "checkpoint +customer"),
        ("CHECKPOINT: \"Shall I book it?\"", "checkpoint +customer +text"),
        ("CHECKPOINT: confirm the price and the lead time.", "checkpoint +customer"),
        ("CHECKPOINT: staff approval.", "checkpoint +staff"),
        ("CHECKPOINT: a supervisor must approve the credit for the customer.", "checkpoint +staff"),
        ("CHECKPOINT: check with a team lead.", "checkpoint +staff"),
        ("Checkpoint (approval): the credit.", "checkpoint +staff"),
        ("CHECKPOINT: both", "checkpoint +customer +staff"),
        ("CHECKPOINT: both the customer and staff.", "checkpoint +customer +staff"),
        ("CHECKPOINT: customer confirmation and staff approval.", "checkpoint +customer +staff"),
        ("CHECKPOINT: confirm the sum and get a manager's sign-off.", "checkpoint +customer +staff"),
        ("GATE: `2 * 3 > 5`", "gate rule(2 * 3 > 5)"),
        ("GATE: check-rider.", "gate completed(check-rider)"),
        ("GATE: Check the rider must be completed \"Who are you?\"", "gate completed(check-rider) +message"),
        (
            "Use @send_mechanic (bikes: 2, bring lock: yes).",
            "do(Use @send_mechanic.) [send_mechanic bikes=2 bring_lock=true]",
        ),
        ("Use @send_mechanic (limit: 3).", "do(Use @send_mechanic.) [send_mechanic bikes<=3]"),
        (
            "Use @credit_ride (ride id: 007; max $9) now.",
            "do(Use @credit_ride now.) [credit_ride ride_id=\"007\" amount<=9]",
        ),
        (
            "Use @credit_ride (ride id: `results.find_ride.id`).",
            "do(Use @credit_ride.) [credit_ride ride_id=\"{{ results.find_ride.id }}\"]",
        ),
        ("Use @credit_ride (ride id: `rider`).", "do(Use @credit_ride.) [credit_ride ride_id=\"{{ rider }}\"]"),
        (
            "Use @send_mechanic (urgency level: `routine`).",
            "do(Use @send_mechanic.) [send_mechanic urgency_level=\"routine\"]",
        ),
        ("Sort it. For example: flat → same_day", "do(Sort it. For example: flat → same_day)"),
        ("Use @find_ride (the newest one).", "do(Use @find_ride (the newest one).) [find_ride]"),
        ("Ask (remember: frame size, one of S/M).", "do(Ask.) frame_size:{\"type\":\"string\",\"enum\":[\"S\",\"M\"]}"),
        ("Ask (remember: age, a number; dock).", "do(Ask.) age:{\"type\":\"number\"} dock:{\"type\":\"string\"}"),
    ];
    for (step, expected) in cases {
        assert_eq!(graph(PLAIN, &format!("1. {step}")), [format!("1 {expected} > Completed")], "{step}");
    }
}

#[test]
fn what_is_not_understood_is_never_prose() {
    let cases = [
        ("Use @credit_ride (limit: $1.200).", "$1.200", "more than one amount"),
        ("Use @credit_ride (limit: 12,50).", "12,50", "more than one amount"),
        ("Use @credit_ride (limit: €400).", "€400", "not in USD"),
        ("Use @credit_ride (limit: four hundred).", "four hundred", "not an amount"),
        ("Use @credit_ride (limit: $40; or else ask).", "(limit: $40; or else ask)", "not understood"),
        ("Use @credit_ride (never over $40).", "(never over $40)", "not understood"),
        ("Use @credit_ride (limt: $40).", "limt", "Did you mean `limit:`?"),
        ("Use @credit_ride (limit: $40.", "(limit:", "would not be enforced"),
        ("Use @credit_ride, limit $40.", "limit $4", "would not be enforced"),
        ("Use @send_mechanic for up to $40.", "up to $40", "would not be enforced"),
        ("Give a credit (limit: $40).", "(limit: $40)", "follows no tool"),
        ("Use @find_ride (limit: $40).", "(limit: $40)", "no `amount`"),
        ("Use @send_mechanic (urgency: high).", "urgency", "no parameter named"),
        ("Use @send_mechanic (urgency level: high).", "high", "cannot have this value"),
        ("Use @find_ried.", "@find_ried", "Did you mean `find_ride`?"),
        ("Use find_ride.", "find_ride", "Write `@find_ride`"),
        ("Credit → @credit_ride\n   Nothing → apologise", "Nothing → apologise", "names no tool"),
        ("CHEKPOINT: agree.", "CHEKPOINT", "looks like a checkpoint"),
        ("CHECKPOINT agree on it.", "CHECKPOINT", "looks like a checkpoint"),
        ("CHECKPOINT: then @credit_ride.", "@credit_ride", "cannot call a tool"),
        ("GATE: they seem honest", "1. GATE: they seem honest", "neither a rule"),
        ("GATE: `raider != null`", "raider", "Did you mean `rider`?"),
        ("Run check-ridr.", "check-ridr", "Did you mean `check-rider`?"),
        ("Run the refund flow.", "refund", "no procedure named"),
        ("If it rains:\n   skip the next step.", "skip the next step", "go to step 5"),
        ("If it rains, skip step 2.", "skip step 2", "go to step 5"),
        ("Guest members:\n   stop", "1. Guest members:", "would always happen"),
        ("Guest members: stop.", "1. Guest members: stop.", "would always happen"),
        ("Guests: apologise and stop.", "1. Guests: apologise and stop.", "would always happen"),
        ("Late returns:\n   - apologise\n   - hand off", "1. Late returns:", "would always happen"),
        ("Use @credit_ride (ride id: `raider`).", "raider", "Did you mean `rider`?"),
        ("Go to step 9.", "step 9", "no step 9"),
        ("When it rains:\n   hand off to the Fleet team.", "1. When it rains:", "would always happen"),
        ("If it rains,\n   - apologise\n   - stop", "1. If it rains,", "would always happen"),
        ("If it rains:", "1. If it rains:", "nothing under it"),
        ("Otherwise: stop.", "1. Otherwise: stop.", "follows no `If"),
        ("Ask.\n3. Ask.\n2. Ask.", "2. Ask.", "comes after step 3"),
        ("Ask.\n2. Ask.\n2. Again.", "2. Again.", "already has the id"),
    ];
    for (step, underlined, words) in cases {
        assert_error(PLAIN, &format!("1. {step}"), underlined, words);
    }
    assert_error(PLAIN, "Audiance: member\n1. Ask.", "Audiance", "Did you mean `Audience:`?");
    assert_error(PLAIN, "Just some words.", "Just some words.", "no steps");
}

#[test]
fn an_example_is_prose() {
    let text = "1. Repair → @send_mechanic\n   For example: flat tyre → a new tube\n   CHECKPOINT: agree.";
    let expected = "1 do(Repair → @send_mechanic / For example: flat tyre → a new tube) [Repair:send_mechanic] > 1.1";
    assert_eq!(graph(PLAIN, text), [expected, "1.1 checkpoint +customer > Completed"]);
}

#[test]
fn headers_and_currency() {
    let text = "# Credits\nOwner: Sam\nExamples:\n- my bike squeaks\n- flat tyre; no brakes\nStarts: first message\n\
                Once: yes\n\n1. Use @credit_ride (limit: €400).\n\nAudience: member\n";
    let project = project(&[(PLAIN, text), ("stepwell.yaml", &format!("{SETTINGS}currency: eur"))]);
    let flow = &project.procedures["p"];
    assert_eq!(flow.name, "Credits");
    assert_eq!(flow.examples, ["my bike squeaks", "flat tyre", "no brakes"]);
    assert!(flow.starts == Starts::FirstMessage && flow.once && flow.audience.is_some());
    assert_eq!(graph_of(flow), ["1 do(Use @credit_ride.) [credit_ride amount<=400] > Completed"]);
}
