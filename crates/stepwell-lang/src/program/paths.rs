//! Questions about what can follow a step.

use std::collections::{BTreeMap, HashSet};

use super::{Agent, MAIN_AGENT, Next, Pills, Procedure, Project, Step, StepKind};

impl Project {
    /// Whether some path from `from`, through `run` and `switch` too, comes to a step that is `wanted` before one
    /// that `blocks`.
    pub fn reaches(
        &self,
        procedure: &Procedure,
        from: &Next,
        wanted: impl Fn(&Step) -> bool,
        blocks: impl Fn(&Step) -> bool,
    ) -> bool {
        let mut seen = HashSet::new();
        let mut open = vec![(procedure, from)];
        while let Some((procedure, next)) = open.pop() {
            let Some(step) = procedure.step_at(next) else { continue };
            if wanted(step) {
                return true;
            }
            if blocks(step) || !seen.insert((&procedure.id, &step.id)) {
                continue;
            }
            open.extend(step.exits().into_iter().map(|exit| (procedure, exit)));
            if let StepKind::Run(id) | StepKind::Switch(id) = &step.kind {
                open.extend(self.procedures.get(id).map(|called| (called, &called.entry)));
            }
        }
        false
    }

    /// What the agent's prompt offers, and each of its checklists that is switched on.
    pub(crate) fn pills_of<'a>(&'a self, agent: &'a Agent) -> impl Iterator<Item = &'a Pills> {
        let checklists = agent.checklists.iter().filter_map(|id| self.checklists.get(id));
        checklists.filter(|checklist| checklist.enabled).map(|checklist| &checklist.pills).chain([&agent.pills])
    }

    /// The agents that a conversation can come to without passing `avoided`.
    pub(crate) fn reachable_agents(&self, avoided: Option<&str>) -> BTreeMap<&str, &Agent> {
        let mut seen = BTreeMap::new();
        let mut open: Vec<&Agent> = self.agents.get(MAIN_AGENT).into_iter().collect();
        while let Some(agent) = open.pop() {
            if avoided != Some(&agent.id) && seen.insert(agent.id.as_str(), agent).is_none() {
                open.extend(self.pills_of(agent).flat_map(|pills| &pills.agents).filter_map(|id| self.agents.get(id)));
            }
        }
        seen
    }

    /// Whether the step offers a write.
    pub fn writes_at(&self, step: &Step) -> bool {
        step.work().is_some_and(|work| work.tools.iter().any(|used| self.is_write(&used.tool)))
    }

    pub fn is_write(&self, tool: &str) -> bool {
        self.tools.get(tool).is_some_and(|tool| tool.writes)
    }
}
