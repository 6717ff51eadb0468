//! Drafts, calls and their results.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use stepwell_lang::ToolName;

use crate::{Event, Record, state::*};

impl State {
    pub(super) fn fold_call(&mut self, record: &Record) {
        let seq = self.seq;
        match &record.event {
            Event::CallDrafted { call, tool, args, chosen } => {
                self.last_call = self.last_call.max(call.0);
                let (tool, args, chosen) = (tool.clone(), args.clone(), chosen.clone());
                let (consent, approval) = (Permission::NotAsked, Permission::NotAsked);
                let draft = Draft { call: *call, seq, tool, args, chosen, consent, approval, until: None };
                self.task_mut().drafts.push(draft);
            }
            Event::ConfirmationAsked { calls, until } => {
                self.drafts(calls).for_each(|d| (d.consent, d.until) = (Permission::Asked(seq), Some(*until)));
            }
            Event::ConfirmationLapsed => self.tasks_mut().for_each(Task::withdraw_question),
            Event::ConsentGiven { calls, .. } => {
                self.drafts(calls).for_each(|d| (d.consent, d.until) = (Permission::Given, None));
            }
            Event::ApprovalRequested { call, until, .. } => {
                self.drafts(&[*call]).for_each(|d| (d.approval, d.until) = (Permission::Asked(seq), Some(*until)));
            }
            Event::ApprovalDecided { call, approved } => {
                let decision = if *approved { Permission::Given } else { Permission::Denied };
                self.drafts(&[*call]).for_each(|draft| draft.approval = decision);
            }
            Event::DraftDropped { call, .. } => self.remove_draft(*call),
            Event::CallStarted { call, tool, args, writes, by } => {
                self.start_call(*call, tool, args, *writes, *by, record.at);
            }
            Event::CallRetried { call, .. } => self.calls.get_mut(call).into_iter().for_each(|call| call.retries += 1),
            Event::CallFinished { call, finding, result } => self.finish_call(*call, *finding, result),
            Event::CallSettled { call, confirmed } => self.settle_call(*call, *confirmed),
            Event::OutcomeSettled { call, happened } => self.settle_outcome(*call, *happened),
            Event::ResultAdopted { call, pick, aside } => self.adopt(*call, *pick, *aside),
            _ => {}
        }
    }

    fn drafts<'s>(&'s mut self, calls: &'s [CallId]) -> impl Iterator<Item = &'s mut Draft> {
        self.tasks_mut().flat_map(|task| &mut task.drafts).filter(|draft| calls.contains(&draft.call))
    }

    fn remove_draft(&mut self, call: CallId) {
        self.tasks_mut().for_each(|task| task.drafts.retain(|draft| draft.call != call));
    }

    fn start_call(&mut self, id: CallId, tool: &ToolName, args: &Values, writes: bool, by: Caller, at: Timestamp) {
        self.remove_draft(id);
        (self.running, self.last_call) = (Some(id), self.last_call.max(id.0));
        self.turn_mut().spent.steps += 1;
        let task = self.task_mut();
        task.path.last_mut().into_iter().for_each(|visit| visit.calls.push(id));
        task.wrote.extend(task.path.len().checked_sub(1).filter(|_| writes));
        let (step, args, result) = (task.place.at(), Arc::new(args.clone().into()), Arc::default());
        let (tool, seq) = (tool.clone(), self.seq);
        let call = Call { id, tool, args, writes, by, step, seq, at, retries: 0, finding: None, result };
        self.index.add(&call);
        self.calls.insert(id, call);
    }

    fn finish_call(&mut self, id: CallId, finding: Finding, result: &Arc<Value>) {
        self.running = None;
        let Some(call) = self.calls.get_mut(&id) else { return };
        (call.finding, call.result) = (Some(finding), result.clone());
        self.index.accepted.extend((finding == Finding::Accepted).then_some(id));
        if call.by != Caller::Code {
            self.learn_fact();
            self.marks.news = self.seq;
        }
    }

    fn settle_call(&mut self, id: CallId, confirmed: bool) {
        self.index.accepted.remove(&id);
        if let Some(call) = self.calls.get_mut(&id) {
            call.finding = Some(if confirmed { Finding::Success } else { Finding::Unknown });
        }
        for progress in self.tasks_mut().map(|task| &mut task.progress).filter(|p| p.accepted == Some(id)) {
            (progress.accepted, progress.succeeded) = (None, confirmed.then_some(id));
        }
        self.learn_fact();
    }

    fn settle_outcome(&mut self, id: CallId, happened: bool) {
        let Some(call) = self.calls.get_mut(&id) else { return };
        // What stood there was the error, which no rule or model may take for the answer.
        let result = if happened { Value::Null } else { "Staff found that it did not happen.".into() };
        call.finding = Some(if happened { Finding::Success } else { Finding::Failure });
        call.result = Arc::new(result);
        self.learn_fact();
    }

    fn adopt(&mut self, id: CallId, pick: Option<usize>, aside: bool) {
        let Some(call) = self.calls.get_mut(&id) else { return };
        if let Some(record) = pick.and_then(|index| call.result.get(index)).cloned() {
            (call.finding, call.result) = (Some(Finding::Success), Arc::new(record));
            (self.marks.facts, self.marks.evidence, self.marks.news) = (self.seq, self.seq, self.seq);
        }
        let (tool, finding, made_at) = (call.tool.clone(), call.finding, call.step.clone());
        let task = self.task_mut();
        if task.credit == Some(id) && made_at == task.place.at() {
            task.credit = None;
        }
        let (progress, results) = (&mut task.progress, &mut task.place.memory.results);
        if finding == Some(Finding::Several) {
            results.remove(&tool);
            progress.several = Some(id);
        } else {
            results.insert(tool, id);
            progress.several.take_if(|_| pick.is_some() || !aside);
        }
        match finding {
            _ if aside => {}
            Some(Finding::Success) => progress.succeeded = Some(id),
            Some(Finding::Accepted) => progress.accepted = Some(id),
            _ => {}
        }
    }
}
