//! One request of the customer's: a procedure, those that it runs or switches to, and all that they share.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::Value;
use stepwell_lang::{ProcedureId, ReleaseId, StepId, ToolName};

use crate::{CallId, Deferred, Failure, FailureKind, Guard, StepRef, Values};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Task {
    pub began: u64,
    pub place: Place,
    /// Every step opened so far, the open one last.
    pub path: Vec<Visit>,
    /// Places in `path`: the open visit, and before it the last one at each step. A loop does not make it longer.
    pub latest: Vec<usize>,
    /// The places in `path` at which a write left.
    pub wrote: Vec<usize>,
    /// No correction goes back to a visit before this one.
    pub sealed: usize,
    pub progress: Progress,
    pub drafts: Vec<Draft>,
    /// Values that the customer gave before the step that collects them.
    pub early: BTreeMap<String, Arc<Value>>,
    /// The variables whose values came from the model.
    pub supplied: BTreeSet<String>,
    pub deferred: Vec<Deferred>,
    pub credit: Option<CallId>,
    pub failure: Option<Failure>,
    /// It keeps the customer company after a handoff, and cannot write.
    pub meanwhile: bool,
}

/// All that a correction restores.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Place {
    /// Each was called by the one before it.
    pub runs: Vec<Run>,
    pub memory: Memory,
    /// A checkpoint that has not met its write yet.
    pub armed: Option<Guard>,
    /// Writes that a checkpoint has covered. It covers their retries and loops too.
    pub covered: BTreeMap<StepRef, Guard>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Memory {
    pub variables: BTreeMap<String, Arc<Value>>,
    pub results: BTreeMap<ToolName, CallId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Run {
    pub procedure: ProcedureId,
    pub release: ReleaseId,
    pub step: StepId,
    pub first_visit: usize,
    pub loops: BTreeMap<StepId, Loop>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Loop {
    pub items: Arc<Vec<Value>>,
    pub next: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Visit {
    /// As it was when the step opened.
    pub place: Place,
    pub calls: Vec<CallId>,
    /// The procedures that came to their end at this step.
    pub completed: Vec<ProcedureId>,
    /// It is part of a `once` procedure that has completed.
    pub frozen: bool,
}

/// How far the open step has come.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Progress {
    pub opened: u64,
    pub opened_at: Timestamp,
    /// The procedure's own words have just asked the customer something.
    pub introduced: bool,
    /// When the agent first spoke at this step.
    pub spoke: Option<u64>,
    pub succeeded: Option<CallId>,
    /// A result among whose records the model must pick.
    pub several: Option<CallId>,
    pub accepted: Option<CallId>,
    pub missed: Option<Miss>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Miss {
    pub seq: u64,
    pub at: StepRef,
    pub kind: FailureKind,
    pub attempt: u32,
}

/// A call that waits for the customer or for staff.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Draft {
    pub call: CallId,
    pub seq: u64,
    pub tool: ToolName,
    pub args: Values,
    /// The arguments that came from the model.
    pub chosen: Vec<String>,
    pub consent: Permission,
    pub approval: Permission,
    pub until: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Permission {
    NotAsked,
    /// By the event with this number.
    Asked(u64),
    Given,
    Denied,
}

impl Permission {
    pub fn is_asked(self) -> bool {
        matches!(self, Self::Asked(_))
    }
}

impl Run {
    pub fn at(&self) -> StepRef {
        StepRef { procedure: self.procedure.clone(), step: self.step.clone() }
    }
}

impl Place {
    pub fn at(&self) -> Option<StepRef> {
        self.runs.last().map(Run::at)
    }
}

impl Visit {
    /// Visits with the same key stand for one another, wherever only the step matters.
    fn key(&self) -> (Option<(&ProcedureId, &StepId)>, bool) {
        (self.place.runs.last().map(|run| (&run.procedure, &run.step)), self.frozen)
    }
}

impl Task {
    /// The path without the earlier passes of its loops. Each visit comes with its place in the whole path.
    pub fn visits(&self) -> impl DoubleEndedIterator<Item = (usize, &Visit)> {
        self.latest.iter().filter_map(|&index| Some((index, self.path.get(index)?)))
    }

    pub fn visit(&mut self, visit: Visit) {
        if let Some((left, earlier)) = self.path.split_last() {
            self.latest.retain(|&index| earlier.get(index).is_none_or(|visit| visit.key() != left.key()));
        }
        self.latest.push(self.path.len());
        self.path.push(visit);
    }

    /// For when the path has changed otherwise than by a new visit.
    pub fn find_latest(&mut self) {
        let (mut seen, length) = (BTreeSet::new(), self.path.len());
        let is_latest = |&index: &usize| index + 1 == length || seen.insert(self.path[index].key());
        self.latest = (0..length).rev().filter(is_latest).collect();
        self.latest.reverse();
    }

    /// The checkpoints that a write at the open step must pass.
    pub fn guard(&self) -> Option<&Guard> {
        self.place.armed.as_ref().or_else(|| self.place.covered.get(&self.place.at()?))
    }

    /// The drafts about which the customer has a question before them.
    pub fn asked(&self) -> impl Iterator<Item = &Draft> {
        self.drafts.iter().filter(|draft| draft.consent.is_asked())
    }

    /// After a takeover or a close, a yes that has led to nothing yet is asked for again.
    pub fn withdraw_consent(&mut self) {
        self.withdraw_question();
        for draft in self.drafts.iter_mut().filter(|draft| draft.approval == Permission::NotAsked) {
            draft.consent = Permission::NotAsked;
        }
    }

    /// Something else has come between the question and the customer's next message.
    pub fn withdraw_question(&mut self) {
        for draft in self.drafts.iter_mut().filter(|draft| draft.consent.is_asked()) {
            draft.consent = Permission::NotAsked;
            draft.until = None;
        }
    }
}
