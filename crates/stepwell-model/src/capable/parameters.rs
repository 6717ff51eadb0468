//! Arguments and variables: in the prompt, in the schema and in an answer.

use serde_json::{Map, Value};
use stepwell_engine::{Values, VariableOffer};
use stepwell_lang::{Parameter, Parameters, rules::is_too_deep};

use super::menu::distinct;
use super::one_line;
use crate::schema;

/// Such as `(order_id, amount: number, email?: email)`. Plain text needs no type.
pub(super) fn signature(parameters: &Parameters) -> String {
    let words = parameters.iter().map(|(name, parameter)| in_words(name, parameter, parameter.optional));
    format!("({})", words.collect::<Vec<_>>().join(", "))
}

/// Such as `{choice: replacement|refund, email: email}`.
pub(super) fn variables_in_words(variables: &[&VariableOffer]) -> String {
    let words = variables.iter().map(|variable| in_words(&variable.name, &variable.parameter, false));
    format!("{{{}}}", words.collect::<Vec<_>>().join(", "))
}

fn in_words(name: &str, parameter: &Parameter, optional: bool) -> String {
    let mut words = [name, if optional { "?" } else { "" }].concat();
    if let Some(kind) = kind_in_words(parameter) {
        words.extend([": ", &kind]);
    }
    if let Some(description) = parameter.description() {
        words.extend([" (", &one_line(description), ")"]);
    }
    words
}

fn kind_in_words(parameter: &Parameter) -> Option<String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    if !parameter.options().is_empty() {
        return Some(parameter.options().iter().map(plain).collect::<Vec<_>>().join("|"));
    }
    let rules = || parameter.schema().as_object().into_iter().flatten().filter(|(key, _)| *key != "description");
    if rules().all(|(key, _)| key == "type" || key == "format") && parameter.kind() != Some("object") {
        let kind = parameter.schema()["format"].as_str().or(parameter.kind());
        return kind.filter(|kind| *kind != "string").map(String::from);
    }
    let rules: Value = rules().map(|(key, rule)| (key.clone(), rule.clone())).collect::<Map<_, _>>().into();
    Some(if schema::strict(parameter.schema()).is_some() { rules.to_string() } else { format!("JSON text of {rules}") })
}

/// A value that the strict form cannot describe is written as JSON inside a string.
fn shape(parameter: &Parameter) -> Value {
    schema::strict(parameter.schema()).unwrap_or_else(|| schema::of_type("string"))
}

/// The arguments of whichever tool or component is chosen, unless none takes any.
pub(super) fn arguments_schema<'a>(choices: impl Iterator<Item = &'a Parameters>) -> Option<Value> {
    let field = |(name, parameter): (&String, &Parameter)| {
        (name.clone(), if parameter.optional { schema::nullable(shape(parameter)) } else { shape(parameter) })
    };
    let choices = choices.filter(|parameters| !parameters.is_empty());
    let shapes = distinct(choices.map(|parameters| schema::object(parameters.iter().map(field).collect())), Value::eq);
    (!shapes.is_empty()).then(|| schema::any_of(shapes))
}

/// Every variable may be null. Where two steps give one name different types, either is allowed.
pub(super) fn variables_schema(variables: &[&VariableOffer]) -> Value {
    let field = |variable: &&VariableOffer| {
        let namesakes = variables.iter().filter(|other| other.name == variable.name);
        let shapes = distinct(namesakes.map(|other| shape(&other.parameter)), Value::eq);
        (variable.name.clone(), schema::nullable(schema::any_of(shapes)))
    };
    schema::object(variables.iter().map(field).collect())
}

pub(super) fn arguments(given: &Value, parameters: &Parameters) -> Values {
    let argument = |(name, parameter): (&String, &Parameter)| {
        let is_meant_empty = !parameter.optional && given[name] == "";
        let value = if is_meant_empty { Some(given[name].clone()) } else { value(&given[name], parameter) };
        Some((name.clone(), value?))
    };
    parameters.iter().filter_map(argument).collect()
}

/// The values that `given` has for these variables.
pub(super) fn values<'a>(given: &Value, variables: impl IntoIterator<Item = &'a VariableOffer>) -> Values {
    let read =
        |variable: &VariableOffer| Some((variable.name.clone(), value(&given[&variable.name], &variable.parameter)?));
    variables.into_iter().filter_map(read).collect()
}

/// Whether `value` is what the variable holds already.
pub(super) fn is_known(variable: &VariableOffer, value: &Value) -> bool {
    variable.value.as_deref().is_some_and(|known| stepwell_lang::rules::same(known, value))
}

/// The value in the type that the parameter wants. One that fits in no reading stays, for the engine to refuse.
pub(super) fn value(given: &Value, parameter: &Parameter) -> Option<Value> {
    if given.is_null() || given == "" {
        return None;
    }
    let mut value = given.clone();
    schema::drop_placeholders(&mut value, parameter.schema());
    if parameter.check(&value).is_ok() {
        return Some(value);
    }
    let other_reading = match &value {
        Value::String(text) => {
            let is_meant = |option: &&Value| option.as_str().is_some_and(|option| option.eq_ignore_ascii_case(text));
            parameter.options().iter().find(is_meant).cloned().or_else(|| serde_json::from_str(text).ok())
        }
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    };
    Some(other_reading.filter(|other| !is_too_deep(other) && parameter.check(other).is_ok()).unwrap_or(value))
}
