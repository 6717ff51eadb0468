//! Reads the answer to a confirmation question. `docs/consent.md` gives the rules and how well they do.

mod details;
mod draft;

use std::sync::LazyLock;

use crate::language::likeliest;
use crate::table::{self, Table, clauses, ends_in_question};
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
    Hedge,
    Change,
    Courtesy,
    Filler,
    Ask,
    Inversion,
    Request,
    Remark,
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
        ("negation", Role::Hedge),
        ("hedge", Role::Hedge),
        ("yes", Role::Yes),
        ("approve", Role::Approve),
        ("change", Role::Change),
        ("courtesy", Role::Courtesy),
        ("filler", Role::Filler),
        ("request", Role::Request),
        ("ask", Role::Ask),
        ("inversion", Role::Inversion),
        ("remark", Role::Remark),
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
    let objects = spans.iter().any(|span| matches!(span.role, Some(Role::No | Role::Decline | Role::Hedge)));
    if objects || !clauses(&spans).any(says_yes) {
        return Consent::Unclear;
    }
    let draft = Draft::new(draft, &draft_words, language);
    if draft.differs_from(reply, &spans) || details::adds_any(&spans, &draft) {
        Consent::Unclear
    } else {
        Consent::ClearYes
    }
}

/// Decides the words whose meaning depends on their language or their neighbours.
fn settle_roles(spans: &mut [Span<'_>]) {
    for index in 0..spans.len() {
        let span = &spans[index];
        let ends_clause = span.gap != Gap::None || spans.get(index + 1).is_some_and(is_courtesy);
        spans[index].role = match span.role {
            // "si" is "if" unless it has its accent or nothing follows it.
            Some(Role::YesOrIf) if ends_clause || !span.words[0].written.is_ascii() => Some(Role::Yes),
            Some(Role::YesOrIf) => Some(Role::Hedge),
            // The Portuguese for yes also opens "SIM card".
            Some(Role::Yes) if span.foreign => Some(Role::Approve),
            role @ Some(Role::Approve | Role::No | Role::Hedge | Role::Courtesy) => role,
            _ if span.foreign => None,
            role => role,
        };
    }
}

fn is_courtesy(span: &Span<'_>) -> bool {
    span.role == Some(Role::Courtesy)
}

fn is_padding(span: &Span<'_>) -> bool {
    matches!(span.role, Some(Role::Courtesy | Role::Filler))
}

fn agrees(span: &Span<'_>) -> bool {
    matches!(span.role, Some(Role::Yes | Role::Approve))
}

fn only_agrees(spans: &[Span<'_>]) -> bool {
    spans.iter().any(agrees) && spans.iter().all(|span| agrees(span) || is_padding(span))
}

fn only_refuses(spans: &[Span<'_>]) -> bool {
    spans.iter().any(|span| span.role == Some(Role::No))
        && spans.iter().all(|span| matches!(span.role, Some(Role::No | Role::Decline)) || is_padding(span))
}

/// A yes opens its clause. A word such as "fine" must fill it, up to any side question.
fn says_yes(clause: &[Span<'_>]) -> bool {
    let length = clause.iter().take_while(|span| agrees(span) || is_padding(span)).count();
    let (opening, rest) = clause.split_at(length);
    let turns_to_asking = rest.len() > 1 && matches!(rest[0].role, Some(Role::Ask | Role::Inversion));
    if ends_in_question(clause) && !(turns_to_asking && rest.len() > 2) {
        return false;
    }
    let outright = opening.iter().any(|span| span.role == Some(Role::Yes));
    outright || (opening.iter().any(agrees) && (rest.is_empty() || turns_to_asking))
}
