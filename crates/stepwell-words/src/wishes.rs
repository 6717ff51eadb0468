//! Two wishes that code recognises so that a weak model need not: asking for a person, and giving up.
//! Both prefer a miss, which the model can still catch, to a false alarm.

use std::sync::LazyLock;

use crate::language::{is_everyday, likeliest};
use crate::table::{Span, Table, clauses, ends_in_question};
use crate::words::words;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    GivesUp,
    WantsPerson,
    Person,
    Reach,
    ReachAfter,
    Article,
    Blocks,
    Padding,
}

static PERSON: LazyLock<Table<Role>> = LazyLock::new(|| {
    Table::new(&[
        ("wants_person", Role::WantsPerson),
        ("person", Role::Person),
        ("reach", Role::Reach),
        ("reach_after", Role::ReachAfter),
        ("article", Role::Article),
        ("before_person", Role::Article),
        ("negation", Role::Blocks),
        ("condition", Role::Blocks),
        ("not_a_wish", Role::Blocks),
        ("courtesy", Role::Padding),
    ])
});

static GIVING_UP: LazyLock<Table<Role>> = LazyLock::new(|| {
    let padding = ["courtesy", "filler", "no", "decline", "approve", "sigh"].map(|name| (name, Role::Padding));
    Table::new(&[&[("gives_up", Role::GivesUp)], &padding[..]].concat())
});

/// Whether the customer plainly asks to talk to a person.
pub fn asks_for_person(text: &str) -> bool {
    let words = words(text);
    let mut spans = PERSON.read(&words, likeliest(&words, &[]));
    spans.iter_mut().filter(|span| span.foreign && span.role == Some(Role::Blocks)).for_each(|span| span.role = None);
    says_only(&spans, Role::Person) || clauses(&spans).any(reaches_for_person)
}

/// Whether the whole message says that the customer drops the matter.
pub fn gives_up(text: &str) -> bool {
    let words = words(text);
    says_only(&GIVING_UP.read(&words, likeliest(&words, &[])), Role::GivesUp)
}

fn says_only(spans: &[Span<'_, Role>], role: Role) -> bool {
    let fits = |span: &Span<'_, Role>| span.role.is_some_and(|r| [role, Role::Padding, Role::Article].contains(&r));
    spans.iter().all(fits) && spans.iter().any(|span| span.role == Some(role)) && !ends_in_question(spans)
}

fn reaches_for_person(clause: &[Span<'_, Role>]) -> bool {
    let mut reaching = false;
    for (index, span) in clause.iter().enumerate() {
        let next = clause.get(index + 1);
        // In "I need a manager account" the person is only half of a noun.
        let stands_alone = || next.is_none_or(|next| next.role.is_some() || next.words.iter().all(is_everyday));
        match span.role {
            Some(Role::Blocks) => return false,
            Some(Role::WantsPerson) => return true,
            Some(Role::Person) if reaching && stands_alone() => return true,
            Some(Role::Person) if next.is_some_and(|next| next.role == Some(Role::ReachAfter)) => return true,
            Some(Role::Reach) => reaching = true,
            Some(Role::Article | Role::Padding) => {}
            _ => reaching = false,
        }
    }
    false
}
