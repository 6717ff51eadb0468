//! Arithmetic and comparison. Where CEL would quietly answer false for values that do not go together, these fail.

use std::cmp::Ordering;

use jiff::{Timestamp, tz::TimeZone};
use rust_decimal::Decimal;

use crate::budget::Budget;
use crate::error::{Outcome, RuleError};
use crate::eval::settle;
use crate::number;
use crate::tree::Operator;
use crate::val::Val;

pub(crate) struct Operators<'a> {
    pub zone: &'a TimeZone,
    pub budget: &'a Budget,
}

impl Operators<'_> {
    pub fn apply<'v>(&self, operator: Operator, left: &Val<'v>, right: &Val<'v>) -> Outcome<Val<'v>> {
        Ok(Val::Bool(match operator {
            Operator::Equal => self.equal(left, right)?,
            Operator::NotEqual => !self.equal(left, right)?,
            Operator::Less => self.order(left, right)?.is_lt(),
            Operator::LessOrEqual => self.order(left, right)?.is_le(),
            Operator::Greater => self.order(left, right)?.is_gt(),
            Operator::GreaterOrEqual => self.order(left, right)?.is_ge(),
            Operator::In => self.contains(right, left)?,
            Operator::Add => return self.add(left, right),
            Operator::Subtract => return self.subtract(left, right),
            Operator::Multiply => return scale(left, right, "multiplied by", Decimal::checked_mul),
            Operator::Divide | Operator::Remainder if matches!(right, Val::Number(divisor) if divisor.is_zero()) => {
                return Err(RuleError::new("A number cannot be divided by zero."));
            }
            Operator::Divide => return scale(left, right, "divided by", Decimal::checked_div),
            Operator::Remainder => return scale(left, right, "divided by", Decimal::checked_rem),
        }))
    }

    fn equal(&self, left: &Val, right: &Val) -> Outcome<bool> {
        self.budget.spend_bytes(left.text_length().min(right.text_length()))?;
        match (left, right) {
            (Val::Null, other) | (other, Val::Null) => Ok(matches!(other, Val::Null)),
            (Val::Bool(a), Val::Bool(b)) => Ok(a == b),
            (Val::Text(a), Val::Text(b)) => Ok(**a == **b),
            (Val::List(a), Val::List(b)) if a.len() == b.len() => {
                self.budget.spend(a.len())?;
                settle(false, a.iter().zip(b.iter()).map(|(a, b)| self.equal(&a, &b)))
            }
            (Val::Map(a), Val::Map(b)) if a.len() == b.len() => {
                self.budget.spend(a.len())?;
                settle(false, a.iter().map(|(key, a)| b.get(&key).map_or(Ok(false), |b| self.equal(&a, &b))))
            }
            (Val::List(_) | Val::Map(_), _) | (_, Val::List(_) | Val::Map(_)) => Ok(false),
            _ => self.order(left, right).map(Ordering::is_eq),
        }
    }

    pub fn order(&self, left: &Val, right: &Val) -> Outcome<Ordering> {
        self.budget.spend_bytes(left.text_length() + right.text_length())?;
        if let Some((a, b)) = self.times(left, right) {
            return Ok(a.cmp(&b));
        }
        match (left, right) {
            (Val::Number(a), Val::Number(b)) => Ok(a.cmp(b)),
            (Val::Duration(a), Val::Duration(b)) => Ok(a.cmp(b)),
            (Val::Text(a), Val::Text(b)) => order_texts(a, b),
            _ => Err(mismatch(left, "compared with", right)),
        }
    }

    pub fn contains(&self, whole: &Val, part: &Val) -> Outcome<bool> {
        match (whole, part) {
            (Val::List(items), _) => {
                self.budget.spend(items.len())?;
                settle(true, items.iter().map(|item| self.equal(part, &item)))
            }
            (Val::Map(_), Val::Null) => Ok(false),
            (Val::Map(fields), _) => {
                self.budget.spend_bytes(part.text_length())?;
                Ok(fields.get(&part.as_key()?).is_some())
            }
            _ => Err(RuleError::new(format!(
                "`in` looks in a list or a record, and this is {}. To look in a text, use contains().",
                whole.describe()
            ))),
        }
    }

    fn add<'v>(&self, left: &Val<'v>, right: &Val<'v>) -> Outcome<Val<'v>> {
        self.budget.spend_bytes(left.text_length() + right.text_length())?;
        let mismatch = || mismatch(right, "added to", left);
        let sum = match (left, right) {
            (Val::Number(a), Val::Number(b)) => a.checked_add(*b).map(Val::Number),
            (Val::Text(a), Val::Text(b)) => Some(Val::text([&**a, &**b].concat())),
            (Val::List(a), Val::List(b)) => {
                self.budget.spend(a.len() + b.len())?;
                Some(Val::list(a.iter().chain(b.iter())))
            }
            (Val::Duration(a), Val::Duration(b)) => a.checked_add(*b).map(Val::Duration),
            (time, Val::Duration(duration)) | (Val::Duration(duration), time) => {
                time.as_time(self.zone).ok_or_else(mismatch)?.checked_add(*duration).ok().map(Val::Time)
            }
            _ => return Err(mismatch()),
        };
        sum.ok_or_else(RuleError::out_of_range)
    }

    fn subtract<'v>(&self, left: &Val<'v>, right: &Val<'v>) -> Outcome<Val<'v>> {
        let mismatch = || mismatch(right, "taken from", left);
        let difference = match (left, right) {
            (Val::Number(a), Val::Number(b)) => a.checked_sub(*b).map(Val::Number),
            (Val::Duration(a), Val::Duration(b)) => a.checked_sub(*b).map(Val::Duration),
            (time, Val::Duration(duration)) => {
                time.as_time(self.zone).ok_or_else(mismatch)?.checked_sub(*duration).ok().map(Val::Time)
            }
            _ => {
                let (later, earlier) = self.times(left, right).ok_or_else(mismatch)?;
                Some(Val::Duration(later.duration_since(earlier)))
            }
        };
        difference.ok_or_else(RuleError::out_of_range)
    }

    fn times(&self, left: &Val, right: &Val) -> Option<(Timestamp, Timestamp)> {
        Some((left.as_time(self.zone)?, right.as_time(self.zone)?))
    }
}

fn scale<'v>(left: &Val, right: &Val, verb: &str, work: fn(Decimal, Decimal) -> Option<Decimal>) -> Outcome<Val<'v>> {
    let (Val::Number(a), Val::Number(b)) = (left, right) else { return Err(mismatch(left, verb, right)) };
    work(*a, *b).map(Val::Number).ok_or_else(RuleError::out_of_range)
}

/// As text, "90.00" comes after "400.00". A rule about amounts must not get that answer.
fn order_texts(a: &str, b: &str) -> Outcome<Ordering> {
    let order = a.cmp(b);
    let amount = |text| number::read(text, "USD").ok();
    match amount(a).zip(amount(b)) {
        Some((x, y)) if x.cmp(&y) != order => {
            Err(RuleError::new(format!("\"{a}\" and \"{b}\" are text. To compare them as numbers, use number().")))
        }
        _ => Ok(order),
    }
}

fn mismatch(left: &Val, verb: &str, right: &Val) -> RuleError {
    let either = |test: fn(&Val) -> bool| test(left) || test(right);
    let fix = if either(|value| matches!(value, Val::Null)) {
        " Check first that it is there, with has()."
    } else if either(|value| matches!(value, Val::Time(_) | Val::Duration(_))) {
        " A time looks like \"2027-01-31T09:00:00Z\", and a duration like duration(\"3d\")."
    } else if either(|value| matches!(value, Val::Text(_))) && either(|value| matches!(value, Val::Number(_))) {
        " Convert one of them with number() or string()."
    } else {
        ""
    };
    let mut message = format!("{} cannot be {verb} {}.{fix}", left.describe(), right.describe());
    message[..1].make_ascii_uppercase();
    RuleError::new(message)
}
