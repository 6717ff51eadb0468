//! Results and variables as flat fields, in words that a person or a small model can read.

use jiff::Timestamp;
use jiff::civil::Date;
use serde_json::Value;
use stepwell_engine::{CallFact, Facts, Finding};
use stepwell_lang::rules::{decimal, display, money};
use stepwell_lang::{SEARCH_KNOWLEDGE, Settings};

use crate::english::{is_in, says, spelled};
use crate::text::cut;

const MOST_FIELDS: usize = 200;
const DEEPEST: usize = 3;
const VALUE_BYTES: usize = 120;
const MONEY: &str = "amount, total, price, fee, cost, credit, balance, due, fare";
/// In a tool's name, these do not say what it is about.
const TOOL_WORDS: &str =
    "get, find, lookup, look, up, fetch, search, check, read, load, details, info, by, status, verify";

pub(in crate::small) struct Field<'a> {
    pub key: &'a str,
    /// Such as "delivered" for `delivered_at`, or "order number" for the `id` that `find_order` gave.
    pub label: String,
    pub value: &'a Value,
    /// The call whose result it is part of.
    pub call: Option<&'a CallFact>,
    pub depth: usize,
}

pub(in crate::small) struct Known<'a> {
    pub facts: &'a Facts,
    /// Variables, then results from the newest back, then what is known of the customer.
    pub fields: Vec<Field<'a>>,
    /// The records that a look-up found, while the customer has not said which one they mean.
    pub unsettled: Option<&'a [Value]>,
    settings: &'a Settings,
    now: Timestamp,
}

impl Field<'_> {
    pub fn is_money(&self) -> bool {
        self.value.is_number() && self.label.rsplit(' ').next().is_some_and(|last| is_in(last, MONEY))
    }
}

impl<'a> Known<'a> {
    /// Of a list of records, only the one that `meant` picks is known.
    pub fn new(
        facts: &'a Facts,
        settings: &'a Settings,
        now: Timestamp,
        meant: impl Fn(&[Value]) -> Option<usize>,
    ) -> Self {
        let mut known = Self { facts, fields: Vec::new(), unsettled: None, settings, now };
        facts.variables.iter().for_each(|(name, value)| known.add(name, spelled(name), value, None, 0));
        for call in known.successes() {
            let records =
                call.result.as_array().filter(|records| records.len() > 1 && records.iter().all(Value::is_object));
            let record = records.and_then(|records| records.get(meant(records)?));
            known.unsettled = known.unsettled.or(records.filter(|_| record.is_none()).map(Vec::as_slice));
            known.add("result", String::new(), record.unwrap_or(&call.result), Some(call), 0);
        }
        known.add("customer", "customer".to_owned(), &facts.customer, None, 0);
        known
    }

    /// The same, if the customer meant this one of several records.
    pub fn supposing(&self, record: usize) -> Self {
        Self::new(self.facts, self.settings, self.now, |_| Some(record))
    }

    /// Newest first, and without searches of the help articles.
    pub fn successes(&self) -> impl Iterator<Item = &'a CallFact> + use<'a> {
        let calls = self.facts.calls.iter().rev();
        calls.filter(|call| call.finding == Finding::Success && call.tool.as_str() != SEARCH_KNOWLEDGE)
    }

    fn add(&mut self, key: &'a str, label: String, value: &'a Value, call: Option<&'a CallFact>, depth: usize) {
        if depth > DEEPEST || self.fields.len() >= MOST_FIELDS {
            return;
        }
        match value {
            Value::Null => {}
            Value::Object(fields) => fields.iter().for_each(|(key, value)| {
                let own = label_of(key, call.filter(|_| label.is_empty()));
                self.add(key, format!("{label} {own}").trim().to_owned(), value, call, depth + 1);
            }),
            Value::Array(items) => items.iter().for_each(|item| self.add(key, label.clone(), item, call, depth)),
            _ => self.fields.push(Field { key, label, value, call, depth }),
        }
    }

    pub fn date(&self, field: &Field) -> Option<Date> {
        let text = field.value.as_str()?;
        let local = text.parse().ok().map(|time| self.settings.timezone.to_datetime(time).date());
        local.or_else(|| text.get(..10).filter(|day| day.contains('-'))?.parse().ok())
    }

    /// Negative for a day that is still to come.
    pub fn days_since(&self, date: Date) -> i64 {
        self.today().duration_since(date).as_hours() / 24
    }

    pub fn today(&self) -> Date {
        self.settings.timezone.to_datetime(self.now).date()
    }

    /// The value as a customer would be told it.
    pub fn shown(&self, field: &Field) -> String {
        match (self.date(field), decimal(field.value).filter(|_| field.is_money()), field.value) {
            (Some(date), ..) if self.days_since(date).abs() > 180 => date.strftime("%-d %B %Y").to_string(),
            (Some(date), ..) => date.strftime("%-d %B").to_string(),
            (_, Some(amount), _) => money(amount, &self.settings.currency),
            (.., Value::Bool(holds)) => if *holds { "yes" } else { "no" }.to_owned(),
            (.., Value::String(word)) if says(&field.label, "status, state") => word.replace('_', " "),
            (.., value) => cut(&display(value), VALUE_BYTES).into_owned(),
        }
    }

    pub fn stated(&self, field: &Field) -> String {
        if field.label.is_empty() { self.shown(field) } else { format!("{}: {}", field.label, self.shown(field)) }
    }

    /// With a date's distance from today, which a small model cannot work out.
    pub fn stated_with_age(&self, field: &Field) -> String {
        match self.date(field).map(|date| self.days_since(date)) {
            Some(days @ 0..) => format!("{}: {days} days ago", field.label),
            Some(days) => format!("{}: in {} days", field.label, -days),
            None => self.stated(field),
        }
    }
}

fn label_of(key: &str, call: Option<&CallFact>) -> String {
    let label = spelled(key);
    match call.filter(|_| is_in(&label, "id, number")) {
        Some(call) if call.writes => "reference".to_owned(),
        Some(call) => {
            let tool = spelled(&call.tool);
            format!("{} number", tool.split(' ').find(|word| !is_in(word, TOOL_WORDS)).unwrap_or("reference"))
        }
        None => label.strip_suffix(" at").or(label.strip_prefix("is ")).unwrap_or(&label).to_owned(),
    }
}
