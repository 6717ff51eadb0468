//! The manual's examples are one project.

use stepwell_lang::{Sources, compile, render};

const PAGES: [&str; 3] = [
    include_str!("../../../../docs/procedures.md"),
    include_str!("../../../../docs/plain-language.md"),
    include_str!("../../../../docs/tools.md"),
];

const AGENT: &str = "\
---
variables: {wish: {type: string, enum: [move, cancel]}}
procedures: {cancelling: {applies_when: {rule: wish == 'cancel'}}}
steps: {cancel-it: {after: [find-it], on_timeout: block}}
---
You answer the front desk.
{{#procedure cancelling}}
{{#step Find it}}Use {{TOOL:find_booking}}.{{/step}}
{{#step Cancel it}}Use {{TOOL:cancel_booking}}.{{/step}}
{{/procedure}}
";

/// Each example whose fence names a file, as in "```yaml tools.yaml". Those that name the same file are joined.
fn project_of_examples() -> Sources {
    let mut sources = Sources::from([("agents/main.prompt".to_owned(), AGENT.to_owned())]);
    for example in PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2)) {
        let (fence, text) = example.split_once('\n').unwrap();
        if let Some((_, path)) = fence.trim().split_once(' ') {
            sources.entry(path.to_owned()).or_default().push_str(text);
        }
    }
    sources
}

#[test]
fn the_examples_check_without_a_warning() {
    let sources = project_of_examples();
    let compiled = compile(&sources);
    assert_eq!(render(&compiled.diagnostics, &sources, false), "");
    assert!(compiled.project.procedures.len() >= 4 && compiled.project.tools.len() >= 4);
}
