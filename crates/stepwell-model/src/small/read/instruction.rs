//! What an instruction wants said to the customer, as opposed to done behind the scenes.

use stepwell_lang::Project;

use super::alternatives;
use crate::english::{after, capitalised, says, sentences};

const ASKING: &str = "ask, request, collect, obtain, find out, get, take, check whether, check if, check that, \
    check with, gather, inquire, enquire, see if, see whether, establish";
const CONFIRMING: &str = "confirm, double-check, read back, verify";
const TELLING: &str = "tell, explain, say, inform, let, state, give, provide, share, mention, remind, read, summarise, \
    summarize, thank, apologise, apologize, greet, welcome, warn, advise, suggest, recommend, describe, reassure, \
    acknowledge, wish, answer, list, present, quote, assure, notify, convince, persuade, point out, instruct, direct, invite, encourage, \
    empathise, empathize, sympathise, sympathize";
const UNSPOKEN: &str = "use, look, find, call, check, note, record, log, decide, determine, review, calculate, work out, \
    make sure, ensure, continue, go, stay, wait, keep, be, do not, don't, never, only, process, send, create, issue, run, \
    take note, take a note, take care, take ownership, take the payment, take payment, get back, let them vent, let them finish";
const LEADING: &str = "then, and, first, next, finally, now, also, please, politely, briefly, kindly, always, \
    make sure to, be sure to, remember to, try to, you should, you must, gently, clearly, warmly, sincerely, lastly";
/// Other ways to put a command, and the verb that each comes to.
const REWORDED: [(&str, &str); 4] = [
    ("have them, have the customer, have the caller, get them to, get the customer to", "ask them to"),
    ("start by gathering, start by getting, start by collecting", "get"),
    ("make sure they understand, make sure they know, make sure the customer knows, make clear", "explain"),
    ("offer your apologies, offer an apology", "apologise"),
];
const AGREEMENT: &str = "a yes, agreement, consent, confirmation, approval, go ahead";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::small) enum Act {
    Tell,
    Ask,
    Offer,
    /// Asks for a yes.
    Confirm,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::small) struct Part {
    pub act: Act,
    /// Without its full stop.
    pub text: String,
}

#[derive(Debug, Clone, Default)]
pub(in crate::small) struct Instruction {
    pub parts: Vec<Part>,
    /// What to put on the case when the customer cannot give what was asked for.
    pub note_if_not: Option<String>,
}

impl Instruction {
    pub fn read(text: &str, project: &Project) -> Self {
        let mut instruction = Self::default();
        for sentence in sentences(&without_brackets(text).replace('\n', " ")) {
            if after(sentence, "if, when, whenever, where, unless, in case, should, otherwise").is_none() {
                instruction.parts.extend(commands(sentence).into_iter().filter_map(|command| part(command, project)));
            } else if says(sentence, "note") && says(sentence, "cant, cannot, no, not, doesnt, dont, wont") {
                instruction.note_if_not = sentence.split(['"', '“', '”']).nth(1).map(str::to_owned);
            }
        }
        instruction
    }

    pub fn has(&self, act: Act) -> bool {
        self.parts.iter().any(|part| part.act == act)
    }

    pub fn asks(&self) -> bool {
        self.parts.iter().any(|part| part.act != Act::Tell)
    }

    /// The things that it offers a choice between.
    pub fn options(&self) -> Vec<String> {
        self.parts.iter().flat_map(|part| alternatives(&part.text)).collect()
    }

    pub fn only(&self, wanted: impl Fn(Act) -> bool) -> Self {
        Self { parts: self.parts.iter().filter(|part| wanted(part.act)).cloned().collect(), note_if_not: None }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|part| format!("{}.", capitalised(&part.text))).collect::<Vec<_>>().join(" ")
    }
}

/// What is in brackets is a note for the agent.
fn without_brackets(text: &str) -> String {
    let mut parts = text.split(" (");
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |kept, part| kept + part.split_once(')').map_or("", |(_, rest)| rest))
}

fn without_leading(mut text: &str) -> &str {
    while let Some(rest) = after(text, LEADING) {
        text = rest;
    }
    text
}

/// A sentence, cut before each further verb of command.
fn commands(sentence: &str) -> Vec<&str> {
    let is_command =
        |text| [ASKING, CONFIRMING, TELLING, UNSPOKEN, "offer"].iter().any(|verbs| after(text, verbs).is_some());
    let (sentence, mut commands, mut start) = (without_leading(sentence), Vec::new(), 0);
    for (at, _) in sentence.match_indices(' ') {
        let (before, rest) = (&sentence[..at], &sentence[at + 1..]);
        let is_joint = before.ends_with([',', ';']) || after(rest, "and, then").is_some();
        // In "ask them to restart it and check the light", both verbs are the customer's.
        let is_theirs =
            says(&sentence[start.min(at)..at], "them to, customer to, caller to, have them, have the, that, will")
                && !rest.contains(['@', '_'])
                && !says(
                    &rest.split(' ').take(4).collect::<Vec<_>>().join(" "),
                    "ask, offer, them, customer, caller, a yes",
                );
        let is_noun = after(without_leading(rest), "state, record, log, call, issue, list, quote, note")
            .is_some_and(|next| next.len() < 2 || after(next, "number, date, of").is_some());
        if at > start && is_joint && !is_theirs && !is_noun && is_command(without_leading(rest)) {
            commands.push(&sentence[start..at]);
            start = sentence.len() - without_leading(rest).len();
        }
    }
    commands.push(without_leading(&sentence[start..]));
    commands
}

fn part(command: &str, project: &Project) -> Option<Part> {
    let command = without_leading(command).trim_end_matches(['.', ',', ';', ':', '!', ' ']);
    let reworded = REWORDED.iter().find_map(|(ways, verb)| Some(format!("{verb} {}", after(command, ways)?)));
    // In "verify them by asking for their PIN", the means is what is said.
    let reworded = reworded.or_else(|| Some(format!("ask {}", command.split_once(" by asking ")?.1)));
    let command = reworded.as_deref().unwrap_or(command);
    let is_tool = |word: &str| word.starts_with('@') || project.tools.contains_key(word.trim_matches(['.', ',', '`']));
    let unspoken = after(command, UNSPOKEN).map_or(usize::MAX, str::len);
    let begins = |verbs| after(command, verbs).is_some_and(|rest| rest.len() <= unspoken);
    let words: Vec<&str> = command.split(' ').collect();
    // A tool with a name such as `refund` is also a word, and is only taken for a tool after "with" or the like.
    let is_means = |at: usize| at > 0 && after(words[at - 1], "with, using, via, use, call, from, for, in").is_some();
    let tool = (0..words.len()).find(|&at| is_tool(words[at]) && (words[at].contains(['@', '_']) || is_means(at)));
    let text = match tool {
        Some(at) if is_means(at) && begins("ask, tell, explain, offer") => words[..at - 1].join(" "),
        Some(_) => return None,
        None => command.to_owned(),
    };
    let act = if begins("offer") || (begins("let") && says(command, "choose, decide, pick")) {
        Act::Offer
    } else if begins(CONFIRMING) {
        let reports = says(command, "has been, have been, was, were, is done, is complete");
        if reports && !says(command, "with the customer, with them, with the caller") {
            Act::Tell
        } else {
            Act::Confirm
        }
    } else if begins(ASKING) {
        if says(command, AGREEMENT) && !says(command, "number, code") || says(command, "to confirm") {
            Act::Confirm
        } else {
            Act::Ask
        }
    } else if command.ends_with('?') {
        Act::Ask
    } else if begins(TELLING) {
        Act::Tell
    } else {
        return None;
    };
    Some(Part { act, text })
}
