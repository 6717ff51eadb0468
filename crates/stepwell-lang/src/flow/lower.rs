//! From a tree of blocks to a graph of steps.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::tree::{Action, Block, Draft, Entry, MAIN, Name};
use crate::{
    Arm, DEFAULT_ATTEMPTS, Ending, Next, Procedure, Prompt, PromptEntry, PromptTool, Report, Step, StepId, StepKind,
};

pub(super) const MOST_STEPS: usize = 2000;

/// Also gives the instructions whose `awaits_reply` is still to be settled.
pub(super) fn lower(draft: Draft, report: &Report) -> (Procedure, Vec<StepId>) {
    let mut lowering = Lowering {
        report,
        steps: IndexMap::new(),
        instructions: Vec::new(),
        jumps: Vec::new(),
        within_loop: None,
        loops: HashMap::new(),
    };
    let mut sections = HashMap::new();
    for (name, blocks) in draft.sections {
        let ending = if name == MAIN { Ending::Completed } else { Ending::Ended };
        let entry = lowering.list(blocks, &name, &Next::Finish(ending));
        sections.insert(name, entry);
    }
    lowering.resolve_jumps(&sections);
    if let Some((_, step)) = lowering.steps.get_index(MOST_STEPS) {
        report
            .error(step.span.clone(), format!("A procedure can have at most {MOST_STEPS} steps."))
            .fix("Move a part of it into a procedure of its own, and `run` that.");
        return (draft.head, Vec::new());
    }
    let entry = sections.remove(MAIN).unwrap_or(Next::Finish(Ending::Ended));
    (Procedure { entry, steps: lowering.steps, ..draft.head }, lowering.instructions)
}

struct Lowering<'a> {
    report: &'a Report<'a>,
    steps: IndexMap<StepId, Step>,
    instructions: Vec<StepId>,
    jumps: Vec<(StepId, Name)>,
    within_loop: Option<StepId>,
    /// The innermost `for_each` around each step that has one.
    loops: HashMap<StepId, StepId>,
}

impl Lowering<'_> {
    /// Gives the way into the list. `after` is the way out of it.
    fn list(&mut self, blocks: Vec<Block>, place: &str, after: &Next) -> Next {
        let places: Vec<String> = (1..=blocks.len()).map(|position| format!("{place}.{position}")).collect();
        let id_of = |(block, place): (&Block, &String)| block.id.as_ref().map_or(place, |id| &id.text).as_str().into();
        let ids: Vec<StepId> = blocks.iter().zip(&places).map(id_of).collect();
        let way_into = |index: usize| ids.get(index).map_or_else(|| after.clone(), |id| Next::Step(id.clone()));
        for (index, block) in blocks.into_iter().enumerate() {
            self.block(block, &ids[index], &places[index], way_into(index + 1));
        }
        way_into(0)
    }

    fn block(&mut self, block: Block, id: &StepId, place: &str, mut next: Next) {
        let attempts = block.attempts.unwrap_or(DEFAULT_ATTEMPTS);
        let mut step = Step {
            id: id.clone(),
            span: block.span,
            kind: StepKind::Jump,
            next: next.clone(),
            attempts,
            otherwise: None,
        };
        // It takes its place before the steps within it take theirs.
        if self.steps.insert(id.clone(), step.clone()).is_some() {
            let span = block.id.map_or(step.span.clone(), |id| id.span);
            self.report.error(span, format!("Another step already has the id `{id}`.")).fix("Give each step its own.");
        }
        self.loops.extend(self.within_loop.clone().map(|around| (id.clone(), around)));
        step.kind = self.action(block.action, id, place, &mut next);
        step.next = next;
        step.otherwise = block
            .otherwise
            .map(|blocks| self.list(blocks, &format!("{place}.otherwise"), &Next::Finish(Ending::Failed)));
        self.steps.insert(id.clone(), step);
    }

    fn action(&mut self, action: Action, id: &StepId, place: &str, next: &mut Next) -> StepKind {
        match action {
            Action::Simple(StepKind::Gate(gate)) => StepKind::Gate(crate::Gate { name: id.to_string(), ..gate }),
            Action::Simple(kind) => kind,
            Action::Instruction(work) => {
                self.instructions.push(id.clone());
                StepKind::Work(work)
            }
            Action::Decide { arms, fallback } => {
                let arm =
                    |((when, then), number)| Arm { when, then: self.list(then, &format!("{place}.{number}"), next) };
                let arms: Vec<Arm> = arms.into_iter().zip(1usize..).map(arm).collect();
                *next = self.list(fallback, &format!("{place}.{}", arms.len() + 1), next);
                StepKind::Decide(arms)
            }
            Action::ForEach { items, name, body } => {
                let around = self.within_loop.replace(id.clone());
                let body = self.list(body, place, &Next::NextItem(id.clone()));
                self.within_loop = around;
                StepKind::ForEach { items, name, body }
            }
            Action::Prompt { text, entries } => {
                StepKind::Prompt(Prompt { text, tools: self.entries(entries, place, &mut 0, next) })
            }
            Action::Goto(target) => {
                self.jumps.push((id.clone(), target));
                StepKind::Jump
            }
            Action::End => {
                *next = Next::Finish(Ending::Ended);
                StepKind::Jump
            }
            Action::Broken => StepKind::Jump,
        }
    }

    /// `count` numbers the tools through all the arms of a prompt step.
    fn entries(&mut self, entries: Vec<Entry>, place: &str, count: &mut usize, next: &Next) -> Vec<PromptEntry> {
        let lower = |entry| match entry {
            Entry::Tool(choice) => {
                *count += 1;
                Some(PromptEntry::Tool(PromptTool {
                    name: choice.name.text,
                    description: choice.description,
                    parameters: choice.parameters,
                    use_cases: choice.use_cases,
                    then: self.list(choice.then, &format!("{place}.{count}"), next),
                }))
            }
            Entry::Branch { arms, .. } => {
                let arm = |(when, entries)| (when, self.entries(entries, place, count, next));
                Some(PromptEntry::Branch(arms.into_iter().map(arm).collect()))
            }
            Entry::Ref(_) => None,
        };
        entries.into_iter().filter_map(lower).collect()
    }

    fn resolve_jumps(&mut self, sections: &HashMap<String, Next>) {
        for (from, target) in std::mem::take(&mut self.jumps) {
            let next = sections.get(&target.text).cloned().or_else(|| self.step_target(&from, &target, sections));
            if let (Some(next), Some(step)) = (next, self.steps.get_mut(&from)) {
                step.next = next;
            }
        }
    }

    fn step_target(&self, from: &StepId, target: &Name, sections: &HashMap<String, Next>) -> Option<Next> {
        let Name { text, span } = target.clone();
        let Some((id, _)) = self.steps.get_key_value(text.as_str()) else {
            if text.starts_with(|c: char| c.is_ascii_digit()) {
                self.report.error(span, format!("There is no step {text}.")).fix("Name a step of this procedure.");
                return None;
            }
            let mut known: Vec<&str> = sections.keys().map(String::as_str).collect();
            known.sort_unstable();
            self.report.error(span, format!("This procedure has no section or step named `{text}`.")).suggest(
                &text,
                known.into_iter().chain(self.steps.keys().map(StepId::as_str)),
                "Add a section of that name under `procedure`, or give a step that `id`.",
            );
            return None;
        };
        let mut loops_around_jump =
            std::iter::successors(self.loops.get(from), |inner| self.loops.get(*inner)).take(MOST_STEPS);
        if self.loops.get(id).is_some_and(|around| !loops_around_jump.any(|shared| shared == around)) {
            self.report
                .error(span, format!("`{text}` is inside a `for_each`, and from here it would have no item."))
                .fix("Jump to the `for_each` step itself.");
        }
        Some(Next::Step(id.clone()))
    }
}
