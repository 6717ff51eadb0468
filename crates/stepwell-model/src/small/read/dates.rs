//! A day in the customer's words.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::english::{says, words};

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NEAR_DAYS: [(&str, i8); 3] = [("yesterday", -1), ("today", 0), ("tomorrow", 1)];

/// Without `today`, as for a birthday, the year must be given. "3/4" is left unread: countries differ on it.
pub(super) fn date(text: &str, today: Option<Date>) -> Option<Date> {
    let mut tokens = text.split_whitespace().map(|token| token.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let written = tokens.find_map(|token| token.parse().ok().filter(|_| token.contains('-')));
    // "The 4th of March" as "4", "mar".
    let short = |word: String| match word.starts_with(|first: char| first.is_ascii_digit()) {
        true => word.trim_end_matches(char::is_alphabetic).to_owned(),
        false => word.chars().take(3).collect(),
    };
    let spoken: Vec<String> = words(text).into_iter().filter(|word| word != "of").map(short).collect();
    let in_full = spoken.windows(3).filter(|three| three[2].len() == 4).find_map(|three| read(&three.join(" ")));
    written.or(in_full).or_else(|| near(text, &spoken, today?))
}

fn read(day: &str) -> Option<Date> {
    ["%d %b %Y", "%b %d %Y"].iter().find_map(|form| Date::strptime(form, day).ok())
}

fn near(text: &str, spoken: &[String], today: Date) -> Option<Date> {
    let in_year = |year: i16| spoken.windows(2).find_map(|two| read(&format!("{} {year}", two.join(" "))));
    let years = (today.year() - 1..=today.year() + 1).filter_map(in_year);
    let weekday = WEEKDAYS.iter().zip(0..).find(|(name, _)| says(text, name)).map(|(_, day)| {
        let ahead = (day - today.weekday().to_monday_zero_offset()).rem_euclid(7);
        if says(text, "last") { ahead - 7 } else { (ahead + 6) % 7 + 1 }
    });
    let offset = NEAR_DAYS.iter().find(|(name, _)| says(text, name)).map(|(_, days)| *days).or(weekday);
    years.min_by_key(|date| date.duration_since(today).abs()).or_else(|| today.checked_add(offset?.days()).ok())
}

#[cfg(test)]
mod tests {
    #[test]
    fn days_are_read_from_a_wednesday() {
        let cases = [
            ("on 2031-02-03.", Some("2031-02-03")),
            ("the 4th of March, 1988", Some("1988-03-04")),
            ("January 9", Some("2031-01-09")),
            ("tomorrow", Some("2030-12-19")),
            ("Wednesday", Some("2030-12-25")),
            ("last Monday", Some("2030-12-16")),
            ("3/4", None),
        ];
        for (text, expected) in cases {
            let date = super::date(text, Some(jiff::civil::date(2030, 12, 18)));
            assert_eq!(date.map(|date| date.to_string()).as_deref(), expected, "{text}");
        }
    }
}
