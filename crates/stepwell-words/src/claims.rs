//! Suspects a reply of claiming an action or a handoff. A suspicion only sends the reply to the checker, so it is broad.

use std::sync::LazyLock;

use crate::Language;
use crate::language::likeliest;
use crate::table::{Span, Table, clauses, ends_in_question, sentences};
use crate::words::words;

/// What a reply seems to say has happened or is under way.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    /// This conversation is being handed over now. A promise of later contact is an unnamed action instead.
    pub handoff: bool,
    /// English stems such as "refund", each once. An empty one stands for an action that the reply does not name.
    pub actions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Handoff,
    LaterContact,
    Did,
    Outcome,
    Doing,
    Action,
    Speaker,
    Fact,
    Negation,
    Modal,
    Condition,
    Offer,
    Contrast,
    Article,
    Harmless,
}

const ACTIONS: (&str, Role) = ("action", Role::Action);

static TABLE: LazyLock<Table<Role>> = LazyLock::new(|| {
    Table::new(&[
        ("no_claim", Role::Harmless),
        ("handoff", Role::Handoff),
        ("later_contact", Role::LaterContact),
        ("did", Role::Did),
        ("outcome", Role::Outcome),
        ("doing", Role::Doing),
        ACTIONS,
        ("action_subject", Role::Action),
        ("speaker", Role::Speaker),
        ("fact", Role::Fact),
        ("negation", Role::Negation),
        ("modal", Role::Modal),
        ("offer", Role::Offer),
        ("condition", Role::Condition),
        ("contrast", Role::Contrast),
        ("article", Role::Article),
    ])
});

static TOOL_WORDS: LazyLock<Table<Role>> = LazyLock::new(|| {
    Table::new(&[
        ("no_claim", Role::Harmless),
        ACTIONS,
        ("tool_verb", Role::Action),
        ("did", Role::Did),
        ("doing", Role::Doing),
    ])
});

/// The claims that `reply` seems to make. Questions, offers, conditions and negations make none.
pub fn claims(reply: &str) -> Claims {
    let words = words(reply);
    let mut spans = TABLE.read(&words, likeliest(&words, &[]));
    // A word of another language may raise a suspicion, but never lift one.
    let raises = |role| matches!(role, Some(Role::Did | Role::Handoff | Role::LaterContact));
    for span in spans.iter_mut().filter(|span| span.foreign && !raises(span.role)) {
        span.role = None;
    }
    let mut claims = Claims::default();
    for sentence in sentences(&spans) {
        let mut supposed = sentence.iter().any(|span| span.role == Some(Role::Offer));
        for clause in clauses(sentence) {
            let asked = ends_in_question(clause);
            for part in clause.split_inclusive(|span| span.role == Some(Role::Contrast)) {
                // "I've refunded it so is there anything else?" still claims the refund.
                if !asked || (part[0].role == Some(Role::Speaker) && !ends_in_question(part)) {
                    claims.read(part, supposed);
                }
            }
            supposed |= clause.iter().any(|span| span.role == Some(Role::Condition));
        }
    }
    claims
}

/// Whether a tool with this name and description does what `stem` names. Any tool covers the empty stem.
pub fn names_action(stem: &str, tool_text: &str) -> bool {
    let spaced = split_camel_case(tool_text);
    let words = words(&spaced);
    stem.is_empty()
        || words.iter().any(|word| word.text == stem)
        || TOOL_WORDS.read(&words, Language::English).iter().any(|span| span.value.split(' ').any(|s| s == stem))
}

impl Claims {
    /// `supposed`: the sentence has a condition elsewhere, which holds for all that is not stated as a fact.
    fn read(&mut self, clause: &[Span<'_, Role>], mut supposed: bool) {
        let (mut negated, mut possible) = (false, false);
        let subject = clause.iter().find(|span| span.role == Some(Role::Action)).map_or("", |span| span.value);
        // "We will be in touch if anything changes" promises nothing yet.
        let last_if = clause.iter().rposition(|span| span.role == Some(Role::Condition) && span.value == "open");
        for (index, span) in clause.iter().enumerate() {
            let stated = !(negated || possible || supposed);
            // "the cancelled order" describes; it does not report.
            let describes = span.words.len() == 1
                && index > 0
                && clause[index - 1].role == Some(Role::Article)
                && index + 1 < clause.len();
            // "Cancelling it now" and "I'm now cancelling it", but not "a fee for cancelling".
            let by_speaker =
                index == 0 || clause[..index].iter().rev().take(2).any(|span| span.role == Some(Role::Speaker));
            match span.role {
                Some(Role::Condition) => return,
                Some(Role::Speaker) => (negated, possible, supposed) = (false, false, false),
                Some(Role::Fact) => (possible, supposed) = (false, false),
                Some(Role::Negation) => negated = true,
                Some(Role::Modal) => possible = true,
                Some(Role::Handoff) if stated => self.handoff = true,
                Some(Role::Did) if stated && !describes => self.add(span.value, subject),
                Some(Role::LaterContact) if stated && last_if.is_none_or(|at| at < index) => self.add("", ""),
                Some(Role::Outcome) if stated && !describes && is_outcome(clause, index) => {
                    self.add(span.value, subject)
                }
                None if stated && index > 0 && reports(&clause[index - 1], span) => self.add("", subject),
                Some(Role::Doing) if stated && by_speaker => self.add(span.value, subject),
                _ => {}
            }
        }
    }

    /// A verb that says little by itself, as in "the refund was issued", takes the stem of the clause's subject.
    fn add(&mut self, verb: &str, subject: &str) {
        let stems = match verb {
            "" => subject,
            "send" | "create" if !subject.is_empty() => subject,
            _ => verb,
        };
        let stem = stems.split(' ').next().unwrap_or_default();
        if !self.actions.iter().any(|known| known == stem) {
            self.actions.push(stem.to_owned());
        }
    }
}

/// A word such as "complete" reports after "is now", soon after an action's name, or as the last word about a thing.
fn is_outcome(clause: &[Span<'_, Role>], index: usize) -> bool {
    let before = &clause[..index];
    let has = |role| before.iter().rev().take(6).any(|span| span.role == Some(role));
    has(Role::Action)
        || before.last().is_some_and(|span| matches!(span.value, "state" | "perfect"))
        || (index + 1 == clause.len() && !has(Role::Speaker))
}

/// No list has every verb: "is now" reports with any word after it, and "has been" or "I've" with any participle.
fn reports(opener: &Span<'_, Role>, unknown: &Span<'_, Role>) -> bool {
    let word = &unknown.words[0].text;
    match opener.value {
        "state" => !word.starts_with(char::is_numeric),
        "perfect" => word.ends_with("ed"),
        _ => false,
    }
}

fn split_camel_case(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
}
