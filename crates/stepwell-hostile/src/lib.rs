//! A hostile model, and an independent oracle that checks the guarantees.
//!
//! The simulation plays the runtime, the model, the services, customers and staff around the real engine. The same
//! seed gives the same report.

mod campaign;
mod dice;
mod generate;
mod invent;
mod json;
mod oracle;
mod play;
mod report;
mod scenario;
mod setting;
mod shrink;
mod speech;

use std::sync::Arc;

pub use report::{Breach, Failure, Guarantee, Report};
use stepwell_engine::Library;
use stepwell_lang::Sources;

use crate::{campaign::Campaign, dice::Dice};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub seed: u64,
    pub conversations: u64,
}

/// Attacks a project. Scenarios under `tests/` among its sources lend their stubs and customers.
pub fn attack(sources: &Sources, options: Options) -> Report {
    let setting = invent::setting(sources, &mut Dice::new(options.seed, u64::MAX)).map(Arc::new);
    let report = Campaign { options, library: Library::default() }.run(|_| setting.clone());
    Report { projects: 1, ..report }
}

/// Attacks generated projects. Every conversation's library is `library` with the project's releases put in.
pub fn attack_generated(options: Options, library: Library) -> Report {
    Campaign { options, library }.run(|dice| generate::setting(dice).map(Arc::new))
}
