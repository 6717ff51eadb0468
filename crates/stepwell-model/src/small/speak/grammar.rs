//! Changing who a sentence is addressed to. Each function gives None where it cannot be sure of the result.

use crate::english::{after, is_in, says, words};

pub(super) const OPEN_WORDS: &str = "what, when, where, how, why, which, who, whether, if";
const PERSONS: [&str; 6] = ["customer", "caller", "user", "client", "member", "guest"];
const HELPERS: &str = "would, are, have, can, will, were, could, should";
const FINITE: &str = "is, are, has, have, will, was, were, can, cannot, cant, wont, takes, take, may, must, should";
const PREPOSITIONS: &str = "to, for, with, from, of, on, at, by, in, about";
const DETERMINERS: &str = "the, a, an, their, our, your, any, all, each, every";
/// After these, "you" is the subject of a new clause.
const JOINTS: &str =
    "that, so, and, but, if, when, once, because, before, after, while, until, what, how, why, whether";
const SWAPS: [(&str, &str); 15] = [
    ("they", "you"),
    ("them", "you"),
    ("their", "your"),
    ("theirs", "yours"),
    ("they'd", "you'd"),
    ("they're", "you're"),
    ("they'll", "you'll"),
    ("they've", "you've"),
    ("themselves", "yourself"),
    ("your", "my"),
    ("you'll", "I'll"),
    ("you're", "I'm"),
    ("you've", "I've"),
    ("you'd", "I'd"),
    ("yourself", "myself"),
];
const AGREEING: [(&str, &str); 12] = [
    ("is", "are"),
    ("has", "have"),
    ("was", "were"),
    ("will", "will"),
    ("can", "can"),
    ("would", "would"),
    ("wants", "want"),
    ("needs", "need"),
    ("prefers", "prefer"),
    ("agrees", "agree"),
    ("understands", "understand"),
    ("does", "do"),
];

/// In "refunds are slow because they go by post", "they" is not the customer.
fn has_other_plural(text: &str) -> bool {
    let words = words(text);
    let pronoun = words.iter().rposition(|word| is_in(word, "they, them, theyre, theyll, theyve"));
    let is_plural = |word: &String| {
        word.len() > 3
            && word.ends_with('s')
            && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending))
            && !is_in(word, "days, hours, weeks, months, minutes, takes, does, wants, needs")
    };
    words[..pronoun.unwrap_or_default()].iter().any(is_plural)
}

/// The same words, addressed to the customer.
pub(super) fn addressed(text: &str) -> Option<String> {
    let text = &text.replace("his or her", "their").replace("his/her", "their");
    if has_other_plural(text) || says(text, "he, she, his, her, him") || text.contains(['[', '@', '_', '<', '{']) {
        return None;
    }
    let (text, mut swapped) = (text.replace('’', "'"), Vec::<String>::new());
    for token in text.split_whitespace() {
        let (word, mark) = token.split_at(token.trim_end_matches([',', ';']).len());
        let last = swapped.last().map_or("and", String::as_str);
        let word = match (last, word) {
            (_, "you") if is_in(last, JOINTS) || last.ends_with([',', ';']) => "I",
            (_, "you") if is_in(last, PREPOSITIONS) || is_in(last, "send, give, tell, show, let, email") => "me",
            (_, "you") => return None,
            ("I", "are") => "am",
            ("I", "were") => "was",
            _ => SWAPS.iter().find(|(theirs, _)| *theirs == word).map_or(word, |(_, yours)| yours),
        };
        swapped.push(format!("{word}{mark}"));
    }
    let mut text = format!(" {} ", swapped.join(" "));
    for person in PERSONS {
        text = text.replace(&format!(" the {person}'s "), " your ");
        for (theirs, yours) in AGREEING {
            text = text.replace(&format!(" the {person} {theirs} "), &format!(" you {yours} "));
        }
    }
    let is_left = says(
        &text.replace("customer service", "").replace("customer support", ""),
        "customer, caller, the user, the client, the member, the guest",
    );
    (!is_left && !text.trim().is_empty()).then(|| text.trim().to_owned())
}

/// "you would like tea" as "would you like tea".
pub(super) fn inverted(statement: &str) -> Option<String> {
    // A second clause would have to be turned round too.
    if says(
        statement,
        "and you, or you, and if, or if, whether, and what, and when, and why, and how, and where, and which",
    ) {
        return None;
    }
    if let Some(rest) = after(statement, "you'd") {
        return after(rest, "like, prefer, rather, be").map(|_| format!("would you {rest}"));
    }
    let rest = after(statement, "you")?;
    let (verb, tail) = rest.split_once(' ')?;
    let is_perfect =
        tail.split(' ').next().is_some_and(|next| next.ends_with("ed") || is_in(next, "already, been, ever"));
    if is_in(verb, "want, need, prefer, wish, agree, accept, know, understand")
        || after(rest, "have a, have an, have any, have the, have your, still have the, still want, still need")
            .is_some()
    {
        return Some(format!("do you {rest}"));
    }
    (is_in(verb, HELPERS) && (verb != "have" || is_perfect)).then(|| format!("{verb} you {tail}"))
}

/// It can stand as a sentence, unlike "the date it will arrive".
pub(super) fn is_clause(text: &str) -> bool {
    if after(text, "they, they'll, they're, they've, you, you'll, you're, we, we'll, we're, it, it's, there").is_some()
    {
        return true;
    }
    let words = words(text);
    let Some(verb) = words.iter().position(|word| is_in(word, FINITE)).filter(|verb| *verb > 0) else { return false };
    let begins_another = |at: usize| {
        is_in(&words[at], OPEN_WORDS)
            || is_in(&words[at], "that, they, you, we, it, about")
            || (at > 0 && is_in(&words[at], DETERMINERS) && !is_in(&words[at - 1], PREPOSITIONS))
    };
    !(0..verb).any(begins_another) && !is_in(&words[0], PREPOSITIONS)
}

/// It names a thing, unlike "nicely" or "back to them".
pub(super) fn is_thing(text: &str) -> bool {
    after(text, "the, a, an, your, our, any, one, two, some").is_some()
}
