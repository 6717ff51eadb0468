use stepwell_lang::{explain, mermaid};

use crate::support::*;

#[test]
fn a_flow_says_who_decides_what() {
    let text = "Trigger: a credit is due\n1. Ask how long (remember: minutes, a number).\n2. If `minutes < 5`: stop.\n\
                3. CHECKPOINT: staff approval.\n4. Use @credit_ride (ride id: R1; limit: $20).";
    let files = [(PLAIN, text)];
    let explanation = explain(&project(&files), &sources(&files), Some("p"));
    let steps = &explanation.procedures[0].steps;
    let lines: Vec<_> = steps.iter().map(|step| (step.id.as_str(), step.line)).collect();
    assert_eq!(lines, [("1", 2), ("2", 3), ("2.1", 3), ("3", 4), ("4", 5)]);
    let shown = explanation.to_string();
    for sentence in [
        "model     Starting it when \"a credit is due\".",
        "enforced  Going to step 2.1 if `minutes < 5`. This rests on `minutes`, which the model supplied.",
        "enforced  The next write is drafted, and runs exactly as shown only after staff approval.",
        "enforced  credit_ride: `ride_id` is fixed to `R1`.",
        "enforced  credit_ride: `amount` has a limit of 20 in total in this conversation; a call above it is refused.",
        "model     credit_ride: choosing `amount`.",
    ] {
        assert!(shown.contains(sentence), "{sentence}\n{shown}");
    }
    assert!(explain(&project(&files), &sources(&files), Some("nothing")).is_empty());
}

#[test]
fn a_checklist_says_what_is_locked() {
    let files = [(AGENT, "{{#step Listen}}Listen.{{/step}}\n{{#step Pay}}{{TOOL:credit_ride}}{{/step}}")];
    let project = project(&files);
    let explanation = serde_json::to_value(explain(&project, &sources(&files), Some("main"))).unwrap();
    let steps = &explanation["procedures"][1]["steps"];
    assert_eq!(steps[0]["left_to_model"][0], "It is done when \"Listen: Listen\".");
    assert_eq!(steps[1]["enforced"][0], "The lock on `credit_ride` opens only after `listen`.");
    assert!(mermaid(&project, "main").contains("c0_0 --> c0_1"));
}

#[test]
fn a_chart_keeps_text_as_text() {
    let project = project(&[(YAML, &main_of("- id: end\n  do: \"Say \\\"hi\\\"] --> x; <b>\\n%%{init}\""))]);
    let expected = "\
flowchart TD
  subgraph f0[\"p\"]
    f0_start([Start]) --> f0_0
    f0_0[\"end: Say #34;hi#34;#93; --#62; x#59; #60;b#62; / #37;#37;#123;init#125;\"]
    f0_0 --> f0_completed([Completed])
  end
";
    assert_eq!(mermaid(&project, "p"), expected);
}
