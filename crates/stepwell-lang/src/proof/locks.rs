//! What the locks of agents' checklists ask of a call.
//!
//! The gate takes the locks of the whole stack. Only the main agent is certain to be on it during a flow.

use std::collections::{HashMap, HashSet};

use super::{Condition, Guard, Prerequisite};
use crate::{Agent, Checklist, ChecklistId, ChecklistStep, Completion, MAIN_AGENT, Predicate, Project, ToolName};

pub(super) struct Locks<'a> {
    /// For each checklist, the agents that cannot be reached without passing one that holds it.
    beneath: HashMap<&'a ChecklistId, HashSet<&'a str>>,
    by_tool: HashMap<&'a ToolName, Vec<(&'a Checklist, Vec<&'a ChecklistStep>)>>,
}

impl<'a> Locks<'a> {
    pub fn of(project: &'a Project) -> Self {
        let agents = project.reachable_agents(None);
        let mut beneath: HashMap<_, HashSet<_>> = HashMap::new();
        for holder in agents.values().filter(|holder| !holder.checklists.is_empty()) {
            let around = project.reachable_agents(Some(&holder.id));
            let ids: Vec<&str> = agents.keys().copied().filter(|id| !around.contains_key(id)).collect();
            holder.checklists.iter().for_each(|checklist| beneath.entry(checklist).or_default().extend(&ids));
        }
        let mut by_tool: HashMap<_, Vec<(&Checklist, Vec<_>)>> = HashMap::new();
        for checklist in project.checklists.values().filter(|checklist| beneath.contains_key(&checklist.id)) {
            for (tool, step) in
                checklist.steps.values().flat_map(|step| step.locks.iter().map(move |tool| (tool, step)))
            {
                let locking = by_tool.entry(tool).or_default();
                match locking.last_mut().filter(|(last, _)| last.id == checklist.id) {
                    Some((_, steps)) => steps.push(step),
                    None => locking.push((checklist, vec![step])),
                }
            }
        }
        Self { beneath, by_tool }
    }

    /// In each list, one set of guards must hold. `agent` makes the call; without one, a flow does.
    pub fn on(&self, tool: &ToolName, agent: Option<&Agent>) -> Vec<Vec<Vec<Guard>>> {
        let locking = self.by_tool.get(tool).map_or(&[][..], Vec::as_slice);
        let certain: Vec<_> = locking.iter().filter(|(checklist, _)| self.is_on_stack(checklist, agent)).collect();
        if certain.is_empty() {
            return Vec::new();
        }
        // At least one checklist must release the tool, and so must every one that applies.
        let any = locking.iter().flat_map(|(checklist, steps)| releases(checklist, steps)).collect();
        let each =
            certain.iter().filter(|(checklist, _)| checklist.enabled && locking.len() > 1).map(|(checklist, steps)| {
                let unarmed = checklist.applies_when.as_ref().map(|when| vec![is_false(when)]);
                let no_step_applies = steps.iter().map(|step| step.applies_when.as_ref().map(is_false)).collect();
                releases(checklist, steps).chain(unarmed).chain::<Option<_>>(no_step_applies).collect()
            });
        each.chain([any]).collect()
    }

    fn is_on_stack(&self, checklist: &Checklist, caller: Option<&Agent>) -> bool {
        let caller = caller.map_or(MAIN_AGENT, |agent| &agent.id);
        self.beneath.get(&checklist.id).is_some_and(|agents| agents.contains(caller))
    }
}

fn is_false(predicate: &Predicate) -> Guard {
    Guard::Condition(Condition::holding(predicate).opposite())
}

/// For each of the steps, what holds when it releases its tools.
fn releases(checklist: &Checklist, steps: &[&ChecklistStep]) -> impl Iterator<Item = Vec<Guard>> {
    steps.iter().filter(|_| checklist.enabled).map(|step| {
        let lenient = step.allow_when_late && checklist.checker;
        let applies = checklist.applies_when.iter().chain(&step.applies_when).map(Condition::holding);
        let applies = applies.filter(|when| !(lenient && when.is_judged())).map(Guard::Condition);
        let earlier = step.requires.iter().filter_map(|id| checklist.steps.get(id)).map(|earlier| {
            let (done, only_if) = (done(earlier), earlier.applies_when.as_ref().map(Condition::holding));
            let waived = lenient && (done.is_judged() || only_if.iter().any(Condition::is_judged));
            Guard::Prerequisite(Box::new(Prerequisite { step: earlier.id.clone(), done, only_if, waived }))
        });
        applies.chain(earlier).collect()
    })
}

fn done(step: &ChecklistStep) -> Guard {
    match &step.done_when {
        Completion::Tool(tools) => Guard::Succeeded(tools.clone()),
        Completion::Accepted(tool) => Guard::Event(format!("of {tool} being accepted")),
        Completion::Component(name) => Guard::Shown(name.clone()),
        Completion::Event(name) => Guard::Event(name.clone()),
        Completion::Holds(Predicate::Language(text)) if text.starts_with(&step.title) => Guard::Talk(step.text.clone()),
        Completion::Holds(predicate) => Guard::Condition(Condition::holding(predicate)),
    }
}
