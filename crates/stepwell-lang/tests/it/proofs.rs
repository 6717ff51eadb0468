use stepwell_lang::{Proof, Severity, compile, prove};

use crate::support::*;

const ID: &str = "procedures/id.yaml";

fn proof(files: &[(&str, &str)]) -> Proof {
    prove(&project(files), &sources(files)).of("send_mechanic").unwrap().clone()
}

#[test]
fn a_sentence_says_what_holds_on_every_path() {
    let bare = "has no guard in code that holds on every path";
    let cases = [
        ("- run: check-rider\n- checkpoint: customer\n- W", "runs only after check-rider and the customer's yes"),
        (
            "- Use @find_ride.\n- checkpoint: both\n- W",
            "runs only after a successful find_ride, the customer's yes and staff approval",
        ),
        ("- decide: [{if: {rule: channel == 'sms'}, then: end}]\n- W", "runs only if `channel == 'sms'` is false"),
        (
            "- checkpoint: {gate: {rule: rider != null}}\n- set: {rider: x}\n- W",
            "runs only if `rider != null` holds (as checked earlier)",
        ),
        (
            "- {call: send_mechanic, with: {bikes: 1}, limit: {calls: {max: 2, above: approval}}}",
            "runs with bikes fixed to `1`, and above 2 calls only with approval",
        ),
        ("- checkpoint: customer\n- {for_each: '[1, 2]', steps: [W]}", "runs only after the customer's yes"),
        ("- checkpoint: customer\n- run: check-rider\n- W", "runs only after check-rider and the customer's yes"),
        ("- checkpoint: customer\n- call: credit_ride\n- W", "runs only after a successful credit_ride"),
        ("- {checkpoint: customer, otherwise: [W]}\n- call: credit_ride", bare),
        (
            "- {run: check-rider, otherwise: [{goto: pay}]}\n- {id: pay, call: send_mechanic}",
            "runs only after check-rider",
        ),
        ("- decide: [{if: it is broken, then: [W]}]", bare),
        ("- escalate\n- W", "never runs: no path leads to a call of it"),
    ];
    for (steps, expected) in cases {
        let flow = main_of(&steps.replace('W', "{call: send_mechanic}"));
        assert_eq!(proof(&[(YAML, &flow)]).sentence, format!("send_mechanic {expected}."), "{steps}");
    }
}

#[test]
fn a_checkpoint_in_a_procedure_that_may_be_skipped_is_not_counted_on() {
    let flow = main_of("- run: id\n- call: send_mechanic");
    for (once, expected) in
        [(false, "a successful find_ride and the customer's yes."), (true, "id and a successful find_ride.")]
    {
        let called = format!("once: {once}\n{}", main_of("- Use @find_ride.\n- checkpoint: customer"));
        let proof = proof(&[(YAML, &flow), (ID, &called)]);
        assert!(proof.sentence.ends_with(expected), "{proof}");
    }
}

#[test]
fn what_a_model_judges_is_listed_apart() {
    let proof =
        proof(&[(YAML, &main_of("- Explain the fee.\n- decide: [{if: it is broken, then: [call: send_mechanic]}]"))]);
    let judged: Vec<&str> = proof.guards.judged.iter().map(|guard| guard.text.as_str()).collect();
    assert_eq!(judged, ["\"Explain the fee\"", "the check that \"it is broken\" holds"]);
    assert!(proof.guards.enforced.is_empty() && proof.places[0].only_prose);
}

#[test]
fn a_way_around_a_guard_is_shown() {
    let quitter = format!("starts: never\n{}", main_of("- decide: [{if: they refuse, then: end}]\n- Thank them."));
    let members = format!("audience: member\n{}", main_of("- call: send_mechanic"));
    let idle = format!("starts: {{idle: 10m}}\n{}", main_of("- switch: id"));
    let skipping =
        main_of("- decide: [{if: they insist, then: {goto: go}}]\n- checkpoint: customer\n- {id: go, run: id}");
    let sending = format!("starts: never\n{}", main_of("- call: send_mechanic"));
    let cases = [
        (
            main_of("- run: id\n- call: send_mechanic"),
            quitter,
            "a completed id",
            "p main.1 3, id main.1 4, id main.1.1.1 4, p main.2 4",
        ),
        (idle, members, "audience member", "p main.1 4, id main.1 4"),
        (skipping, sending, "the customer's yes", "p main.1 3, p main.1.1.1 3, p go 5, id main.1 4"),
    ];
    for (flow, called, guard, path) in cases {
        let proof = proof(&[(YAML, &flow), (ID, &called)]);
        let [gap] = proof.gaps.as_slice() else { panic!("{proof}") };
        let steps =
            gap.path.steps.iter().map(|at| format!("{} {} {}", at.procedure, at.step.as_ref().unwrap(), at.line));
        assert!(gap.guard.text.contains(guard), "{proof}");
        assert_eq!(steps.collect::<Vec<_>>().join(", "), path);
    }
}

#[test]
fn only_the_main_agents_locks_are_certain_in_a_flow() {
    let locking = "{{#step Find}}{{TOOL:find_ride}}{{/step}}\n{{#step Send}}{{TOOL:send_mechanic}}{{/step}}";
    let flow = main_of("- call: send_mechanic");
    let expected = "send_mechanic runs only after the step find (a successful find_ride).";
    assert_eq!(proof(&[(AGENT, locking), (YAML, &flow)]).sentence, expected);
    let handing_over = format!("{locking} {{{{AGENT:sub}}}}");
    assert_eq!(proof(&[(AGENT, &handing_over), ("agents/sub.prompt", "{{TOOL:send_mechanic}}")]).sentence, expected);
    let around = proof(&[(AGENT, "{{AGENT:sub}}"), ("agents/sub.prompt", locking), (YAML, &flow)]);
    assert_eq!(around.gaps[0].path.steps[0].procedure, "p", "{around}");
}

#[test]
fn warnings_look_across_procedures() {
    let cases = [
        ("- run: id\n- say: Back.", "- escalate", "say: Back.", "never runs"),
        ("- say: Hello.", "- say: Alone.", "never", "No path leads to `id`"),
        ("- run: id\n- goto: main", "- say: Again.", "goto: main", "never waits"),
        ("- switch: id", "- call: send_mechanic", "send_mechanic", "nothing in code guards it"),
        (
            "- decide: [{if: they know it, then: Use @find_ride.}]\n- run: id",
            "- say: '{{ results.find_ride.id }}'",
            "results.find_ride",
            "without calling it",
        ),
    ];
    for (steps, called, underlined, words) in cases {
        let called = format!("starts: never\n{}", main_of(called));
        assert_problems(Severity::Warning, &[(YAML, &main_of(steps)), (ID, &called)], &[(underlined, words)]);
    }
    let asking = "- decide: [{if: {rule: has(results.find_ride.id)}, then: {say: '{{ results.find_ride.id }}'}}]";
    assert_problems(Severity::Warning, &[(YAML, &main_of(asking))], &[]);
}

#[test]
fn a_long_chain_with_recursion_needs_no_deep_stack() {
    let link = |number: usize| {
        let next = if number == 299 {
            "- decide: [{if: more, then: {run: p0}}]\n- call: send_mechanic".into()
        } else {
            format!("- run: p{}", number + 1)
        };
        let head = if number == 0 {
            main_of(&format!("- run: check-rider\n{next}"))
        } else {
            format!("starts: never\n{}", main_of(&next))
        };
        (format!("procedures/p{number}.yaml"), head)
    };
    let mut sources = sources(&[]);
    sources.extend((0..300).map(link));
    let proving = move || prove(&compile(&sources).project, &sources).of("send_mechanic").unwrap().sentence.clone();
    let sentence = std::thread::Builder::new().stack_size(512 << 10).spawn(proving).unwrap().join().unwrap();
    assert_eq!(sentence, "send_mechanic runs only after check-rider.");
}
