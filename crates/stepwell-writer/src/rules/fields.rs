//! The numbers and dates that a project is known to have: in its scenarios, its rules and what its steps collect.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use stepwell_lang::{
    Project, Sources, Step,
    rules::{Datum, Rule, Scope, one_or_many},
};

use crate::text::{pattern, yaml_value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Number,
    NumberAsText,
    Date,
}

#[derive(Clone)]
pub(super) struct Field {
    /// As a rule writes it.
    pub path: String,
    pub holds: Holds,
    pub is_stubbed: bool,
}

impl Field {
    pub fn tool(&self) -> Option<&str> {
        self.path.strip_prefix("results.")?.split('.').next()
    }

    pub fn is_among(&self, known: &BTreeSet<&str>) -> bool {
        self.path.starts_with("customer.") || known.contains(self.tool().unwrap_or(&self.path))
    }
}

pub(super) struct Fields<'a> {
    project: &'a Project,
    pub all: Vec<Field>,
    /// Each is one stub's result or one customer, under the names that a rule uses.
    samples: Vec<Value>,
}

impl<'a> Fields<'a> {
    /// Scenarios are the sources under `tests/`.
    pub fn gather(project: &'a Project, sources: &Sources) -> Self {
        let scenarios = sources.iter().filter(|(path, _)| path.starts_with("tests/"));
        let samples: Vec<Value> = scenarios.flat_map(|(_, text)| samples(&yaml_value(text), project)).collect();
        let mut found = BTreeMap::new();
        samples.iter().for_each(|sample| walk("", sample, &mut found));
        let unstubbed = sources.values().flat_map(|text| in_rules(text)).chain(collected(project));
        for (path, holds) in unstubbed {
            found.entry(path.clone()).or_insert(Field { path, holds, is_stubbed: false });
        }
        Self { project, all: found.into_values().collect(), samples }
    }

    /// Whether the rule parses, and gives true or false for every sample that has the field.
    pub fn works(&self, rule: &str, field: &Field) -> bool {
        let pointer = format!("/{}", field.path.replace('.', "/"));
        let mut samples = self.samples.iter().filter(|sample| sample.pointer(&pointer).is_some());
        Rule::parse(rule)
            .is_ok_and(|rule| samples.all(|values| rule.holds(&Sample { values, project: self.project }).is_ok()))
    }
}

fn samples(file: &Value, project: &Project) -> Vec<Value> {
    let mut samples = Vec::new();
    for scenario in one_or_many(file) {
        samples.push(json!({"customer": scenario["customer"]}));
        for (name, stubs) in scenario["tools"].as_object().into_iter().flatten() {
            let is_one = project.tools.get(name.as_str()).is_some_and(|tool| tool.expects_one);
            for result in one_or_many(stubs).iter().map(|stub| &stub["returns"]) {
                let records = if is_one { one_or_many(result) } else { std::slice::from_ref(result) };
                samples.extend(records.iter().map(|record| json!({"results": {name: record}})));
            }
        }
    }
    samples
}

fn walk(path: &str, value: &Value, found: &mut BTreeMap<String, Field>) {
    let holds = match value {
        Value::Object(entries) => {
            let named = entries.iter().filter(|(key, _)| !key.contains('.') && !stepwell_lang::is_identifier_name(key));
            return named.for_each(|(key, value)| walk(format!("{path}.{key}").trim_start_matches('.'), value, found));
        }
        Value::Number(_) => Holds::Number,
        Value::String(text) if pattern!(r"^\d{4}-\d\d-\d\d").is_match(text) => Holds::Date,
        Value::String(text) if pattern!(r"^[$€£]?\d[\d,.]*$").is_match(text) => Holds::NumberAsText,
        _ => return,
    };
    found.entry(path.to_owned()).or_insert(Field { path: path.to_owned(), holds, is_stubbed: true });
}

/// How a rule uses a field shows what it holds.
fn in_rules(text: &str) -> impl Iterator<Item = (String, Holds)> {
    let uses = pattern!(r"(\w+\()?\b((?:results\.\w+|customer)(?:\.\w+)+)( *[<>]=? *\d)?");
    uses.captures_iter(text).filter_map(|found| {
        let holds = match found.get(1).map(|call| call.as_str()) {
            Some("days_since(" | "timestamp(") => Holds::Date,
            Some("number(") => Holds::NumberAsText,
            Some("money(") => Holds::Number,
            _ => found.get(3).map(|_| Holds::Number)?,
        };
        Some((found[2].to_owned(), holds))
    })
}

fn collected(project: &Project) -> impl Iterator<Item = (String, Holds)> {
    let work = project.procedures.values().flat_map(|procedure| procedure.steps.values()).filter_map(Step::work);
    work.flat_map(|work| &work.collect).filter_map(|(name, value)| match value.schema()["format"].as_str() {
        Some("date" | "date-time") => Some((name.clone(), Holds::Date)),
        _ => value.is_numeric().then(|| (name.clone(), Holds::Number)),
    })
}

struct Sample<'a> {
    values: &'a Value,
    project: &'a Project,
}

impl Scope for Sample<'_> {
    fn get(&self, name: &str) -> Option<Datum<'_>> {
        self.values.get(name).map(Datum::Json)
    }

    /// What matters is that the rule has an answer, and not which.
    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH
    }

    fn zone(&self) -> &TimeZone {
        &self.project.settings.timezone
    }

    fn currency(&self) -> &str {
        &self.project.settings.currency
    }
}
