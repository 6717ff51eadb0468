//! The everyday arithmetic by which an amount may follow from the evidence.
//!
//! With enough operands every number is the sum of some, so each list has a cap, and a text that does not fit under
//! it lends only the amounts that the reply itself quotes.

use std::collections::HashSet;

use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};

use super::context::Kind;
use crate::numerals::Numeral;

const MAX_AMOUNTS: usize = 48;
const MAX_FACTORS: usize = 12;
/// The most prices of one text, and the most of them in one sum.
const MAX_BASKET: usize = 12;
const MAX_ITEMS: usize = 5;
const MAX_CENTS: i64 = 100_000_000_000;

/// Amounts are in cents, and percentages in hundredths of a percent.
#[derive(Default)]
pub(super) struct Operands {
    amounts: Vec<i64>,
    percentages: Vec<i64>,
    counts: Vec<i64>,
    /// Prices that belong together, of which a few may be added up.
    baskets: Vec<Vec<i64>>,
}

/// Every amount that a text states, as written, rounded to cents, or counted in cents.
pub(super) fn stated(found: &[(Numeral, Kind)]) -> HashSet<Decimal> {
    let mut stated = HashSet::new();
    for (numeral, kind) in found.iter().filter(|(_, kind)| !matches!(kind, Kind::Percent | Kind::Measure)) {
        stated.extend(numeral.readings());
        if numeral.value.scale() > 2 {
            stated.insert(round(numeral.value));
        }
        let may_be_cents = matches!(kind, Kind::Money | Kind::Plain) && numeral.value >= Decimal::ONE_HUNDRED;
        if numeral.value.scale() == 0 && (may_be_cents || *kind == Kind::Cents) {
            stated.insert(numeral.value / Decimal::ONE_HUNDRED);
        }
    }
    stated
}

impl Operands {
    /// Starts from the reply's own percentages, and leaves most of the room to those of the evidence.
    pub fn with_percentages(stated: &[Decimal]) -> Self {
        let shares = stated.iter().copied().filter_map(cents).filter(|&share| share < 10_000);
        Self { percentages: shares.take(MAX_FACTORS / 3).collect(), ..Self::default() }
    }

    /// Takes the numbers of one text, and says whether there is anything new to calculate with.
    pub fn add(&mut self, found: &[(Numeral, Kind)], quoted: &[Decimal]) -> bool {
        let before = self.size();
        let of = |kinds: &[Kind]| -> Vec<i64> {
            let wanted = found.iter().filter(|(_, kind)| kinds.contains(kind));
            wanted
                .filter_map(|(numeral, kind)| Some(cents(numeral.value)? / if *kind == Kind::Cents { 100 } else { 1 }))
                .collect()
        };
        let (prices, quantities) = (of(&[Kind::Money, Kind::Cents]), of(&[Kind::Quantity]));
        let quoted: Vec<i64> = quoted.iter().copied().filter_map(cents).collect();
        let counts = of(&[Kind::Quantity, Kind::Measure, Kind::Plain]).into_iter().filter(|count| count % 100 == 0);

        admit(&mut self.amounts, prices.iter().copied(), MAX_AMOUNTS);
        admit(&mut self.amounts, of(&[Kind::Plain]), MAX_AMOUNTS);
        admit(&mut self.amounts, quoted.iter().copied(), MAX_AMOUNTS + MAX_BASKET);
        admit(&mut self.percentages, of(&[Kind::Percent]).into_iter().flat_map(percentages), MAX_FACTORS);
        admit(&mut self.counts, counts.map(|count| count / 100).filter(|count| (2..100).contains(count)), MAX_FACTORS);

        let lines = prices.iter().zip(&quantities).map(|(price, quantity)| price * (quantity / 100).min(10_000));
        self.add_basket(lines.collect());
        self.add_basket(if prices.len() <= MAX_BASKET { prices } else { quoted });
        self.size() > before
    }

    /// Whether `amount` is a sum, difference, multiple or stated percentage of the operands.
    pub fn give(&self, amount: Decimal) -> bool {
        let Some(goal) = cents(amount) else { return false };
        let from = |(index, &a): (usize, &i64)| {
            self.amounts[..index].iter().any(|&b| a + b == goal || (a - b).abs() == goal)
                || self.counts.iter().any(|count| a * count == goal)
                || self.percentages.iter().any(|&share| is_share(goal, a, share))
        };
        self.amounts.iter().enumerate().any(from)
            || self.baskets.iter().any(|basket| adds_up(goal, basket, MAX_ITEMS) || basket.iter().sum::<i64>() == goal)
    }

    fn add_basket(&mut self, prices: Vec<i64>) {
        if (2..=MAX_BASKET).contains(&prices.len())
            && self.baskets.len() < MAX_FACTORS
            && !self.baskets.contains(&prices)
        {
            self.baskets.push(prices);
        }
    }

    fn size(&self) -> usize {
        self.amounts.len() + self.percentages.len() + self.counts.len() + self.baskets.len()
    }
}

/// Adds all of `values` to `list`, or none if they would take it past `cap`.
fn admit(list: &mut Vec<i64>, values: impl IntoIterator<Item = i64>, cap: usize) {
    let before = list.len();
    for value in values {
        if !list.contains(&value) {
            list.push(value);
            if list.len() > cap {
                return list.truncate(before);
            }
        }
    }
}

/// A rate of 0.15 may mean 15%.
fn percentages(hundredths: i64) -> impl Iterator<Item = i64> {
    [hundredths, hundredths * 100].into_iter().filter(|&share| share < 10_000)
}

/// The share of `whole`, or `whole` without it or with it, rounded either way at half a cent.
fn is_share(goal: i64, whole: i64, share: i64) -> bool {
    [share, 10_000 - share, 10_000 + share].iter().any(|share| (whole * share - goal * 10_000).abs() <= 5_000)
}

fn adds_up(goal: i64, prices: &[i64], items: usize) -> bool {
    let with = |(index, &price): (usize, &i64)| {
        price == goal || (price < goal && adds_up(goal - price, &prices[index + 1..], items - 1))
    };
    items > 0 && prices.iter().enumerate().any(with)
}

fn round(value: Decimal) -> Decimal {
    value.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero)
}

fn cents(value: Decimal) -> Option<i64> {
    round(value).checked_mul(Decimal::ONE_HUNDRED)?.to_i64().filter(|cents| (1..MAX_CENTS).contains(cents))
}
