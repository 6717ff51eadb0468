use serde_json::json;
use stepwell_rules::Rule;

use crate::Case;

#[test]
fn slips_are_underlined_and_come_with_a_fix() {
    for (source, underlined, fix) in [
        ("a and b", "and", "`&&`"),
        ("a or b", "or", "`||`"),
        ("not a", "not", "`!`"),
        ("a not in b", "not", "!(item in list)"),
        ("a = 1", "=", "`==`"),
        ("total > $400", "$", "number or name alone"),
        ("a == True", "True", "`true`"),
        ("a == None", "None", "`null`"),
        ("a == “gold”", "“", "straight quotes"),
        ("a == 'gold", "'gold", "quote"),
        ("a?.b == 1", "?", "has("),
        ("a.?b == 1", ".", "has("),
        ("{{ a }}", "{", "Leave them out"),
        ("a >", ">", "Finish it"),
        ("a > 30d", "d", "operators"),
        (r#"a.matches("\d")"#, r#""\d""#, "raw text"),
        ("a.matches('(')", "matches", "brackets"),
        ("size(day_since(a))", "day_since", "Did you mean `days_since`?"),
        ("len(a)", "len", "Did you mean `size`?"),
        ("now() > a", "now", "without brackets"),
        ("a.contains()", "contains", "text.contains(part)"),
        ("a.all(true)", "all", "list.all(item"),
        ("has(1)", "has", "has(customer.email)"),
        ("duration('1 month')", "duration", "1h 30m"),
        ("timestamp('31/01/2027')", "timestamp", "2027-01-31"),
    ] {
        let error = Rule::parse(source).expect_err(source);
        assert_eq!(error.span.clone().map(|span| &source[span]), Some(underlined), "{source}: {error:?}");
        assert!(error.fix.as_ref().unwrap().contains(fix), "{source}: {error:?}");
    }
    assert!(Rule::parse("1 < a < 5").unwrap_err().message.contains("chained"));
    assert!(Rule::parse(" ").unwrap_err().message.contains("empty"));
}

#[test]
fn pasted_spaces_count_as_spaces_outside_quotes() {
    assert_eq!(Case::default().run("\u{feff}'a\u{a0}'\u{a0}+\r\n\t'b'"), Ok(json!("a\u{a0}b")));
}

#[test]
fn no_depth_overflows_a_small_stack() {
    let shapes = [
        ("(1 + ", "1", ")"),
        ("[", "1", "]"),
        ("{'a': ", "1", "}"),
        ("abs(", "1", ")"),
        ("false ? 1 : ", "1", ""),
        ("", "1", " + 1"),
        ("", "'a'", ".trim()"),
        ("", "[1]", ".map(a, a)"),
        ("[1].map(a, ", "a", ")"),
    ];
    let check = move || {
        for (before, core, after) in shapes {
            for depth in [10, 30, 62, 160, 249, 499, 2000, 100_000] {
                let source = format!("{}{core}{}", before.repeat(depth), after.repeat(depth));
                match Rule::parse(&source) {
                    Ok(rule) => assert!(depth < 160 && rule.value(&Case::default()).is_ok(), "{source}"),
                    Err(error) => assert!(depth > 30 && error.message.contains("too long"), "{source}: {error}"),
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn reads_are_what_the_scope_is_asked_for() {
    for (source, names, tools, any_tool) in [
        ("results.a.total > limit && now > calls['b'][0]", "calls limit results", "a b", false),
        ("items.all(item, item.ok) && has(results.a)", "items results", "a", false),
        ("item.all(item, item) && [1].all(results, results.a)", "item", "", false),
        ("results[name]", "name results", "", true),
        ("size(calls)", "calls", "", true),
    ] {
        let reads = Rule::parse(source).unwrap().reads().clone();
        let found = (Vec::from_iter(reads.names).join(" "), Vec::from_iter(reads.tools).join(" "), reads.any_tool);
        assert_eq!(found, (names.into(), tools.into(), any_tool), "{source}");
    }
}
