//! A project's files, and all that is worked out from them.

use serde_json::json;
use stepwell_lang::{Diagnostic, Next, Project, Sources, compile, diff, explain, mermaid, prove, render};

use crate::bundle::unpack;

pub fn compile_all(bundle: &str) -> bool {
    let sources = unpack(bundle);
    let compiled = compile(&sources);
    show(&compiled.diagnostics, &sources);
    if compiled.has_errors() {
        return false;
    }
    let project = &compiled.project;
    assert_every_exit_leads_somewhere(project);
    let _ = (explain(project, &sources, None).to_string(), mermaid(project, None), json!(prove(project, &sources)));
    assert!(!diff(project, &sources, project, &sources).loses_protection(), "it differs from itself");

    let shorter = sources.iter().map(|(path, text)| (path.clone(), without_last_line(text).to_owned())).collect();
    let edited = compile(&shorter);
    if !edited.has_errors() {
        let _ = json!(diff(project, &sources, &edited.project, &shorter));
    }
    true
}

pub fn read_scenarios(text: &str) -> bool {
    let path = "tests/any.yaml";
    let read = stepwell_lab::scenario::parse(path, text);
    read.inspect_err(|diagnostics| show(diagnostics, &[(path.to_owned(), text.to_owned())].into())).is_ok()
}

fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    for found in diagnostics {
        let source = sources.get(&found.file).map_or("", String::as_str);
        assert!(source.get(found.span.clone()).is_some(), "it is underlined outside its file: {found:?}");
        found.to_json(sources);
    }
    render(diagnostics, sources, false);
}

fn assert_every_exit_leads_somewhere(project: &Project) {
    for flow in project.procedures.values() {
        for exit in flow.steps.values().flat_map(|step| step.exits()).chain([&flow.entry]) {
            assert!(matches!(exit, Next::Finish(_)) || flow.step_at(exit).is_some(), "{exit:?} leads nowhere");
        }
    }
}

fn without_last_line(text: &str) -> &str {
    text.trim_end().rsplit_once('\n').map_or(text, |(start, _)| start)
}
