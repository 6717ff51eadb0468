//! Reading messages, facts and instructions.

mod asides;
mod dates;
mod facts;
mod instruction;
mod options;
mod records;
mod talk;
mod values;

use jiff::Timestamp;
use stepwell_engine::{Facts, Inquiry, Offer};
use stepwell_lang::{Procedure, Project, Step, StepKind, ToolUse};

pub(super) use self::asides::{Aside, own_words, ways_to_remark};
pub(super) use self::facts::{Field, Known};
pub(super) use self::instruction::{Act, Instruction, Part};
pub(super) use self::options::{alternatives, checking, named};
pub(super) use self::records::{record_meant, record_names};
pub(super) use self::talk::{Exchange, Talk, plain_stance};
pub(super) use self::values::Slot;
use super::jobs::Jobs;
pub(super) use crate::codes::codes;

/// What both the agent and the checker have before them.
pub(super) struct Scene<'a> {
    pub project: &'a Project,
    pub talk: Talk,
    pub known: Known<'a>,
    pub jobs: &'a Jobs<'a>,
    /// A choice made now could lead to a write that the customer is not asked to confirm.
    is_final: bool,
}

impl<'a> Scene<'a> {
    pub fn of_offer(offer: &'a Offer, jobs: &'a Jobs<'a>) -> Self {
        let talk = Talk::new(&offer.messages, offer.has_replied);
        Self { is_final: writes_unconfirmed(offer), ..Self::new(&offer.project, talk, &offer.facts, offer.now, jobs) }
    }

    pub fn of_inquiry(inquiry: &'a Inquiry, jobs: &'a Jobs<'a>) -> Self {
        Self::new(&inquiry.project, Talk::new(&inquiry.messages, true), &inquiry.facts, inquiry.now, jobs)
    }

    fn new(project: &'a Project, talk: Talk, facts: &'a Facts, now: Timestamp, jobs: &'a Jobs<'a>) -> Self {
        let known = Known::new(facts, &project.settings, now, |records| {
            let (names, matter) = (record_names(records), talk.matter());
            matter.iter().find_map(|exchange| record_meant(&names, exchange))
        });
        Self { project, talk, known, jobs, is_final: false }
    }
}

fn writes_unconfirmed(offer: &Offer) -> bool {
    let (project, Some(open)) = (&offer.project, offer.open_step()) else { return false };
    let is_unconfirmed =
        |tool: &ToolUse| project.tools.get(&tool.tool).is_some_and(|it| it.writes && it.confirm.is_none());
    let writes = |step: &Step| step.work().is_some_and(|work| work.tools.iter().any(is_unconfirmed));
    let confirms = |step: &Step| matches!(&step.kind, StepKind::Checkpoint(checkpoint) if checkpoint.customer);
    let leads_to_one = |procedure: &Procedure| {
        let step = procedure.steps.get(&open.at.step);
        step.is_some_and(|step| project.reaches(procedure, &step.next, writes, confirms))
    };
    open.tools.iter().any(|tool| tool.writes && !tool.confirmed_by_engine)
        || project.procedures.get(&open.at.procedure).is_some_and(leads_to_one)
}
