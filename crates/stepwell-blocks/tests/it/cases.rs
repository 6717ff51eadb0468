//! The exact text that an edit gives.

use serde_json::json;
use stepwell_blocks::{Block, Checklists, Format, Named, rename};

use crate::properties::AWKWARD;

fn edited(text: &str, edit: impl FnOnce(&mut Vec<Block>)) -> String {
    let mut blocks = Format::Yaml.read(text).unwrap();
    edit(&mut blocks.lists["procedure"][0].lists["steps"]);
    Format::Yaml.write(text, &blocks).unwrap()
}

#[test]
fn an_edit_rewrites_only_its_own_value() {
    let greeting = edited(AWKWARD, |steps| steps[0].fields["do"] = "Say: hello".into());
    assert_eq!(greeting, AWKWARD.replace("Greet them.", "\"Say: hello\""));
    let nested = edited(AWKWARD, |steps| steps[4].lists["otherwise"][0].fields["say"] = "No, sorry.".into());
    assert_eq!(nested, AWKWARD.replace("No.", "\"No, sorry.\""));
}

#[test]
fn a_step_takes_its_comments_into_a_branch() {
    let text = "procedure:\n  # why\n  - say:  'x'  # so\n  - decide:\n      - if: y\n        then: []\n";
    let moved = edited(text, |steps| {
        let step = steps.remove(0);
        steps[0].lists["decide"][0].lists["then"].push(step);
    });
    assert_eq!(
        moved,
        "procedure:\n  - decide:\n      - if: y\n        then:\n          # why\n          - say:  'x'  # so\n"
    );
}

#[test]
fn what_has_no_form_is_a_raw_block() {
    let text = "procedure:\n  - &a {say: hi}\n  - <<: *a\n    id: b\n  - sya: typo\n";
    let written = edited(text, |steps| {
        assert_eq!(steps.iter().map(|step| step.text("text")).collect::<Vec<_>>(), ["", "<<: *a\nid: b", "sya: typo"]);
        steps[0].fields["say"] = "hello".into();
        steps[2].fields["text"] = "say: fixed\nid: c".into();
    });
    assert_eq!(written, "procedure:\n  - &a {say: hello}\n  - <<: *a\n    id: b\n  - say: fixed\n    id: c\n");
    assert!(Format::Yaml.read("procedure:\n  - [open\n").unwrap_err().0.starts_with("Line 2"));
}

#[test]
fn a_change_that_would_reach_further_is_refused() {
    let shared = "procedure:\n  - {call: a, with: &same {n: 1}}\n  - {call: b, with: *same}\n  - sya: raw\n";
    let mut blocks = Format::Yaml.read(shared).unwrap();
    blocks.lists["procedure"][0].lists["steps"][0].fields["with"]["n"] = json!(2);
    assert!(Format::Yaml.write(shared, &blocks).unwrap_err().0.contains("another part"));

    let mut blocks = Format::Yaml.read(AWKWARD).unwrap();
    blocks.lists["procedure"][1].fields["name"] = "main".into();
    assert!(Format::Yaml.write(AWKWARD, &blocks).unwrap_err().0.starts_with("Two sections"));
}

#[test]
fn settings_follow_a_step_and_hidden_ones_can_be_cleared() {
    let text = "---\nsteps:\n  gone: {attempts: 1}\n  pay: {after: [ask, gone]} # last\n---\n\
                {{#step Ask}}a{{/step}}{{#step Pay}}{{TOOL:pay}}{{/step}}";
    let mut prompt = Checklists::read(text).unwrap();
    assert_eq!((prompt.outline().hidden, &prompt.outline().steps[1].tools[0]), (vec!["gone".into()], &"pay".into()));
    assert!(prompt.set_step(0, "pay", Default::default()).is_err());
    prompt.set_step(0, "Ask twice", json!({"in_order": false}).as_object().unwrap().clone()).unwrap();
    prompt.clear_hidden_steps();
    let expected = "---\nsteps:\n  pay: {after: [ask-twice]} # last\n  ask-twice: {in_order: false}\n---\n\
                    {{#step Ask twice}}a{{/step}}{{#step Pay}}{{TOOL:pay}}{{/step}}";
    assert_eq!(prompt.write().unwrap(), expected);
}

#[test]
fn a_new_name_reaches_references_and_nothing_else() {
    let cases = [
        (
            "procedures/a.yaml",
            "procedure: [{run: NAME}, {ref: NAME/x}, {ref: old}, {call: t, with: {run: old}}, old] # old",
        ),
        ("tools.yaml", "t:\r\n  gates: {g: {completed: NAME}}\r\n"),
        ("tests/t.yaml", "turns: [{model: [{start: NAME}, {clarify: [b, NAME]}], customer: old}]"),
        ("procedures/b.md", "1. Run NAME, then run older.\n2. GATE: NAME \"An old friend?\""),
        (
            "agents/main.prompt",
            "---\nprocedures:\n  NAME: {enabled: true}\n---\n{{#procedure NAME}}old{{PROCEDURE:NAME}}{{TOOL:old}}",
        ),
        ("knowledge/k.md", "Run old."),
    ];
    for (path, text) in cases {
        let renamed = rename(path, &text.replace("NAME", "old"), Named::Procedure, "old", "new");
        assert_eq!(renamed.unwrap(), text.replace("NAME", "new"));
    }
}

#[test]
fn no_edit_of_a_prompt_turns_settings_into_prose_or_prose_into_settings() {
    let with_words = |text: &str, words: &str| {
        let mut blocks = Format::Prompt.read(text).unwrap();
        blocks.lists["pieces"][0].fields["text"] = words.into();
        Format::Prompt.write(text, &blocks)
    };
    assert_eq!(with_words("---\nchecker: {}\n---\nHi.", "Hello.").unwrap(), "---\nchecker: {}\n---\nHello.");
    assert!(with_words("Hi.", "---\nchecker: {}\n---\nHi.").is_err());
}

#[test]
fn only_a_closed_comment_hides_a_step() {
    let text = format!("<!--\n1. Hidden.\n-->\n{}", "1. <!--\n".repeat(20_000));
    assert_eq!(Format::Plain.read(&text).unwrap().list("steps").len(), 20_000);
}
