//! Exact decimals, to and from JSON and text.

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Number, Value};

use crate::currency;
use crate::error::{Outcome, RuleError, excerpt};

/// A JSON number, or text that is nothing but a number, as an exact decimal.
pub fn decimal(value: &Value) -> Option<Decimal> {
    match value {
        Value::Number(number) => exact(number),
        Value::String(text) => plain(text.trim()),
        _ => None,
    }
}

/// A whole number becomes a JSON integer.
pub fn json_number(number: Decimal) -> Value {
    let number = number.normalize();
    match Number::from_i128(number.mantissa()) {
        Some(whole) if number.scale() == 0 => Value::Number(whole),
        // Going through text gives the float that prints as these digits again.
        _ => number.to_string().parse::<f64>().map_or(Value::Null, Value::from),
    }
}

pub(crate) fn exact(number: &Number) -> Option<Decimal> {
    match number.as_i128() {
        Some(whole) => Decimal::try_from_i128_with_scale(whole, 0).ok(),
        None => from_float(number.as_f64()?),
    }
}

/// The decimal that was written, not the binary fraction nearest to it.
pub(crate) fn from_float(float: f64) -> Option<Decimal> {
    float.to_string().parse().ok()
}

pub(crate) fn round(number: Decimal, places: u32) -> Decimal {
    number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero)
}

/// Digits with at most a sign and a decimal point.
fn plain(text: &str) -> Option<Decimal> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_plain = digits.len() <= 64 && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_plain { text.parse().ok() } else { None }
}

/// An amount as people write it: `86.40`, `$1,200.50`, `1.200,50 €`.
pub(crate) fn read(text: &str, project_currency: &str) -> Outcome<Decimal> {
    let unreadable = || RuleError::new(format!("The text \"{}\" is not a number.", excerpt(text)));
    let (negative, currency, digits) = take_apart(text).ok_or_else(unreadable)?;
    let groups_by_comma = currency::uses_decimal_point(currency.unwrap_or(project_currency));
    let point = match digits.rfind(['.', ',']).map(|at| (&digits[..at], &digits[at..=at], &digits[at + 1..])) {
        None => None,
        Some((before, mark, _)) if before.contains(mark) => None,
        Some((before, mark, after)) if after.len() == 3 && can_lead(before) => {
            if !groups_by_comma {
                return Err(RuleError::new(format!(
                    "The text \"{}\" could mean {before}{after} or {before}.{after}. Write it with two decimals.",
                    excerpt(text)
                )));
            }
            (mark == ".").then_some((before, after))
        }
        Some((before, _, after)) => Some((before, after)),
    };
    let (whole, fraction) = point.unwrap_or((digits, "0"));
    let number = ungroup(whole).and_then(|whole| plain(&format!("{whole}.{fraction}"))).ok_or_else(unreadable)?;
    Ok(if negative { -number } else { number })
}

/// The sign, the currency if one is named, and the digits with their separators.
fn take_apart(text: &str) -> Option<(bool, Option<&'static str>, &str)> {
    let start = text.find(|c: char| c.is_ascii_digit() || c == '.')?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (before, digits, after) = (text[..start].trim(), text.get(start..end)?, text[end..].trim());
    let unsigned = before.strip_prefix(['-', '−']).or_else(|| before.strip_suffix(['-', '−']));
    let mut currency = None;
    for mark in [unsigned.unwrap_or(before.trim_start_matches('+')).trim(), after] {
        if !mark.is_empty() {
            currency = Some(currency::named_by(mark)?);
        }
    }
    Some((unsigned.is_some(), currency, digits))
}

/// Whether these digits can stand before a thousands separator.
fn can_lead(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Drops thousands separators, if they stand where they belong. India groups by two after the first three digits.
fn ungroup(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else { return Some(whole.to_owned()) };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let well_placed = (separator.is_whitespace() || ".,'’".contains(separator))
        && can_lead(first)
        && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
        && last.len() == 3;
    well_placed.then(|| groups.concat())
}
