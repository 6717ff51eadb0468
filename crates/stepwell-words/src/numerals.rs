//! Numbers written in digits, in the English and the continental way.

use std::ops::Range;

use rust_decimal::Decimal;

/// The numbers written in digits in `text`, in order and without signs. "1,234.50" and "1.234,50" are the same number;
/// "1,234" is a whole number and "1.234" is not.
pub fn numbers(text: &str) -> Vec<Decimal> {
    numerals(text).map(|numeral| numeral.value).collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Numeral {
    pub at: Range<usize>,
    pub value: Decimal,
    /// The other reading of "1.234", where the point may group thousands.
    pub grouped: Option<Decimal>,
}

impl Numeral {
    pub fn readings(&self) -> impl Iterator<Item = Decimal> + use<> {
        [Some(self.value), self.grouped].into_iter().flatten()
    }
}

pub(crate) fn numerals(text: &str) -> impl Iterator<Item = Numeral> {
    let mut from = 0;
    // Up to here, separators only divide a list, a date or a version.
    let mut list_end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].bytes().position(|b| b.is_ascii_digit())?;
            if start >= list_end {
                let end = start + run_length(&text[start..]);
                let in_json_list = text[..start].ends_with('[');
                if let Some(numeral) = parse(text, start..end).filter(|_| !in_json_list) {
                    from = end;
                    return Some(numeral);
                }
                list_end = end;
            }
            from = start + item_length(&text[start..]);
            if let Some(numeral) = parse(text, start..from) {
                return Some(numeral);
            }
        }
    })
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Digits and the separators between them.
fn run_length(text: &str) -> usize {
    let mut end = digits(text);
    let mut may_group = end <= 3;
    while let Some(separator) = text[end..].chars().next() {
        let after = &text[end + separator.len_utf8()..];
        let group = digits(after);
        let joins = match separator {
            '.' | ',' => group > 0,
            '\'' | '’' | '\u{a0}' | '\u{202f}' | '\u{2009}' => may_group && group == 3,
            ' ' => may_group && group == 3 && ends_like_money(&after[3..]),
            _ => false,
        };
        if !joins {
            break;
        }
        may_group &= !matches!(separator, '.' | ',');
        end += separator.len_utf8() + group;
    }
    end
}

/// A plain space groups thousands only in continental amounts, such as "1 234,50" and "1 234 €".
fn ends_like_money(after: &str) -> bool {
    after.strip_prefix(',').is_some_and(|cents| digits(cents) == 2)
        || [" 000", "€", " €", "\u{a0}€", " EUR", " euro", " kr", " zł"].iter().any(|unit| after.starts_with(unit))
}

/// One item of a list such as "19.99,5.01".
fn item_length(text: &str) -> usize {
    let whole = digits(text);
    match text[whole..].strip_prefix('.').map(digits) {
        Some(fraction @ 1..) if text[whole + 1 + fraction..].strip_prefix('.').is_none_or(|rest| digits(rest) == 0) => {
            whole + 1 + fraction
        }
        _ => whole,
    }
}

fn parse(text: &str, at: Range<usize>) -> Option<Numeral> {
    let written = &text[at.clone()];
    let Some((whole, fraction)) = written.rsplit_once(['.', ',']) else {
        return Some(Numeral { value: grouped(written)?, grouped: None, at });
    };
    let mark = char::from(written.as_bytes()[whole.len()]);
    let mixed = whole.contains(|c: char| !c.is_ascii_digit() && c != mark);
    let as_whole = grouped(written).filter(|_| !mixed);
    if whole.contains(mark) || (mark == ',' && as_whole.is_some()) {
        return Some(Numeral { value: as_whole?, grouped: None, at });
    }
    let value = format!("{}.{fraction}", grouped(whole)?).parse().ok()?;
    Some(Numeral { value, grouped: as_whole, at })
}

/// A whole number whose separators, if it has any, group thousands (or lakhs).
fn grouped(written: &str) -> Option<Decimal> {
    if digits(written) == written.len() {
        return written.parse().ok();
    }
    let groups: Vec<&str> = written.split(|c: char| !c.is_ascii_digit()).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let regular = first.len() <= 3 && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3));
    (regular && !first.starts_with('0')).then(|| groups.concat().parse().ok())?
}
