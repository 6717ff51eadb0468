//! What the words and signs around a number say that it is.

use std::ops::Range;
use std::sync::LazyLock;

use crate::identifier_key;
use crate::numerals::Numeral;
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Money,
    Cents,
    Percent,
    Quantity,
    /// A number of days, nights and the like.
    Measure,
    Identifier,
    Plain,
}

/// Words that follow a number.
static UNITS: LazyLock<Table<Kind>> =
    LazyLock::new(|| Table::new(&[("currency", Kind::Money), ("percent", Kind::Percent), ("measure", Kind::Measure)]));

/// Words and field names that stand before a number.
static LABELS: LazyLock<Table<Kind>> = LazyLock::new(|| {
    Table::new(&[
        ("cents_label", Kind::Cents),
        ("money_label", Kind::Money),
        ("percent", Kind::Percent),
        ("rate_label", Kind::Percent),
        ("quantity_label", Kind::Quantity),
        ("measure", Kind::Measure),
        ("reference", Kind::Identifier),
    ])
});

const SYMBOLS: [(char, &str); 10] = [
    ('$', "dollar"),
    ('€', "euro"),
    ('£', "pound"),
    ('¥', "yen"),
    ('₹', "rupee"),
    ('₩', "won"),
    ('₺', "lira"),
    ('₽', "rouble"),
    ('₪', "shekel"),
    ('₴', "hryvnia"),
];

/// If the number at `at` is money: where it stands together with its currency, and that currency's name.
pub(crate) fn money(text: &str, at: &Range<usize>) -> Option<(Range<usize>, &'static str)> {
    let before = text[..at.start].trim_end_matches([' ', '\u{a0}', '\u{202f}', '*']);
    let after = text[at.end..].trim_start_matches(",-").trim_start_matches([' ', '\u{a0}', '\u{202f}', '*']);
    let after_start = text.len() - after.len();
    let symbol = |c: char| SYMBOLS.into_iter().find(|&(symbol, _)| symbol == c);
    // In "50 € 1001" and "1001 $50" the currency belongs to the other number.
    let is_free = |lead: &str| before.len() == at.start || !lead.trim_end().ends_with(|c: char| c.is_ascii_digit());

    if let Some((sign, name)) = before.chars().next_back().and_then(symbol) {
        let start = before.len() - sign.len_utf8();
        if is_free(&text[..start]) {
            return Some((start..at.end, name));
        }
    }
    if let Some((sign, name)) = after.chars().next().and_then(symbol)
        && !after[sign.len_utf8()..].starts_with(|c: char| c.is_ascii_digit())
    {
        return Some((at.start..after_start + sign.len_utf8(), name));
    }
    let (code, unit) = (last_word(before), first_word(after));
    let start = before.len() - code.len();
    let glued = |rest: &str| rest.starts_with(char::is_alphanumeric);
    if let Some(name) = currency(code).filter(|_| code.len() <= 3 && is_free(&text[..start]) && !glued(&text[at.end..]))
    {
        return Some((start..at.end, name));
    }
    let name = currency(unit).filter(|_| !text[..at.start].ends_with(char::is_alphabetic))?;
    Some((at.start..after_start + unit.len(), name))
}

/// What a number in the evidence is. `None` for a piece of a date, a time or a code.
pub(super) fn kind(text: &str, numeral: &Numeral) -> Option<Kind> {
    let (before, after) = (&text[..numeral.at.start], &text[numeral.at.end..]);
    if let Some((_, currency)) = money(text, &numeral.at) {
        return Some(if currency == "cent" { Kind::Cents } else { Kind::Money });
    }
    if let Some(unit) = unit(after) {
        return Some(unit);
    }
    if is_fragment(before, after) {
        return None;
    }
    Some(match label(before) {
        Some(kind) if kind != Kind::Identifier || numeral.value.scale() == 0 => kind,
        _ if numeral.value.scale() > 0 => Kind::Money,
        _ => Kind::Plain,
    })
}

/// What the word or sign at the start of `after` makes of the number before it.
pub(super) fn unit(after: &str) -> Option<Kind> {
    let after = after.trim_start_matches([' ', '\u{a0}', '\u{202f}', '-']);
    if after.starts_with('%') || after.starts_with("per cent") || after.starts_with("pour cent") {
        return Some(Kind::Percent);
    }
    UNITS.word(&identifier_key(first_word(after))).map(|(kind, _)| kind)
}

/// What the word or field name at the end of `before` makes of the number after it.
pub(super) fn label(before: &str) -> Option<Kind> {
    let before = before.trim_end_matches([' ', '"', '\\', ':', '=', '[', '*', '.', '-']);
    if before.ends_with('#') {
        return Some(Kind::Identifier);
    }
    let word = last_word(before);
    let last_hump = word.rfind(char::is_uppercase).map_or(word, |at| &word[at..]);
    [word, last_hump].into_iter().find_map(|word| LABELS.word(&identifier_key(word))).map(|(kind, _)| kind)
}

pub(super) fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(char::is_alphabetic).len()..]
}

fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(char::is_alphabetic).len()]
}

fn currency(word: &str) -> Option<&'static str> {
    UNITS.word(&identifier_key(word)).and_then(|(kind, name)| (kind == Kind::Money).then_some(name))
}

fn is_fragment(before: &str, after: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    let in_code = |c: char| c.is_ascii_alphabetic() || c == '_';
    (before.ends_with(in_code) && !before.ends_with("\\n"))
        || (after.starts_with(in_code) && first_word(after) != "x")
        || before.strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
        || before.strip_suffix([':', '/']).is_some_and(|rest| rest.ends_with(digit))
        || after.strip_prefix(['-', ':', '/']).is_some_and(|rest| rest.starts_with(digit))
}
