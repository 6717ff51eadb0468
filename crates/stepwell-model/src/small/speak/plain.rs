//! Turning an instruction into words for the customer by rule.

use stepwell_lang::Parameter;

use super::grammar::{OPEN_WORDS, addressed, inverted, is_clause, is_thing};
use crate::english::{after, capitalised, listed, says, spelled};
use crate::small::read::{Act, Part, Slot};

pub(in crate::small) const WHICH_ONE: &str = "Which one do you mean";
const PEOPLE: &str = "the customer, the caller, the user, the client, the member, the guest, customer, them";
const WISHES: &str = "choice, intent, want, wants, option, action, request, preference, resolution, remedy";
const SEEKING: &str =
    "ask, request, collect, obtain, get, take, gather, inquire, enquire, find out, check, see, establish";
const STATING: &str = "tell, explain, say, inform, let, state, mention, remind, warn, advise, reassure, assure, confirm, \
    notify, convince, persuade, point out, instruct, direct, invite, encourage";
const FILES: &str = "photo, photos, picture, pictures, screenshot, copy, scan, video, proof, receipt";

/// What follows the verb and whoever it is aimed at.
fn object<'t>(text: &'t str, verbs: &str) -> Option<&'t str> {
    let rest = after(text, verbs)?;
    let aimed = after(rest, "to, from, with").filter(|rest| after(rest, PEOPLE).is_some());
    let rest = aimed.unwrap_or(rest);
    let rest = after(rest, PEOPLE).filter(|rest| !rest.starts_with(['’', '\''])).unwrap_or(rest);
    let rest = after(rest, "know, politely, kindly, briefly, clearly, warmly, sincerely").unwrap_or(rest);
    let unaimed = |person| {
        rest.strip_suffix(person)?.strip_suffix(" with ").or(rest.strip_suffix(person)?.strip_suffix(" from "))
    };
    Some(PEOPLE.split(", ").find_map(unaimed).unwrap_or(rest))
}

fn question(text: &str) -> Option<String> {
    if text.ends_with('?') {
        return addressed(text).filter(|_| !says(text, "you, your")).or(Some(text.to_owned()));
    }
    let wanted = object(text, SEEKING)?;
    if let Some(quoted) = quotation(wanted) {
        return Some(quoted);
    }
    let wanted = addressed(wanted)?;
    let asked = if let Some(statement) = after(&wanted, "whether or not, whether, if") {
        inverted(statement)?
    } else if let Some(rest) = after(&wanted, "why, when, where, how, what") {
        format!("{} {}", wanted.split(' ').next()?, inverted(rest)?)
    } else if let Some(action) = after(&wanted, "to") {
        format!("could you {action}")
    } else {
        let thing = after(&wanted, "for").unwrap_or(&wanted);
        // "For the date and whether…" is two questions.
        let thing = Some(thing)
            .filter(|thing| is_thing(thing) && !says(thing, "whether, and if, and why, and what, and when, and how"))?;
        format!("could you {} me {thing}", if says(thing, FILES) { "send" } else { "give" })
    };
    Some(format!("{}?", capitalised(&asked)))
}

/// The author's exact words, with the mark that closes them.
fn quotation(text: &str) -> Option<String> {
    let quoted = text.strip_prefix(['"', '“'])?.split(['"', '”']).next()?;
    Some(if quoted.ends_with(['.', '?', '!']) { quoted.to_owned() } else { format!("{quoted}.") })
}

fn courtesy(text: &str) -> Option<String> {
    let reason = |rest: &str| after(rest, "for, that, about").and_then(|_| addressed(rest));
    if let Some(rest) = object(text, "thank") {
        return Some(reason(rest).map_or("Thank you.".to_owned(), |reason| format!("Thank you {reason}.")));
    }
    if let Some(rest) = object(text, "apologise, apologize, say sorry, empathise, empathize, sympathise, sympathize") {
        return Some(format!("I'm sorry {}.", reason(rest).unwrap_or_else(|| "about that".to_owned())));
    }
    if after(text, "acknowledge").is_some() {
        return Some("I understand.".to_owned());
    }
    let greeting = after(text, "greet, welcome, say hello").map(|_| "Hello!");
    greeting.or(after(text, "say goodbye, wish").map(|_| "Have a good day!")).map(str::to_owned)
}

fn statement(text: &str) -> Option<String> {
    if let Some(advice) = object(text, "suggest, recommend").and_then(|rest| after(rest, "that they, they")) {
        return Some(format!("I suggest that you {}.", addressed(advice)?));
    }
    let rest = object(text, STATING)?;
    if let Some(action) = after(rest, "not to") {
        return Some(format!("Please don't {}.", addressed(action)?));
    }
    if let Some(action) = after(rest, "to") {
        return Some(format!("Please {}.", addressed(action)?));
    }
    if let Some(quoted) = quotation(rest) {
        return Some(quoted);
    }
    let told = after(rest, "that").or(is_clause(rest).then_some(rest))?.replace(" and that ", " and ");
    Some(format!("{}.", capitalised(&addressed(&told)?)))
}

/// The part's own meaning as a sentence, if a rule can give it. Some parts rightly give an empty one.
pub(super) fn exactly(part: &Part) -> Option<String> {
    match part.act {
        Act::Tell => courtesy(&part.text).or_else(|| statement(&part.text)),
        Act::Ask => question(&part.text),
        Act::Offer => match object(&part.text, "offer") {
            Some(action) if after(action, "to").is_some() => {
                Some(format!("I can {}.", addressed(after(action, "to")?)?))
            }
            Some(thing) => Some(format!("I can offer you {}.", addressed(thing)?)),
            None if part.text.split(' ').count() <= 6 => Some(String::new()),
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
    // A statement in the author's own words is better than one that is skipped.
    let stated = object(&part.text, STATING).and_then(|rest| after(rest, "that").or(is_clause(rest).then_some(rest)));
    if let Some(stated) = stated.filter(|it| part.act == Act::Tell && !it.contains(['[', '@', '_', '<', '{'])) {
        return Some(format!("{}.", capitalised(stated)));
    }
    let verb = part.text.split(' ').next().unwrap_or_default();
    let topic = object(&part.text, &format!("find out, read back, {verb}")).and_then(addressed);
    match part.act {
        Act::Ask => Some(match topic {
            Some(topic) if after(&topic, OPEN_WORDS).or(after(&topic, "about")).is_some() => {
                format!("Could you tell me {topic}?")
            }
            Some(topic) if after(&topic, "that").is_some() => format!("Could you confirm {topic}?"),
            // After a colon, any list of things reads well.
            Some(topic) => format!("Could you give me the following: {}?", after(&topic, "for").unwrap_or(&topic)),
            None => "Could you tell me more?".to_owned(),
        }),
        Act::Confirm if !has_facts => {
            let is_object =
                |topic: &String| is_thing(topic) || after(topic, OPEN_WORDS).or(after(topic, "that, you")).is_some();
            topic.filter(is_object).map(|topic| format!("Could you confirm {topic}?"))
        }
        Act::Tell if because.is_some() || !has_facts => {
            let reason =
                because.and_then(addressed).map(|reason| format!("{}. ", capitalised(&reason))).unwrap_or_default();
            let is_rule = |topic: &String| {
                says(verb, "explain, mention, state")
                    && after(topic, "the, our").is_some()
                    && !says(topic, "result, details, summary")
            };
            topic
                .filter(is_rule)
                .map(|topic| format!("{reason}Please note {topic}."))
                .or(Some(reason.trim_end().to_owned()))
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

/// What the author says a value is, if that can be said to the customer.
pub(in crate::small) fn described(parameter: &Parameter) -> Option<String> {
    let about = addressed(parameter.description()?.trim_end_matches('.'))?;
    let (first, rest) = about.split_once(' ')?;
    let is_thing = says(first, "a, an, the, your") && !about.contains(['_', '@', '`']);
    is_thing.then(|| format!("I mean {} {rest}.", first.to_lowercase()))
}

pub(in crate::small) fn which_of(names: &[String]) -> String {
    const MOST_NAMED: usize = 8;
    format!("{WHICH_ONE}: {}?", listed(&names[..names.len().min(MOST_NAMED)], "or"))
}
