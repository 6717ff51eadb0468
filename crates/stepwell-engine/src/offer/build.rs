//! Making an offer, or an inquiry for the checker, out of the state.

use std::{collections::BTreeMap, sync::Arc};

use stepwell_lang::{
    Checklist, Next, Parameter, ProcedureId, PromptEntry, PromptTool, Segment, Step, StepId, StepKind, Tool,
};

use super::{
    outline::{Lookout, Way, offer_prompt_tool, offer_tool},
    *,
};
use crate::{
    FailureKind,
    state::{Call, Miss},
    turn::{Try, Turn},
};

const RECENT_MESSAGES: usize = 12;
/// The checker sees more, since the evidence for a step may lie some way back.
const MESSAGES_FOR_CHECKER: usize = 40;
const EARLIER_STEPS: usize = 4;
const RECENT_CALLS: usize = 12;
const EARLIER_WRITES: usize = 3;

impl<'t> Turn<'t> {
    pub fn offer(&self) -> Try<Offer> {
        let (state, live) = (&*self.state, self.live());
        let run = self.offer_run()?;
        let agent = if run.is_none() { self.offer_agent()? } else { None };
        let mut guidance = Vec::new();
        for entry in &live.settings.guidance {
            if entry.audience.as_ref().map_or(Ok(true), |audience| self.holds(audience, None))? {
                guidance.push(entry.text.clone());
            }
        }
        let mut startable = Vec::new();
        let is_running = |id: &ProcedureId| state.task().place.runs.iter().any(|run| run.procedure == *id);
        for procedure in live.procedures.values().filter(|procedure| !is_running(&procedure.id)) {
            startable.extend(self.is_startable(procedure)?.then(|| procedure.id.clone()));
        }
        let several = state.task().progress.several.and_then(|id| state.calls.get(&id)?.result.as_array());
        Ok(Offer {
            project: self.library.live.clone(),
            now: self.now,
            language: state.language,
            guidance,
            feedback: self.feedback(agent.as_ref()),
            tools: self.offer_tools(run.as_ref())?,
            variables: self.offer_variables(),
            components: self.offered_components()?,
            agent,
            run,
            startable,
            skipped: self.skipped(),
            records: several.cloned().unwrap_or_default(),
            waiting: self.waiting(),
            may_say: self.may_talk(),
            may_escalate: self.may_talk() && !state.task().meanwhile,
            may_cancel: self.may_cancel(),
            facts: self.facts(),
            messages: self.recent(RECENT_MESSAGES),
            unread: self.unread(),
            has_replied: !state.replies().is_empty(),
        })
    }

    pub fn inquiry(&self, questions: Vec<Question>) -> Inquiry {
        Inquiry {
            project: self.library.live.clone(),
            agent: self.agents().next_back().map(|agent| agent.id.clone()),
            now: self.now,
            basis: self.state.seq,
            questions,
            facts: self.facts(),
            messages: self.recent(MESSAGES_FOR_CHECKER),
            ..Inquiry::default()
        }
    }

    fn recent(&self, count: usize) -> Vec<Line> {
        let lines = &self.state.lines;
        lines[lines.len().saturating_sub(count)..].to_vec()
    }

    fn facts(&self) -> Facts {
        let (state, began) = (&*self.state, self.state.turn_began());
        // Writes stay in view after their run, so that the model can still say what was done.
        let writes = state.writes().rev().filter(|call| call.seq < began).take(EARLIER_WRITES);
        let recent = state.calls_of_this_turn().take(RECENT_CALLS).chain(writes);
        let calls: BTreeMap<_, _> = state.results().into_values().chain(recent).map(|call| (call.id, call)).collect();
        let fact = |call: &Call| {
            Some(CallFact {
                tool: call.tool.clone(),
                args: call.args(),
                writes: call.writes,
                finding: call.finding?,
                result: call.result.clone(),
                this_turn: call.seq >= began,
            })
        };
        let early = state.task().early.iter().map(|(name, value)| (name.as_str(), value));
        let variables = state.variables().into_iter().filter(|(name, _)| *name != "args").chain(early);
        Facts {
            customer: state.customer.clone(),
            variables: variables.map(|(name, value)| (name.to_owned(), value.clone())).collect(),
            calls: calls.into_values().filter(|call| call.by != crate::Caller::Code).filter_map(fact).collect(),
        }
    }

    fn skipped(&self) -> Vec<ProcedureId> {
        let completed = self.state.completed.iter().filter_map(|id| self.live().procedures.get(id));
        completed.filter(|procedure| procedure.once).map(|procedure| procedure.id.clone()).collect()
    }

    /// The way on from the open step.
    pub fn outline(&self) -> Outline {
        let task = self.state.task();
        let Some((run, callers)) = task.place.runs.split_last() else { return Outline::default() };
        let Some(procedure) = self.procedure_of(run) else { return Outline::default() };
        let returns = callers.iter().filter_map(|run| Some((self.procedure_of(run)?, &self.step_of(run)?.next)));
        let way = Way {
            returns: returns.collect(),
            confirmed: task.guard().is_some_and(|guard| guard.customer.is_some()),
            ..Way::from(procedure, Next::Step(run.step.clone()))
        };
        let (skipped, open) = (&self.skipped(), Some(self.was_answered()));
        Lookout { project: self.project(), live: self.live(), skipped, open }.outline(way)
    }

    fn offer_run(&self) -> Try<Option<RunOffer>> {
        let task = self.state.task();
        let found = self.state.run().and_then(|run| self.procedure_of(run)).zip(self.open_step());
        let Some((procedure, step)) = found else { return Ok(None) };
        let mut outline = match step.kind {
            StepKind::Work(_) | StepKind::Prompt(_) => self.outline(),
            _ => Outline::default(),
        };
        for variable in outline.steps.iter_mut().flat_map(|step| &mut step.collect) {
            variable.value = self.state.variable(&variable.name).or(task.early.get(&variable.name)).cloned();
        }
        if let Some(open) = outline.steps.first_mut() {
            open.introduced = task.progress.introduced && task.progress.opened >= self.state.turn_began();
            open.missed =
                self.miss_of_this_turn().map(|miss| advice(miss, step.work().and_then(|w| w.on_empty.as_ref())));
            if let StepKind::Prompt(prompt) = &step.kind {
                open.tools = self.shown_tools(&prompt.tools)?.into_iter().map(offer_prompt_tool).collect();
            }
        }
        let visited = self.steps_visited();
        let lasting =
            visited.filter(|earlier| earlier.id != step.id).filter_map(Step::work).filter(|work| work.lasting);
        let mut in_force: Vec<String> = lasting.map(|work| work.text.clone()).collect();
        in_force.sort();
        in_force.dedup();
        let (procedure, name) = (procedure.id.clone(), procedure.name.clone());
        Ok(Some(RunOffer { procedure, name, in_force, outline, earlier: self.earlier_steps(step) }))
    }

    fn earlier_steps(&self, open: &Step) -> Vec<(StepId, String)> {
        let mut earlier: Vec<(StepId, String)> = Vec::new();
        for (_, step) in self.correctable().rev().filter(|(_, step)| step.id != open.id) {
            let is_new = earlier.len() < EARLIER_STEPS && earlier.iter().all(|(id, _)| *id != step.id);
            let work = step.work().filter(|work| is_new && !work.automatic);
            earlier.extend(work.map(|work| (step.id.clone(), work.text.clone())));
        }
        earlier.reverse();
        earlier
    }

    /// A prompt step's tools, with each branch reduced to the arm that holds.
    pub fn shown_tools<'p>(&self, entries: &'p [PromptEntry]) -> Try<Vec<&'p PromptTool>> {
        let mut tools = Vec::new();
        for entry in entries {
            let arms = match entry {
                PromptEntry::Tool(tool) => {
                    tools.push(tool);
                    continue;
                }
                PromptEntry::Branch(arms) => arms,
            };
            for (when, entries) in arms {
                if when.as_ref().map_or(Ok(true), |when| self.holds(when, None))? {
                    tools.extend(self.shown_tools(entries)?);
                    break;
                }
            }
        }
        Ok(tools)
    }

    pub fn offered_names(&self) -> Try<Vec<ToolName>> {
        let tools = self.offer_tools(self.offer_run()?.as_ref())?.into_iter();
        Ok(tools.filter(|tool| tool.source != Source::Earlier && self.agent_holds()).map(|tool| tool.name).collect())
    }

    fn offer_tools(&self, run: Option<&RunOffer>) -> Try<Vec<ToolOffer>> {
        let open = run.and_then(|run| run.outline.steps.first());
        let mut tools = open.filter(|open| open.prompt).map(|open| open.tools.clone()).unwrap_or_default();
        for tool in self.tools_in_reach(run.is_some())? {
            if tools.iter().all(|offered| offered.name != tool.name)
                && let Ok(source) = self.source_of(tool)?
            {
                tools.push(ToolOffer {
                    confirmed_by_engine: self.asks_customer(tool),
                    prerequisites: self.prerequisites_of(&tool.name),
                    ..offer_tool(tool, self.use_of(&tool.name), source)
                });
            }
        }
        Ok(tools)
    }

    /// The tools that could be on offer, the open step's first. The gate says which are.
    fn tools_in_reach(&self, in_flow: bool) -> Try<Vec<&'t Tool>> {
        let steps = self.open_step().into_iter().chain(self.correctable().rev().map(|(_, step)| step));
        let mut names: Vec<_> =
            steps.filter_map(Step::work).flat_map(|work| &work.tools).map(|used| used.tool.clone()).collect();
        if !in_flow {
            names = self.offered_pills()?.tools;
        }
        let named = names.iter().filter_map(|name| self.tool(name));
        Ok(named.chain(self.live().tools.values().filter(|tool| tool.anytime)).collect())
    }

    fn offer_variables(&self) -> Vec<VariableOffer> {
        let collected = |step: &'t Step| step.work().into_iter().flat_map(|work| &work.collect);
        let own = self.open_step().into_iter().flat_map(collected).map(|variable| (variable, Source::Step));
        let earlier = self.correctable().rev().flat_map(|(_, step)| collected(step)).map(|v| (v, Source::Earlier));
        let agents = self.agents().flat_map(|agent| &agent.variables).map(|variable| (variable, Source::Agent));
        let mut variables: Vec<VariableOffer> = Vec::new();
        for ((name, parameter), source) in own.chain(earlier).chain(agents) {
            if variables.iter().all(|known| known.name != *name) && !self.state.frozen.variables.contains_key(name) {
                variables.push(self.offer_variable(name, parameter, source));
            }
        }
        variables
    }

    pub fn offer_variable(&self, name: &str, parameter: &Parameter, source: Source) -> VariableOffer {
        let value: Option<Arc<_>> = self.state.variable(name).cloned();
        VariableOffer { name: name.to_owned(), parameter: parameter.clone(), value, source }
    }

    fn offer_agent(&self) -> Try<Option<AgentOffer>> {
        let Some(agent) = self.agents().next_back() else { return Ok(None) };
        let mut prompt = String::new();
        let own = agent.checklists.iter().filter_map(|id| self.live().checklists.get(id));
        let default = own.into_iter().find(|checklist| checklist.prompt.is_empty() && checklist.agent == agent.id);
        self.write_prompt(&agent.prompt, default, &mut prompt)?;
        let describe = |id: AgentId| Some((id.clone(), self.live().agents.get(&id)?.description.clone()));
        Ok(Some(AgentOffer {
            id: agent.id.clone(),
            prompt,
            checklist: self.checklist_items(self.own_checklists())?,
            handovers: self.offered_handovers()?.into_iter().filter_map(describe).collect(),
        }))
    }

    fn write_prompt(&self, segments: &[Segment], within: Option<&Checklist>, prompt: &mut String) -> Try<()> {
        for segment in segments {
            match segment {
                Segment::Text(text) => prompt.push_str(text),
                Segment::Step(id) => {
                    let step = within.and_then(|checklist| checklist.steps.get(id));
                    prompt.extend(step.map(|step| format!("[{}] {}", step.title, step.text)));
                }
                Segment::Checklist(id) => {
                    // A reference inside a section only arms, so two sections that name each other end.
                    let is_top = within.is_none_or(|checklist| checklist.prompt.is_empty());
                    match self.live().checklists.get(id) {
                        Some(checklist) if is_top && self.may_apply(checklist)? => {
                            prompt.push_str(&format!("Procedure {id}: {}\n", checklist.description));
                            self.write_prompt(&checklist.prompt, Some(checklist), prompt)?;
                        }
                        _ if !is_top => prompt.push_str(id),
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn miss_of_this_turn(&self) -> Option<&Miss> {
        self.state.task().progress.missed.as_ref().filter(|miss| miss.seq >= self.state.turn_began())
    }

    fn feedback(&self, agent: Option<&AgentOffer>) -> Vec<String> {
        let mut feedback = self.state.feedback.clone();
        if let Some(miss) = self.miss_of_this_turn() {
            let listed =
                self.live().checklists.get(miss.at.procedure.as_str()).and_then(|c| c.steps.get(&miss.at.step));
            let own = self.open_step().map(|step| (step.attempts, step.work().and_then(|work| work.on_empty.as_ref())));
            if let Some((attempts, on_empty)) = own.or(listed.map(|step| (step.attempts, step.on_empty.as_ref()))) {
                feedback.push(format!("That was miss {} of {attempts}. {}", miss.attempt, advice(miss, on_empty)));
            }
        }
        let last = self.state.calls.values().next_back().filter(|call| call.seq >= self.state.turn_began());
        match (last.and_then(|call| call.finding), agent) {
            (Some(Finding::Accepted), _) => feedback.push("The request was accepted. It is not done yet.".into()),
            (Some(Finding::Success), Some(agent)) => {
                let next = agent.checklist.iter().find(|item| item.mark == Mark::Open);
                feedback.extend(next.map(|item| format!("Next step: \"{}\". {}", item.title, item.text)));
            }
            _ => {}
        }
        feedback
    }
}

fn advice(miss: &Miss, on_empty: Option<&String>) -> String {
    match (miss.kind, on_empty) {
        (FailureKind::Empty | FailureKind::Failed, Some(advice)) => advice.clone(),
        (FailureKind::Empty, None) => {
            "Say that nothing was found, and ask the customer to check what they gave.".into()
        }
        (FailureKind::Failed, None) => "Say that it did not work, and ask the customer to check what they gave.".into(),
        _ => "Say that this cannot be done as asked.".into(),
    }
}
