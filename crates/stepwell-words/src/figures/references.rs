//! Finds reference numbers, and passes over dates, times, measures and counts.

use std::ops::Range;

use super::context::{Kind, label, last_word, unit};
use crate::words::is_invisible;

/// Where the reference numbers of `text` stand, each with its `#`.
pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find(char::is_alphanumeric)?;
            let rest =
                text[start..].trim_start_matches(|c: char| c.is_alphanumeric() || is_joiner(c) || is_invisible(c));
            from = text.len() - rest.len();
            let code = text[start..from].trim_end_matches(is_joiner);
            let (before, end) = (&text[..start], start + code.len());
            if is_reference(code, before, &text[end..]) {
                return Some(before.strip_suffix('#').unwrap_or(before).len()..end);
            }
        }
    })
}

fn is_joiner(c: char) -> bool {
    matches!(c, '-' | '_' | '\u{2011}')
}

fn is_reference(code: &str, before: &str, after: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    let digits = code.matches(digit).count();
    if digits == 0 {
        return false;
    }
    let in_longer_number = before.strip_suffix(['.', ',', ':', '/']).is_some_and(|rest| rest.ends_with(digit))
        || after.strip_prefix(['.', ',', ':', '/']).is_some_and(|rest| rest.starts_with(digit));
    if in_longer_number || is_date_or_range(code) {
        return false;
    }
    let announced = is_announced(before);
    if before.ends_with('#') && code.len() >= 2 {
        return true;
    }
    if !code.contains(char::is_alphabetic) {
        let enough = if announced { 3 } else { 5 };
        return digits >= enough && unit(after).is_none();
    }
    if code.starts_with(digit) {
        // A number with a word on its end is a measure or an ordinal: "30-day", "64GB", "5th", "10h30".
        let tail = code.trim_start_matches(|c: char| digit(c) || is_joiner(c));
        let is_code = tail.contains(digit) && code.len() >= 6 && tail.contains(char::is_uppercase);
        return is_code || (digits >= 5 && !tail.contains(char::is_lowercase)) || (announced && is_capital_code(code));
    }
    let capitals = !code.contains(char::is_lowercase);
    let ends_in_year = code.rsplit_once(is_joiner).is_some_and(|(_, last)| is_year(last));
    (announced && code.len() >= 3)
        || is_capital_code(code)
        || (capitals && digits >= 2 && code.len() >= 4)
        || (digits >= 3 && !ends_in_year)
        || (capitals && code.contains(is_joiner))
}

fn is_capital_code(code: &str) -> bool {
    code.len() >= 6 && !code.contains(char::is_lowercase)
}

/// "reference 482", "your order number is 1001".
fn is_announced(before: &str) -> bool {
    let lead = before.trim_end_matches([' ', ':', '*']);
    let verb = last_word(lead);
    let is_verb = ["is", "was", "ist", "lautet", "est", "es", "è", "é", "är", "er"].contains(&verb);
    label(if is_verb { &lead[..lead.len() - verb.len()] } else { before }) == Some(Kind::Identifier)
}

fn is_date_or_range(code: &str) -> bool {
    let is_number = |part: &str| part.bytes().all(|b| b.is_ascii_digit());
    let is_short = |part: &str| part.len() <= 2 && is_number(part);
    let parts: Vec<&str> = code.split(is_joiner).collect();
    match parts.as_slice() {
        [low, high] => {
            is_number(low) && is_number(high) && high.len() <= 4 && low.len() <= 4 && low.len() + high.len() != 7
        }
        [year, month, day] if is_year(year) => is_short(month) && day.split('T').next().is_some_and(is_short),
        [day, month, year] => is_short(day) && month.len() <= 3 && (is_year(year) || is_short(year)),
        _ => false,
    }
}

fn is_year(part: &str) -> bool {
    part.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}
