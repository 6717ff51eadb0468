//! Agents that a conversation can never come to.

use std::collections::BTreeMap;

use crate::{Project, Report};

pub(super) fn check(project: &Project, reports: &BTreeMap<&str, Report>) {
    let reachable = project.reachable_agents(None);
    let agents = project.agents.values().filter_map(|agent| Some((agent, reports.get(agent.file.as_str())?)));
    let all_are_sound = agents.clone().all(|(_, report)| !report.has_errors());
    for (index, (agent, report)) in agents.enumerate() {
        if reachable.is_empty() && index == 0 {
            report
                .error(0..0, "There is no agents/main.prompt, so no conversation can come to this agent.")
                .fix("Rename this file to main.prompt, or add one that hands over to it.");
        } else if all_are_sound && !reachable.is_empty() && !reachable.contains_key(agent.id.as_str()) {
            report
                .warning(0..0, format!("No agent hands over to `{}`, so it is unreachable.", agent.id))
                .fix(format!("Write `{{{{AGENT:{}}}}}` in the prompt that should.", agent.id));
        }
    }
}
