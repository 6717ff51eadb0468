//! What the customer was asked to confirm, and whether a reply names other numbers, dates or amounts.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::{Role, Span, TABLE};
use crate::Language;
use crate::figures::money;
use crate::identifier::{Haystack, identifier_key};
use crate::numerals::{Numeral, numerals};
use crate::words::{Gap, Word};

pub(super) struct Draft<'a> {
    text: &'a str,
    haystack: Haystack,
    words: HashSet<&'a str>,
    stems: HashSet<&'a str>,
    numbers: HashSet<Decimal>,
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a str, words: &'a [Word<'a>], language: Language) -> Self {
        let spans = TABLE.read(words, language);
        let spelled = spans.iter().filter(|span| span.role == Some(Role::Number) && !span.foreign);
        let in_digits = numerals(text).flat_map(|numeral| numeral.readings());
        Self {
            text,
            haystack: Haystack::new(text),
            words: words.iter().map(|word| &*word.text).collect(),
            stems: words.iter().map(|word| stem(&word.text)).collect(),
            numbers: in_digits.chain(spelled.filter_map(|span| span.value.parse().ok())).collect(),
        }
    }

    /// Whether the draft has this word, in any inflection.
    pub fn mentions(&self, word: &Word<'_>) -> bool {
        self.stems.contains(stem(&word.text))
    }

    /// Whether `spans` begin with three words, the second a content word, that stand together in the draft.
    pub fn quotes(&self, spans: &[Span<'_>]) -> bool {
        let [first, second, third, ..] = spans else { return false };
        let quoted = [first, second, third].into_iter().flat_map(|span| span.words);
        let unbroken = first.gap == Gap::None && second.gap == Gap::None;
        unbroken && second.role.is_none() && self.haystack.has(&quoted.map(|word| &*word.text).collect::<String>())
    }

    pub fn differs_from(&self, reply: &str, spans: &[Span<'_>]) -> bool {
        !spans.iter().all(|span| self.covers(span)) || self.has_other_amount_than(reply)
    }

    fn covers(&self, span: &Span<'_>) -> bool {
        let word = &span.words[0];
        match span.role {
            Some(Role::Number) => span.value.parse().is_ok_and(|number| self.numbers.contains(&number)),
            Some(Role::Date) => span.words.iter().all(|word| self.words.contains(&*word.text)),
            Some(Role::Change) => self.mentions(word),
            None if word.text.contains(char::is_numeric) => self.has_figure(&word.text),
            _ => true,
        }
    }

    /// Numbers compare by value, so that 50 is 50.00 and the 5th is 5; codes compare as identifiers.
    fn has_figure(&self, figure: &str) -> bool {
        let mut numerals = numerals(figure);
        match (numerals.next(), numerals.next()) {
            (Some(numeral), None) if numeral.at.start == 0 && is_ordinal_ending(&figure[numeral.at.end..]) => {
                numeral.readings().any(|value| self.numbers.contains(&value))
            }
            _ => self.haystack.has(&identifier_key(figure)),
        }
    }

    /// "$1001" is not the draft's amount just because 1001 is its order number, and neither is €50 its $50.
    fn has_other_amount_than(&self, reply: &str) -> bool {
        let mut named = amounts(reply).peekable();
        if named.peek().is_none() {
            return false;
        }
        let drafted: Vec<_> = amounts(self.text).collect();
        let is_drafted = |(amount, currency): (Numeral, &str)| {
            let same = |other: &Numeral| other.readings().any(|value| amount.readings().any(|named| named == value));
            drafted.iter().any(|(other, in_currency)| *in_currency == currency && same(other))
        };
        !drafted.is_empty() && !named.all(is_drafted)
    }
}

fn amounts(text: &str) -> impl Iterator<Item = (Numeral, &'static str)> {
    numerals(text).filter_map(|numeral| money(text, &numeral.at).map(|(_, currency)| (numeral, currency)))
}

fn is_ordinal_ending(ending: &str) -> bool {
    ["", "st", "nd", "rd", "th", "er", "e", "o"].contains(&ending)
}

/// Four letters tell most words apart and survive most endings, in all of the languages.
fn stem(word: &str) -> &str {
    let word = word.strip_suffix('s').unwrap_or(word);
    word.char_indices().nth(4).map_or(word, |(end, _)| &word[..end])
}
