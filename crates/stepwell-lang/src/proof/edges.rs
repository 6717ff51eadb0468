//! Every way in which the engine can leave a step, and what is certain when it does.

use std::collections::HashSet;

use super::{
    Bits, Condition, Graph, Guard, Via, Way,
    facts::{ARMED, CHECKED, CHECKED_SINCE_WRITE, PAUSED},
};
use crate::{Arm, Checkpoint, Ending, Gate, GateTest, Next, Predicate, PromptEntry, Step, StepKind, Work};

const FAILED: Next = Next::Finish(Ending::Failed);

pub(super) fn checked(in_code: bool) -> Bits {
    [CHECKED, CHECKED_SINCE_WRITE].into_iter().filter(|_| in_code).collect()
}

fn paused(waits: bool) -> Bits {
    waits.then_some(PAUSED).into_iter().collect()
}

/// The variables that the step may set, and the tools whose results it may replace.
pub(super) fn changed_by(step: &Step) -> Vec<&str> {
    match &step.kind {
        StepKind::Work(work) => {
            work.collect.keys().map(String::as_str).chain(work.tools.iter().map(|used| used.tool.as_str())).collect()
        }
        StepKind::Set(values) => values.keys().map(String::as_str).collect(),
        StepKind::ForEach { name, .. } => vec![name],
        StepKind::Prompt(_) => vec!["args"],
        StepKind::WaitForEvent(_) => vec!["event"],
        _ => Vec::new(),
    }
}

pub(super) fn add(graph: &mut Graph, from: usize) {
    let node = &graph.nodes[from];
    let (procedure, step, is_entry) = (node.procedure, node.step, node.entry == from);
    let mut exits = Exits { graph, from };
    match step {
        Some(step) => exits.of_step(step),
        // Starting a procedure again takes back that it has completed.
        None if is_entry => {
            let loses = exits.graph.facts.notable(Guard::Completed(procedure.id.clone()));
            exits.add_way(&procedure.entry, Via::Nothing, Way { gains: Bits::default(), loses });
        }
        None => {}
    }
}

struct Exits<'g, 'a> {
    graph: &'g mut Graph<'a>,
    from: usize,
}

impl Exits<'_, '_> {
    fn add(&mut self, next: &Next, gains: Bits) {
        self.add_way(next, Via::Nothing, Way::gaining(gains));
    }

    fn add_way(&mut self, next: &Next, via: Via, mut way: Way) {
        if *next == Next::Finish(Ending::Completed) {
            let id = self.graph.nodes[self.from].procedure.id.clone();
            way.gains = way.gains.or(&self.graph.facts.of(Guard::Completed(id)));
        }
        if let Some(to) = self.graph.target(self.from, next) {
            way.loses = way.loses.without(&way.gains);
            self.graph.connect(self.from, to, via, way);
        }
    }

    fn of_step(&mut self, step: &Step) {
        let mut on_failure = Bits::default();
        match &step.kind {
            StepKind::Work(work) => return self.of_work(step, work),
            StepKind::Checkpoint(checkpoint) => return self.of_checkpoint(step, checkpoint),
            StepKind::Run(_) => return self.of_run(step),
            StepKind::Gate(gate) => on_failure = self.of_gate(step, gate),
            StepKind::Decide(arms) => self.of_decide(step, arms),
            StepKind::Prompt(prompt) => self.of_prompt(&prompt.tools, &Bits::default()),
            StepKind::Switch(_) | StepKind::Escalate(_) => {}
            StepKind::ForEach { body, .. } => {
                [body, &step.next].into_iter().for_each(|next| self.add(next, Bits::default()))
            }
            StepKind::WaitForMessage { .. } => {
                on_failure = paused(true);
                self.add(&step.next, paused(true));
            }
            StepKind::WaitForEvent(awaited) => {
                on_failure = paused(true);
                let event = self.graph.facts.notable(Guard::Event(awaited.event.clone()));
                self.add(&step.next, event.or(&paused(true)).or(&checked(true)));
            }
            _ => self.add(&step.next, Bits::default()),
        }
        if let Some(otherwise) = &step.otherwise {
            self.add(otherwise, on_failure);
        }
    }

    fn answer(&mut self, predicate: &Predicate, holds: bool) -> Bits {
        let facts = &mut self.graph.facts;
        let mut known = facts.of(Guard::Condition(Condition { holds, ..Condition::holding(predicate) }));
        // An author who asks whether a result is there has thought of its absence.
        known.extend(predicate.reads().iter().flat_map(|reads| &reads.tools).map(|tool| facts.result(tool)));
        known.or(&checked(predicate.reads().is_some()))
    }

    fn of_work(&mut self, step: &Step, work: &Work) {
        let facts = &mut self.graph.facts;
        let mut tried = paused(!work.automatic);
        if let [only] = work.tools.as_slice() {
            tried.insert(facts.result(&only.tool));
        }
        let mut done = tried.clone();
        if !work.tools.is_empty() {
            done = done.or(&facts.succeeded(work.tools.iter().map(|used| used.tool.clone()).collect()));
        } else if work.done_when.is_none() {
            done = done.or(&facts.of(Guard::Talk(work.text.clone())));
        }
        if work.awaits_reply {
            done = done.or(&facts.of(Guard::Reply));
        }
        if let Some(done_when) = &work.done_when {
            done = done.or(&self.answer(done_when, true));
        }
        self.add(&step.next, done);
        // The customer's no, staff's rejection or a refusal fails the procedure.
        if let Some(failed) = step.otherwise.as_ref().or((!work.tools.is_empty()).then_some(&FAILED)) {
            self.add(failed, tried);
        }
    }

    fn of_checkpoint(&mut self, step: &Step, checkpoint: &Checkpoint) {
        let mut armed = Way::gaining([PAUSED, CHECKED_SINCE_WRITE].into_iter().collect());
        for (party, asks) in [checkpoint.customer, checkpoint.staff].into_iter().enumerate() {
            // What is armed now takes the place of what covered a step on an earlier pass.
            let side = if asks { &mut armed.gains } else { &mut armed.loses };
            *side = side.or(&self.graph.facts.covers[party]);
            side.extend(asks.then_some(ARMED[party]));
        }
        self.add_way(&step.next, Via::Nothing, armed);
        let refused = Way { gains: paused(true), loses: self.graph.facts.checkpoints() };
        self.add_way(step.otherwise.as_ref().unwrap_or(&FAILED), Via::Nothing, refused.clone());
        // The no comes while the covered step is open, and leads from there to the checkpoint's `otherwise`.
        let Some(otherwise) = &step.otherwise else { return };
        for from in self.next_writes(step) {
            Exits { graph: self.graph, from }.add_way(otherwise, Via::Nothing, refused.clone());
        }
    }

    fn next_writes(&self, step: &Step) -> Vec<usize> {
        let graph = &*self.graph;
        let (mut writes, mut seen, mut open) = (Vec::new(), HashSet::new(), vec![&step.next]);
        while let Some(next) = open.pop() {
            let Some(node) = graph.target(self.from, next).filter(|node| seen.insert(*node)) else { continue };
            match graph.nodes[node].cover {
                Some(_) => writes.push(node),
                None => open.extend(graph.nodes[node].step.iter().flat_map(|step| step.exits())),
            }
        }
        writes
    }

    /// Gives what is known when it does not hold.
    fn of_gate(&mut self, step: &Step, gate: &Gate) -> Bits {
        match &gate.test {
            GateTest::Holds(predicate) => {
                let holds = self.answer(predicate, true);
                self.graph.facts.notable(Guard::Condition(Condition::holding(predicate)));
                self.add(&step.next, holds);
                self.answer(predicate, false)
            }
            GateTest::Completed(id) => {
                let ending = self.graph.entry(id).map(|entry| self.graph.ending(entry, Ending::Completed));
                self.add_way(&step.next, ending.map_or(Via::Nothing, Via::Earlier), Way::gaining(checked(true)));
                Bits::default()
            }
        }
    }

    fn of_decide(&mut self, step: &Step, arms: &[Arm]) {
        let mut none_so_far = Bits::default();
        for arm in arms {
            let holds = self.answer(&arm.when, true);
            self.add(&arm.then, none_so_far.or(&holds));
            none_so_far = none_so_far.or(&self.answer(&arm.when, false));
        }
        self.add(&step.next, none_so_far);
    }

    fn of_prompt(&mut self, entries: &[PromptEntry], shown_when: &Bits) {
        for entry in entries {
            match entry {
                PromptEntry::Tool(tool) => self.add(&tool.then, shown_when.clone()),
                PromptEntry::Branch(arms) => {
                    let mut none_so_far = shown_when.clone();
                    for (when, inner) in arms {
                        let [holds, fails] = [true, false]
                            .map(|holds| when.as_ref().map(|when| self.answer(when, holds)).unwrap_or_default());
                        self.of_prompt(inner, &none_so_far.or(&holds));
                        none_so_far = none_so_far.or(&fails);
                    }
                }
            }
        }
    }

    fn of_run(&mut self, step: &Step) {
        let Some(entry) = self.graph.nodes[self.from].enters else { return self.add(&step.next, checked(true)) };
        for ending in [Ending::Completed, Ending::Ended] {
            self.add_way(&step.next, Via::Run(self.graph.ending(entry, ending)), Way::gaining(checked(true)));
        }
        if self.graph.nodes[entry].procedure.once {
            let skipped = Via::Earlier(self.graph.ending(entry, Ending::Completed));
            self.add_way(&step.next, skipped, Way::gaining(checked(true)));
        }
        // A checkpoint does not look for its write in a caller's `otherwise`, so it may not have been armed.
        let failed = Way { gains: Bits::default(), loses: self.graph.facts.checkpoints() };
        let via = Via::Run(self.graph.ending(entry, Ending::Failed));
        self.add_way(step.otherwise.as_ref().unwrap_or(&FAILED), via, failed);
    }
}

/// What a step undoes can be said only when every condition has its number.
pub(super) fn add_losses(graph: &mut Graph) {
    let Graph { facts, nodes, edges, .. } = graph;
    let spent = facts.checkpoints().or(&[CHECKED_SINCE_WRITE].into_iter().collect());
    for node in nodes {
        let mut loses = facts.reading(node.step.into_iter().flat_map(changed_by));
        if let Some(own) = node.cover {
            loses = loses.or(&spent.without(&own.into_iter().collect()));
        }
        for edge in &node.out {
            let way = &mut edges[*edge].way;
            way.loses = way.loses.or(&loses).without(&way.gains);
        }
    }
}
