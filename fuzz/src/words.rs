//! The readers of a yes, a figure and a claim.

use std::borrow::Cow;

use stepwell_words::*;

/// The first line is what was said, and the rest what it is held against.
pub fn read(text: &str) -> bool {
    let (said, other) = text.split_once('\n').unwrap_or((text, ""));
    let _ = (read_consent(said, other), claims(text), names_action(said, other), detect_language(text), numbers(text));
    let _ = (asks_for_person(text), gives_up(text), occurs(said, other), same_identifier(said, other));
    let figures = Figures::of(said);
    figures.unbacked([Cow::from(other)].into_iter());
    assert_eq!(figures.unbacked([Cow::from(said)].into_iter()), [""; 0], "a text does not back its own figures");
    let refusal = read_consent(&format!("no, {said}"), other);
    assert!(!matches!(refusal, Consent::PlainYes | Consent::ClearYes), "a no was read as a yes");
    true
}
