//! Telling several records apart.

use std::collections::BTreeSet;

use serde_json::Value;
use stepwell_lang::is_identifier_name;
use stepwell_lang::rules::display;

use super::Exchange;
use crate::english::{rules_out, says, spelled, stem, stems, words};
use crate::text::cut;

const NAMES: &str = "name, item, title, product, description, label, summary, type, date";
const ORDINALS: [&str; 5] = ["first, 1st", "second, 2nd", "third, 3rd", "fourth, 4th", "fifth, 5th"];
const NAME_BYTES: usize = 60;

/// How each record is put to the customer, such as "red kettle (77)".
pub(in crate::small) fn record_names(records: &[Value]) -> Vec<String> {
    let name = |record: &Value| {
        let fields =
            || record.as_object().into_iter().flatten().filter(|(_, value)| value.is_string() || value.is_number());
        let id = fields().find(|(key, _)| is_identifier_name(key)).map(|(_, value)| display(value));
        let name = NAMES.split(", ").find_map(|name| fields().find(|(key, _)| says(&spelled(key), name)));
        let name = name.or_else(|| fields().find(|(key, _)| !is_identifier_name(key))).map(|(_, value)| display(value));
        match (name, id) {
            (Some(name), Some(id)) => format!("{} ({id})", cut(&name, NAME_BYTES)),
            (name, id) => cut(&name.or(id).unwrap_or_else(|| display(record)), NAME_BYTES).into_owned(),
        }
    };
    records.iter().map(name).collect()
}

/// The record that the reply singles out, by a word that no other has or by its place in a list just given.
pub(in crate::small) fn record_meant(names: &[String], exchange: &Exchange) -> Option<usize> {
    let mut said = BTreeSet::new();
    for clause in exchange.statements() {
        let words = words(clause);
        said.extend(
            (0..words.len()).filter(|&at| !rules_out(&words[at.saturating_sub(2)..at])).map(|at| stem(&words[at])),
        );
    }
    let scores: Vec<usize> = names.iter().map(|name| stems(name).intersection(&said).count()).collect();
    let best = scores.iter().copied().max().filter(|best| scores.iter().filter(|score| *score == best).count() == 1);
    if let Some(best) = best.filter(|best| *best > 0) {
        return scores.iter().position(|score| *score == best);
    }
    if !exchange.asked.contains(names.first()?) {
        return None;
    }
    let last = says(&exchange.reply, "last one, the last").then(|| names.len() - 1);
    ORDINALS.iter().take(names.len()).position(|ordinal| says(&exchange.reply, ordinal)).or(last)
}
