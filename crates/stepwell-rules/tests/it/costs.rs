//! What would take too much time or memory is refused, and ordinary work on a large result is not.

use serde_json::json;
use stepwell_rules::{Rule, Template};

use crate::Case;

fn large() -> Case {
    let deep = (0..64).fold(json!(1), |inner, _| json!([inner]));
    Case { data: json!({"text": "ab".repeat(500_000), "many": vec!["a"; 5000], "deep": deep}), ..Case::default() }
}

#[test]
fn a_pattern_costs_by_its_size_and_its_text() {
    let case = large();
    assert_eq!(case.run(r#"text.matches(r"[\w.]{1,64}@\w+\.\w{2,10}|ba")"#), Ok(json!(true)));
    assert_eq!(case.run(r#"many.all(one, one.matches(r"^\w{1,40}$"))"#), Ok(json!(true)));
    for costly in [r#"text.matches("a[ab]{2000}c")"#, r#"many.all(one, one.matches(r"\w{1,80}|" + one))"#] {
        assert!(case.run(costly).unwrap_err().message.contains("too many steps"), "{costly}");
    }
    assert!([r"\w{90}", "[a-z]{30000}"].iter().all(|large| Rule::parse(&format!("text.matches(r'{large}')")).is_ok()));
    for huge in [r"\w{200}", "((a{1000}){1000}){1000}"] {
        assert!(Rule::parse(&format!("text.matches(r'{huge}')")).unwrap_err().message.contains("too large"));
    }
}

#[test]
fn the_largest_patterns_that_are_read_can_be_run() {
    let case = Case::default();
    for part in [".", r"\w", "(a|bc|)", "[^é]?", r"(?i:k)"] {
        let rule = |count: usize| Rule::parse(&format!("''.matches(r'^x(?:{part}){{{count}}}')"));
        let most = (1..100_000).collect::<Vec<_>>().partition_point(|count| rule(*count).is_ok());
        assert_eq!(rule(most).unwrap().value(&case), Ok(json!(false)), "{part} {most}");
    }
}

#[test]
fn the_rules_of_one_value_share_a_budget() {
    let fill = |times: usize| Template::parse(&json!("{{ text }}".repeat(times))).unwrap().text(&large());
    assert_eq!(fill(2).unwrap().len(), 2_000_000);
    assert!(fill(10_000).unwrap_err().message.contains("too many steps"));
}

#[test]
fn no_value_grows_too_deep_to_store() {
    let case = large();
    assert!(case.run("deep").is_ok());
    for error in [case.run("[deep]"), Template::parse(&json!({"a": "{{ deep }}"})).unwrap().value(&case)] {
        assert!(error.unwrap_err().message.contains("64 levels"));
    }
}
