//! Drafts procedures from SOPs, marks steps in prompts, and offers rules for conditions.
//!
//! Code does the work and checks the result. An [`Adviser`], if there is one, makes small choices by number.

mod adviser;
mod annotate;
mod change;
mod draft;
mod rules;
pub mod save;
mod text;

pub use adviser::{Adviser, Capable};
pub use annotate::{Annotated, annotate};
pub use change::{Change, Kind};
pub use draft::{Draft, Drafted, LONGEST_SOP, draft};
pub use rules::{RuleOffers, offer_rules};

use stepwell_lang::{Compiled, Diagnostic};

/// Why nothing may be written, as a sentence for the author.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

/// The first error that an edit has brought. Places move, so errors are told apart by their file and words.
fn new_error<'a>(before: &Compiled, after: &'a Compiled) -> Option<&'a Diagnostic> {
    let times = |compiled: &Compiled, error: &Diagnostic| {
        compiled.diagnostics.iter().filter(|other| other.file == error.file && other.message == error.message).count()
    };
    after.diagnostics.iter().find(|error| error.is_error() && times(after, error) > times(before, error))
}
