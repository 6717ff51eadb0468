//! Email addresses, and codes such as order numbers, by their shape.

use crate::english::{clauses, is_in, rules_out, words};

/// After a number, these make it a quantity.
const UNITS: &str = "day, days, week, weeks, month, months, year, years, hour, hours, minutes, times, items, percent, \
    dollars, euros, pounds, bucks, usd, eur, gbp";
const NUMBER_ENDINGS: &str = "st, nd, rd, th, am, pm, kg, cm, mm, ghz, gb, x";
const SHORTEST_CODE: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Code {
    pub text: String,
    /// The words between the last code and this one, which may say what it is.
    pub label: String,
}

impl Code {
    pub fn is_email(&self) -> bool {
        self.text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
    }
}

/// In order, without those that the message takes back, as in "not 123".
pub(crate) fn codes(message: &str) -> Vec<Code> {
    let mut found: Vec<Code> = Vec::new();
    for clause in clauses(message) {
        let mut before: Vec<String> = Vec::new();
        let mut tokens = clause.split_whitespace().peekable();
        while let Some(token) = tokens.next() {
            let mut text = bare(token).to_owned();
            while let Some(next) = tokens.next_if(|next| continues(&text, bare(next))) {
                text = format!("{text} {}", bare(next));
            }
            let code = Code { text, label: before.join(" ") };
            let is_quantity = token.contains(['$', '€', '£', '%'])
                || tokens.peek().is_some_and(|next| is_in(&bare(next).to_lowercase(), UNITS));
            if !code.is_email() && (is_quantity || !is_code(&code.text)) {
                before.extend(words(token));
                continue;
            }
            // Only the word just before counts: in "I can't track 123" the number stands.
            let is_taken_back = before.last().is_some_and(|last| is_in(last, "not, of, than")) && rules_out(&before);
            if !is_taken_back && found.iter().all(|known| known.text != code.text) {
                found.push(code);
            }
            before.clear();
        }
    }
    found
}

/// What passes for a code only as the answer to a question about one: a short number, or a word in capitals.
pub(crate) fn unusual_code(message: &str) -> Option<Code> {
    let tokens: Vec<&str> = message.split_whitespace().map(bare).collect();
    let is_capitals = |token: &str| token.len() >= 5 && token.bytes().all(|byte| byte.is_ascii_uppercase());
    let stands_out = tokens.len() == 1 || message.contains(char::is_lowercase);
    let is_code = |token: &&str| (tokens.len() == 1 && has_digit(token)) || (stands_out && is_capitals(token));
    tokens.iter().copied().find(is_code).map(|text| Code { text: text.to_owned(), label: String::new() })
}

fn bare(token: &str) -> &str {
    let token = token.rsplit(['#', '=']).next().unwrap_or(token);
    let token =
        token.split_once(':').filter(|(label, _)| label.chars().all(char::is_alphabetic)).map_or(token, |it| it.1);
    token.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '+')
}

fn has_digit(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
}

fn is_code(text: &str) -> bool {
    let ending = text.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start_matches('-').to_lowercase();
    let is_measure = is_in(&ending, NUMBER_ENDINGS) || is_in(&ending, UNITS);
    has_digit(text) && text.len() >= SHORTEST_CODE && !text.contains(['.', ',', ':']) && !is_measure
}

/// Short groups belong together, as in "AB1 2CD" or "123 456".
fn continues(text: &str, next: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    let is_digits = |group: &str| (1..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_mixed = |group: &str| {
        group.len() <= 4
            && has_digit(group)
            && group.contains(char::is_alphabetic)
            && group.chars().all(char::is_alphanumeric)
    };
    (is_digits(last) && is_digits(next)) || (is_mixed(last) && is_mixed(next))
}

#[cfg(test)]
mod tests {
    #[test]
    fn codes_are_told_from_quantities_and_from_what_is_taken_back() {
        let cases: [(&str, &[&str]); 7] = [
            ("it's #A-77, bought 120 days ago for $250 on the 21st", &["A-77"]),
            ("5512 not 5521", &["5512"]),
            ("I can't track 5512!", &["5512"]),
            ("ref:9981 (jo.b@mail.example).", &["9981", "jo.b@mail.example"]),
            ("771 204, AB1 2CD", &["771 204", "AB1 2CD"]),
            ("the 30-day rule, at 10:30, for 19.99", &[]),
            ("né 😀 ##", &[]),
        ];
        for (message, expected) in cases {
            let found: Vec<String> = super::codes(message).into_iter().map(|code| code.text).collect();
            assert_eq!(found, expected, "{message}");
        }
    }
}
