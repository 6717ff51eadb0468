//! Facts as lines of compact JSON, cut to a budget. JSON has no raw line break, so no value can fake a line.

use jiff::Timestamp;
use serde_json::{Map, Value};
use stepwell_engine::{CallFact, Facts, Finding};
use stepwell_lang::Project;

use super::line;
use crate::text::cut;

/// In bytes, for all results together, the newest served first.
const RESULTS: usize = 12_000;
const ONE_RESULT: usize = 8_000;
const SMALL_VALUE: usize = 2_000;
/// Even a value that finds the budget spent gets this much.
const LEAST: usize = 200;
const MOST_CALLS: usize = 20;
const MOST_RECORDS: usize = 25;
/// What a shortened field costs at the least.
const FIELD: usize = 24;

/// `records` are those among which the model must pick.
pub(super) fn write(text: &mut String, project: &Project, now: Timestamp, facts: &Facts, records: &[Value]) {
    let now = project.settings.timezone.to_datetime(now).strftime("%a %F %R").to_string();
    line(text, &["Data (now: ", &now, ", currency: ", &project.settings.currency, "):"]);
    if facts.customer.as_object().is_some_and(|fields| !fields.is_empty()) {
        line(text, &["customer = ", &clipped(&facts.customer, SMALL_VALUE)]);
    }
    let share = (RESULTS / facts.variables.len().max(1)).clamp(LEAST, SMALL_VALUE);
    for (name, value) in facts.variables.iter().filter(|(_, value)| !value.is_null()) {
        line(text, &[name, " = ", &clipped(value, share)]);
    }
    let mut left = RESULTS;
    let calls = facts.calls.iter().rev().take(MOST_CALLS).map(|call| {
        let written = call_in_words(call, left.clamp(LEAST, ONE_RESULT), !records.is_empty());
        left = left.saturating_sub(written.len());
        written
    });
    calls.collect::<Vec<_>>().iter().rev().for_each(|call| line(text, &[call]));
    let share = ONE_RESULT / records.len().clamp(1, MOST_RECORDS);
    for (index, record) in records.iter().take(MOST_RECORDS).enumerate() {
        line(text, &["record ", &index.to_string(), " = ", &clipped(record, share)]);
    }
    if records.len() > MOST_RECORDS {
        line(text, &[&more(records.len() - MOST_RECORDS), " records"]);
    }
}

fn call_in_words(call: &CallFact, budget: usize, records_follow: bool) -> String {
    let outcome = match call.finding {
        Finding::Success if call.writes => "succeeded:",
        Finding::Success => "=",
        Finding::Empty => "found nothing:",
        Finding::Several => "found several:",
        Finding::Accepted => "was accepted but is not finished:",
        Finding::Failure => "failed:",
        Finding::Unknown => "may or may not have happened:",
    };
    let is_listed = records_follow && call.finding == Finding::Several;
    let result = if is_listed { "see the records".to_owned() } else { clipped(&call.result, budget) };
    let args = Value::Object(clip_fields(&call.args, budget.min(SMALL_VALUE)));
    format!("{}({args}) {outcome} {result}", call.tool)
}

/// A JSON string of at most about `bytes`.
pub(super) fn quoted(text: &str, bytes: usize) -> String {
    Value::from(cut(text, bytes)).to_string()
}

fn clipped(value: &Value, budget: usize) -> String {
    if size(value, budget) <= budget { value.to_string() } else { clip(value, budget).to_string() }
}

/// Still JSON: small fields stay whole, long texts are cut, and lists keep their first items.
fn clip(value: &Value, budget: usize) -> Value {
    match value {
        _ if size(value, budget) <= budget => value.clone(),
        Value::String(text) => cut(text, budget.max(FIELD)).into(),
        Value::Array(items) => clip_items(items, budget).into(),
        Value::Object(fields) => clip_fields(fields, budget).into(),
        _ => value.clone(),
    }
}

fn clip_items(items: &[Value], budget: usize) -> Vec<Value> {
    let mut left = budget;
    // A few long items, such as articles, share the room.
    let share = (budget / items.len().clamp(1, 4)).max(LEAST).min(budget);
    let mut kept = Vec::new();
    for item in items {
        let item = clip(item, share);
        let cost = size(&item, usize::MAX);
        if cost > left + FIELD && !kept.is_empty() {
            kept.push(more(items.len() - kept.len()).into());
            break;
        }
        left = left.saturating_sub(cost + 1);
        kept.push(item);
        if left == 0 && kept.len() < items.len() {
            kept.push(more(items.len() - kept.len()).into());
            break;
        }
    }
    kept
}

/// Serves the smallest fields first, so that the large ones share what those leave.
fn clip_fields(fields: &Map<String, Value>, budget: usize) -> Map<String, Value> {
    let shown: Vec<_> = fields.iter().take(budget / FIELD).collect();
    let mut by_size: Vec<_> = (0..shown.len()).collect();
    by_size.sort_by_cached_key(|index| size(shown[*index].1, budget));
    let mut kept = vec![Default::default(); shown.len()];
    let mut left = budget;
    for (served, index) in by_size.into_iter().enumerate() {
        let share = left / (shown.len() - served);
        let name = cut(shown[index].0, share.max(FIELD)).into_owned();
        let value = clip(shown[index].1, share.saturating_sub(name.len() + 4));
        left = left.saturating_sub(name.len() + 4 + size(&value, usize::MAX));
        kept[index] = (name, value);
    }
    let rest = (fields.len() > shown.len()).then(|| (more(fields.len() - shown.len()), Value::Null));
    kept.into_iter().chain(rest).collect()
}

fn more(count: usize) -> String {
    format!("…{count} more")
}

/// About the length of the value's JSON. It stops counting once past `limit`, so a huge value costs no more.
fn size(value: &Value, limit: usize) -> usize {
    let sum = |parts: &mut dyn Iterator<Item = (usize, &Value)>| {
        let mut total = 2;
        while total <= limit
            && let Some((name, part)) = parts.next()
        {
            total += name + size(part, limit - total) + 1;
        }
        total
    };
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => sum(&mut items.iter().map(|item| (0, item))),
        Value::Object(fields) => sum(&mut fields.iter().map(|(name, field)| (name.len() + 3, field))),
        Value::Number(number) => number.to_string().len(),
        Value::Bool(_) | Value::Null => 5,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_huge_value_of_any_shape_keeps_to_its_budget() {
        let wide = |count: usize, value: Value| (0..count).map(|n| (format!("k{n}"), value.clone())).collect::<Value>();
        let row = json!({"id": "A-1", "text": "é".repeat(500)});
        let shapes = [
            json!("é".repeat(500_000)),
            json!(vec![7; 300_000]),
            json!(vec![row.clone(); 1_000]),
            json!(vec![vec![vec![row; 10]; 10]; 10]),
            wide(50_000, json!(1)),
            wide(200, wide(200, json!("some words"))),
            json!({"k".repeat(100_000): 1}),
        ];
        for (index, shape) in shapes.iter().enumerate() {
            let text = clipped(shape, 4_000);
            assert!((1_000..6_000).contains(&text.len()), "shape {index} took {} bytes", text.len());
            assert!(text.contains('…'), "shape {index}");
        }
    }

    #[test]
    fn small_fields_survive_a_huge_neighbour() {
        let order = json!({"history": vec!["an event"; 100_000], "id": "A-1", "total": 86.4});
        let shown: Value = serde_json::from_str(&clipped(&order, 1_000)).unwrap();
        assert_eq!((&shown["id"], &shown["total"]), (&order["id"], &order["total"]));
    }
}
