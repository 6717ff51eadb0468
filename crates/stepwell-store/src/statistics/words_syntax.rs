//! Text as each database's index wants it. Nothing that a person wrote is taken for syntax.

use std::{collections::BTreeMap, fmt::Write};

use unicode_normalization::UnicodeNormalization;

use crate::sql::Db;

/// PostgreSQL's limits: on a position, on how many of them a word has, and (halved) on a conversation's words.
const LAST_POSITION: usize = 16_383;
const MOST_POSITIONS: usize = 255;
const MOST_BYTES: usize = 500_000;
const LONGEST_WORD: usize = 64;

/// Chinese, Japanese and Thai put no space between words, so each character counts as one.
pub(super) fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' => spaced.extend([' ', c, ' ']),
            '\0' => spaced.push(' '),
            _ => spaced.push(c),
        }
    }
    spaced
}

/// The words as SQLite's index splits them: letters and digits, in lower case and without accents.
fn words(text: &str) -> Vec<String> {
    let plain: String =
        spaced(text).to_lowercase().nfd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).nfc().collect();
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.chars().take(LONGEST_WORD).collect()).collect()
}

/// A `tsvector`, in which the customer's words have the weight A.
pub(super) fn vector(id: &str, customer: &str, said: &str) -> String {
    let weighed = |text, weight| words(text).into_iter().map(move |word| (word, weight));
    let (mut places, mut bytes) = (BTreeMap::<String, Vec<String>>::new(), 0);
    for ((word, weight), position) in weighed(customer, "A").chain(weighed(id, "")).chain(weighed(said, "")).zip(1..) {
        let (size, known) = (word.len() + 8, places.get(&word).map_or(0, Vec::len));
        if known == 0 && bytes + size <= MOST_BYTES || (1..MOST_POSITIONS).contains(&known) && position < LAST_POSITION
        {
            bytes += if known == 0 { size } else { 2 };
            places.entry(word).or_default().push(format!("{}{weight}", position.min(LAST_POSITION)));
        }
    }
    places.iter().fold(String::new(), |mut vector, (word, places)| {
        _ = write!(vector, "'{word}':{} ", places.join(","));
        vector
    })
}

/// A query for all the words of both texts, of which the last may be the start of a word. `None` if a text has no word
/// in it, which nothing matches.
pub(super) fn query(db: &Db, anywhere: Option<&str>, of_customer: Option<&str>) -> Option<String> {
    let query = |text: &str, of_customer| {
        let phrases = Vec::from_iter(text.split_whitespace().filter(|phrase| phrase.contains(char::is_alphanumeric)));
        let write = db.either::<fn(&[&str], bool) -> String>(for_sqlite, for_postgres);
        (!phrases.is_empty()).then(|| write(&phrases, of_customer))
    };
    let queries = anywhere.map(|text| query(text, false)).into_iter().chain(of_customer.map(|text| query(text, true)));
    Some(queries.collect::<Option<Vec<_>>>()?.join(db.either(" AND ", " & ")))
}

fn for_sqlite(phrases: &[&str], of_customer: bool) -> String {
    let quoted = Vec::from_iter(phrases.iter().map(|phrase| format!("\"{}\"", spaced(phrase).replace('"', "\"\""))));
    format!("{}({}*)", if of_customer { "customer : " } else { "" }, quoted.join(" "))
}

fn for_postgres(phrases: &[&str], of_customer: bool) -> String {
    let weight = if of_customer { "A" } else { "ABCD" };
    let phrase =
        |phrase: &&str| Vec::from_iter(words(phrase).iter().map(|word| format!("'{word}':{weight}"))).join(" <-> ");
    let phrases = Vec::from_iter(phrases.iter().map(phrase).filter(|phrase| !phrase.is_empty()));
    if phrases.is_empty() { "'-'".to_owned() } else { phrases.join(" & ") + "*" }
}
