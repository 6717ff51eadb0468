//! Rules and templates.

use std::sync::LazyLock;

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use stepwell_lang::rules::{Datum, Rule, Scope, Template};

struct Data(Value, TimeZone);

static DATA: LazyLock<Data> = LazyLock::new(|| {
    let order = json!({
        "id": "A-7", "total": 86.4, "status": "delivered", "delivered_at": "2027-03-01", "returned": null,
        "items": [{"price": 0.1, "name": "Crème"}, {"price": 1e300}, {"price": u64::MAX}],
    });
    let names = json!({
        "results": {"lookup_order": order}, "customer": {"tier": "gold"}, "args": {"amount": -5},
        "a": order, "b": "1.200,50 €", "x": 3, "n": 0.5, "text": "İ ﷺ 2027-03-28T02:30", "list": [1, "2", null, []],
    });
    Data(names, TimeZone::get("Europe/Berlin").unwrap())
});

impl Scope for Data {
    fn get(&self, name: &str) -> Option<Datum<'_>> {
        self.0.get(name).map(Datum::Json)
    }

    fn now(&self) -> Timestamp {
        Timestamp::constant(1_806_000_000, 0)
    }

    fn zone(&self) -> &TimeZone {
        &self.1
    }

    fn currency(&self) -> &str {
        "EUR"
    }
}

pub fn evaluate(text: &str) -> bool {
    let (rule, template) = (Rule::parse(text), Template::parse(&json!(text)));
    for error in [rule.as_ref().err(), template.as_ref().err()].into_iter().flatten() {
        assert!(error.span.clone().is_none_or(|span| text.get(span).is_some()), "underlined outside: {error:?}");
    }
    if let Ok(template) = template {
        assert_eq!(template.value(&*DATA).is_ok(), template.text(&*DATA).is_ok());
    }
    let Ok(rule) = rule else { return false };
    let truth = rule.value(&*DATA).ok().and_then(|value| value.as_bool());
    assert_eq!(rule.holds(&*DATA).ok(), truth);
    true
}
