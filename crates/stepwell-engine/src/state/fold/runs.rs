//! Runs, their steps and their variables.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_lang::{ProcedureId, ReleaseId, StepId};

use crate::{Event, Kept, Record, Setter, Start, state::*};

impl State {
    pub(super) fn fold_run(&mut self, record: &Record) {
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
            task.find_latest();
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
            self.last_memory = self.flows.pop().map(|task| task.place.memory).unwrap_or_default();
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
        task.visit(Visit { place: task.place.clone(), calls: Vec::new(), completed: Vec::new(), frozen: false });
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
        task.wrote.retain(|&wrote| wrote < index);
        task.find_latest();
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
}
