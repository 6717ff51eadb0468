//! How each event changes the state. Nothing here looks at the project, so a trace folds without its sources.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use stepwell_lang::{AgentId, MAIN_AGENT, ProcedureId, ReleaseId, StepId, ToolName};
use stepwell_words::detect_language;

use super::*;
use crate::{Event, Kept, Message, Record, Setter, Start};

impl State {
    pub(crate) fn fold(&mut self, record: &Record) {
        self.seq = record.seq;
        if let Event::Opened { customer, channel } = &record.event {
            (self.customer, self.channel, self.opened_at) = (customer.clone(), channel.clone(), record.at);
            return;
        }
        self.turn_mut();
        self.fold_talk(record);
        self.fold_model(&record.event);
        self.fold_run(record);
        self.fold_call(record);
    }

    fn turn_mut(&mut self) -> &mut TurnState {
        let began = self.seq;
        self.turn.get_or_insert_with(|| TurnState { began, ..TurnState::default() })
    }

    fn learn_fact(&mut self) {
        (self.marks.facts, self.marks.evidence) = (self.seq, self.seq);
    }

    fn fold_talk(&mut self, record: &Record) {
        match &record.event {
            Event::CustomerSaid(message) => self.hear(message),
            Event::Replied { reply, by } => self.speak(reply, *by),
            Event::StaffSaid { text } => {
                self.add_line(Speaker::Staff, text, 0);
                self.custody = Custody::Staff;
                self.tasks_mut().for_each(Task::withdraw_question);
            }
            Event::HandedBack => self.custody = Custody::Agent,
            Event::Escalated(handoff) => {
                (self.deferred_handoff, self.queued) = (None, Vec::new());
                if self.custody != Custody::Staff {
                    self.custody = Custody::Escalated(handoff.clone());
                }
            }
            Event::EscalationDeferred(handoff) => self.deferred_handoff = Some(handoff.clone()),
            Event::Closed => (self.custody, self.deferred_handoff, self.queued) = (Custody::Closed, None, Vec::new()),
            Event::Signalled { name, data } => {
                self.signals.push(Signal { seq: self.seq, name: name.clone(), data: data.clone(), used: false });
                self.learn_fact();
            }
            Event::SignalUsed { signal } => {
                self.signals.iter_mut().filter(|known| known.seq == *signal).for_each(|known| known.used = true);
                self.marks.news = self.seq;
            }
            Event::TurnEnded { status } => self.end_turn(*status, record.at),
            _ => {}
        }
    }

    fn add_line(&mut self, speaker: Speaker, text: &str, attachments: usize) {
        self.lines.push(Line { seq: self.seq, speaker, text: text.into(), attachments });
        self.marks.evidence = self.seq;
    }

    fn hear(&mut self, message: &Message) {
        let (line, seq) = (self.lines.len(), self.seq);
        self.add_line(Speaker::Customer, &message.text, message.attachments.len());
        self.learn_fact();
        (self.marks.heard, self.marks.news) = (seq, seq);
        self.language = detect_language(&message.text).unwrap_or(self.language);
        self.idled.clear();
        if self.custody == Custody::Closed {
            self.custody = Custody::Agent;
        }
        let turn = self.turn_mut();
        if let Some(id) = &message.id {
            turn.message_ids.push((id.clone(), !message.joins));
        }
        turn.messages.push(line);
        turn.early |= message.early;
        turn.spent = Spent::default();
        self.receipts.extend(message.id.clone().map(|id| (id, None)));
    }

    fn speak(&mut self, reply: &Reply, by: Voice) {
        let seq = self.seq;
        match &reply.component {
            Some(shown) => {
                self.add_line(Speaker::Agent, &format!("[{} {}]", shown.name, Value::from(shown.args.clone())), 0);
                self.shown.insert(shown.name.clone());
            }
            None => self.add_line(Speaker::Agent, &reply.text, 0),
        }
        self.choices.clone_from(&reply.choices);
        self.clarifying.clear();
        if by != Voice::Engine {
            self.marks.answered = seq;
        }
        if by == Voice::Model {
            self.task_mut().progress.spoke.get_or_insert(seq);
        }
        self.turn_mut().replies.push((by, reply.clone()));
    }

    fn end_turn(&mut self, status: Status, at: Timestamp) {
        let Some(turn) = self.turn.take() else { return };
        if !turn.messages.is_empty() {
            self.quiet_since = Some(at);
        }
        self.last_turn = Receipt { replies: turn.replies.into_iter().map(|(_, reply)| reply).collect(), status };
        for (id, gets_replies) in turn.message_ids {
            self.receipts.insert(id, Some(self.last_turn(gets_replies)));
        }
        self.opinions.clear();
        self.agent_in_front = false;
    }

    fn fold_model(&mut self, event: &Event) {
        let keyed = |basis: u64, verdict: &Verdict| (verdict.question.clone(), (basis, verdict.clone()));
        let seq = self.seq;
        match event {
            Event::ModelAnswered { verdicts, .. } => {
                self.opinions.extend(verdicts.iter().map(|verdict| keyed(seq, verdict)));
                self.feedback.clear();
                self.marks.modelled = seq;
                self.turn_mut().spent.model_calls += 1;
            }
            Event::MoveRefused { mv, reason } => {
                self.feedback.push(format!("Refused: {mv}. {reason}"));
                self.marks.news = seq;
                self.turn_mut().spent.refusals += 1;
            }
            Event::CallRefused { tool, reason, .. } => self.feedback.push(format!("{tool} did not run. {reason}")),
            Event::Judged { basis, verdicts, .. } => {
                self.verdicts.extend(verdicts.iter().map(|verdict| keyed(*basis, verdict)));
                self.turn_mut().spent.checks += 1;
            }
            Event::Corrected { text } => self.feedback.push(text.clone()),
            Event::HandedOver { agent } => self.hand_over(agent),
            Event::ChecklistMarked { checklist, step, mark } => {
                self.checklist.insert((checklist.clone(), step.clone()), *mark);
            }
            _ => {}
        }
    }

    fn hand_over(&mut self, agent: &AgentId) {
        match self.subagents.iter().position(|earlier| earlier == agent) {
            Some(index) => self.subagents.truncate(index + 1),
            None if agent.as_str() == MAIN_AGENT => self.subagents.clear(),
            None => self.subagents.push(agent.clone()),
        }
        self.marks.news = self.seq;
    }

    fn fold_run(&mut self, record: &Record) {
        match &record.event {
            Event::RunStarted { procedure, release, how } => self.start_run(procedure, release, *how),
            Event::RunQueued { procedure } => self.queued.push(procedure.clone()),
            Event::Clarified { procedures } => self.clarifying.clone_from(procedures),
            Event::Resumed { task } => self.bring_to_front(*task),
            Event::RunEnded { outcome, keeps, .. } => self.end_run(*outcome, keeps.as_ref()),
            Event::StepOpened { step, forgets, repeats, .. } => self.open_step(step, forgets, *repeats, record.at),
            Event::StepFailed(failure) => {
                let task = self.task_mut();
                (task.sealed, task.failure) = (task.path.len(), Some(failure.clone()));
                task.deferred.clear();
            }
            Event::WentBack { visit, credit, .. } => self.go_back(*visit, *credit, record.at),
            Event::LoopBegan { items } => {
                if let Some(run) = self.task_mut().place.runs.last_mut() {
                    run.loops.insert(run.step.clone(), Loop { items: items.clone(), next: 0 });
                }
            }
            Event::LoopAdvanced { name } => self.advance_loop(name),
            Event::VariablesSet { values, by } => self.set_variables(values, *by),
            Event::Missed { at, kind, attempt } => {
                self.attempts.insert(at.clone(), *attempt);
                let miss = Miss { seq: self.seq, at: at.clone(), kind: *kind, attempt: *attempt };
                let progress = &mut self.task_mut().progress;
                progress.missed = Some(miss);
            }
            Event::CheckpointArmed(guard) => self.task_mut().place.armed = Some(guard.clone()),
            Event::CheckpointSpent => {
                let place = &mut self.task_mut().place;
                let spent = place.at().zip(place.armed.take());
                place.covered.extend(spent);
            }
            Event::Deferred(output) => self.task_mut().deferred.push(output.clone()),
            Event::DeferredReleased => self.task_mut().deferred.clear(),
            _ => {}
        }
    }

    fn start_run(&mut self, procedure: &ProcedureId, release: &ReleaseId, how: Start) {
        self.has_run = true;
        self.completed.remove(procedure);
        self.queued.retain(|queued| queued != procedure);
        self.clarifying.clear();
        if how == Start::Idle {
            self.idled.insert(procedure.clone());
        }
        if !matches!(how, Start::Run | Start::Switch) {
            self.task_mut().withdraw_question();
            self.agent_in_front = false;
            self.flows.push(Task { began: self.seq, meanwhile: how == Start::Meanwhile, ..Task::default() });
        }
        let task = self.task_mut();
        if how == Start::Switch {
            task.sealed = task.path.len();
        }
        task.place.runs.push(Run {
            procedure: procedure.clone(),
            release: release.clone(),
            step: StepId::default(),
            first_visit: task.path.len(),
            loops: BTreeMap::new(),
        });
    }

    fn bring_to_front(&mut self, task: Option<usize>) {
        self.task_mut().withdraw_question();
        self.agent_in_front = task.is_none();
        if let Some(tail) = task.and_then(|index| self.flows.get_mut(index..)).filter(|tail| !tail.is_empty()) {
            tail.rotate_left(1);
        }
        self.resume();
    }

    /// The step is as good as newly opened to a customer who has been talking about something else.
    fn resume(&mut self) {
        let seq = self.seq;
        if self.customer_wrote() && self.run().is_some() {
            let progress = &mut self.task_mut().progress;
            (progress.opened, progress.spoke, progress.introduced) = (seq, None, false);
        }
    }

    fn end_run(&mut self, outcome: RunOutcome, keeps: Option<&Kept>) {
        self.agent_in_front = false;
        let Some(task) = self.flows.last_mut() else { return };
        let Some(run) = task.place.runs.pop() else { return };
        if let Some(kept) = keeps {
            let Memory { variables, results } = &task.place.memory;
            let (variables, results) = (variables.clone().into_iter(), results.clone().into_iter());
            self.frozen.variables.extend(variables.filter(|(name, _)| kept.variables.contains(name)));
            self.frozen.results.extend(results.filter(|(tool, _)| kept.results.contains(tool)));
            task.path.iter_mut().skip(run.first_visit).for_each(|visit| visit.frozen = true);
        }
        if outcome == RunOutcome::Completed {
            if let Some(visit) = task.path.last_mut().filter(|_| keeps.is_none()) {
                visit.completed.push(run.procedure.clone());
            }
            self.completed.insert(run.procedure.clone());
        }
        if matches!(outcome, RunOutcome::Completed | RunOutcome::Ended | RunOutcome::Escalated) {
            self.attempts.remove(&run.at());
        }
        if task.place.runs.is_empty() && outcome != RunOutcome::Switched {
            self.flows.pop();
            self.last_outcome = Some(outcome);
            self.resume();
        }
    }

    fn open_step(&mut self, step: &StepId, forgets: &[String], repeats: bool, at: Timestamp) {
        let progress = self.fresh_progress(at);
        if let Some(left) = self.task().place.at() {
            self.attempts.remove(&left);
        }
        self.turn_mut().spent.steps += 1;
        let task = self.task_mut();
        task.place.memory.variables.retain(|name, _| !forgets.contains(name));
        if let Some(run) = task.place.runs.last_mut() {
            run.step = step.clone();
            if !repeats {
                run.loops.remove(step);
            }
        }
        task.progress = progress;
        task.path.push(Visit { place: task.place.clone(), calls: Vec::new(), completed: Vec::new(), frozen: false });
    }

    fn fresh_progress(&self, at: Timestamp) -> Progress {
        let asks = |reply: &Reply| !reply.choices.is_empty() || crate::event::is_question(&reply.text);
        let introduced = self.marks.answered > self.marks.news
            && matches!(self.replies().last(), Some((Voice::Procedure, reply)) if asks(reply));
        let spoke = introduced.then_some(self.marks.answered);
        Progress { opened: self.seq, opened_at: at, introduced, spoke, ..Progress::default() }
    }

    fn go_back(&mut self, index: usize, credit: Option<CallId>, at: Timestamp) {
        self.marks.news = self.seq;
        self.turn_mut().spent.steps += 1;
        let progress = self.fresh_progress(at);
        let Some(task) = self.flows.last_mut().filter(|task| index < task.path.len()) else { return };
        for visit in &mut task.path[index..] {
            visit.completed.drain(..).for_each(|procedure| _ = self.completed.remove(&procedure));
            visit.calls.clear();
        }
        task.path.truncate(index + 1);
        task.place = task.path[index].place.clone();
        task.deferred.clear();
        (task.progress, task.credit) = (progress, credit);
    }

    fn advance_loop(&mut self, name: &str) {
        self.learn_fact();
        let Place { runs, memory, .. } = &mut self.task_mut().place;
        let Some(looping) = runs.last_mut().and_then(|run| run.loops.get_mut(&run.step)) else { return };
        let item = looping.items.get(looping.next).cloned().unwrap_or_default();
        memory.variables.insert(name.to_owned(), Arc::new(item));
        looping.next += 1;
    }

    fn set_variables(&mut self, values: &Values, by: Setter) {
        if by == Setter::Procedure {
            self.learn_fact();
        }
        let task = if by == Setter::Agent { &mut self.agent } else { self.task_mut() };
        for (name, value) in values {
            let value = Arc::new(value.clone());
            if by == Setter::Early {
                task.early.insert(name.clone(), value);
                continue;
            }
            if by == Setter::Correction {
                // A later correction must not bring the old value back.
                let earlier = task.path.iter_mut().filter_map(|visit| visit.place.memory.variables.get_mut(name));
                earlier.for_each(|old| *old = value.clone());
            }
            if by == Setter::Procedure {
                task.supplied.remove(name);
            } else {
                task.early.remove(name);
                task.supplied.insert(name.clone());
            }
            task.place.memory.variables.insert(name.clone(), value);
        }
    }

    fn fold_call(&mut self, record: &Record) {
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
        let (step, args, result) = (task.place.at(), Arc::new(args.clone().into()), Arc::default());
        let (tool, seq) = (tool.clone(), self.seq);
        self.calls.insert(id, Call { id, tool, args, writes, by, step, seq, at, retries: 0, finding: None, result });
    }

    fn finish_call(&mut self, id: CallId, finding: Finding, result: &Arc<Value>) {
        self.running = None;
        let Some(call) = self.calls.get_mut(&id) else { return };
        (call.finding, call.result) = (Some(finding), result.clone());
        if call.by != Caller::Code {
            self.learn_fact();
            self.marks.news = self.seq;
        }
    }

    fn settle_call(&mut self, id: CallId, confirmed: bool) {
        if let Some(call) = self.calls.get_mut(&id) {
            call.finding = Some(if confirmed { Finding::Success } else { Finding::Unknown });
        }
        for progress in self.tasks_mut().map(|task| &mut task.progress).filter(|p| p.accepted == Some(id)) {
            (progress.accepted, progress.succeeded) = (None, confirmed.then_some(id));
        }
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
