//! Turning an instruction into words for the customer by rule.

use crate::small::english::{after, capitalised, listed, says, spelled};
use crate::small::read::{Act, Part, Slot};

pub(in crate::small) const WHICH_ONE: &str = "Which one do you mean";
const PEOPLE: &str = "the customer, the caller, the user, the client, them";
const HELPERS: &str = "would, are, have, can, will, were, could";
const WISHES: &str = "choice, intent, want, wants, option, action, request, preference, resolution, remedy";
const OPEN_WORDS: &str = "what, when, where, how, why, which, who, whether, if, about";

/// The same words, addressed to the customer. None if a verb would have to change with them.
fn addressed(text: &str) -> Option<String> {
    let text = text.replace('’', "'");
    let swap = |word: &str| {
        let end = word.trim_end_matches([',', ';']).len();
        let swapped = match &word[..end] {
            "they" | "them" => "you",
            "their" => "your",
            "theirs" => "yours",
            "they'd" => "you'd",
            "they're" => "you're",
            "they'll" => "you'll",
            "they've" => "you've",
            "themselves" => "yourself",
            "you" => "I",
            "your" => "my",
            other => other,
        };
        format!("{swapped}{}", &word[end..])
    };
    let mut text = format!(" {} ", text.split_whitespace().map(swap).collect::<Vec<_>>().join(" "));
    for person in ["customer", "caller", "user", "client"] {
        text = text.replace(&format!(" the {person}'s "), " your ");
        for (theirs, yours) in
            [("is", "are"), ("has", "have"), ("was", "were"), ("will", "will"), ("can", "can"), ("would", "would")]
        {
            text = text.replace(&format!(" the {person} {theirs} "), &format!(" you {yours} "));
        }
    }
    let text = text.trim().to_owned();
    (!says(&text, "customer, caller, user, client, i are") && !text.is_empty()).then_some(text)
}

/// What follows the verb and whoever it is aimed at.
fn object<'t>(text: &'t str, verbs: &str) -> Option<&'t str> {
    let rest = after(text, verbs)?;
    let rest = after(rest, "to, from").filter(|rest| after(rest, PEOPLE).is_some()).unwrap_or(rest);
    let rest = after(rest, PEOPLE).unwrap_or(rest);
    Some(after(rest, "know").unwrap_or(rest))
}

/// "you would like tea" as "would you like tea".
fn inverted(statement: &str) -> Option<String> {
    if let Some(rest) = after(statement, "you'd") {
        return Some(format!("would you {rest}"));
    }
    let rest = after(statement, "you")?;
    let (verb, tail) = rest.split_once(' ').unwrap_or((rest, ""));
    if says(verb, "want, need, prefer, wish, agree, accept, know, still")
        || (verb == "have" && after(tail, "a, an, any, the").is_some())
    {
        return Some(format!("do you {rest}"));
    }
    says(verb, HELPERS).then(|| format!("{verb} you {tail}"))
}

fn question(text: &str) -> Option<String> {
    if text.ends_with('?') {
        return addressed(text).filter(|_| !says(text, "you, your")).or(Some(text.to_owned()));
    }
    let wanted = addressed(object(text, "ask, request, collect, obtain, get, take")?)?;
    let asked = if let Some(statement) = after(&wanted, "whether, if") {
        inverted(statement)?
    } else if let Some(rest) = after(&wanted, "why, when, where, how, what") {
        format!("{} {}", wanted.split(' ').next()?, inverted(rest)?)
    } else if let Some(action) = after(&wanted, "to") {
        format!("could you {action}")
    } else {
        let thing = after(&wanted, "for").or(after(&wanted, "your, the, a, an").map(|_| wanted.as_str()))?;
        let verb = if says(thing, "photo, photos, picture, screenshot, copy, scan, video") { "send" } else { "give" };
        format!("could you {verb} me {thing}")
    };
    Some(format!("{}?", capitalised(&asked)))
}

fn statement(text: &str) -> Option<String> {
    if let Some(rest) = object(text, "thank") {
        return Some(format!("Thank you {}", addressed(rest).unwrap_or_default()).trim_end().to_owned() + ".");
    }
    if let Some(rest) = object(text, "apologise, apologize, say sorry") {
        return Some(format!("I'm sorry {}.", addressed(rest).unwrap_or_else(|| "about that".to_owned())));
    }
    if after(text, "greet, welcome, say hello").is_some() {
        return Some("Hello!".to_owned());
    }
    if after(text, "say goodbye, wish").is_some() {
        return Some("Have a good day!".to_owned());
    }
    let rest =
        object(text, "tell, explain, say, inform, let, state, mention, remind, warn, advise, reassure, confirm")?;
    if let Some(action) = after(rest, "to") {
        return Some(format!("Please {}.", addressed(action)?));
    }
    if let Some(quoted) = rest.strip_prefix(['"', '“']) {
        return Some(quoted.trim_end_matches(['"', '”']).to_owned());
    }
    let is_clause =
        says(rest, "is, are, has, have, will, was, can, cannot, takes") && after(rest, OPEN_WORDS).is_none();
    let told = after(rest, "that").or((is_clause && !says(rest, OPEN_WORDS)).then_some(rest))?;
    Some(format!("{}.", capitalised(&addressed(told)?)))
}

/// The part's own meaning as a sentence, if a rule can give it. Some parts rightly give an empty one.
pub(super) fn exactly(part: &Part) -> Option<String> {
    match part.act {
        Act::Tell => statement(&part.text),
        Act::Ask => question(&part.text),
        Act::Offer => match object(&part.text, "offer") {
            Some(action) if after(action, "to").is_some() => {
                Some(format!("I can {}.", addressed(after(action, "to")?)?))
            }
            Some(thing) => Some(format!("I can offer you {}.", addressed(thing)?)),
            None if part.text.split(' ').count() <= 4 => Some(String::new()),
            None => None,
        },
        Act::Confirm if after(&part.text, "get, obtain").is_some() => Some("Is that all right with you?".to_owned()),
        Act::Confirm => question(&part.text).filter(|_| !says(&part.text, "details, amount")),
    }
}

/// Something true and to the point, for when the model's wording cannot be used. `report` is used at most once.
pub(super) fn roughly(
    part: &Part,
    because: Option<&str>,
    has_facts: bool,
    report: &mut Option<String>,
) -> Option<String> {
    let topic = part.text.split_once(' ').map_or("", |(_, topic)| topic);
    let topic = after(topic, "out, back").unwrap_or(topic);
    let topic = after(topic, PEOPLE).unwrap_or(topic);
    let topic = PEOPLE.split(", ").fold(topic, |topic, person| topic.trim_end_matches(&format!(" with {person}")));
    let topic = addressed(topic);
    match part.act {
        Act::Ask => {
            Some(topic.map_or("Could you tell me more?".to_owned(), |topic| format!("Could you tell me {topic}?")))
        }
        Act::Confirm if !has_facts => topic.map(|topic| format!("Could you confirm {topic}?")),
        Act::Tell if because.is_some() || !has_facts => {
            let reason =
                because.and_then(addressed).map(|reason| format!("{}. ", capitalised(&reason))).unwrap_or_default();
            let topic =
                topic.filter(|topic| after(topic, "the, our").is_some() && !says(topic, "result, details, summary"));
            topic.map(|topic| format!("{reason}Please note {topic}.")).or(Some(reason.trim_end().to_owned()))
        }
        _ => report.take(),
    }
}

/// A question for values that no instruction asks for in words.
pub(in crate::small) fn asking_for(slots: &[Slot]) -> String {
    match slots.first() {
        Some(slot) if !slot.options().is_empty() => {
            let options: Vec<String> = slot.options().iter().map(|option| spelled(option)).collect();
            match (says(&slot.label(), WISHES), listed(&options, "or")) {
                (true, options) => format!("Which would you like: {options}?"),
                (false, options) => format!("What is the {}: {options}?", slot.label()),
            }
        }
        Some(slot) if slot.parameter.kind() == Some("boolean") => {
            let about = slot.parameter.description().and_then(addressed).unwrap_or_else(|| slot.label());
            format!("Yes or no: {}?", about.trim_end_matches(['.', '?']))
        }
        _ => {
            let plain = slots.iter().filter(|slot| slot.options().is_empty());
            let joint = if slots.iter().all(|slot| slot.parameter.optional) { "or" } else { "and" };
            let is_personal = slots.iter().all(|slot| slot.is_code() || says(&slot.label(), "name, address, birth"));
            let labels: Vec<String> = plain.map(|slot| slot.label().replace(" last4", "'s last four digits")).collect();
            let labels = listed(&labels, joint);
            format!("Could you give me {} {labels}?", if is_personal { "your" } else { "the" })
        }
    }
}

pub(in crate::small) fn which_of(names: &[String]) -> String {
    const MOST_NAMED: usize = 8;
    format!("{WHICH_ONE}: {}?", listed(&names[..names.len().min(MOST_NAMED)], "or"))
}
