//! The values that a running rule works with. All are cheap to clone.

use std::ops::Deref;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use rust_decimal::Decimal;
use serde_json::Value;

use crate::budget::Budget;
use crate::error::{Outcome, RuleError, excerpt};
use crate::{Datum, json_number, number, time};

#[derive(Clone)]
pub(crate) enum Val<'a> {
    Null,
    Bool(bool),
    Number(Decimal),
    /// A JSON number beyond what a decimal holds: it can be passed on, but not worked with.
    Huge(&'a Value),
    Text(Text<'a>),
    Time(Timestamp),
    Duration(SignedDuration),
    List(List<'a>),
    Map(Map<'a>),
}

#[derive(Clone)]
pub(crate) enum Text<'a> {
    Borrowed(&'a str),
    Built(Rc<str>),
}

#[derive(Clone)]
pub(crate) enum List<'a> {
    Json(&'a [Value]),
    Built(Rc<[Val<'a>]>),
}

#[derive(Clone)]
pub(crate) enum Map<'a> {
    Json(&'a serde_json::Map<String, Value>),
    Built(Rc<[(Text<'a>, Val<'a>)]>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Built(text) => text,
        }
    }
}

impl<'a> List<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Json(items) => items.len(),
            Self::Built(items) => items.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<Val<'a>> {
        match self {
            Self::Json(items) => items.get(index).map(Val::from),
            Self::Built(items) => items.get(index).cloned(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Val<'a>> {
        (0..).map_while(|index| self.get(index))
    }
}

impl<'a> Map<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Json(fields) => fields.len(),
            Self::Built(fields) => fields.len(),
        }
    }

    pub fn get(&self, key: &str) -> Option<Val<'a>> {
        match self {
            Self::Json(fields) => fields.get(key).map(Val::from),
            Self::Built(fields) => fields.iter().find(|(name, _)| **name == *key).map(|(_, value)| value.clone()),
        }
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = (Text<'a>, Val<'a>)> + '_> {
        match self {
            Self::Json(fields) => Box::new(fields.iter().map(|(key, value)| (Text::Borrowed(key), value.into()))),
            Self::Built(fields) => Box::new(fields.iter().cloned()),
        }
    }
}

impl<'a> From<&'a Value> for Val<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => number::exact(number).map_or(Self::Huge(value), Self::Number),
            Value::String(text) => Self::Text(Text::Borrowed(text)),
            Value::Array(items) => Self::List(List::Json(items)),
            Value::Object(fields) => Self::Map(Map::Json(fields)),
        }
    }
}

impl<'a> From<Datum<'a>> for Val<'a> {
    fn from(datum: Datum<'a>) -> Self {
        match datum {
            Datum::Json(value) => value.into(),
            Datum::Text(text) => Self::Text(Text::Borrowed(text)),
            Datum::List(items) => Self::list(items.into_iter().map(Self::from)),
            Datum::Map(fields) => Self::Map(Map::Built(
                fields.into_iter().map(|(key, value)| (Text::Borrowed(key), value.into())).collect(),
            )),
        }
    }
}

impl<'a> Val<'a> {
    pub fn text(text: impl Into<Rc<str>>) -> Self {
        Self::Text(Text::Built(text.into()))
    }

    pub fn number(number: impl Into<Decimal>) -> Self {
        Self::Number(number.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List::Built(items.into_iter().collect()))
    }

    /// JSON keys are text, so a number is looked up by its digits.
    pub fn as_key(&self) -> Outcome<Text<'a>> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Number(number) => Ok(Text::Built(number.normalize().to_string().into())),
            Self::Bool(truth) => Ok(Text::Built(truth.to_string().into())),
            _ => Err(RuleError::new(format!("A key must be text, and this is {}.", self.describe()))),
        }
    }

    /// Tools give times as text, so text stands for a time wherever one is needed.
    pub fn as_time(&self, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Time(time) => Some(*time),
            Self::Text(text) => time::timestamp(text, zone),
            _ => None,
        }
    }

    pub fn to_json(&self, budget: &Budget) -> Outcome<Value> {
        budget.spend_bytes(self.text_length())?;
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Number(number) => json_number(*number),
            Self::Huge(value) => (*value).clone(),
            Self::Text(text) => Value::from(&**text),
            Self::Time(time) => time.to_string().into(),
            Self::Duration(duration) => {
                let fraction = Decimal::new(duration.subsec_nanos().into(), 9);
                format!("{}s", (Decimal::from(duration.as_secs()) + fraction).normalize()).into()
            }
            Self::List(items) => items.iter().map(|item| item.to_json(budget)).collect::<Outcome<_>>()?,
            Self::Map(fields) => {
                let fields = fields.iter().map(|(key, value)| {
                    budget.spend_bytes(key.len())?;
                    Ok((key.to_string(), value.to_json(budget)?))
                });
                fields.collect::<Outcome<_>>()?
            }
        })
    }

    /// As a person reads it.
    pub fn display(&self, budget: &Budget) -> Outcome<String> {
        match self {
            Self::Number(number) => Ok(number.normalize().to_string()),
            _ => Ok(crate::display(&self.to_json(budget)?)),
        }
    }

    pub fn text_length(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 0 }
    }

    /// For messages.
    pub fn describe(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Bool(truth) => truth.to_string(),
            Self::Number(number) => format!("the number {}", number.normalize()),
            Self::Huge(_) => "a number too large to work with".into(),
            Self::Text(text) => format!("the text \"{}\"", excerpt(text)),
            Self::Time(_) => "a time".into(),
            Self::Duration(_) => "a duration".into(),
            Self::List(_) => "a list".into(),
            Self::Map(_) => "a record".into(),
        }
    }
}
