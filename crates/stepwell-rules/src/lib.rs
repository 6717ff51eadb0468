//! Rules in CEL, and values with `{{ }}` in them.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::{Timestamp, tz::TimeZone};
use rust_decimal::Decimal;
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
    pub fn to_json(&self) -> Value { todo!() }
}

/// What a rule or template looks at.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reads {
    /// Bare names: variables, `results`, `customer` and so on.
    pub names: BTreeSet<String>,
    /// Tools named after `results` or `calls`.
    pub tools: BTreeSet<String>,
    /// `results` or `calls` is used as a whole, so any tool may be read.
    pub any_tool: bool,
}

/// Why a rule cannot be read.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: String,
    pub fix: Option<String>,
    /// Bytes of the text that was parsed.
    pub span: Option<Range<usize>>,
}

/// Why a rule gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RuleError {
    pub message: String,
    /// The cause is a key that is not there.
    pub missing_key: bool,
}

#[derive(Debug, Clone)]
pub struct Rule {}

#[allow(unused_variables)]
impl Rule {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> { todo!() }
    pub fn source(&self) -> &str { todo!() }
    pub fn reads(&self) -> &Reads { todo!() }
    pub fn value(&self, scope: &dyn Scope) -> Result<Value, RuleError> { todo!() }
    /// Anything but true or false is an error.
    pub fn holds(&self, scope: &dyn Scope) -> Result<bool, RuleError> { todo!() }
}

/// A JSON value in whose strings `{{ RULE }}` is filled in.
#[derive(Debug, Clone)]
pub struct Template {}

#[allow(unused_variables)]
impl Template {
    pub fn parse(source: &Value) -> Result<Self, SyntaxError> { todo!() }
    /// A value in which nothing is filled in, whatever it holds.
    pub fn literal(value: Value) -> Self { todo!() }
    pub fn source(&self) -> &Value { todo!() }
    pub fn reads(&self) -> &Reads { todo!() }
    /// A string that is exactly one `{{ }}` keeps the rule's type.
    pub fn value(&self, scope: &dyn Scope) -> Result<Value, RuleError> { todo!() }
    pub fn text(&self, scope: &dyn Scope) -> Result<String, RuleError> { todo!() }
}

/// A JSON number, or text that is nothing but a number, as an exact decimal.
#[allow(unused_variables)]
pub fn decimal(value: &Value) -> Option<Decimal> { todo!() }
/// A whole number becomes a JSON integer.
#[allow(unused_variables)]
pub fn json_number(number: Decimal) -> Value { todo!() }
/// `$1,234.50`
#[allow(unused_variables)]
pub fn money(amount: Decimal, currency: &str) -> String { todo!() }
/// A value as a person reads it: text without quotes, `450` for 450.0, a list with commas.
#[allow(unused_variables)]
pub fn display(value: &Value) -> String { todo!() }
/// Equality in which 450 is 450.0 and the order of keys does not matter.
#[allow(unused_variables)]
pub fn same(a: &Value, b: &Value) -> bool { todo!() }
/// `10m`, `1h 30m`, `3d`, `2 weeks`. A day is 24 hours.
#[allow(unused_variables)]
pub fn duration(text: &str) -> Option<jiff::SignedDuration> { todo!() }
