//! Reads the answer to a confirmation question. `docs/consent.md` gives the rules and how well they do.

mod details;
mod draft;
mod objections;

use std::sync::LazyLock;

use crate::language::likeliest;
use crate::table::{self, Table, clauses, ends_in_question, sentences};
use crate::words::{Gap, words};
use draft::Draft;

/// What code finds in the answer to a confirmation question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    /// Nothing but yes and courtesy. Needs no model.
    PlainYes,
    /// Nothing but no and courtesy. Needs no model.
    PlainNo,
    /// A longer reply with a clear yes and nothing against it. Counts only if the model agrees.
    ClearYes,
    /// Never a yes, whatever the model says. The model may still find a no in it.
    Unclear,
}

/// A reply of more bytes than this is a letter, not an answer.
const MAX_REPLY: usize = 4_000;

/// The sections of the word lists, which `data/README.md` explains.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Yes,
    YesOrIf,
    Approve,
    No,
    Decline,
    Negation,
    Denial,
    Hedge,
    Qualifier,
    IfOrWhether,
    Change,
    Shift,
    Default,
    Courtesy,
    Comment,
    Filler,
    Ask,
    Inversion,
    Request,
    Remark,
    Names,
    Number,
    Date,
    Preposition,
    Common,
}

type Span<'a> = table::Span<'a, Role>;

static TABLE: LazyLock<Table<Role>> = LazyLock::new(|| {
    Table::new(&[
        ("yes_or_if", Role::YesOrIf),
        ("no", Role::No),
        ("decline", Role::Decline),
        ("denial", Role::Denial),
        ("negation", Role::Negation),
        ("if_or_whether", Role::IfOrWhether),
        ("hedge", Role::Hedge),
        ("qualifier", Role::Qualifier),
        ("yes", Role::Yes),
        ("approve", Role::Approve),
        ("change", Role::Change),
        ("shift", Role::Shift),
        ("default", Role::Default),
        ("courtesy", Role::Courtesy),
        ("comment", Role::Comment),
        ("filler", Role::Filler),
        ("request", Role::Request),
        ("ask", Role::Ask),
        ("inversion", Role::Inversion),
        ("remark", Role::Remark),
        ("names", Role::Names),
        ("number", Role::Number),
        ("date", Role::Date),
        ("preposition", Role::Preposition),
        ("article", Role::Common),
        ("common", Role::Common),
    ])
});

/// Reads `reply` as the answer to `draft`: the question as it was asked, and the call's arguments as text.
pub fn read_consent(reply: &str, draft: &str) -> Consent {
    if reply.len() > MAX_REPLY {
        return Consent::Unclear;
    }
    let (reply_words, draft_words) = (words(reply), words(draft));
    let language = likeliest(&reply_words, &draft_words);
    let mut spans = TABLE.read(&reply_words, language);
    settle_roles(&mut spans);

    let asks = spans.iter().any(|span| span.gap == Gap::Question);
    if !asks && only_agrees(&spans) {
        return Consent::PlainYes;
    }
    if !asks && only_refuses(&spans) {
        return Consent::PlainNo;
    }
    if !sentences(&spans).any(has_yes) {
        return Consent::Unclear;
    }
    let draft = Draft::new(draft, &draft_words, language);
    if objections::any(&spans, &draft) || draft.differs_from(reply, &spans) || details::adds_any(&spans, &draft) {
        return Consent::Unclear;
    }
    Consent::ClearYes
}

/// Decides the words whose meaning depends on their language or their neighbours.
fn settle_roles(spans: &mut [Span<'_>]) {
    let (mut opens_clause, mut asking) = (true, false);
    for index in 0..spans.len() {
        let span = &spans[index];
        let ends_clause = span.gap != Gap::None || spans.get(index + 1).is_some_and(is_courtesy);
        let role = match span.role {
            // In mid-clause, "fast" and "dog" are English, not the Swedish and Danish for "though".
            _ if span.foreign && !opens_clause => None,
            // "si" is "if" unless it has its accent or nothing follows it.
            Some(Role::YesOrIf) if ends_clause || !span.words[0].written.is_ascii() => Some(Role::Yes),
            Some(Role::IfOrWhether | Role::Qualifier) if asking => Some(Role::Ask),
            Some(Role::YesOrIf | Role::IfOrWhether | Role::Qualifier) => Some(Role::Hedge),
            // The Portuguese for yes also opens "SIM card".
            Some(Role::Yes) if span.foreign => Some(Role::Approve),
            Some(Role::Denial) if span.foreign => Some(Role::Negation),
            role @ Some(Role::Approve | Role::No | Role::Negation | Role::Hedge | Role::Courtesy) => role,
            _ if span.foreign => None,
            role => role,
        };
        spans[index].role = role;
        let span = &spans[index];
        opens_clause = span.gap != Gap::None || (opens_clause && (agrees(span) || is_padding(span) || refuses(span)));
        asking = span.gap < Gap::Stop && (asking || role == Some(Role::Ask));
    }
}

fn refuses(span: &Span<'_>) -> bool {
    matches!(span.role, Some(Role::No | Role::Decline))
}

/// A yes after a question in the same sentence may hang on its answer: "See if it's free, then go ahead."
fn has_yes(sentence: &[Span<'_>]) -> bool {
    for clause in clauses(sentence) {
        if says_yes(clause) {
            return true;
        }
        if clause.iter().any(|span| span.role == Some(Role::Ask)) {
            break;
        }
    }
    false
}

fn is_courtesy(span: &Span<'_>) -> bool {
    span.role == Some(Role::Courtesy)
}

fn is_padding(span: &Span<'_>) -> bool {
    matches!(span.role, Some(Role::Courtesy | Role::Comment | Role::Filler))
}

fn agrees(span: &Span<'_>) -> bool {
    matches!(span.role, Some(Role::Yes | Role::Approve))
}

fn only_agrees(spans: &[Span<'_>]) -> bool {
    spans.iter().any(agrees) && spans.iter().all(|span| agrees(span) || is_padding(span))
}

fn only_refuses(spans: &[Span<'_>]) -> bool {
    spans.iter().any(|span| span.role == Some(Role::No)) && spans.iter().all(|span| refuses(span) || is_padding(span))
}

/// A yes opens its clause. A word such as "fine" must fill it, up to any side question, or end it.
fn says_yes(clause: &[Span<'_>]) -> bool {
    let length = clause.iter().take_while(|span| agrees(span) || is_padding(span)).count();
    let (opening, rest) = clause.split_at(length);
    let turns_to_asking = rest.len() > 1 && matches!(rest[0].role, Some(Role::Ask | Role::Inversion));
    if ends_in_question(clause) && !(turns_to_asking && rest.len() > 2) {
        return false;
    }
    let outright = opening.iter().any(|span| span.role == Some(Role::Yes));
    outright || (opening.iter().any(agrees) && (rest.is_empty() || turns_to_asking)) || ends_in_approval(clause)
}

/// "Everything you said is right": everyday words, then a linking word and an approval.
fn ends_in_approval(clause: &[Span<'_>]) -> bool {
    let Some(last) = clause.iter().rposition(|span| !is_padding(span)) else { return false };
    let [subject @ .., link, verdict] = &clause[..=last] else { return false };
    let is_everyday = |span: &Span<'_>| is_padding(span) || matches!(span.role, Some(Role::Common | Role::Preposition));
    agrees(verdict)
        && is_everyday(link)
        && (is_padding(link) || verdict.words.len() > 1)
        && subject.iter().all(is_everyday)
}
