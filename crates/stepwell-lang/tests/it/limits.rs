//! Input that is too large is refused, and no input panics.

use stepwell_lang::{compile, explain, mermaid, render};

use crate::{manual, support::*};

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

#[test]
fn mangled_files_give_diagnostics_that_can_be_shown() {
    let scraps = [
        "\n",
        "\r",
        "\t",
        "  ",
        "é",
        "🚲",
        "İ",
        "\u{a0}",
        "\u{feff}",
        ":",
        ": ",
        "- ",
        "(",
        ")",
        "{{",
        "}}",
        "[",
        "`",
        "\"",
        "@",
        "→",
        "#",
        "!",
        "&a ",
        "*a",
        "---\n",
        "If ",
        "Otherwise:",
        "1. ",
        "<code>",
        ";",
        ". ",
        ",",
        "<!--",
        "-->",
        "CHECKPOINT:",
    ];
    let whole = manual::project_of_examples();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let mut sources = whole.clone();
        let text = random.choice(sources.values_mut()).unwrap();
        for _ in 0..random.usize(1..5) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..12) * random.usize(..2));
            text.replace_range(start..end, random.choice(scraps).unwrap());
        }
        let compiled = compile(&sources);
        for found in &compiled.diagnostics {
            assert!(sources[&found.file].get(found.span.clone()).is_some(), "{found:?}");
        }
        render(&compiled.diagnostics, &sources, true);
        if !compiled.has_errors() {
            assert!(
                !explain(&compiled.project, &sources, None).is_empty() && !mermaid(&compiled.project, None).is_empty()
            );
            for flow in compiled.project.procedures.values() {
                let exits = flow.steps.values().flat_map(|step| step.exits()).chain([&flow.entry]);
                exits.for_each(|exit| {
                    assert!(matches!(exit, stepwell_lang::Next::Finish(_)) || flow.step_at(exit).is_some())
                });
            }
        }
    }
}
