//! A conversation together with its overview, which says what each commit changes in the inbox and the dashboards.

use std::ops::{Deref, DerefMut};

use jiff::Timestamp;
use serde_json::json;
use stepwell_engine::{Conversation, Event, Record, Usage};
use stepwell_lang::{ReleaseId, StepId};
use stepwell_store::{
    Change, Store,
    statistics::{self, Hour, RunMark, Spending, Tokens},
};

use crate::{Overview, Task, budget::Spent, error::Result, journal::read_weighed};

pub(crate) struct Followed {
    conversation: Conversation,
    /// As of the last commit, like all below.
    overview: Overview,
    /// How the store has each run.
    stored: Vec<(StepId, (&'static str, Hour))>,
    /// The last event's number and time.
    pub last: (u64, Timestamp),
    /// When the store made the conversation and last wrote it, if that is known.
    pub created_at: Option<Timestamp>,
    pub written_at: Option<Timestamp>,
    /// The number of the last event that the customer was shown.
    pub last_reply: u64,
    /// Since staff last handed the conversation back.
    pub spent: Spent,
    /// Of its stored events. Its memory is some multiple of that.
    pub bytes: usize,
}

impl Followed {
    pub fn new(id: &str) -> Box<Self> {
        Box::new(Self {
            conversation: Conversation::restore(id, &[]),
            overview: Overview::default(),
            stored: Vec::new(),
            last: Default::default(),
            created_at: None,
            written_at: None,
            last_reply: 0,
            spent: Spent::default(),
            bytes: 0,
        })
    }

    /// The conversation as the store has it. Only what `stale` lacks is read, unless the id has had another history
    /// since, through an erasure or a restore.
    pub async fn read(store: &Store, id: &str, stale: Option<Box<Self>>) -> Result<Box<Self>> {
        if let Some(mut stale) = stale
            && let (records, bytes) = read_weighed(store, id, stale.last.0.saturating_sub(1)).await?
            && let Some((known, later)) = records.split_first()
            && (known.seq, known.at) == stale.last
        {
            stale.catch_up(later, bytes);
            return Ok(stale);
        }
        let ((records, bytes), mut followed) = (read_weighed(store, id, 0).await?, Self::new(id));
        followed.catch_up(&records, bytes);
        Ok(followed)
    }

    /// Takes in events that are in the store already.
    fn catch_up(&mut self, records: &[Record], bytes: usize) {
        self.bytes += bytes;
        self.conversation.follow(records);
        self.note(records);
        let overview = &mut self.overview;
        overview.tasks.take_changes().for_each(drop);
        self.stored = overview.runs.all.iter().map(|run| (run.step.clone(), overview.state(run))).collect();
    }

    fn note(&mut self, records: &[Record]) {
        for record in records {
            self.overview.follow(record);
            self.last = (record.seq, record.at);
            match record.event {
                Event::Replied { .. } => self.last_reply = record.seq,
                Event::HandedBack => self.spent = Spent::default(),
                _ => spending(record).iter().for_each(|spending| self.spent.add(spending)),
            }
        }
    }

    /// Takes in the events that are about to be committed.
    pub fn changes(&mut self, records: &[Record], live: &ReleaseId) -> Vec<Change> {
        self.note(records);
        let mut changes: Vec<Change> = records.iter().filter_map(spending).map(Change::Spent).collect();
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

pub(crate) fn spending(record: &Record) -> Option<Spending> {
    let (Usage { model, calls, input_tokens, cached_tokens, output_tokens, .. }, by_checker) = record.event.usage()?;
    let tokens =
        Tokens { calls: (*calls).into(), input: *input_tokens, cached: *cached_tokens, output: *output_tokens };
    let spending = || Spending { hour: Hour::of(record.at), by_checker, model: model.clone(), tokens };
    (tokens != Tokens::default()).then(spending)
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
