use serde_json::json;

use super::*;

#[test]
fn only_the_edited_entry_changes() {
    let cases = [
        ("# Ours\nname:   Old  # keep\nb: 1\n", json!({"name": "New"}), "# Ours\nname:   New  # keep\nb: 1\n"),
        ("a: 1 # one\n\n# end\n", json!({"b": {"c": "x: y"}}), "a: 1 # one\nb:\n  c: \"x: y\"\n\n# end\n"),
        ("\u{feff}a: 1\r\nb: é\r\n", json!({"a": null, "c": ["x"]}), "\u{feff}b: é\r\nc:\r\n  - x\r\n"),
        ("# Nothing yet", json!({"a": "007", "b": "true"}), "# Nothing yet\na: 007\nb: \"true\"\n"),
        ("m: {a: 1, b: 2} # m\n", json!({"m": {"a": null, "c": "${X}"}}), "m: {b: 2, c: \"${X}\"} # m\n"),
        ("m:\n  p: {a: 1}\nz: 1.50\n", json!({"m": {"p": {"a": null}}}), "z: 1.50\n"),
        ("m:\nz: 1\n", json!({"m": {"a": 1}}), "m:\n  a: 1\nz: 1\n"),
        ("g:\n- a # 1\n- b # 2\n- c # 3\n", json!({"g": ["a", "c"]}), "g:\n- a # 1\n- c # 3\n"),
        ("g:\n  - a # 1\nz: 1\n", json!({"g": ["a", {"t": "b, c"}]}), "g:\n  - a # 1\n  - {t: \"b, c\"}\nz: 1\n"),
        ("g:\n  - t: a\n    u: b\n", json!({"g": [{"u": "b"}]}), "g:\n  - u: b\n"),
        ("g:\n  - |\n    - a\n  - b\n", json!({"g": ["c", "b"]}), "g:\n  - c\n  - b\n"),
        ("p: >\n  old\n  text\nz: 1\n", json!({"p": "a\n\n  b"}), "p: |-\n  a\n\n    b\nz: 1\n"),
        ("a: &x {k: 1}\nb: *x\n", json!({"b": {"k": 2}}), "a: &x {k: 1}\nb:\n  k: 2\n"),
        (
            "a: &x {k: 1}\nb:\n  <<: *x\n  j: 1\n",
            json!({"b": {"k": 2}}),
            "a: &x {k: 1}\nb:\n  <<: *x\n  j: 1\n  k: 2\n",
        ),
        (
            "t:\n  http:\n    url: x\n# next\nu: 1",
            json!({"t": {"on": false}}),
            "t:\n  http:\n    url: x\n  on: false\n# next\nu: 1",
        ),
    ];
    for (text, patch, wanted) in cases {
        assert_eq!(patched(text, &patch).as_deref(), Some(wanted), "{text:?} with {patch}");
    }
}

#[test]
fn any_text_stays_text_and_can_be_taken_out_again() {
    let texts = [
        "",
        " a",
        "a #b",
        "- a",
        "*a",
        "!a",
        "a: b",
        "{{ a }}",
        "a\nb: 1",
        "a\r\nb\n",
        "a\n\n",
        "“a”",
        "null",
        "1.0",
        "a\tb",
        "é\n---\n# b\n",
        "\"a\" == 'b'",
        "\u{7}",
        "a]",
        "|",
    ];
    for layout in ["m: {a: 1} # m\n", "m:\n  a: 1 # a\nz: 1\n", "m:\r\n    a: |\r\n      b\r\nz: 1"] {
        for text in texts {
            let changed = patched(layout, &json!({"m": {"new": text}})).unwrap_or_default();
            assert_eq!(values(&changed).map(|all| all["m"]["new"].clone()), Some(text.into()), "{layout:?} {text:?}");
            assert_eq!(patched(&changed, &json!({"m": {"new": null}})).as_deref(), Some(layout), "{changed:?}");
        }
    }
}
