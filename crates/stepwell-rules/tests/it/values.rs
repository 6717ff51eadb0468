use jiff::SignedDuration;
use serde_json::json;
use stepwell_rules::{Template, decimal, display, duration, money, same};

use crate::Case;

#[test]
fn templates_are_filled_once() {
    for (source, expected) in [
        (json!("{{ results.order.total }}"), json!(86.4)),
        (json!("{{ 2 }}\n"), json!(2)),
        (json!("{{ 1 }}{{ 2.50 }}"), json!("12.5")),
        (json!("Grüße, {{customer.name}}!"), json!("Grüße, {{ 1 + 1 }}!")),
        (json!("[{{ unset }}] }}"), json!("[] }}")),
        (json!("{{ '}}' + \"{{\" }}"), json!("}}{{")),
        (json!("{{ {'a': {'b': 1}}}}"), json!({"a": {"b": 1}})),
        (
            json!({"ids": ["{{ results.order.id }}", 3], "{{ key }}": null}),
            json!({"ids": ["A-7", 3], "{{ key }}": null}),
        ),
    ] {
        assert_eq!(Template::parse(&source).unwrap().value(&Case::default()), Ok(expected), "{source}");
    }
    assert_eq!(Template::literal(json!("{{ a }}")).text(&Case::default()).unwrap(), "{{ a }}");
    assert_eq!(Template::parse(&json!(["{{ a }}", "{{ b }}."])).unwrap().reads().names.len(), 2);
}

#[test]
fn template_faults_point_into_the_text() {
    for (source, underlined) in [("é {{ a }", "{{"), ("é {{ a and b }}", "and"), ("a {{}}", "{{}}")] {
        let span = Template::parse(&json!(source)).unwrap_err().span.unwrap();
        assert_eq!(&source[span], underlined);
    }
}

#[test]
fn money_follows_the_currency() {
    for (amount, currency, expected) in [
        ("1234567.5", "USD", "$1,234,567.50"),
        ("-0.005", "GBP", "-£0.01"),
        ("-0.004", "EUR", "€0.00"),
        ("999.5", "JPY", "¥1,000"),
        ("1.5", "KWD", "KWD 1.500"),
    ] {
        assert_eq!(money(amount.parse().unwrap(), currency), expected);
    }
}

#[test]
fn durations_have_a_unit_of_fixed_length() {
    for (text, minutes) in [("10m", 10), ("1h 30m", 90), ("1h30m", 90), ("1.5h", 90), ("3d", 4320), ("2 weeks", 20160)]
    {
        assert_eq!(duration(text), Some(SignedDuration::from_mins(minutes)), "{text}");
    }
    for text in ["", "10", "-1h", "1 month", "soon"] {
        assert_eq!(duration(text), None, "{text}");
    }
}

#[test]
fn json_is_read_as_people_read_it() {
    assert_eq!(display(&json!([450.0, "a", {"b": [1, 2]}])), "450, a, (b: (1, 2))");
    assert!(same(&json!({"a": 450, "b": [1]}), &json!({"b": [1.0], "a": 450.0})));
    assert!(!same(&json!("450"), &json!(450)) && !same(&json!(1e300), &json!(2e300)));
    assert_eq!(decimal(&json!(" -86.40 ")), "-86.4".parse().ok());
    for value in [json!("1_000"), json!("NaN"), json!("$5"), json!("."), json!(""), json!(1e300), json!(true)] {
        assert_eq!(decimal(&value), None, "{value}");
    }
}
