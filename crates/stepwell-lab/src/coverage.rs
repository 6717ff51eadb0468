//! Which parts of a project some conversations have reached.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::Serialize;
use stepwell_engine::{Event, Mark, Record, StepRef};
use stepwell_lang::{Diagnostic, Next, Procedure, Span, Step, StepId, StepKind};
use stepwell_runtime::Release;

use crate::trace::Place;

/// How the trace says which of a prompt step's tools was used.
const PICKED: &str = "the model picked ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Steps,
    Branches,
    Otherwises,
    PromptTools,
    ChecklistSteps,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Coverage {
    pub totals: BTreeMap<Kind, Count>,
    /// By file and line.
    pub missed: Vec<Missed>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Count {
    pub reached: usize,
    pub of: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Missed {
    pub file: String,
    pub line: usize,
    pub kind: Kind,
    pub what: String,
}

/// What the traces hold. A checklist's step has the checklist for its procedure.
#[derive(Default)]
struct Reached {
    steps: BTreeSet<StepRef>,
    /// How many conditions of a `decide` came out false, and then whether one held.
    decisions: BTreeSet<(StepRef, usize, bool)>,
    /// The steps that a run went to straight after a failure, and those that failed.
    fallbacks: BTreeSet<StepRef>,
    failed: BTreeSet<StepRef>,
    picks: BTreeSet<(StepRef, String)>,
    ticked: BTreeSet<StepRef>,
}

impl Reached {
    fn add(&mut self, trace: &[Record]) {
        let (mut place, mut falsehoods, mut has_failed) = (Place::default(), 0, false);
        for event in trace.iter().map(|record| &record.event) {
            let at = place.step().cloned();
            place.follow(event);
            match (event, at) {
                (Event::Decided { holds, .. }, Some(at)) => {
                    falsehoods += usize::from(!holds);
                    self.decisions.insert((at, falsehoods, *holds));
                    continue;
                }
                (Event::StepFailed(_), Some(at)) => {
                    self.failed.insert(at);
                    has_failed = true;
                }
                (Event::StepOpened { why, .. } | Event::RunEnded { why, .. }, at) => {
                    self.picks.extend(at.zip(why.strip_prefix(PICKED).map(str::to_owned)));
                    let opened = place.step().filter(|_| matches!(event, Event::StepOpened { .. }));
                    self.steps.extend(opened.cloned());
                    self.fallbacks.extend(opened.filter(|_| has_failed).cloned());
                    has_failed = false;
                }
                (Event::ChecklistMarked { checklist, step, mark: Mark::Done, .. }, _) => {
                    self.ticked.insert(StepRef { procedure: checklist.as_str().into(), step: step.clone() });
                }
                _ => {}
            }
            falsehoods = 0;
        }
    }

    /// Each part of the step: its kind, whether it was reached, the words that mark its line, and its name.
    fn parts(&self, procedure: &Procedure, step: &Step) -> Vec<(Kind, bool, String, String)> {
        let step_ref = |id: &StepId| StepRef { procedure: procedure.id.clone(), step: id.clone() };
        let (at, id) = (step_ref(&step.id), &step.id);
        let mut parts = vec![(Kind::Steps, self.steps.contains(&at), String::new(), format!("step {id}"))];
        let decided = |falsehoods, holds| self.decisions.contains(&(at.clone(), falsehoods, holds));
        match &step.kind {
            StepKind::Decide(arms) => {
                for (index, arm) in arms.iter().enumerate() {
                    let when = arm.when.to_string().trim().lines().next().unwrap_or_default().to_owned();
                    parts.push((Kind::Branches, decided(index, true), when.clone(), format!("the branch `{when}`")));
                }
                let name = format!("the way on from {id} when no condition holds");
                parts.push((Kind::Branches, decided(arms.len(), false), String::new(), name));
            }
            StepKind::Prompt(prompt) => {
                let names: BTreeSet<_> = prompt.all_tools().into_iter().map(|tool| tool.name.clone()).collect();
                for name in names {
                    let is_picked = self.picks.contains(&(at.clone(), name.clone()));
                    parts.push((Kind::PromptTools, is_picked, format!("name: {name}"), format!("{name} at {id}")));
                }
            }
            _ => {}
        }
        if let Some(otherwise) = &step.otherwise {
            let is_taken = match otherwise {
                Next::Step(first) => self.fallbacks.contains(&step_ref(first)),
                _ => self.failed.contains(&at),
            };
            parts.push((Kind::Otherwises, is_taken, "otherwise:".into(), format!("the `otherwise` of {id}")));
        }
        parts
    }
}

impl Coverage {
    pub fn of<'t>(release: &Release, traces: impl IntoIterator<Item = &'t [Record]>) -> Self {
        let (mut reached, mut coverage) = (Reached::default(), Self::default());
        traces.into_iter().for_each(|trace| reached.add(trace));
        let mut count = |kind, is_reached: bool, (file, span, words): (&str, &Span, &str), what| {
            let total = coverage.totals.entry(kind).or_default();
            (total.reached, total.of) = (total.reached + usize::from(is_reached), total.of + 1);
            if !is_reached {
                coverage.missed.push(Missed { file: file.into(), line: line(release, file, span, words), kind, what });
            }
        };
        for procedure in release.project.procedures.values() {
            for step in procedure.steps.values() {
                for (kind, is_reached, words, what) in reached.parts(procedure, step) {
                    count(kind, is_reached, (&procedure.file, &step.span, &words), what);
                }
            }
        }
        for checklist in release.project.checklists.values().filter(|checklist| checklist.enabled) {
            let file = release.project.agents.get(&checklist.agent).map_or("", |agent| &agent.file);
            for step in checklist.steps.values() {
                let at = StepRef { procedure: checklist.id.as_str().into(), step: step.id.clone() };
                let what = format!("the end of checklist step {}", step.id);
                count(Kind::ChecklistSteps, reached.ticked.contains(&at), (file, &step.span, ""), what);
            }
        }
        coverage.missed.sort();
        coverage
    }
}

/// A branch has no place of its own, so it is found by its words, from its step on.
pub(crate) fn line(release: &Release, file: &str, span: &Span, words: &str) -> usize {
    let further = release.sources.get(file).and_then(|text| text.get(span.start..)?.find(words)).unwrap_or_default();
    let start = span.start + further;
    Diagnostic::warning(file, start..start, "").position(&release.sources).0
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Missed { file, line, what, .. } in &self.missed {
            writeln!(f, "{file}:{line}: never reached: {what}")?;
        }
        let total = |(kind, Count { reached, of }): (&Kind, &Count)| {
            format!("{reached} of {of} {}", crate::trace::word(kind).replace('_', " "))
        };
        let totals: Vec<String> = self.totals.iter().map(total).collect();
        write!(
            f,
            "Reached: {}.",
            if totals.is_empty() { "nothing, as there are no steps".into() } else { totals.join(", ") }
        )
    }
}
