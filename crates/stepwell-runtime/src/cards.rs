//! Finding card numbers in text.

use std::ops::Range;

const LONGEST: usize = 19;
/// How many bytes before a number can say that it is a card's.
const NEAR: usize = 20;

/// Each card number's place, and what stands in for it.
pub(crate) fn cards(text: &str) -> Vec<(Range<usize>, String)> {
    let (groups, mut cards, mut taken) = (digit_groups(text), Vec::new(), 0);
    for (index, first) in groups.iter().enumerate() {
        if let Some((end, digits)) = card_at(text, &groups[index..]).filter(|_| first.start >= taken)
            && !(end == first.end && begins_a_code(&text[..first.start]))
        {
            cards.push((first.start..end, format!("card ending {}", &digits[digits.len() - 4..])));
            taken = end;
        }
    }
    cards
}

/// Whether an unbroken number after this is the tail of a code, such as `RF4242…` or `order #4242…`.
fn begins_a_code(before: &str) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(NEAR))..];
    before.ends_with(|c: char| c.is_ascii_uppercase() || c == '#') && !names_a_card(near)
}

pub(crate) fn names_a_card(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_short_name = |word: &str| matches!(word.trim_end_matches("number"), "cc" | "mc" | "pan");
    ["card", "credit", "debit", "visa", "amex", "karte", "carte", "tarjeta"].iter().any(|word| text.contains(word))
        || text.split(|c: char| !c.is_alphabetic()).any(is_short_name)
}

fn digit_groups(text: &str) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
        match groups.last_mut() {
            Some(group) if group.end == at => group.end += 1,
            _ => groups.push(at..at + 1),
        }
    }
    groups
}

/// Where the card number that begins with the first group ends, and its digits.
fn card_at(text: &str, groups: &[Range<usize>]) -> Option<(usize, String)> {
    let (mut digits, mut end) = (String::new(), groups.first()?.start);
    for group in groups {
        let gap = &text[end..group.start];
        let is_joined = gap.len() <= 4 && gap.chars().all(|c| c.is_whitespace() || matches!(c, '-' | '.' | '–'));
        if !is_joined || digits.len() + group.len() > LONGEST {
            return None;
        }
        digits += &text[group.clone()];
        end = group.end;
        if is_issued(&digits) && passes_luhn(&digits) {
            return Some((end, digits));
        }
    }
    None
}

/// The first digits and the length fit a card network, which most order and tracking numbers do not.
fn is_issued(digits: &str) -> bool {
    let first: u32 = digits.get(..4).and_then(|first| first.parse().ok()).unwrap_or_default();
    match digits.len() {
        14 => matches!(first, 3000..=3059 | 3600..=3699 | 3800..=3899),
        15 => matches!(first, 3400..=3499 | 3700..=3799),
        16 | LONGEST => matches!(first, 2200..=2720 | 3528..=3589 | 4000..=6999),
        _ => false,
    }
}

fn passes_luhn(digits: &str) -> bool {
    let values = digits.bytes().rev().map(|digit| u32::from(digit - b'0')).enumerate();
    values.map(|(place, value)| if place % 2 == 1 { value * 2 % 10 + value / 5 } else { value }).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    fn mask_cards(text: &str) -> String {
        let mut text = text.to_owned();
        crate::masking::mask_text(&mut text, &Default::default());
        text
    }

    #[test]
    fn cards_are_masked_however_they_are_typed() {
        for (text, masked) in [
            ("It's 4242424242424242.", "It's [card ending 4242]."),
            ("my card #4242424242424242", "my card #[card ending 4242]"),
            ("#4242 4242 4242 4242 VISA4242424242424242", "#[card ending 4242] VISA[card ending 4242]"),
            ("4242 4242 4242 4242 12/29 123", "[card ending 4242] 12/29 123"),
            ("order 1001 5555-5555-5555-4444 é", "order 1001 [card ending 4444] é"),
            ("3782\u{a0}822463\u{a0}10005 or 4242424242424242", "[card ending 0005] or [card ending 4242]"),
        ] {
            assert_eq!(mask_cards(text), masked);
        }
    }

    #[test]
    fn other_numbers_stay() {
        for text in
            ["4242424242424241", "1234567812345670", "#4242424242424242", "RF4242424242424242", "+49 170 1234567", ""]
        {
            assert_eq!(mask_cards(text), text);
        }
    }
}
