//! The reply check: which amounts and reference numbers in a reply have no source.

mod arithmetic;
mod context;
mod references;

use std::borrow::Cow;

use rust_decimal::Decimal;

use crate::identifier::{Haystack, identifier_key};
use crate::numerals::{Numeral, numerals};
use arithmetic::Operands;
pub(crate) use context::money;
use context::{Kind, kind, unit};

/// The amounts of money and the reference numbers in a reply.
#[derive(Clone, Debug, Default)]
pub struct Figures {
    figures: Vec<Figure>,
    /// Those that the reply states, as in "20% of $80 is $16".
    percentages: Vec<Decimal>,
}

#[derive(Clone, Debug)]
struct Figure {
    start: usize,
    written: String,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    Amount(Numeral),
    /// In the normal form of identifiers.
    Reference(String),
}

impl Figures {
    pub fn of(reply: &str) -> Self {
        let mut figures = Vec::new();
        let (mut amounts, mut percentages) = (Vec::new(), Vec::new());
        for numeral in numerals(reply) {
            if let Some((at, _)) = money(reply, &numeral.at) {
                figures.push(Figure {
                    start: at.start,
                    written: reply[at].to_owned(),
                    value: Value::Amount(numeral.clone()),
                });
                amounts.push(numeral.at);
            } else if unit(&reply[numeral.at.end..]) == Some(Kind::Percent) {
                percentages.push(numeral.value);
            }
        }
        for at in references::find(reply) {
            let next_amount = amounts.get(amounts.partition_point(|amount| amount.end <= at.start));
            if next_amount.is_none_or(|amount| amount.start >= at.end) {
                let written = reply[at.clone()].to_owned();
                figures.push(Figure { start: at.start, value: Value::Reference(identifier_key(&written)), written });
            }
        }
        figures.sort_by_key(|figure| figure.start);
        let mut seen = std::collections::HashSet::new();
        figures.retain(|figure| seen.insert(figure.written.clone()));
        Self { figures, percentages }
    }

    pub fn is_empty(&self) -> bool {
        self.figures.is_empty()
    }

    /// The figures, as written, that neither stand in `evidence` nor follow from it by everyday arithmetic.
    ///
    /// Reading stops once all are backed. Arithmetic draws on a bounded number of operands, so give the most relevant
    /// texts first.
    pub fn unbacked<'a>(&self, mut evidence: impl Iterator<Item = Cow<'a, str>>) -> Vec<String> {
        let mut open: Vec<&Figure> = self.figures.iter().collect();
        let mut operands = Operands::with_percentages(&self.percentages);
        while !open.is_empty()
            && let Some(text) = evidence.next()
        {
            strike_references(&mut open, &text);
            strike_amounts(&mut open, &text, &mut operands);
        }
        open.into_iter().map(|figure| figure.written.clone()).collect()
    }
}

fn strike_references(open: &mut Vec<&Figure>, text: &str) {
    let mut haystack = None;
    open.retain(|figure| match &figure.value {
        Value::Reference(key) => !haystack.get_or_insert_with(|| Haystack::new(text)).has(key),
        Value::Amount(_) => true,
    });
}

fn strike_amounts(open: &mut Vec<&Figure>, text: &str, operands: &mut Operands) {
    if !open.iter().any(|figure| matches!(figure.value, Value::Amount(_))) {
        return;
    }
    let found: Vec<(Numeral, Kind)> =
        numerals(text).filter_map(|numeral| kind(text, &numeral).map(|kind| (numeral, kind))).collect();
    let stated = arithmetic::stated(&found);
    let mut quoted = Vec::new();
    open.retain(|figure| {
        let Value::Amount(amount) = &figure.value else { return true };
        let source = amount.readings().find(|value| stated.contains(value));
        quoted.extend(source);
        source.is_none()
    });
    if operands.add(&found, &quoted) {
        open.retain(|figure| match &figure.value {
            Value::Amount(amount) => !amount.readings().any(|value| operands.give(value)),
            Value::Reference(_) => true,
        });
    }
}
