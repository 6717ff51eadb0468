//! Input that is too large is refused. Mangled input is tried in `fuzz/`.

use serde_json::{Value, json};
use stepwell_lang::{compile, render};

use crate::support::*;

#[test]
fn past_a_limit_input_is_refused() {
    let aliases = (1..12).fold("a0: &a0 [x, x, x, x]\n".to_owned(), |text, n| {
        text + &format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
    });
    let refs = (1..30).fold("- {prompt: P., tools: [{name: t0}]}\n".to_owned(), |text, n| {
        let inner = format!("{{prompt: P., tools: [{{ref: t{}}}]}}", n - 1);
        text + &format!("- {{prompt: P., tools: [{{name: t{n}, then: [{inner}, {inner}]}}]}}\n")
    });
    let cases = [
        (YAML, "#".repeat(3 << 20), "larger than 2 MiB"),
        (PLAIN, "x".repeat(3 << 20), "larger than 2 MiB"),
        (YAML, format!("procedure: {}{}", "[".repeat(100), "]".repeat(100)), "levels deep"),
        (YAML, aliases, "repeat too much"),
        (YAML, main_of(&refs), "too large"),
        (YAML, main_of(&"- Ask.\n".repeat(2001)), "at most 2000 steps"),
        (PLAIN, format!("1. {}stop.", "If so: ".repeat(50)), "nest at most"),
        (PLAIN, format!("1. {}", "Ask.\n".repeat(500)), "at most 200 lines"),
        (AGENT, (0..201).map(|n| format!("{{{{#step S{n}}}}}x{{{{/step}}}}")).collect(), "at most 200 steps"),
    ];
    for (path, text, words) in cases {
        let compiled = compile(&sources(&[(path, &text)]));
        assert!(compiled.diagnostics.iter().any(|found| found.is_error() && found.message.contains(words)), "{words}");
    }
}

fn refusals(files: impl IntoIterator<Item = (String, String)>) -> String {
    let mut sources = sources(&[]);
    sources.extend(files);
    let errors = compile(&sources).diagnostics.into_iter().filter(|found| found.is_error());
    errors.map(|found| found.message).collect()
}

#[test]
fn past_a_limit_a_project_is_refused() {
    let files = |path: &str, count: usize, text: &str| {
        refusals((0..count).map(|number| (path.replace('N', &number.to_string()), text.to_owned())))
    };
    assert!(files("knowledge/N.md", 100_001, "").contains("at most 100000 files"));
    assert!(files("knowledge/N.md", 129, &"x".repeat(2 << 20)).contains("256 MiB"));
    assert!(files("agents/N.prompt", 1001, "").contains("1000 agents"));
    let aliases = format!("examples: [&a {}{}]\nprocedure: [Ask.]", "x".repeat(10_000), ", *a".repeat(1000));
    assert_eq!(files("procedures/N.yaml", 1, &aliases), "");
    assert!(files("procedures/N.yaml", 8, &aliases).contains("aliases in this project"));
}

#[test]
fn a_schema_that_costs_too_much_is_refused_before_it_is_built() {
    let with = |schema: Value| {
        let flow = json!({"procedure": [{"do": "Ask.", "collect": {"a": schema}}]});
        refusals([(YAML.to_owned(), flow.to_string())])
    };
    let doubling = |levels: usize| {
        let twice = |level| json!({"anyOf": vec![json!({"$ref": format!("#/$defs/{}", level + 1)}); 2]});
        let mut parts: Value = (0..levels).map(|level| (level.to_string(), twice(level))).collect();
        parts[levels.to_string()] = json!({"minimum": 0});
        json!({"$ref": "#/$defs/0", "$defs": parts, "default": 1})
    };
    assert_eq!(with(doubling(11)), "");
    assert!(with(doubling(60)).contains("at most 24 times"));
    let patterns = |pattern: &str| json!({"anyOf": vec![json!({"pattern": pattern}); 60]});
    assert_eq!(with(patterns(r"^(?!\.)[\w\-.]{1,64}@(\w+\.)+\p{L}{2,4}$")), "");
    assert!(with(patterns("(?=a)(a{900}){200}")).contains("patterns would take more"));
    assert!(with(json!({"pattern": r"\p{L}".repeat(10_000)})).contains("patterns would take more"));
}

#[test]
fn a_problem_in_a_huge_line_is_shown_by_its_place() {
    let sources = sources(&[(YAML, &format!("procedure: [{} é, {{sya: x}}]", "word ".repeat(1000)))]);
    let shown = render(&compile(&sources).diagnostics, &sources, false);
    assert!(shown.contains("procedures/p.yaml:1:5018") && !shown.contains("word"), "{shown}");
}

#[test]
fn a_huge_heading_is_not_a_huge_title() {
    let project = project(&[("knowledge/a.md", &format!("# a{}", "é".repeat(5000)))]);
    assert_eq!((project.articles[0].title.len(), project.articles[0].text.len()), (299, 10_003));
}
