//! The recording, and the tools as it shows them. Nothing here reaches a real service.

use std::collections::BTreeMap;

use stepwell_engine::{CallId, Event, Move, Permit, Record, ToolOutcome, Values};
use stepwell_lang::Runner;
use stepwell_tools::Tools;

use crate::trace::{Arrival, RecordedCall, RecordedTurn, Write, calls, turns};

pub(super) struct Recording<'r> {
    pub id: &'r str,
    /// Up to the end of the last turn that ended.
    pub records: &'r [Record],
    pub turns: Vec<RecordedTurn<'r>>,
    calls: Vec<RecordedCall<'r>>,
    /// By the turn that sent a background check, the last turn in which one came back.
    checks: BTreeMap<usize, usize>,
}

impl<'r> Recording<'r> {
    pub fn new(id: &'r str, records: &'r [Record]) -> Self {
        let turns = turns(records);
        let records = &records[..turns.iter().map(|turn| turn.records.len()).sum()];
        let mut checks = BTreeMap::new();
        for (index, cue) in turns.iter().enumerate().flat_map(|(index, turn)| turn.cues().map(move |cue| (index, cue)))
        {
            if let Arrival::Checked { turn, .. } = cue.arrival {
                checks.insert(turn, index);
            }
        }
        Self { id, records, turns, calls: calls(records), checks }
    }

    /// Whether a check from the turn `sent_in` is still to come back after the turn `now`.
    pub fn has_check(&self, sent_in: usize, now: usize) -> bool {
        self.checks.get(&sent_in).is_some_and(|back_in| *back_in > now)
    }

    /// The calls of this turn that were refused or sent to staff after so many `writes`, each with the reason.
    pub fn holds(&self, turn: usize, writes: usize) -> Vec<(&'r Values, &'r str)> {
        let mut written = self.turns[..turn].iter().flat_map(RecordedTurn::events).filter(|it| is_write(it)).count();
        let hold = |record: &'r Record| {
            written += usize::from(is_write(&record.event));
            match &record.event {
                _ if written != writes => None,
                Event::MoveRefused { mv: Move::Call { args, .. }, reason, .. }
                | Event::CallRefused { args, reason, .. }
                | Event::ApprovalRequested { args, why: reason, .. } => Some((args, reason.as_str())),
                _ => None,
            }
        };
        self.turns[turn].records.iter().filter_map(hold).collect()
    }

    /// The request for approval among `others` that is for the same write as this recorded one.
    pub fn same_request(&self, call: CallId, others: &[Record]) -> Option<CallId> {
        let (_, write) = requests(self.records).find(|(id, _)| *id == call)?;
        let alike = requests(others).rev().filter(|(_, other)| *other == write);
        alike.map(|(id, _)| id).min_by_key(|id| *id != call)
    }
}

pub(super) fn is_write(event: &Event) -> bool {
    matches!(event, Event::CallStarted { writes: true, .. })
}

fn requests(records: &[Record]) -> impl DoubleEndedIterator<Item = (CallId, Write)> {
    records.iter().filter_map(|record| match &record.event {
        Event::ApprovalRequested { call, tool, args, .. } => {
            Some((*call, Write { tool: tool.clone(), args: args.clone() }))
        }
        _ => None,
    })
}

pub(super) struct World<'w> {
    /// For Python and the search of the articles, which are local.
    pub tools: &'w Tools,
    calls: &'w [RecordedCall<'w>],
    /// For each recorded call, the call that has taken its result.
    taken: Vec<Option<CallId>>,
    articles_changed: bool,
}

impl<'w> World<'w> {
    pub fn new(recording: &'w Recording<'w>, tools: &'w Tools, articles_changed: bool) -> Self {
        let (calls, taken) = (&recording.calls, vec![None; recording.calls.len()]);
        Self { tools, calls, taken, articles_changed }
    }

    /// Nothing, if no such call was recorded.
    pub async fn call(&mut self, permit: &Permit) -> Option<ToolOutcome> {
        let is_search = matches!(permit.tool().runner, Runner::Knowledge);
        match self.recorded(permit).filter(|_| !(is_search && self.articles_changed)) {
            None if !permit.tool().runner.is_remote() => Some(self.tools.call(permit).await),
            recorded => recorded,
        }
    }

    /// A read may be repeated, and gets its last result again. A write's result is used once.
    fn recorded(&mut self, permit: &Permit) -> Option<ToolOutcome> {
        let asked = Write { tool: permit.tool().name.clone(), args: permit.args().clone() };
        let is_alike = |call: &RecordedCall| asked == Write { tool: call.tool.clone(), args: call.args.clone() };
        let alike: Vec<usize> = (0..self.calls.len()).filter(|index| is_alike(&self.calls[*index])).collect();
        let free = alike.iter().find(|index| self.taken[**index].is_none_or(|by| by == permit.call()));
        let index = *free.or(alike.last().filter(|_| !permit.tool().writes))?;
        self.taken[index] = Some(permit.call());
        let tries = &self.calls[index].outcomes;
        tries.get(permit.retries() as usize).or(tries.last()).cloned()
    }
}
