#![allow(clippy::unwrap_used, clippy::panic)]

mod costs;
mod properties;
mod rules;
mod syntax;
mod values;

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use stepwell_rules::{Datum, Rule, RuleError, Scope};

struct Case {
    data: Value,
    now: Timestamp,
    zone: TimeZone,
    currency: &'static str,
}

impl Default for Case {
    fn default() -> Self {
        let data = json!({
            "results": {
                "order": {"id": "A-7", "total": 86.4, "items": [{"price": 0.1}, {"price": 0.2}], "returned": null},
                "search": [],
            },
            "customer": {"tier": "gold", "name": "{{ 1 + 1 }}"},
            "unset": null,
            "huge": 1e300,
            "many": (0..2000).collect::<Vec<_>>(),
        });
        let zone = TimeZone::get("Europe/Berlin").unwrap();
        Self { data, now: "2027-04-10T12:00:00Z".parse().unwrap(), zone, currency: "USD" }
    }
}

impl Case {
    fn run(&self, source: &str) -> Result<Value, RuleError> {
        Rule::parse(source).unwrap_or_else(|error| panic!("{source}: {error}")).value(self)
    }
}

impl Scope for Case {
    fn get(&self, name: &str) -> Option<Datum<'_>> {
        match name {
            "calls" => {
                let call = Datum::Map(vec![("result", Datum::Json(&self.data["results"]["order"]))]);
                Some(Datum::Map(vec![("order", Datum::List(vec![call]))]))
            }
            "channel" => Some(Datum::Text("web")),
            _ => self.data.get(name).map(Datum::Json),
        }
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn zone(&self) -> &TimeZone {
        &self.zone
    }

    fn currency(&self) -> &str {
        self.currency
    }
}
