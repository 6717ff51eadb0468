//! What the caller hands to a rule.

use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;

/// What a rule can see.
pub trait Scope {
    /// The value of a bare name. `now` is not asked for here.
    fn get(&self, name: &str) -> Option<Datum<'_>>;
    fn now(&self) -> Timestamp;
    fn zone(&self) -> &TimeZone;
    /// An ISO 4217 code.
    fn currency(&self) -> &str;
}

/// JSON put together from borrowed parts, so that a rule never copies a large result.
#[derive(Debug, Clone)]
pub enum Datum<'a> {
    Json(&'a Value),
    Text(&'a str),
    List(Vec<Datum<'a>>),
    Map(Vec<(&'a str, Datum<'a>)>),
}

impl Datum<'_> {
    pub fn to_json(&self) -> Value {
        match self {
            Self::Json(value) => (*value).clone(),
            Self::Text(text) => Value::from(*text),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (*key, value.to_json())).collect(),
        }
    }
}
