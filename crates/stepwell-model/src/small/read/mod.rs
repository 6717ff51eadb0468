//! Reading messages, facts and instructions.

mod codes;
mod facts;
mod instruction;
mod options;
mod records;
mod talk;
mod values;

use stepwell_engine::{Inquiry, Offer};
use stepwell_lang::Project;

pub(super) use self::codes::codes;
pub(super) use self::facts::{Field, Known};
pub(super) use self::instruction::{Act, Instruction, Part};
pub(super) use self::options::{alternatives, named};
pub(super) use self::records::{record_meant, record_names};
pub(super) use self::talk::{Exchange, Talk, plain_stance};
pub(super) use self::values::Slot;
use super::jobs::Jobs;

/// What both the agent and the checker have before them.
pub(super) struct Scene<'a> {
    pub project: &'a Project,
    pub talk: Talk,
    pub known: Known<'a>,
    pub jobs: &'a Jobs<'a>,
}

impl<'a> Scene<'a> {
    pub fn of_offer(offer: &'a Offer, jobs: &'a Jobs<'a>) -> Self {
        let known = Known::new(&offer.facts, &offer.project.settings, offer.now);
        Self { project: &offer.project, talk: Talk::new(&offer.messages, offer.has_replied), known, jobs }
    }

    pub fn of_inquiry(inquiry: &'a Inquiry, jobs: &'a Jobs<'a>) -> Self {
        let known = Known::new(&inquiry.facts, &inquiry.project.settings, inquiry.now);
        Self { project: &inquiry.project, talk: Talk::new(&inquiry.messages, true), known, jobs }
    }
}
