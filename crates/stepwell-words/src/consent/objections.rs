//! Finds what takes a yes back: a reservation, a refusal, or a negation that is about going ahead.

use std::sync::LazyLock;

use super::draft::Draft;
use super::{Role, Span, agrees, is_padding};
use crate::table::{Table, clauses};

/// How many phrases after it a negation bears on.
const REACH: usize = 8;

/// Words about the decision, the action or where it goes.
static AT_STAKE: LazyLock<Table<()>> =
    LazyLock::new(|| Table::new(&[("at_stake", ()), ("action", ()), ("tool_verb", ()), ("did", ())]));

/// A negation that only quotes the draft, such as the reason "no longer needed", is no objection.
pub(super) fn any(spans: &[Span<'_>], draft: &Draft<'_>) -> bool {
    let mut agreed = false;
    clauses(spans).any(|clause| {
        clause.iter().enumerate().any(|(index, span)| {
            agreed |= span.role == Some(Role::Yes);
            match span.role {
                Some(Role::Decline | Role::Hedge) => true,
                Some(Role::Denial) if agreed && is_about_something_else(&clause[index + 1..]) => false,
                Some(Role::No | Role::Negation | Role::Denial) => !draft.quotes(&clause[index..]),
                _ => false,
            }
        })
    })
}

/// "It didn't fit" gives a reason. "I didn't ask for a refund", "that isn't okay" and a bare "I can't" object.
fn is_about_something_else(denied: &[Span<'_>]) -> bool {
    let denied = &denied[..denied.len().min(REACH)];
    !denied.iter().all(is_padding) && !denied.iter().any(is_at_stake)
}

pub(super) fn is_at_stake(span: &Span<'_>) -> bool {
    agrees(span) || span.words.iter().any(|word| AT_STAKE.word(&word.text).is_some())
}
