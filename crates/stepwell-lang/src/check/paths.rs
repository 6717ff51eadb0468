//! Walks within one procedure.

use std::collections::HashSet;

use super::Flow;
use crate::{Next, Procedure, Span, Step, StepId, Tool, ToolUse};

pub(super) type Reached<'a> = HashSet<&'a StepId>;

/// The steps on the paths from `starts`. A step that `stops` is reached, but not passed.
pub(super) fn reached<'a>(
    procedure: &'a Procedure,
    starts: impl IntoIterator<Item = &'a Next>,
    stops: impl Fn(&Step) -> bool,
) -> Reached<'a> {
    let mut seen = HashSet::new();
    let mut open: Vec<&Next> = starts.into_iter().collect();
    while let Some(next) = open.pop() {
        let Some(step) = procedure.step_at(next).filter(|step| seen.insert(&step.id)) else { continue };
        // Its `otherwise` is the way out for a run that it did not let pass.
        open.extend(if stops(step) { step.otherwise.iter().collect() } else { step.exits() });
    }
    seen
}

impl<'a> Flow<'a> {
    pub fn steps(self) -> impl Iterator<Item = &'a Step> {
        self.procedure.steps.values()
    }

    /// Each write that the step offers.
    pub fn writes(self, step: &'a Step) -> impl Iterator<Item = (&'a ToolUse, &'a Tool)> {
        let uses = step.work().into_iter().flat_map(|work| &work.tools);
        uses.filter_map(move |used| Some((used, self.project.tools.get(&used.tool).filter(|tool| tool.writes)?)))
    }

    /// Where `text` stands in the step.
    pub fn within(self, step: &Step, text: &str) -> Span {
        self.report.find(&step.span, text)
    }
}
