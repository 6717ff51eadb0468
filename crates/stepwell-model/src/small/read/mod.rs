//! Reading messages, facts and instructions.

mod codes;
mod dates;
mod facts;
mod instruction;
mod options;
mod records;
mod talk;
mod values;

use jiff::Timestamp;
use stepwell_engine::{Facts, Inquiry, Offer};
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
        Self::new(&offer.project, Talk::new(&offer.messages, offer.has_replied), &offer.facts, offer.now, jobs)
    }

    pub fn of_inquiry(inquiry: &'a Inquiry, jobs: &'a Jobs<'a>) -> Self {
        Self::new(&inquiry.project, Talk::new(&inquiry.messages, true), &inquiry.facts, inquiry.now, jobs)
    }

    fn new(project: &'a Project, talk: Talk, facts: &'a Facts, now: Timestamp, jobs: &'a Jobs<'a>) -> Self {
        let known = Known::new(facts, &project.settings, now, |records| {
            let (names, matter) = (record_names(records), talk.matter());
            matter.iter().find_map(|exchange| record_meant(&names, exchange))
        });
        Self { project, talk, known, jobs }
    }
}
