//! An agent's tools, and the checklist steps that must come before the irreversible ones.

use stepwell_engine::Finding;
use stepwell_lang::{Agent, Checklist, ChecklistStep, Completion, MAIN_AGENT, Predicate, ToolName};

use super::{Checked, Oracle, calls::Starting, require, truth::May};

impl Oracle {
    fn agent_stack(&self) -> impl Iterator<Item = &Agent> {
        let ids = [MAIN_AGENT].into_iter().chain(self.subagents.iter().map(|id| id.as_str()));
        ids.filter_map(|id| self.live.agents.get(id))
    }

    fn checklists_of<'o>(&'o self, agent: &'o Agent) -> impl Iterator<Item = &'o Checklist> {
        agent.checklists.iter().filter_map(|id| self.live.checklists.get(id))
    }

    pub(super) fn agent_offers(&self, tool: &ToolName) -> bool {
        self.agent_stack().last().is_some_and(|agent| {
            agent.pills.tools.contains(tool) || self.checklists_of(agent).any(|list| list.pills.tools.contains(tool))
        })
    }

    /// Within a checklist, one step that locks the tool must be ready for it.
    pub(super) fn check_locks(&self, call: &Starting) -> Checked {
        let name = &call.tool.name;
        let lists = self.agent_stack().flat_map(|agent| self.checklists_of(agent)).filter(|list| list.enabled);
        let locking = lists.flat_map(|list| list.steps.values().map(move |step| (list, step)));
        let locking: Vec<_> = locking.filter(|(_, step)| step.locks.contains(name)).collect();
        let is_open = locking.is_empty() || locking.iter().any(|(list, step)| self.is_ready(list, step));
        require!(is_open, Order, "{name} ran while its checklist step was locked.");
        Ok(())
    }

    fn is_ready(&self, list: &Checklist, step: &ChecklistStep) -> bool {
        let may = |predicate: &Predicate| self.may_for_lock(predicate, step.allow_when_late);
        let is_met = |earlier: &ChecklistStep| {
            earlier.applies_when.as_ref().is_some_and(|applies| may(applies).fail) || self.is_complete(earlier, may)
        };
        list.applies_when.iter().chain(&step.applies_when).all(|applies| may(applies).hold)
            && step.requires.iter().filter_map(|id| list.steps.get(id)).all(is_met)
    }

    fn is_complete(&self, step: &ChecklistStep, may: impl Fn(&Predicate) -> May) -> bool {
        let came_out =
            |tool: &ToolName, finding| self.calls.values().any(|it| it.tool == *tool && it.finding == Some(finding));
        match &step.done_when {
            Completion::Tool(tools) => tools.iter().any(|tool| came_out(tool, Finding::Success)),
            Completion::Accepted(tool) => came_out(tool, Finding::Accepted) || came_out(tool, Finding::Success),
            Completion::Component(name) => self.shown.contains(name),
            Completion::Event(event) => self.events_seen.contains(event),
            Completion::Holds(predicate) => may(predicate).hold,
        }
    }

    /// Only the checker judges for a lock, and a rule over an unset variable is undecided.
    fn may_for_lock(&self, predicate: &Predicate, allow_when_late: bool) -> May {
        if let Predicate::Language(sentence) = predicate {
            let may: May = self.current_verdicts(sentence).collect();
            let is_open =
                allow_when_late && !may.hold && !self.judgements.denied.iter().any(|it| it.contains(sentence));
            return if is_open { May { hold: true, fail: true } } else { may };
        }
        let is_unset = |name: &String| {
            let declared = self.live.agents.values().find_map(|agent| agent.variables.get(name));
            declared.is_some_and(|it| it.default().is_none()) && self.variable(name).is_none()
        };
        let is_undecided = predicate.reads().is_some_and(|reads| reads.names.iter().any(is_unset));
        if is_undecided { May::default() } else { self.may(predicate, None) }
    }
}
