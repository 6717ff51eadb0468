use serde_json::json;
use stepwell_rules::Rule;

use crate::Case;

const TRUE_RULES: &str = r#"
    0.1 + 0.2 <= 0.3 && 100 / 8 == 12.5 && 7 % 4 == 3 && -(2u * 1.5) == -3
    results.order.total * 3 == 259.2 && results["order"].items[1].price == 0.2
    sum(results.order.items.map(i, i.price)) == 0.3 && sum([]) == 0
    calls.order[0].result.id == "A-7" && channel == "web"
    has(results.order.id) && has(results["order"].items[0]) && has(customer)
    !has(results.nope.id) && !has(results.search.id) && !has(results.search[0].id) && !has(unset.a.b)
    !has(unset) && !has(nobody) && !has(results.order.returned) && "returned" in results.order
    unset == null && customer != null && "a" != null && 1 != null && !(unset in ["a"])
    (customer.nope || true) && (true || customer.nope) && !(customer.nope && false)
    [0, 1].exists(n, 1 / n == 1) && ![0, 1].all(n, 1 / n == 2) && [1, 2].exists_one(n, n > 1)
    [1, 2, 3].filter(n, n > 1) == [2, 3] && [1, 2].map(n, n > 1, n * 2) == [4] && {"a": 1}.all(k, k == "a")
    [1, 2].map(n, [10].map(m, n + m)) == [[11], [12]] && [1].all(n, [2].all(n, n == 2))
    (1 > 2 ? 1 / 0 : "b") == "b" && 2.0 in [1, 2] && {1: "a"}[1] == "a"
    {"a": 1, "b": [2]} == {"b": [2.0], "a": 1} && [1] + [2] == [1, 2] && results.order != []
    size("größe") == 5 && customer.size() == 2 && "a" + "b" == "ab" && "a" < "b" && "10115" < "20095"
    "Lamp".contains("am") && "Lamp".startsWith("La") && "Lamp".endsWith("p") && ["a"].contains("a")
    "A-7".matches(r"^A-\d$") && "gold".matches("^" + customer.tier) && "has(x)".size() == 6
    " Ab ".trim().lowerAscii() == "ab" && "ab".upperAscii() == "AB" && "a-b".replace("-", "") == "ab"
    "a,b".split(",") == ["a", "b"] && "ab".split("") == ["a", "b"] && "größe".substring(2, 4) == "öß"
    join(["a", 1.50]) == "a, 1.5" && ["a", "b"].join("/") == "a/b" && string(450.0) == "450"
    int(-2.7) == -2 && int("12") == 12 && double("1.5") == 1.5 && bool("TRUE")
    min(3, 1, 2) == 1 && max([3, 4]) == 4 && abs(-2) == 2 && round(2.5) == 3 && round(1.005, 2) == 1.01
    money(1234.5) == "$1,234.50" && money("9", "eur") == "€9.00"
    timestamp("2027-04-10T14:00:00") == now && timestamp("2027-04-10") == now - duration("14h")
    now > "2027-04-10 13:59" && now == "2027-04-10T08:00:00-04:00" && timestamp(int(now)) == now
    "2027-04-10T09:00:00-04:00" > "2027-04-10T12:00:00Z" && "2027-04-09" + duration("2d") > now
    duration("1h 30m") == duration("90m") && (now - "2027-04-08T12:00:00Z").getHours() == 48
    string(duration("1m")) == "60s" && string(now) == "2027-04-10T12:00:00Z"
    now.getFullYear() == 2027 && now.getMonth() == 3 && now.getDate() == 10 && now.getDayOfWeek() == 6
    now.getHours() == 14 && now.getHours("UTC") == 12 && now.getMinutes() == 0
    days_since("2027-03-11T12:00:01Z") == 29 && days_since("2027-03-11T12:00:00Z") == 30
    days_since("2027-04-12") == -2 && many.all(n, n < 2000) // a comment
"#;

#[test]
fn rules_hold() {
    let case = Case::default();
    for source in TRUE_RULES.trim().lines() {
        assert_eq!(case.run(source), Ok(json!(true)), "{source}");
    }
}

#[test]
fn a_date_is_the_same_number_of_days_ago_all_day() {
    // The clocks go forward between the two dates.
    for (now, days) in [("2027-04-09T22:00:00Z", 30), ("2027-04-10T21:59:59Z", 30), ("2027-04-10T22:00:00Z", 31)] {
        let case = Case { now: now.parse().unwrap(), ..Case::default() };
        assert_eq!(case.run("days_since('2027-03-11')"), Ok(json!(days)), "{now}");
    }
}

#[test]
fn faults_are_named() {
    let doubling = format!("[1]{}", ".map(a, [a, a])".repeat(40));
    let growing = format!("'aaaaaaaa'{}", ".replace('a', 'aaaaaaaaaaaaaaaa')".repeat(12));
    let case = Case::default();
    for (source, message, missing_key) in [
        ("customer.email", "customer has no `email`. It has: tier, name.", true),
        ("results.order.items[2]", "results.order.items has no item 2", true),
        ("unset.city", "unset is null, so it has no `city`.", true),
        ("results.search.id", "results.search is a list", false),
        ("customer.email == 'a' || 1 / 0 == 1", "divided by zero", false),
        ("nobody", "Nothing is called `nobody`", false),
        ("results.order.id > 5", "results.order.id: The text \"A-7\" cannot be compared with the number 5.", false),
        ("'50' == 50", "number()", false),
        ("50 != '50'", "number()", false),
        ("'50' in [50]", "number()", false),
        ("['50'] == [50]", "number()", false),
        ("'true' == true", "cannot be compared", false),
        ("'90.00' > '400.00'", "number()", false),
        ("'$90' > '$400'", "number()", false),
        ("unset < 3", "has()", false),
        ("now > 'soon'", "A time looks like", false),
        ("days_since(results.order.returned)", "results.order.returned is null", false),
        ("1 % 0", "divided by zero", false),
        ("7e28 * 10", "too large", false),
        ("huge > 1", "too large", false),
        ("now + duration('1000000w')", "too large", false),
        ("sum(['1'])", "`sum` adds numbers", false),
        ("min([])", "at least one item", false),
        ("'ab'.substring(1, 5)", "characters from 1 to 5", false),
        ("!customer.tier", "needs true or false", false),
        ("{'a': 1, 'a': 2}", "twice", false),
        ("many.all(a, many.all(b, many.all(c, true))) || true", "too many steps", false),
        (&doubling, "too many steps", false),
        (&growing, "too many steps", false),
    ] {
        let error = case.run(source).expect_err(source);
        assert!(error.message.contains(message), "{source}: {error}");
        assert_eq!(error.missing_key, missing_key, "{source}");
    }
}

#[test]
fn only_true_or_false_is_a_verdict() {
    let holds = |source| Rule::parse(source).unwrap().holds(&Case::default());
    assert_eq!(holds("1 > 2"), Ok(false));
    assert!(holds("unset").is_err() && holds("1").is_err());
}

#[test]
fn number_reads_amounts_and_refuses_guesses() {
    for (text, currency, expected) in [
        ("86.40", "USD", Some(86.4)),
        ("$1,200.50", "EUR", Some(1200.5)),
        ("1.200,50 €", "USD", Some(1200.5)),
        ("86,40", "USD", Some(86.4)),
        ("1 200 EUR", "USD", Some(1200.0)),
        ("CHF 1'200.05", "USD", Some(1200.05)),
        ("₹1,20,000", "USD", Some(120000.0)),
        ("-$5", "USD", Some(-5.0)),
        (".5", "USD", Some(0.5)),
        ("0.125", "EUR", Some(0.125)),
        ("1,200", "USD", Some(1200.0)),
        ("1,200", "EUR", None),
        ("€1.200", "USD", None),
        ("1,2,3", "USD", None),
        ("10.04.2027", "USD", None),
        ("10 or 20", "USD", None),
        ("10-200", "USD", None),
        ("5k", "USD", None),
        ("(5)", "USD", None),
        ("1.5_0", "USD", None),
        ("", "USD", None),
    ] {
        let read = Case { currency, ..Case::default() }.run(&format!("number(\"{text}\")"));
        assert_eq!(read.ok().and_then(|number| number.as_f64()), expected, "{text} in {currency}");
    }
}
