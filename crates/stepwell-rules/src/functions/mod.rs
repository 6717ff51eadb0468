//! The functions that rules can call. Each works as `f(a, b)` and as `a.f(b)`.

mod dates;
mod numbers;
mod texts;

use std::ops::RangeInclusive;

use rust_decimal::{Decimal, prelude::ToPrimitive};

use crate::Scope;
use crate::budget::Budget;
use crate::error::{Outcome, RuleError};
use crate::eval::wrong_kind;
use crate::operators::Operators;
use crate::tree::Node;
use crate::val::{List, Val};

type Body = for<'a> fn(&Args<'_, 'a>) -> Outcome<Val<'a>>;

#[derive(Debug)]
pub(crate) struct Function {
    /// An example call, which also gives the name.
    pub usage: &'static str,
    pub arity: RangeInclusive<usize>,
    body: Body,
}

impl Function {
    const fn new(usage: &'static str, arity: RangeInclusive<usize>, body: Body) -> Self {
        Self { usage, arity, body }
    }

    pub fn name(&self) -> &'static str {
        let call = self.usage.split_once('(').map_or(self.usage, |(call, _)| call);
        call.split_once('.').map_or(call, |(_, name)| name)
    }
}

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("size(list)", 1..=1, texts::size),
    Function::new("text.contains(part)", 2..=2, texts::contains),
    Function::new("text.startsWith(part)", 2..=2, |args| Ok(Val::Bool(args.text(0)?.starts_with(args.text(1)?)))),
    Function::new("text.endsWith(part)", 2..=2, |args| Ok(Val::Bool(args.text(0)?.ends_with(args.text(1)?)))),
    Function::new("text.matches(pattern)", 2..=2, texts::matches),
    Function::new("text.lowerAscii()", 1..=1, |args| Ok(Val::text(args.text(0)?.to_ascii_lowercase()))),
    Function::new("text.upperAscii()", 1..=1, |args| Ok(Val::text(args.text(0)?.to_ascii_uppercase()))),
    Function::new("text.trim()", 1..=1, |args| Ok(Val::text(args.text(0)?.trim()))),
    Function::new("text.split(separator)", 2..=2, texts::split),
    Function::new("text.replace(old, new)", 3..=3, texts::replace),
    Function::new("text.substring(start, end)", 2..=3, texts::substring),
    Function::new("join(list, separator)", 1..=2, texts::join),
    Function::new("string(value)", 1..=1, |args| args.values[0].display(args.budget).map(Val::text)),
    Function::new("bool(text)", 1..=1, texts::truth),
    Function::new("number(text)", 1..=1, |args| numbers::read(args).map(Val::Number)),
    Function::new("double(text)", 1..=1, |args| numbers::read(args).map(Val::Number)),
    Function::new("int(number)", 1..=1, numbers::int),
    Function::new("money(amount)", 1..=2, numbers::money),
    Function::new("sum(list)", 1..=1, numbers::sum),
    Function::new("min(a, b)", 1..=usize::MAX, |args| numbers::extreme(args, std::cmp::Ordering::Less)),
    Function::new("max(a, b)", 1..=usize::MAX, |args| numbers::extreme(args, std::cmp::Ordering::Greater)),
    Function::new("abs(number)", 1..=1, |args| Ok(Val::Number(args.number(0)?.abs()))),
    Function::new("round(number, places)", 1..=2, numbers::round),
    Function::new("timestamp(\"2027-01-31T09:00:00Z\")", 1..=1, dates::timestamp),
    Function::new("duration(\"1h 30m\")", 1..=1, dates::duration),
    Function::new("days_since(time)", 1..=1, dates::days_since),
    Function::new("time.getFullYear()", 1..=2, |args| Ok(Val::number(dates::local(args)?.year()))),
    Function::new("time.getMonth()", 1..=2, |args| Ok(Val::number(dates::local(args)?.month() - 1))),
    Function::new("time.getDate()", 1..=2, |args| Ok(Val::number(dates::local(args)?.day()))),
    Function::new("time.getDayOfWeek()", 1..=2, dates::day_of_week),
    Function::new("time.getHours()", 1..=2, |args| dates::clock(args, 3600, |time| time.hour())),
    Function::new("time.getMinutes()", 1..=2, |args| dates::clock(args, 60, |time| time.minute())),
    Function::new("time.getSeconds()", 1..=2, |args| dates::clock(args, 1, |time| time.second())),
];

/// One call. The number of arguments was checked when the rule was read.
pub(crate) struct Args<'c, 'a> {
    pub function: &'static Function,
    pub nodes: &'c [Node],
    pub values: &'c [Val<'a>],
    pub scope: &'c dyn Scope,
    pub budget: &'c Budget,
}

impl<'a> Args<'_, 'a> {
    pub fn call(&self) -> Outcome<Val<'a>> {
        self.budget.spend_bytes(self.values.iter().map(Val::text_length).sum())?;
        (self.function.body)(self)
    }

    fn wrong(&self, index: usize, needed: &str) -> RuleError {
        wrong_kind(&self.nodes[index], &self.values[index], &format!("{needed} for `{}`", self.function.name()))
    }

    fn text(&self, index: usize) -> Outcome<&str> {
        if let Val::Text(text) = &self.values[index] { Ok(text) } else { Err(self.wrong(index, "text")) }
    }

    fn text_or<'s>(&'s self, index: usize, default: &'s str) -> Outcome<&'s str> {
        if index < self.values.len() { self.text(index) } else { Ok(default) }
    }

    fn number(&self, index: usize) -> Outcome<Decimal> {
        if let Val::Number(number) = self.values[index] { Ok(number) } else { Err(self.wrong(index, "a number")) }
    }

    fn count_or(&self, index: usize, default: usize) -> Outcome<usize> {
        if index >= self.values.len() {
            return Ok(default);
        }
        let whole = Some(self.number(index)?).filter(Decimal::is_integer);
        whole.and_then(|whole| whole.to_usize()).ok_or_else(|| self.wrong(index, "a whole number from 0 up"))
    }

    fn list(&self, index: usize) -> Outcome<&List<'a>> {
        let Val::List(items) = &self.values[index] else { return Err(self.wrong(index, "a list")) };
        self.budget.spend(items.len())?;
        Ok(items)
    }

    fn operators(&self) -> Operators<'_> {
        Operators { zone: self.scope.zone(), budget: self.budget }
    }
}
