use fastrand::Rng;
use rust_decimal::Decimal;
use serde_json::json;
use stepwell_rules::{Rule, Template, decimal, json_number};

use crate::Case;

#[test]
fn amounts_add_up_like_whole_cents() {
    let (mut random, mut case) = (Rng::with_seed(1), Case::default());
    for _ in 0..1000 {
        let (a, b, count) = (random.i64(-999_999_999..999_999_999), random.i64(0..99_999), random.i64(1..50));
        case.data = json!({"a": a as f64 / 100.0, "b": b as f64 / 100.0, "count": count});
        let expected = Decimal::new(a + b * count, 2);
        assert_eq!(case.run("a + b * count"), Ok(json_number(expected)));
        assert_eq!(decimal(&case.run("number(money(a + b * count))").unwrap()), Some(expected));
    }
}

fn expression(random: &mut Rng, depth: u8) -> String {
    let leaves = "0 -1 0.5 7e28 -7e28 1e-28 9223372036854775807 '' 'é' '9999-12-31' '1,5' null true now huge [] [1,'a'] \
                  customer results.order duration('1000000w') duration('-1ns')";
    let forms = "A+B A-B A*B A/B A%B A<B A==B A||B -A A[B] [A,B] {A:B} A.map(x,B) A.exists(x,B) has(A[B]) round(A,B) \
                 money(A) int(A) sum(A) min(A,B) join(A,B) A.substring(B) A.split(B) timestamp(A) days_since(A) \
                 A.getHours() A.getMonth(B) string(A) number(A)";
    let choices: Vec<&str> = if depth == 0 { leaves } else { forms }.split_whitespace().collect();
    let parts = random.choice(choices).unwrap().chars().map(|c| match c {
        'A' | 'B' => {
            let depth = random.u8(..depth);
            format!("({})", expression(random, depth))
        }
        _ => c.to_string(),
    });
    parts.collect()
}

#[test]
fn any_rule_gives_a_value_or_a_sentence() {
    let (mut random, case) = (Rng::with_seed(2), Case::default());
    let mut values = 0;
    for _ in 0..10_000 {
        let depth = random.u8(1..4);
        let source = expression(&mut random, depth);
        match Rule::parse(&source).map(|rule| rule.value(&case)) {
            Ok(Ok(_)) => values += 1,
            Ok(Err(error)) => assert!(error.message.ends_with('.'), "{source}: {error}"),
            Err(error) => assert!(error.fix.is_some(), "{source}"),
        }
    }
    assert!(values > 1000, "only {values} rules gave a value");
}

#[test]
fn any_text_parses_or_is_underlined_within_itself() {
    let pieces: Vec<&str> =
        "{{|}}|{|}|(|)|[|]|'|\"|\\|é|“|\u{a0}| |\n|.|?|:|,|a|r|has|1|0x|e|-|//|`|!".split('|').collect();
    let mut random = Rng::with_seed(3);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..8)).map(|_| *random.choice(&pieces).unwrap()).collect();
        for error in [Rule::parse(&text).err(), Template::parse(&json!(text)).err()].into_iter().flatten() {
            assert!(error.span.is_none_or(|span| text.get(span).is_some()), "{text}");
        }
    }
}
