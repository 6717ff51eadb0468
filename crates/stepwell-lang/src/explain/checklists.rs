//! An agent, and a checklist step by step.

use super::{Duties, ExplainedProcedure, ExplainedStep, Explainer, one_line};
use crate::{Agent, Checklist, ChecklistStep, Completion, ToolName, ToolUse, text::listed};

impl Explainer<'_> {
    pub(super) fn agent(&self, agent: &Agent) -> ExplainedProcedure {
        let mut duties = Duties::default();
        duties.model("Following the prompt, and wording the replies.");
        if !agent.variables.is_empty() {
            duties.model(format!("Reading {} from the conversation.", listed(agent.variables.keys(), "and")));
        }
        let elsewhere =
            agent.pills.agents.iter().map(|id| id.as_str()).chain(agent.pills.flows.iter().map(|id| id.as_str()));
        let elsewhere = listed(elsewhere, "or");
        if !elsewhere.is_empty() {
            duties.model(format!("When to turn to {elsewhere}."));
        }
        duties.code("It can call only the tools that are offered, and every lock and gate on them holds.");
        self.free_tools(&mut duties, &agent.pills.tools, self.project.checklists.get(agent.id.as_str()));
        let id = agent.id.to_string();
        ExplainedProcedure { name: id.clone(), id, kind: "agent", file: agent.file.clone(), duties, steps: Vec::new() }
    }

    pub(super) fn checklist(&self, checklist: &Checklist) -> ExplainedProcedure {
        let file = self.project.agents.get(&checklist.agent).map(|agent| agent.file.clone()).unwrap_or_default();
        let mut duties = Duties::default();
        if !checklist.enabled {
            duties.code("It is switched off.");
        }
        if let Some(when) = &checklist.applies_when {
            self.decided(&mut duties, "It is armed only when", when, &[]);
        }
        if checklist.id.as_str() != checklist.agent.as_str() {
            self.free_tools(&mut duties, &checklist.pills.tools, Some(checklist));
        }
        let line = self.lines_of(&file);
        let explain = |step: &ChecklistStep| ExplainedStep {
            id: step.id.to_string(),
            line: line(&step.span),
            summary: one_line(&step.title) + if step.hidden { " (hidden)" } else { "" },
            duties: self.checklist_step(step),
        };
        let (id, steps) = (checklist.id.to_string(), checklist.steps.values().map(explain).collect());
        ExplainedProcedure { name: id.clone(), id, kind: "checklist", file: file.clone(), duties, steps }
    }

    /// Those of `tools` that belong to no step of the checklist.
    fn free_tools(&self, duties: &mut Duties, tools: &[ToolName], checklist: Option<&Checklist>) {
        let is_in_step =
            |tool| checklist.is_some_and(|checklist| checklist.steps.values().any(|step| step.tools.contains(tool)));
        for tool in tools.iter().filter(|tool| !is_in_step(*tool)) {
            duties.model(format!("When to call `{tool}`."));
            self.tool(duties, &ToolUse { tool: tool.clone(), ..ToolUse::default() });
        }
    }

    fn checklist_step(&self, step: &ChecklistStep) -> Duties {
        let mut duties = Duties::default();
        let names = |tools: &[ToolName], last| listed(tools.iter().map(ToolName::as_str), last);
        if let Some(when) = &step.applies_when {
            self.decided(&mut duties, "It applies only when", when, &[]);
        }
        let required = listed(step.requires.iter().map(|id| id.as_str()), "and");
        match (step.requires.is_empty(), step.locks.is_empty()) {
            (true, _) => {}
            (false, true) => duties.model(format!("Keeping it after {required}: it locks no tool.")),
            (false, false) => {
                duties.code(format!("The lock on {} opens only after {required}.", names(&step.locks, "and")))
            }
        }
        if step.allow_when_late && !step.locks.is_empty() {
            duties.model("If the checker cannot answer in time, the call is allowed.");
        }
        match &step.done_when {
            Completion::Tool(tools) => duties.code(format!("It is done only after {} succeeds.", names(tools, "or"))),
            Completion::Accepted(tool) => duties.code(format!("It is done once a call of `{tool}` is accepted.")),
            Completion::Component(component) => duties.code(format!("It is done once `{component}` is shown.")),
            Completion::Event(event) => duties.code(format!("It is done on the event `{event}`.")),
            Completion::Holds(predicate) => self.decided(&mut duties, "It is done when", predicate, &[]),
        }
        step.tools
            .iter()
            .for_each(|tool| self.tool(&mut duties, &ToolUse { tool: tool.clone(), ..ToolUse::default() }));
        duties
    }
}
