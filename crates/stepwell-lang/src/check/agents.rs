//! Agents that a conversation can never come to, and writes that an agent may make whenever it likes.

use std::collections::{BTreeMap, HashSet};

use super::unguarded_write::has_own_guard;
use crate::{Agent, MAIN_AGENT, Pills, Project, Report};

pub(super) fn check(project: &Project, reports: &BTreeMap<&str, Report>, tools_are_sound: bool) {
    let reachable = reachable(project);
    let agents = project.agents.values().filter_map(|agent| Some((agent, reports.get(agent.file.as_str())?)));
    let all_are_sound = agents.clone().all(|(_, report)| !report.has_errors());
    for (index, (agent, report)) in agents.enumerate() {
        if reachable.is_empty() && index == 0 {
            report
                .error(0..0, "There is no agents/main.prompt, so no conversation can come to this agent.")
                .fix("Rename this file to main.prompt, or add one that hands over to it.");
        } else if all_are_sound && !reachable.is_empty() && !reachable.contains(agent.id.as_str()) {
            report
                .warning(0..0, format!("No agent hands over to `{}`, so it is unreachable.", agent.id))
                .fix(format!("Write `{{{{AGENT:{}}}}}` in the prompt that should.", agent.id));
        }
        if all_are_sound && tools_are_sound {
            warn_of_unguarded_writes(project, agent, report);
        }
    }
}

fn pills<'a>(project: &'a Project, agent: &'a Agent) -> impl Iterator<Item = &'a Pills> {
    let checklists = agent.checklists.iter().filter_map(|id| project.checklists.get(id));
    checklists.map(|checklist| &checklist.pills).chain([&agent.pills])
}

fn reachable(project: &Project) -> HashSet<&str> {
    let mut seen = HashSet::new();
    let mut open: Vec<&Agent> = project.agents.get(MAIN_AGENT).into_iter().collect();
    while let Some(agent) = open.pop() {
        if seen.insert(agent.id.as_str()) {
            open.extend(pills(project, agent).flat_map(|pills| &pills.agents).filter_map(|id| project.agents.get(id)));
        }
    }
    seen
}

fn warn_of_unguarded_writes(project: &Project, agent: &Agent, report: &Report) {
    let steps = || {
        project.checklists.values().flat_map(|checklist| checklist.steps.values().map(move |step| (checklist, step)))
    };
    let is_locked = |name| {
        let mut locking = steps().filter(|(_, step)| step.locks.contains(name));
        locking.any(|(checklist, step)| {
            !step.requires.is_empty() || step.applies_when.is_some() || checklist.applies_when.is_some()
        })
    };
    let source = report.source();
    for name in pills(project, agent).flat_map(|pills| &pills.tools) {
        let is_bare =
            project.tools.get(name).is_some_and(|tool| tool.writes && !has_own_guard(tool)) && !is_locked(name);
        if let Some(pill) = is_bare.then(|| source.rfind(&format!("{name}}}}}"))).flatten() {
            report
                .warning(pill..pill + name.len(), format!("`{name}` is a write, and nothing in code guards it here."))
                .fix("Put it in a step that follows others, or give the tool a `confirm`, a gate or a limit.");
        }
    }
}
