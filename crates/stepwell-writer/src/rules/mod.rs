//! Rules for conditions in words that are really arithmetic.

mod comparison;
mod fields;
mod offers;
mod reach;

use serde::Deserialize;
use serde_json::json;
use stepwell_lang::{Predicate, Procedure, Project, Sources, Step, StepKind};

use crate::{
    Adviser,
    adviser::{ask, numbered, object},
};
use comparison::Comparison;
use fields::{Field, Fields};
pub use offers::{RuleOffers, offer_rules};

const TASK: &str = "A support procedure has the condition below. Give the number of the field that it compares. Give 0 \
if none is clearly meant, or if the condition says more than that one comparison.";

pub(crate) struct Found<'a> {
    pub step: &'a Step,
    pub condition: &'a str,
    pub rule: String,
    /// The tool whose result it reads.
    pub tool: Option<String>,
    pub why: String,
}

pub(crate) struct Finder<'a> {
    project: &'a Project,
    fields: Fields<'a>,
    adviser: Option<&'a dyn Adviser>,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
struct Advice {
    field: usize,
}

impl<'a> Finder<'a> {
    pub fn new(project: &'a Project, sources: &Sources, adviser: Option<&'a dyn Adviser>) -> Self {
        Self { project, fields: Fields::gather(project, sources), adviser, notes: Vec::new() }
    }

    pub async fn rules_for(&mut self, procedure: &'a Procedure) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for step in procedure.steps.values() {
            for predicate in predicates(step) {
                if let Predicate::Language(condition) = predicate {
                    found.extend(self.rule(procedure, step, condition).await);
                }
            }
        }
        found
    }

    async fn rule(&mut self, procedure: &Procedure, step: &'a Step, condition: &'a str) -> Option<Found<'a>> {
        let comparison = Comparison::read(condition, &self.project.settings.currency)?;
        let known = reach::known_at(self.project, procedure, step);
        let usable = |field: &Field| {
            let rule =
                comparison.rule(field).filter(|rule| field.is_among(&known) && self.fields.works(rule, field))?;
            Some((field.clone(), rule))
        };
        let candidates: Vec<(Field, String)> = self.fields.all.iter().filter_map(usable).collect();
        let chosen = match comparison.best(candidates.iter().map(|(field, _)| field)) {
            Some(index) => Some(index),
            None => self.advised(condition, &candidates).await,
        };
        let Some((field, rule)) = chosen.and_then(|index| candidates.into_iter().nth(index)) else {
            self.notes.push(format!(
                "In {}, \"{condition}\" looks like arithmetic, but no field that is known by then clearly fits, so a \
                 model judges it. Look the value up in an earlier step, and stub that tool in a scenario.",
                procedure.id
            ));
            return None;
        };
        let tried = if field.is_stubbed {
            "It works on your scenarios' values"
        } else {
            "No scenario has a value to try it on"
        };
        let why = format!("Decide this in code, in step {} of {}. {tried}.", step.id, procedure.id);
        Some(Found { step, condition, rule, tool: field.tool().map(str::to_owned), why })
    }

    async fn advised(&mut self, condition: &str, candidates: &[(Field, String)]) -> Option<usize> {
        let adviser = self.adviser.filter(|_| !candidates.is_empty())?;
        let text = format!("Condition: {condition}\n\n{}", numbered(candidates.iter().map(|(field, _)| &field.path)));
        let schema = object(json!({"field": {"type": "integer"}}));
        let advice: Option<Advice> = ask(adviser, (TASK, &text, schema), &mut self.notes).await;
        // A model that has failed once is not waited for again.
        self.adviser = self.adviser.filter(|_| advice.is_some());
        advice?.field.checked_sub(1)
    }
}

fn predicates(step: &Step) -> Vec<&Predicate> {
    match &step.kind {
        StepKind::Decide(arms) => arms.iter().map(|arm| &arm.when).collect(),
        StepKind::Gate(stepwell_lang::Gate { test: stepwell_lang::GateTest::Holds(predicate), .. }) => vec![predicate],
        _ => Vec::new(),
    }
}
