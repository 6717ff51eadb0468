//! Functions on numbers.

use std::cmp::Ordering;

use rust_decimal::Decimal;

use super::Args;
use crate::error::{Outcome, RuleError};
use crate::number;
use crate::val::Val;

pub(super) fn read(args: &Args) -> Outcome<Decimal> {
    match &args.values[0] {
        Val::Text(text) => number::read(text, args.scope.currency()),
        _ => args.number(0),
    }
}

pub(super) fn int<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    match args.values[0] {
        Val::Time(time) => Ok(Val::number(time.as_second())),
        _ => Ok(Val::Number(read(args)?.trunc())),
    }
}

pub(super) fn money<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    Ok(Val::text(crate::money(read(args)?, args.text_or(1, args.scope.currency())?)))
}

pub(super) fn round<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let places = args.count_or(1, 0)?.min(Decimal::MAX_SCALE as usize);
    Ok(Val::Number(number::round(args.number(0)?, places as u32)))
}

pub(super) fn sum<'a>(args: &Args<'_, 'a>) -> Outcome<Val<'a>> {
    let total = args.list(0)?.iter().try_fold(Decimal::ZERO, |total, item| match item {
        Val::Number(number) => total.checked_add(number).ok_or_else(RuleError::out_of_range),
        other => Err(RuleError::new(format!("`sum` adds numbers, and the list holds {}.", other.describe()))),
    });
    total.map(Val::Number)
}

/// The least or greatest of one list, or of several arguments.
pub(super) fn extreme<'a>(args: &Args<'_, 'a>, wanted: Ordering) -> Outcome<Val<'a>> {
    let items = if args.values.len() == 1 { args.list(0)?.iter().collect() } else { args.values.to_vec() };
    let mut items = items.into_iter();
    let first = items.next().ok_or_else(|| args.wrong(0, "at least one item in it"))?;
    items.try_fold(first, |best, item| Ok(if args.operators().order(&item, &best)? == wanted { item } else { best }))
}
