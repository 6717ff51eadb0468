//! What code can read from a person's words, and the engine's own sentences.
//!
//! Everything here is pure: no I/O, clock or randomness. One tokenizer (`words`) feeds phrase tables (`table`) that
//! are built on first use from the files in `data/`, one per language. `data/README.md` describes those files.

mod claims;
mod consent;
mod data;
mod figures;
mod identifier;
mod language;
mod numerals;
mod phrase;
mod table;
mod wishes;
mod words;

pub use claims::{Claims, claims, names_action};
pub use consent::{Consent, read_consent};
pub use figures::Figures;
pub use identifier::{identifier_key, occurs, same_identifier};
pub use language::{Language, detect_language};
pub use numerals::numbers;
pub use phrase::Phrase;
pub use wishes::{asks_for_person, gives_up};
