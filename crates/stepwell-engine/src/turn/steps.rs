//! The steps that need no model.

use std::sync::Arc;

use serde_json::Value;
use stepwell_lang::{Arm, Assigned, Checkpoint, Fixed, Gate, Next, Predicate, Step, StepKind};
use stepwell_rules::{Rule, Template};

use super::{Halt, Try, Turn, drafts::DETAILS};
use crate::{Decider, Deferred, Event, Failure, FailureKind, Reply, Setter, Shown, Start, Values};

const MAX_ITEMS: usize = 1_000;

impl Turn<'_> {
    /// Takes the open step as far as the engine can alone, and says whether anything happened.
    pub fn run_open_step(&mut self) -> Try<bool> {
        let Some(run) = self.state.run() else { return Ok(false) };
        let lost = || Halt::Fault(format!("The version of {} that this run started with is missing.", run.procedure));
        let step = self.step_of(run).ok_or_else(lost)?;
        if !self.only_passes_through(step) && self.release_deferred() {
            return Ok(true);
        }
        match &step.kind {
            StepKind::Work(work) => return self.run_work(step, work),
            StepKind::Prompt(_) => return Ok(false),
            StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_) => return Ok(self.end_wait(step)),
            StepKind::Checkpoint(checkpoint) => return Ok(self.run_checkpoint(step, checkpoint)),
            StepKind::Say { text, choices } => self.run_say(step, text, choices)?,
            StepKind::Show { component, with } => {
                let shown = Shown { name: component.clone(), args: self.fill(with)? };
                self.put_out(Deferred::Reply(Reply { component: Some(shown), ..Reply::default() }), step);
            }
            StepKind::Note(text) => self.put_out(Deferred::Note(text.text(&self.scope(None))?), step),
            StepKind::Set(values) => self.run_set(step, values.iter())?,
            StepKind::Gate(gate) => self.run_gate(step, gate)?,
            StepKind::Decide(arms) => self.run_decide(step, arms)?,
            StepKind::ForEach { items, name, body } => self.run_for_each(step, items, name, body)?,
            StepKind::Run(id) => self.enter(id, Start::Run, &step.next)?,
            StepKind::Switch(id) => self.enter(id, Start::Switch, &step.next)?,
            StepKind::Escalate(escalation) => self.run_escalate(escalation)?,
            StepKind::Jump => {
                self.scratch.jumps += 1;
                self.go(&step.next, format!("{} leads here", step.id));
            }
        }
        Ok(true)
    }

    /// Whether the way from a checkpoint to its write may lead through this step without the customer noticing.
    fn only_passes_through(&self, step: &Step) -> bool {
        match step.kind {
            StepKind::Work(_) => self.writes_at(step),
            StepKind::Prompt(_) | StepKind::Escalate(_) => false,
            StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_) => false,
            _ => true,
        }
    }

    pub fn go_on(&mut self, step: &Step) {
        self.go(&step.next, format!("{} is done", step.id));
    }

    pub fn fill(&self, with: &Fixed) -> Try<Values> {
        let scope = self.scope(None);
        with.iter().map(|(name, template)| Ok((name.clone(), template.value(&scope)?))).collect()
    }

    fn run_say(&mut self, step: &Step, text: &Template, choices: &[Template]) -> Try<()> {
        let scope = self.scope(None);
        let choices = choices.iter().map(|choice| choice.text(&scope)).collect::<Result<_, _>>()?;
        let mut words = text.text(&scope)?;
        if text.reads().names.contains("args") {
            words = self.with_source(words);
        }
        self.put_out(Deferred::Reply(Reply { text: words, choices, component: None }), step);
        Ok(())
    }

    /// What stands between a checkpoint and its write comes after the answer to it.
    fn put_out(&mut self, output: Deferred, step: &Step) {
        match self.state.task().place.armed {
            Some(_) => self.emit(Event::Deferred(output)),
            None => self.deliver(output),
        }
        self.go_on(step);
    }

    /// The values are all worked out before any is set, so two variables can swap.
    fn run_set<'v>(&mut self, step: &Step, assigned: impl Iterator<Item = (&'v String, &'v Assigned)>) -> Try<()> {
        let mut values = Values::new();
        for (name, value) in assigned {
            let value = match value {
                Assigned::Value(template) => template.value(&self.scope(None))?,
                Assigned::Code(code) => self.evaluate(code, None)?.0,
            };
            values.insert(name.clone(), value);
        }
        self.emit(Event::VariablesSet { values, by: Setter::Procedure });
        self.go_on(step);
        Ok(())
    }

    fn run_gate(&mut self, step: &Step, gate: &Gate) -> Try<()> {
        if self.passes(&gate.test, None)? {
            self.go(&step.next, format!("the gate {} holds", gate.name));
            return Ok(());
        }
        if let Some(message) = &gate.message {
            self.say_as_procedure(message.text(&self.scope(None))?.into());
        }
        let why = format!("The gate {} does not hold.", gate.name);
        self.fail(Failure { kind: FailureKind::Gate, gate: Some(gate.name.clone()), why, settled: false });
        Ok(())
    }

    fn run_decide(&mut self, step: &Step, arms: &[Arm]) -> Try<()> {
        let is_language = |arm: &Arm| matches!(arm.when, Predicate::Language(_));
        let ahead = if arms.iter().any(is_language) { self.outline().conditions } else { Vec::new() };
        let mut decided = Vec::new();
        let mut taken = None;
        for arm in arms {
            let holds = self.flow_holds(&arm.when, &ahead)?;
            let by = if is_language(arm) { Decider::Model } else { Decider::Engine };
            decided.push(Event::Decided { condition: arm.when.to_string(), holds, by });
            if holds {
                taken = Some(&arm.then);
                break;
            }
        }
        decided.into_iter().for_each(|event| self.emit(event));
        match taken {
            Some(then) => self.go(then, format!("a condition of {} holds", step.id)),
            None => self.go(&step.next, format!("no condition of {} holds", step.id)),
        }
        Ok(())
    }

    fn run_for_each(&mut self, step: &Step, items: &Rule, name: &str, body: &Next) -> Try<()> {
        match self.state.run().and_then(|run| run.loops.get(&step.id)) {
            Some(looping) if looping.next < looping.items.len() => {
                let why = format!("item {} of {}", looping.next + 1, looping.items.len());
                self.emit(Event::LoopAdvanced { name: name.to_owned() });
                self.go(body, why);
            }
            Some(_) => self.go(&step.next, format!("{} has no more items", step.id)),
            None => match items.value(&self.scope(None))? {
                Value::Array(items) if items.len() <= MAX_ITEMS => {
                    self.emit(Event::LoopBegan { items: Arc::new(items) });
                }
                _ => {
                    let rule = items.source();
                    return Err(Halt::Fault(format!("`{rule}` is not a list of at most {MAX_ITEMS} items.")));
                }
            },
        }
        Ok(())
    }

    fn run_checkpoint(&mut self, step: &Step, checkpoint: &Checkpoint) -> bool {
        let task = self.state.task();
        if !task.drafts.is_empty() {
            return false;
        }
        if self.write_follows(checkpoint) {
            let (mut guard, here) = (task.place.armed.clone().unwrap_or_default(), task.place.at());
            guard.customer = here.clone().filter(|_| checkpoint.customer).or(guard.customer);
            guard.staff = here.filter(|_| checkpoint.staff).or(guard.staff);
            self.emit(Event::CheckpointArmed(guard));
            self.go(&step.next, format!("{} covers the next write", step.id));
        } else {
            let value = |name: &String| Some((name.clone(), self.value_of(name)?.clone()));
            let args: Values = task.supplied.iter().filter_map(value).collect();
            let chosen = args.keys().cloned().collect();
            self.release_deferred();
            self.emit(Event::CallDrafted { call: self.state.next_call(), tool: DETAILS.into(), args, chosen });
        }
        true
    }

    /// Whether some path, back through the callers too, comes to a write before another checkpoint of this kind.
    fn write_follows(&self, checkpoint: &Checkpoint) -> bool {
        let replaces = |step: &Step| match &step.kind {
            StepKind::Checkpoint(later) => later.customer >= checkpoint.customer && later.staff >= checkpoint.staff,
            _ => false,
        };
        self.lies_ahead(|step| self.writes_at(step), replaces)
    }

    /// Whether some path from the end of the open step comes to a step that is `wanted` before one that `blocks`.
    pub fn lies_ahead(&self, wanted: impl Fn(&Step) -> bool, blocks: impl Fn(&Step) -> bool) -> bool {
        self.state.task().place.runs.iter().any(|run| {
            let found = self.project_of(run).zip(self.procedure_of(run)).zip(self.step_of(run));
            found.is_some_and(|((project, procedure), step)| project.reaches(procedure, &step.next, &wanted, &blocks))
        })
    }
}
