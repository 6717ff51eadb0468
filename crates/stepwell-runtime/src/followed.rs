//! A conversation together with its overview, which says what each commit changes in the inbox and the dashboards.

use std::ops::{Deref, DerefMut};

use serde_json::json;
use stepwell_engine::{Conversation, Event, Record, Usage};
use stepwell_lang::{ReleaseId, StepId};
use stepwell_store::{
    Change,
    statistics::{self, Hour, RunMark, Spending, Tokens},
};

use crate::{Overview, Task};

pub(crate) struct Followed {
    conversation: Conversation,
    /// As of the last commit.
    overview: Overview,
    /// How the store has each run.
    stored: Vec<(StepId, (&'static str, Hour))>,
}

impl Followed {
    pub fn restore(id: &str, records: &[Record]) -> Box<Self> {
        let mut overview = Overview::of(records);
        overview.tasks.take_changes().for_each(drop);
        let stored = overview.runs.all.iter().map(|run| (run.step.clone(), overview.state(run))).collect();
        Box::new(Self { conversation: Conversation::restore(id, records), overview, stored })
    }

    /// Takes in the events that are about to be committed.
    pub fn changes(&mut self, records: &[Record], live: &ReleaseId) -> Vec<Change> {
        records.iter().for_each(|record| self.overview.follow(record));
        let mut changes: Vec<Change> = records.iter().filter_map(spent).collect();
        changes.extend(self.overview.tasks.take_changes().map(|(call, task)| match task {
            Some(task) => Change::TaskOpened { call: call.0, task: stored(task) },
            None => Change::TaskClosed { call: call.0 },
        }));
        self.stored.resize_with(self.overview.runs.all.len(), Default::default);
        for ((run, stored), number) in self.overview.runs.all.iter().zip(&mut self.stored).zip(0..) {
            let (state, hour) = self.overview.state(run);
            if (&stored.0, stored.1) != (&run.step, (state, hour)) {
                *stored = (run.step.clone(), (state, hour));
                let (procedure, release) = (run.procedure.clone(), run.release.as_ref().unwrap_or(live).to_string());
                let mark = RunMark { hour, procedure, release, step: run.step.to_string(), state };
                changes.push(Change::RunMoved { run: number, mark });
            }
        }
        changes
    }
}

fn stored(task: &Task) -> statistics::Task {
    let (kind, detail) = (task.kind.as_str().to_owned(), json!(task).to_string());
    statistics::Task { kind, team: task.team.clone(), since: task.since, detail }
}

fn spent(record: &Record) -> Option<Change> {
    let (by_checker, Usage { model, calls, input_tokens, cached_tokens, output_tokens, .. }) = match &record.event {
        Event::ModelAnswered { usage, .. } => (false, usage),
        Event::Judged { usage, .. } => (true, usage),
        _ => return None,
    };
    let tokens =
        Tokens { calls: (*calls).into(), input: *input_tokens, cached: *cached_tokens, output: *output_tokens };
    let spending = || Spending { hour: Hour::of(record.at), by_checker, model: model.clone(), tokens };
    (tokens != Tokens::default()).then(|| Change::Spent(spending()))
}

impl Deref for Followed {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.conversation
    }
}

impl DerefMut for Followed {
    fn deref_mut(&mut self) -> &mut Conversation {
        &mut self.conversation
    }
}
