//! Which records a call or a result is about.

use std::collections::BTreeSet;

use serde_json::Value;
use stepwell_lang::{Tool, is_identifier_name};
use stepwell_rules::{display, one_or_many, same};
use stepwell_words::{identifier_key, same_identifier};

use crate::{Values, state::Call, turn::any_text};

/// Whether two calls of a tool are about the same records. Without identifiers, whether they are the same call.
pub(super) fn same_records(tool: &Tool, first: &Values, second: &Values) -> bool {
    let keys = |args: &Values| -> BTreeSet<(String, String)> {
        let ids = args.iter().flat_map(|(name, value)| identifiers_of(tool, name, value));
        ids.map(|(name, id)| (name.to_owned(), identifier_key(&id))).collect()
    };
    let (ours, theirs) = (keys(first), keys(second));
    if ours.is_empty() && theirs.is_empty() {
        return same(&first.clone().into(), &second.clone().into());
    }
    // Leaving out an optional identifier, or some items of a list, does not make it another write.
    !ours.is_disjoint(&theirs) && (ours.is_subset(&theirs) || theirs.is_subset(&ours))
}

pub(super) fn identifiers_of<'v>(tool: &Tool, name: &'v str, value: &'v Value) -> Vec<(&'v str, String)> {
    identifiers(name, tool.parameters.get(name).is_some_and(|parameter| parameter.identifier), value)
}

/// The identifiers in a value, each under the name of its own field.
pub(super) fn identifiers<'v>(name: &'v str, is_identifier: bool, value: &'v Value) -> Vec<(&'v str, String)> {
    match value {
        Value::String(_) | Value::Number(_) if is_identifier => vec![(name, display(value))],
        Value::Array(items) => items.iter().flat_map(|item| identifiers(name, is_identifier, item)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| identifiers(key, is_identifier_name(key), field)).collect()
        }
        _ => Vec::new(),
    }
}

/// `order` for `order_id`, `order_ids` and `order_number`.
fn stem(name: &str) -> &str {
    ["_id", "_ids", "_number"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// The call names a record of this kind, and it is another one.
pub(super) fn differs(name: &str, id: &str, call: &Call) -> bool {
    let records = one_or_many(&call.result);
    let fields = || records.iter().chain([&*call.args]).filter_map(Value::as_object).flatten();
    let is_about_it = call.tool.split('_').any(|word| word.trim_end_matches('s') == stem(name));
    let named = |wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
        let values = fields().filter(|(key, _)| wanted(key)).flat_map(|(key, value)| identifiers(key, true, value));
        values.map(|(_, id)| id).collect()
    };
    let mut known = named(&|key| key == name && name != "id");
    if known.is_empty() {
        known = named(&|key| (is_identifier_name(key) && stem(key) == stem(name)) || (key == "id" && is_about_it));
        // An order's number and its id may be two things. Without an id to compare with, nothing is contradicted.
        if name == "id" || records.iter().all(|record| identifiers("", false, record).is_empty()) && !is_about_it {
            return false;
        }
    }
    !known.is_empty() && !known.iter().any(|known| same_identifier(known, id))
}

/// The result lists records of this kind inside it, such as an order's items, and this is none of them.
pub(super) fn is_unlisted(name: &str, id: &str, call: &Call) -> bool {
    let listed = identifiers("", false, &call.result);
    listed.iter().any(|(key, _)| *key != "id" && stem(key) == stem(name)) && !mentions(call, id)
}

pub(super) fn mentions(call: &Call, id: &str) -> bool {
    [&call.args, &call.result].into_iter().any(|value| any_text(value, &|text| same_identifier(text, id)))
}

/// Whether two results of one look-up are different records, and not one record at two times.
pub(crate) fn is_another_record(first: &Value, second: &Value) -> bool {
    let mut own_ids = first.as_object().into_iter().flatten().filter(|(key, _)| is_identifier_name(key));
    own_ids.any(|(key, id)| !id.is_null() && second.get(key).is_some_and(|other| !same(id, other)))
}

/// Whether an outside event names another record than the call does.
pub(crate) fn contradicts(data: &Value, call: &Call) -> bool {
    let fields =
        data.as_object().into_iter().flatten().filter(|(key, _)| is_identifier_name(key) || *key == "reference");
    fields.flat_map(|(key, value)| identifiers(key, true, value)).any(|(name, id)| differs(name, &id, call))
}
