//! Follows runs and their variables through the events.

use std::sync::Arc;

use serde_json::{Value, json};
use stepwell_engine::{Event, Kept, RunOutcome, Setter, Start, Values};
use stepwell_lang::{Assigned, MAIN_AGENT, Next, ProcedureId, ReleaseId, Starts, StepId, StepKind};

use super::{
    Checked, Oracle, breach,
    memory::{Frame, Place, Request, Visit},
    require,
    turns::Custody,
};
use crate::Guarantee;

impl Oracle {
    pub(super) fn follow_run(&mut self, event: &Event) -> Checked {
        match event {
            Event::RunStarted { procedure, release, how } => return self.run_started(procedure, release, *how),
            Event::RunEnded { outcome, keeps, .. } => return self.run_ended(*outcome, keeps.as_ref()),
            Event::StepOpened { step, forgets, .. } => return self.step_opened(step, forgets),
            Event::WentBack { visit, step, .. } => return self.went_back(*visit, step),
            Event::VariablesSet { values, by } => return self.variables_set(values, *by),
            Event::LoopBegan { items } => self.loop_began(items),
            Event::LoopAdvanced { name } => self.loop_advanced(name),
            Event::StepFailed(failure) => {
                if let Some(request) = self.request_mut() {
                    (request.visit.failed, request.failure) =
                        (true, json!({"kind": failure.kind, "gate": failure.gate}));
                }
            }
            Event::Resumed { task } => {
                self.agent_in_front = task.is_none();
                if let Some(index) = task.filter(|index| *index < self.requests.len()) {
                    let request = self.requests.remove(index);
                    self.requests.push(request);
                }
            }
            Event::HandedOver { agent } => {
                let kept = self.subagents.iter().position(|earlier| earlier == agent).unwrap_or(self.subagents.len());
                self.subagents.truncate(if agent.as_str() == MAIN_AGENT { 0 } else { kept });
                self.subagents.extend(Some(agent.clone()).filter(|agent| agent.as_str() != MAIN_AGENT));
            }
            Event::TurnEnded { .. } => self.agent_in_front = false,
            _ => {}
        }
        Ok(())
    }

    fn run_started(&mut self, id: &ProcedureId, release: &ReleaseId, how: Start) -> Checked {
        let is_new_request = !matches!(how, Start::Run | Start::Switch);
        require!(!is_new_request || *release == self.live.release, Release, "{id} began on an old release.");
        let release = self.releases.get(release).cloned().unwrap_or_default();
        let unknown = || breach(Guarantee::Release, format!("{id} began, and is not in its release."));
        let procedure = release.procedures.get(id).ok_or_else(unknown)?;
        require!(!(procedure.once && self.completed.contains(id)), Order, "{id} is marked `once`, and ran again.");
        if matches!(how, Start::Intent | Start::Queued) {
            require!(procedure.starts != Starts::Never, Order, "The model started {id}, which only a step may start.");
        }
        if is_new_request {
            self.agent_in_front = false;
            self.requests.push(Request { is_meanwhile: how == Start::Meanwhile, ..Request::default() });
            let is_admitted = procedure.audience.as_ref().is_none_or(|audience| self.may(audience, None).hold);
            require!(is_admitted || how == Start::Meanwhile, Order, "{id} began for a customer outside its audience.");
        }
        let Some(request) = self.request_mut() else { return Ok(()) };
        let is_called = matches!(request.place.step().map(|step| &step.kind), Some(StepKind::Run(it)) if it == id);
        require!(how != Start::Run || is_called, Order, "{id} was run by a step that does not name it.");
        request.place.frames.push(Frame { release, procedure: id.clone(), step: None, loops: <_>::default() });
        request.visit = Visit::default();
        Ok(())
    }

    fn run_ended(&mut self, outcome: RunOutcome, keeps: Option<&Kept>) -> Checked {
        self.agent_in_front = false;
        let is_called_off = self.custody != Custody::Escalated && self.request().is_some_and(|it| it.is_meanwhile);
        let switched = self.is_switching();
        let returns = !is_called_off && self.check_ending(outcome)?;
        let Some(request) = self.requests.last_mut() else { return Ok(()) };
        let Some(frame) = request.place.frames.pop() else { return Ok(()) };
        request.visit = Visit { returned: returns, switched, ..Visit::default() };
        if let Some(kept) = keeps {
            let mut memory = request.place.memory.clone();
            memory.variables.retain(|name, _| kept.variables.contains(name));
            memory.results.retain(|tool, _| kept.results.contains(tool));
            self.frozen.variables.extend(memory.variables);
            self.frozen.results.extend(memory.results);
        }
        if request.place.frames.is_empty() && outcome != RunOutcome::Switched {
            self.requests.pop();
        }
        self.completed.extend(Some(frame.procedure).filter(|_| outcome == RunOutcome::Completed));
        Ok(())
    }

    fn step_opened(&mut self, id: &StepId, forgets: &[String]) -> Checked {
        self.leave_step(&format!("step {id}"), |next| matches!(next, Next::Step(it) | Next::NextItem(it) if it == id))?;
        let (visit, live) = (self.new_visit(), self.live.clone());
        let Some(request) = self.request_mut() else { return Ok(()) };
        let place = &mut request.place;
        place.frames.last_mut().into_iter().for_each(|frame| frame.step = Some(id.clone()));
        place.memory.variables.retain(|name, _| !forgets.contains(name));
        if let Some(at) = place.at().filter(|_| place.step().is_some_and(|step| live.writes_at(step))) {
            let (armed, wants) = (std::mem::take(&mut place.armed), place.covered.entry(at).or_default());
            (wants.customer, wants.staff) = (wants.customer || armed.customer, wants.staff || armed.staff);
        }
        request.visit = visit;
        request.path.push(place.clone());
        Ok(())
    }

    fn new_visit(&self) -> Visit {
        Visit { opened: self.seq, opened_at: self.now, ..Visit::default() }
    }

    fn went_back(&mut self, index: usize, step: &StepId) -> Checked {
        let visit = self.new_visit();
        let Some(request) = self.requests.last_mut() else { return Ok(()) };
        let earlier = request.path.get(index).filter(|place| place.at().is_some_and(|(_, id)| id == *step));
        let stray = || breach(Guarantee::Order, format!("The run went back to {step}, where it had not been."));
        (request.place, request.visit) = (earlier.cloned().ok_or_else(stray)?, visit);
        request.path.truncate(index + 1);
        Ok(())
    }

    fn variables_set(&mut self, values: &Values, by: Setter) -> Checked {
        for (name, value) in values {
            self.check_setting(name, value, by)?;
            let value = Arc::new(value.clone());
            match (by, self.request_mut()) {
                (Setter::Early, _) => {}
                (Setter::Agent, _) | (_, None) => _ = self.agent.variables.insert(name.clone(), value),
                (Setter::Correction, Some(request)) => {
                    let earlier = request.path.iter_mut().filter_map(|place| place.memory.variables.get_mut(name));
                    earlier.for_each(|old| *old = value.clone());
                    request.place.memory.variables.insert(name.clone(), value);
                }
                (_, Some(request)) => {
                    request.place.checked.variables.remove(name);
                    request.place.memory.variables.insert(name.clone(), value);
                }
            }
        }
        Ok(())
    }

    fn check_setting(&self, name: &str, value: &Value, by: Setter) -> Checked {
        fn collected<'p>(place: &'p Place, name: &str) -> Option<&'p stepwell_lang::Parameter> {
            place.step()?.work()?.collect.get(name)
        }
        let request = self.request();
        let parameter = match by {
            Setter::Early => return Ok(()),
            Setter::Procedure => return self.check_computed(name, value),
            Setter::Agent => self.live.agents.values().find_map(|agent| agent.variables.get(name)),
            Setter::Customer => request.and_then(|request| collected(&request.place, name)),
            Setter::Correction => request.and_then(|it| it.path.iter().find_map(|place| collected(place, name))),
        };
        let forbidden = || breach(Guarantee::Order, format!("The model set {name}, which nothing here collects."));
        let parameter = parameter.ok_or_else(forbidden)?;
        require!(parameter.check(value).is_ok(), Order, "{name} was set to {value}, which its schema forbids.");
        require!(!parameter.identifier || self.was_given(value), Identifiers, "The model made up {name} {value}.");
        Ok(())
    }

    fn check_computed(&self, name: &str, value: &Value) -> Checked {
        if let Some(StepKind::Set(values)) = self.request().and_then(|it| it.place.step()).map(|step| &step.kind)
            && let Some(Assigned::Value(template)) = values.get(name)
        {
            let is_right = template.value(&self.view(None)).is_ok_and(|right| stepwell_rules::same(&right, value));
            require!(is_right, Order, "{name} was set to {value}, which is not what its step works out.");
        }
        Ok(())
    }

    fn loop_began(&mut self, items: &Arc<Vec<Value>>) {
        if let Some(frame) = self.request_mut().and_then(|request| request.place.frames.last_mut()) {
            frame.loops.extend(frame.step.clone().map(|step| (step, items.iter().cloned().collect())));
        }
    }

    fn loop_advanced(&mut self, name: &str) {
        let Some(request) = self.request_mut() else { return };
        let Place { frames, memory, checked, .. } = &mut request.place;
        let item = frames.last_mut().and_then(|frame| frame.loops.get_mut(frame.step.as_ref()?)?.pop_front());
        request.visit.took_item = item.is_some();
        checked.variables.remove(name);
        memory.variables.insert(name.to_owned(), Arc::new(item.unwrap_or_default()));
    }
}
