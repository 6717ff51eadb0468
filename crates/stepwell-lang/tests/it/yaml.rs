use serde_json::{Value, json};
use stepwell_lang::{Report, yaml};

use crate::support::*;

fn read(text: &str) -> Value {
    let report = Report::new("x.yaml", text);
    let value = yaml::parse(&report).map(|tree| tree.root().to_json());
    assert_eq!(report.finish(), []);
    value.unwrap()
}

#[test]
fn scalars_lose_nothing() {
    let cases = [
        ("no", json!("no")),
        ("on", json!("on")),
        ("true", json!(true)),
        ("'true'", json!("true")),
        ("007", json!("007")),
        ("+4930123456", json!("+4930123456")),
        ("123456789012345678901234", json!("123456789012345678901234")),
        ("9007199254740993", json!(9_007_199_254_740_993_u64)),
        ("0.12345678901234567890123", json!("0.12345678901234567890123")),
        ("12.50", json!(12.5)),
        ("-3", json!(-3)),
        ("2027-01-10", json!("2027-01-10")),
        ("!!str 12", json!("12")),
        ("“quoted”", json!("quoted")),
        ("~", json!(null)),
    ];
    for (text, expected) in cases {
        assert_eq!(read(&format!("x: {text}"))["x"], expected, "{text}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "a: &shared {b: 1}\nc:\n  <<: *shared\n  d: |\n    één\n    twee\n";
    assert_eq!(read(clean), json!({"a": {"b": 1}, "c": {"b": 1, "d": "één\ntwee\n"}}));
    for saved in [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), format!("---\n{clean}---\n")] {
        assert_eq!(read(&saved), read(clean), "{saved:?}");
    }
    assert_eq!(read("# nothing\n"), Value::Null);
}

#[test]
fn places_are_bytes_after_any_characters() {
    let text = "\u{feff}# größe ✓\r\nname: Zürich 🚲\r\nprocedure: [{say: ünd, chioces: [a]}]\r\n";
    assert_error(YAML, text, "chioces", "Did you mean `choices`?");
}

#[test]
fn slips_are_named() {
    let cases = [
        ("- @find_ride first", "@find_ride first", "begin with `@`"),
        ("- say: {{ rider }}", "{{ rider }}", "begins with `{{`"),
        ("- say: {{ rider }}, hello", "{{ rider }}", "begins with `{{`"),
        ("- say: One thing: be careful", ": be careful", "in quotes"),
        ("- say: \"Hello", "\"Hello", "closing quote"),
        ("- say: Hello\n  say: Again", "say", "written twice"),
        ("- decide:\n    - if:\n        rule: !rider\n      then: []", "!rider", "`!`"),
        ("- decide:\n    - if: <code>1 > 0 # sure</code>\n      then: []", "<code>1 > 0", "cut the code off"),
        ("- {say: Sorry, that is too late}", "that is too late", "a comma ends a value"),
    ];
    for (steps, underlined, words) in cases {
        assert_error(YAML, &main_of(steps), underlined, words);
    }
    assert_error(YAML, "procedure:\n\tmain: [Hello.]", "\t", "indented with a tab");
    assert_error(YAML, "procedure:\n\u{a0}\u{a0}main: [Hello.]", "\u{a0}\u{a0}", "no-break spaces");
    assert_error(YAML, "procedure: [Hello.]\n---\nname: x", "", "second YAML document");
}

#[test]
fn what_pasting_brings_along_is_named() {
    assert_error(YAML, "```yaml\nprocedure: [Hello.]\n```", "```", "code fence");
    assert_error(YAML, &main_of("- checkpoint:\u{a0}customer"), "\u{a0}", "no-break space");
    assert_error(YAML, &main_of("-\u{a0}Hello."), "\u{a0}", "no-break space");
    assert_error(PLAIN, "\u{1b}[1m1.\u{1b}[0m Use @find_ride.", "\u{1b}", "colour codes");
}
