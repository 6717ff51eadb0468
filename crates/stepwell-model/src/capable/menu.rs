//! The part of an offer that one prompt shows.

use std::borrow::Cow;

use stepwell_engine::{Offer, Outline, StepOffer, ToolOffer, VariableOffer};
use stepwell_lang::{Predicate, Procedure, ProcedureId};

/// With this few procedures there is room for more than each one's first step.
const FEW_PROCEDURES: usize = 3;
const STEPS_OF_FEW: usize = 2;

pub(super) struct Menu<'a> {
    pub offer: &'a Offer,
    /// The procedures that could start, with their first steps unless a run is open.
    pub listed: Vec<(&'a Procedure, Outline)>,
}

impl<'a> Menu<'a> {
    pub fn new(offer: &'a Offer, procedures: &[ProcedureId]) -> Self {
        let depth = if procedures.len() <= FEW_PROCEDURES { STEPS_OF_FEW } else { 1 };
        let opening = |id: &ProcedureId| {
            let Outline { mut steps, mut conditions } =
                if offer.run.is_some() { Outline::default() } else { offer.first_steps(id) };
            steps.truncate(depth);
            let procedure = offer.project.procedures.get(id)?;
            conditions.retain(|condition| steps.iter().any(|step| rests_on(procedure, step, condition)));
            Some((procedure, Outline { steps, conditions }))
        };
        Self { offer, listed: procedures.iter().filter_map(opening).collect() }
    }

    pub fn outlines(&self) -> impl Iterator<Item = &Outline> {
        self.offer.run.iter().map(|run| &run.outline).chain(self.listed.iter().map(|(_, outline)| outline))
    }

    pub fn steps(&self) -> impl Iterator<Item = &StepOffer> {
        self.outlines().flat_map(|outline| &outline.steps)
    }

    /// A tool stands twice only where two steps leave different arguments to the model.
    pub fn tools(&self) -> Vec<&ToolOffer> {
        let tools = self.steps().flat_map(|step| &step.tools).chain(&self.offer.tools);
        distinct(tools, |one, other| one.name == other.name && one.parameters.keys().eq(other.parameters.keys()))
    }

    pub fn variables(&self) -> Vec<&VariableOffer> {
        let variables = self.steps().flat_map(|step| &step.collect).chain(&self.offer.variables);
        distinct(variables, |one, other| one.name == other.name && one.parameter.schema() == other.parameter.schema())
    }

    /// Each with the short name under which the model judges it.
    pub fn conditions(&self) -> Vec<(String, &str)> {
        let conditions = distinct(self.outlines().flat_map(|outline| &outline.conditions), PartialEq::eq);
        (1..).zip(conditions).map(|(number, condition)| (format!("c{number}"), condition.as_str())).collect()
    }

    pub fn steps_that_need_done(&self) -> Vec<Cow<'_, str>> {
        let steps = self.outlines().flat_map(|outline| outline.steps.iter().map(move |step| (step, outline)));
        let labels = steps.filter(|(step, _)| step.needs_done).map(|(step, outline)| label(step, outline));
        distinct(labels, PartialEq::eq)
    }
}

/// Whether `condition` leads to the step, or ends it.
fn rests_on(procedure: &Procedure, step: &StepOffer, condition: &str) -> bool {
    let ending = procedure.steps.get(&step.at.step).and_then(|step| step.work()?.done_when.as_ref());
    step.when.iter().any(|when| branch(when).0 == condition)
        || matches!(ending, Some(Predicate::Language(sentence)) if sentence == condition)
}

/// A step's own id, unless a step of another procedure in the outline has it too.
pub(super) fn label<'a>(step: &'a StepOffer, outline: &Outline) -> Cow<'a, str> {
    let at = &step.at;
    if outline.steps.iter().any(|other| other.at.step == at.step && other.at.procedure != at.procedure) {
        format!("{}/{}", at.procedure, at.step).into()
    } else {
        at.step.as_str().into()
    }
}

/// The condition in one of a step's `when`, and whether it must hold.
pub(super) fn branch(when: &str) -> (&str, bool) {
    when.strip_prefix("not: ").map_or((when, true), |condition| (condition, false))
}

pub(super) fn distinct<T>(items: impl IntoIterator<Item = T>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.iter().any(|earlier| same(earlier, &item)) {
            kept.push(item);
        }
    }
    kept
}
