//! Just enough English to read instructions and messages by rule. A list of phrases is written with ", " between them.

use std::collections::BTreeSet;

const COMMON: &str = "a, an, the, and, or, but, if, then, so, of, to, for, in, on, at, by, with, from, as, about, \
    is, are, was, were, be, been, am, has, have, had, do, does, did, will, would, can, could, shall, should, may, \
    i, im, ive, id, ill, me, my, we, our, us, you, your, youre, youve, they, them, their, it, its, this, that, thats, \
    these, those, there, what, which, when, where, who, how, why, whether, please, one, any, some, just, also, \
    customer, customers, caller, callers, user, agent, want, wants, like, get, got, not, no, yes, than, up, out";
const FILLERS: &str = "ok, okay, and, so, but, btw, also, wait, hmm, um, oh, well, hi, hello, hey, sorry, first, \
    actually, thanks, by the way, quick question";
const ASKS_WHAT: &str = "how, what, whats, when, where, wheres, why, who, which";
const ASKS_WHETHER: &str = "do you, do i, does, is there, is it, are you, are there, will i, will it, will you";
const ASKS_WITH_MARK: &str = "is, are, do, did, will, has";
const SUGGESTS: &str = "how about, what about, what a, when i, which is";
pub const YESES: &str = "yes, yeah, yep, yup, yea, ya, sure, ok, okay";
pub const NEGATIONS: &str =
    "no, not, never, dont, doesnt, didnt, cant, cannot, wont, isnt, wasnt, arent, havent, hasnt";

/// In lower case and without apostrophes.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn is_in(word: &str, list: &str) -> bool {
    list.split(", ").any(|listed| listed == word)
}

pub fn says(text: &str, phrases: &str) -> bool {
    let text = format!(" {} ", words(text).join(" "));
    phrases.split(", ").any(|phrase| text.contains(&format!(" {phrase} ")))
}

/// What follows the longest of `phrases` that the text begins with.
pub fn after<'t>(text: &'t str, phrases: &str) -> Option<&'t str> {
    let rest = |phrase: &str| {
        let (head, rest) = text.split_at_checked(phrase.len())?;
        (head.eq_ignore_ascii_case(phrase) && !rest.starts_with(|next: char| next.is_alphanumeric() || next == '\''))
            .then(|| rest.trim_start_matches([' ', ',', ':']))
    };
    phrases.split(", ").filter_map(rest).min_by_key(|rest| rest.len())
}

/// The part that the forms of a word share, as "replac" for "replace" and "replacement".
pub fn stem(word: &str) -> String {
    let mut stem = word;
    for ending in ["s", "ment", "ation", "ing", "ed", "al", "e", "y"] {
        stem = stem.strip_suffix(ending).filter(|rest| rest.len() >= 3).unwrap_or(stem);
    }
    let mut letters: Vec<char> = stem.chars().collect();
    if !word.contains(|letter: char| letter.is_ascii_digit()) {
        letters.dedup();
    }
    letters.into_iter().collect()
}

/// Of the words that carry meaning.
pub fn stems(text: &str) -> BTreeSet<String> {
    words(text).iter().filter(|word| !is_in(word, COMMON)).map(|word| stem(word)).collect()
}

/// Letters left out, added or swapped. A changed letter is no slip: it too often makes another word.
pub fn is_slip_for(typed: &str, word: &str) -> bool {
    let letters = |text: &str| text.chars().collect::<BTreeSet<_>>();
    let allowed = if word.len() >= 9 { 2 } else { usize::from(word.len() >= 6) };
    typed.len().abs_diff(word.len()) <= allowed
        && typed.chars().next() == word.chars().next()
        && letters(typed).is_subset(&letters(word))
        && strsim::osa_distance(typed, word) <= allowed
}

pub fn shared(first: &str, second: &str) -> usize {
    stems(first).intersection(&stems(second)).count()
}

/// `orderNumber` and `order_number` as "order number".
pub fn spelled(name: &str) -> String {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    words(&spaced).join(" ")
}

fn split<'t>(text: &'t str, marks: &str) -> Vec<&'t str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        let end = at + letter.len_utf8();
        if letter == '\n' || (marks.contains(letter) && text[end..].starts_with(char::is_whitespace)) {
            parts.push(text[start..end].trim());
            start = end;
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| part.contains(char::is_alphanumeric));
    parts
}

pub fn sentences(text: &str) -> Vec<&str> {
    split(text, ".!?")
}

pub fn clauses(text: &str) -> Vec<&str> {
    split(text, ".!?,;").into_iter().flat_map(|clause| clause.split(" but ")).collect()
}

pub fn without_fillers(mut clause: &str) -> &str {
    while let Some(rest) = after(clause, FILLERS) {
        clause = rest;
    }
    clause
}

/// It asks for information, unlike "can I have a new one?".
pub fn is_question(clause: &str) -> bool {
    let plain = words(without_fillers(clause)).join(" ");
    let begins = |phrases| after(&plain, phrases).is_some();
    !begins(SUGGESTS)
        && (begins(ASKS_WHAT) || begins(ASKS_WHETHER) || (begins(ASKS_WITH_MARK) && clause.ends_with('?')))
}

/// Whether the words before something take it back, as in "not a" or "instead of the".
pub fn rules_out(before: &[String]) -> bool {
    let near = &before[before.len().saturating_sub(4)..];
    let is_bare_no =
        |at: usize| near[at] == "no" && near.get(at + 1).is_some_and(|next| is_in(next, "i, its, it, a, the"));
    (0..near.len()).any(|at| is_in(&near[at], NEGATIONS) && !is_bare_no(at))
        || says(&near.join(" "), "instead of, rather than")
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// As in "a, b or c".
pub fn listed(items: &[String], joint: &str) -> String {
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {joint} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
