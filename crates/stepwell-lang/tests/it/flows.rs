use stepwell_lang::{Severity, Starts};

use crate::support::*;

#[test]
fn blocks_become_a_graph() {
    let flow = "
procedure:
  main:
    - run: check-rider
    - id: find
      do: Find the ride with @find_ride.
      attempts: 2
      otherwise: {say: No such ride.}
    - Confirm the ride with them.
    - decide:
        - if: {rule: results.find_ride.minutes > 600}
          then: {goto: lost}
        - if: the bike was fine
          then: []
        - else:
            - {call: credit_ride, with: {ride_id: 1001}, limit: {amount: {max: 20, above: approval}}}
    - for_each: results.find_ride.faults
      as: fault
      steps: [{note: '{{ fault }}'}]
    - Confirm that it is done.
  lost:
    - Explain the fee.
";
    let expected = [
        "main.1 run(check-rider) > find",
        "find do(Find the ride with @find_ride.) [find_ride] > main.3 main.2.otherwise.1",
        "main.2.otherwise.1 say(No such ride.) > Failed",
        "main.3 do(Confirm the ride with them.) +awaits > main.4",
        "main.4 if rule(results.find_ride.minutes > 600) language(the bike was fine) > main.4.1.1 main.5 main.4.3.1",
        "main.4.1.1 jump > lost.1",
        "main.4.3.1 call [credit_ride ride_id=\"1001\" amount<=20 +approval] > main.5",
        "main.5 for fault in results.find_ride.faults > main.5.1 main.6",
        "main.5.1 note({{ fault }}) > next(main.5)",
        "main.6 do(Confirm that it is done.) > Completed",
        "lost.1 do(Explain the fee.) > Ended",
    ];
    assert_eq!(graph(YAML, flow), expected);
}

#[test]
fn every_way_to_write_a_step() {
    let cases = [
        ("end", "jump > Ended"),
        ("end:", "jump > Ended"),
        ("end: true", "jump > Ended"),
        ("<end />", "jump > Ended"),
        ("escalate", "escalate()"),
        ("<escalate/>", "escalate()"),
        ("escalate: {}", "escalate()"),
        ("escalate: fleet", "escalate(fleet)"),
        ("escalate: after_other_requests", "escalate() +later"),
        ("escalate: {team: fleet, after_other_requests: true}", "escalate(fleet) +later"),
        ("escalate: {when: after_other_requests, meanwhile: check-rider}", "escalate() +meanwhile +later"),
        ("{say: Which?, choices: [Left, 2]}", "say(Which?) +choice +choice > Completed"),
        ("say: {text: Which?, choices: [Left]}", "say(Which?) +choice > Completed"),
        ("say: '{% raw %} costs ${PRICE}'", "say({% raw %} costs ${PRICE}) > Completed"),
        ("{show: dock-map, with: {radius: 2}}", "show(dock-map) radius=2 > Completed"),
        ("{show: dock-map, args: {radius: 2}}", "show(dock-map) radius=2 > Completed"),
        ("set: {a: 007, b: {code: 1 + 1}, c: '{{ a }}'}", "set a=\"007\" b=code(1 + 1) c=\"{{ a }}\" > Completed"),
        ("checkpoint: both", "checkpoint +customer +staff > Completed"),
        ("{checkpoint: approval, timeout: 2d}", "checkpoint +staff +timeout > Completed"),
        ("checkpoint: {text: Sure?, timeout: 1h}", "checkpoint +customer +text +timeout > Completed"),
        ("checkpoint: {gate: {completed: check-rider}}", "gate completed(check-rider) > Completed"),
        (
            "checkpoint: {gate: {audience: member, message: No.}}",
            "gate audience(the audience member) +message > Completed",
        ),
        (
            "{checkpoint: {gate: they are polite}, on_fail: escalate}",
            "gate language(they are polite) +escalates > Completed",
        ),
        ("checkpoint:\n    gate: <code lang=\"python\">1 < 2</code>", "gate code(1 < 2) > Completed"),
        ("wait: message", "wait > Completed"),
        ("wait: {event: bike.docked, timeout: 10m}", "wait(bike.docked) +timeout > Completed"),
        ("switch: check-rider", "switch(check-rider)"),
        ("{for_each: '{{ [1] }}', steps: []}", "for item in [1] > next(main.1) Completed"),
        ("{for_each: {rule: '[1]'}, as: n, steps: []}", "for n in [1] > next(main.1) Completed"),
        ("{do: Ask., collect: {age: integer}}", "do(Ask.) age:{\"type\":\"integer\"} > Completed"),
        (
            "{do: Use @find_ride., many: true, awaits_reply: true}",
            "do(Use @find_ride.) [find_ride] +awaits +many > Completed",
        ),
        ("Tell them this: the dock is full.", "do(Tell them this: the dock is full.) > Completed"),
        (
            "Mail help@hire.example or @@hire (@find_ride).",
            "do(Mail help@hire.example or @hire (@find_ride).) [find_ride] > Completed",
        ),
    ];
    for (step, expected) in cases {
        assert_eq!(graph(YAML, &main_of(&format!("- {step}"))), [format!("main.1 {expected}")], "{step}");
    }
}

#[test]
fn the_head_has_defaults() {
    let project =
        project(&[(YAML, "description: Lost bikes.\nstarts: {idle: 10m}\naudience: member\nprocedure: [Ask.]")]);
    let flow = &project.procedures["p"];
    assert_eq!((flow.name.as_str(), flow.trigger.as_str()), ("p", "Lost bikes."));
    assert_eq!(flow.starts, Starts::Idle(jiff::SignedDuration::from_mins(10)));
    assert!(flow.audience.is_some());
}

#[test]
fn a_ref_is_a_copy_that_goes_on_from_its_own_step() {
    let desk = main_of(
        "- prompt: Help.
  tools:
    - id: way-out
      branch:
        - if: {audience: member}
          tools: [{name: priority, then: [{id: again, say: Soon.}, {goto: again}]}]
        - else: [{name: queue, then: [{say: Later.}]}]",
    );
    let flow = main_of(
        "- {prompt: Help., tools: [{name: reply}, {ref: desk/way-out}]}\n- {prompt: More., tools: [{ref: reply}]}",
    );
    let project = project(&[("procedures/desk.yaml", &desk), (YAML, &flow)]);
    let expected = [
        "main.1 prompt reply priority queue > main.2 again.copy1 main.1.3.1",
        "again.copy1 say(Soon.) > main.1.2.2",
        "main.1.2.2 jump > again.copy1",
        "main.1.3.1 say(Later.) > main.2",
        "main.2 prompt reply > Completed",
    ];
    assert_eq!(graph_of(&project.procedures["p"]), expected);
}

#[test]
fn one_slip_is_one_error() {
    let cases = [
        ("- Use @find_rdie.", "@find_rdie", "Did you mean `find_ride`?"),
        ("- {call: credit, with: {x: 1}}", "credit", "no tool named"),
        ("- run: check_rider", "check_rider", "Did you mean `check-rider`?"),
        ("- goto: mian", "mian", "Did you mean `main`?"),
        ("- show: dockmap", "dockmap", "Did you mean `dock-map`?"),
        ("- checkpoint: {gate: {audience: members}}", "members", "Did you mean `member`?"),
        ("- checkpoint: custmer", "custmer", "Did you mean `customer`?"),
        ("- escalte: fleet", "escalte", "Did you mean `escalate`?"),
        ("- go to: main", "go to", "Did you mean `goto`?"),
        ("- Escalate to: fleet", "Escalate to", "not a kind of step"),
        ("- Careful: it is wet", "Careful", "in quotes"),
        ("- goto main", "goto main", "Write `goto: main`"),
        ("- <stop />", "<stop />", "cannot stand here"),
        ("- Say goodbye. <end />", "<end />", "cannot stand here"),
        ("- {if: it rains, then: []}", "if", "under `- decide:`"),
        ("- {say: Hello., end: true}", "end", "a step of its own"),
        ("- {say: Hello., attempts: 2}", "attempts", "cannot fail"),
        ("- {do: Ask., attempts: 0}", "0", "1 or more"),
        ("- {do: Ask., colect: [age]}\n- say: '{{ age }}'", "colect", "Did you mean `collect`?"),
        ("- {do: Ask., collect: [customer]}", "customer", "cannot be named"),
        ("- {do: Ask., collect: {age: {type: integer, maximun: 9}}}", "maximun", "Did you mean `maximum`?"),
        ("- {do: Ask., collect: {age: text}}", "text", "`string`"),
        ("- {do: Ask., with: {amount: 1}}", "amount", "names no tool"),
        ("- {call: credit_ride, with: {amuont: 1}}", "amuont", "Did you mean `amount`?"),
        ("- {call: credit_ride, with: {amount: lots}}", "lots", "cannot have this value"),
        ("- {call: send_mechanic, with: {urgency_level: rutine}}", "rutine", "Did you mean `routine`?"),
        ("- {call: credit_ride, limit: {ride_id: 3}}", "ride_id", "not a number"),
        ("- say: '{{ raider }}'", "raider", "Did you mean `rider`?"),
        ("- say: '{{ results.find_rides.id }}'", "find_rides", "Did you mean `find_ride`?"),
        ("- decide: [{else: []}]", "decide", "no condition"),
        ("- decide: [{if: a, then: []}, {else: []}, {if: b, then: []}]", "{if: b, then: []}", "after the `else`"),
        ("- decide: [{if: it rains}]", "{if: it rains}", "`then` is missing"),
        ("- decide: [{if: <code lang=js>1</code>, then: []}]", "js", "in Python"),
        ("- {id: a, say: One.}\n- {id: a, say: Two.}", "a", "already has the id"),
        ("- goto: inner\n- {for_each: '[1]', steps: [{id: inner, say: Hi.}]}", "inner", "inside a `for_each`"),
        ("- {prompt: Help., tools: []}", "tools", "no tool"),
        ("- {prompt: Help., tools: [{name: a}, {name: a}]}", "a", "already has a tool"),
        ("- {prompt: Help., tools: [{name: reply}, {ref: replay}]}", "replay", "Did you mean `reply`?"),
        ("- {prompt: A., tools: [{name: a, then: [{prompt: B., tools: [{ref: a}]}]}]}", "a", "ref to itself"),
        ("- call: credit_ride\n- escalate: {meanwhile: p}", "p", "can reach a write"),
    ];
    for (steps, underlined, words) in cases {
        assert_error(YAML, &main_of(steps), underlined, words);
    }
    assert_error(YAML, "procedure:\n  start: [Hello.]", "procedure", "no `main` section");
    assert_error(YAML, "procedur: [Hello.]", "procedur", "Did you mean `procedure`?");
}

#[test]
fn every_problem_is_reported_and_none_for_anothers_sake() {
    let flow = main_of("- run: broken\n- Use @unlock and @nothing.\n- say: '{{ from_broken }}'\n- goto: nowhere");
    let files = [
        ("procedures/broken.yaml", "procedure:\n\t- set: {from_broken: 1}"),
        (YAML, &flow),
        ("tools.yaml", "unlock: {http: {method: POTS, url: 'https://hire.example'}}"),
    ];
    let expected =
        [("\t", "tab"), ("@nothing", "no tool"), ("nowhere", "no section"), ("POTS", "Did you mean `POST`?")];
    assert_problems(Severity::Error, &files, &expected);
}
