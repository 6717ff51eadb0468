//! Finds the yes that goes on to ask for something else: "Yes, and send it to my office."

use super::draft::Draft;
use super::objections::is_at_stake;
use super::{Role, Span, agrees, is_padding};
use crate::table::{clauses, ends_in_question, sentences};

/// A new word that says where, how or for whom weighs as much as this many others.
const REDIRECTION: usize = 8;

/// Whether the reply, outside its side questions and remarks, brings up something that the draft lacks. A reply that
/// restates the draft may use as many words of its own as it takes from there.
pub(super) fn adds_any(spans: &[Span<'_>], draft: &Draft<'_>) -> bool {
    let mut tally = Tally::default();
    for sentence in sentences(spans) {
        let requests = sentence.iter().any(|span| span.role == Some(Role::Request));
        let mut aside = false;
        for clause in clauses(sentence) {
            let opener = clause.iter().find(|span| !is_padding(span) && !agrees(span));
            aside |= ends_in_question(clause) && !requests && !opener.is_some_and(is_preposition);
            aside = tally.read(clause, aside, draft);
        }
    }
    tally.new > tally.echoed
}

#[derive(Default)]
struct Tally {
    echoed: usize,
    new: usize,
}

impl Tally {
    /// Counts the clause's content words, and returns whether a side question runs on into the next clause.
    fn read(&mut self, clause: &[Span<'_>], mut asking: bool, draft: &Draft<'_>) -> bool {
        let (mut opening, mut remarking, mut governed) = (true, false, false);
        // In "go ahead with the swap" and "that's a relief", the customer's own words are about the draft.
        let mut naming = false;
        for (index, span) in clause.iter().enumerate() {
            match span.role {
                Some(Role::Ask) => asking = true,
                Some(Role::Inversion) if opening => asking = true,
                Some(Role::Remark | Role::Denial) => remarking = true,
                Some(Role::Request) => (asking, remarking, naming) = (false, false, false),
                Some(Role::Yes) => naming = span.value == "names",
                Some(Role::Comment) if opening => naming = true,
                Some(Role::Names) => (governed, naming) = (false, true),
                Some(Role::Preposition) => (governed, naming) = (true, false),
                Some(Role::Default) => governed = false,
                Some(Role::Shift) if !asking && !draft.mentions(&span.words[0]) => self.new += REDIRECTION,
                None if asking || remarking => {}
                None if draft.mentions(&span.words[0]) || span.words[0].text.contains(char::is_numeric) => {
                    self.echoed += 1;
                    governed = false;
                }
                None if naming || (!governed && is_own_verb(&clause[index..])) => {}
                None => {
                    self.new += if governed { REDIRECTION } else { 1 };
                    governed = false;
                }
                _ => {}
            }
            opening &= is_padding(span) || agrees(span);
        }
        asking
    }
}

/// In "play it" the verb is the customer's word for the draft's action, unless it is known as another action.
fn is_own_verb(spans: &[Span<'_>]) -> bool {
    matches!(spans, [verb, object, ..] if object.value == "object" && !is_at_stake(verb))
}

fn is_preposition(span: &Span<'_>) -> bool {
    span.role == Some(Role::Preposition)
}
