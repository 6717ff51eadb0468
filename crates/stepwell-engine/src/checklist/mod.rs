//! Agents and their checklists: which are armed, and how far each step has come.
//!
//! A mark is worked out from the record each time. Only the checker's verdicts are remembered, with what they saw.

mod background;
mod locks;

use stepwell_lang::{Agent, AgentId, Checklist, ChecklistStep, Completion, MAIN_AGENT, Pills, Predicate};

use crate::{
    ChecklistItem, Event, Finding, Mark, Question, QuestionKind,
    state::Call,
    turn::{Try, Turn, is_about},
};

/// How old a verdict of the checker may be.
#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    /// For the checklist as it is shown.
    Latest,
    /// For a lock: a yes from before the customer's last message no longer counts, nor a no from before any evidence.
    Current,
}

impl<'t> Turn<'t> {
    /// The main agent and the subagents handed over to, the current one last.
    pub fn agents(&self) -> impl DoubleEndedIterator<Item = &'t Agent> {
        let live = self.live();
        let ids = [MAIN_AGENT].into_iter().chain(self.state.subagents.iter().map(AgentId::as_str));
        ids.filter_map(move |id| live.agents.get(id))
    }

    /// The checklists of the whole stack.
    pub fn active_checklists(&self) -> impl Iterator<Item = &'t Checklist> {
        let is_held = |checklist: &&Checklist| self.agents().any(|agent| agent.checklists.contains(&checklist.id));
        self.live().checklists.values().filter(is_held)
    }

    /// Those of `checklists` that are known to apply.
    pub fn armed(&self, checklists: impl Iterator<Item = &'t Checklist>) -> Try<Vec<&'t Checklist>> {
        let mut armed = Vec::new();
        for checklist in checklists {
            if self.is_armed(checklist, Freshness::Latest)? == Some(true) {
                armed.push(checklist);
            }
        }
        Ok(armed)
    }

    /// The current agent's own checklists that are switched on.
    pub fn own_checklists(&self) -> impl Iterator<Item = &'t Checklist> {
        let live = self.live();
        let ids = self.agents().next_back().into_iter().flat_map(|agent| &agent.checklists);
        ids.filter_map(move |id| live.checklists.get(id)).filter(|checklist| checklist.enabled)
    }

    /// What the current agent's prompt offers. A section that is known not to apply offers nothing.
    pub fn offered_pills(&self) -> Try<Pills> {
        let mut pills = self.agents().next_back().map(|agent| agent.pills.clone()).unwrap_or_default();
        for checklist in self.own_checklists() {
            if self.may_apply(checklist)? {
                pills.tools.extend(checklist.pills.tools.iter().cloned());
                pills.components.extend(checklist.pills.components.iter().cloned());
                pills.agents.extend(checklist.pills.agents.iter().cloned());
            }
        }
        Ok(pills)
    }

    pub fn may_apply(&self, checklist: &Checklist) -> Try<bool> {
        let is_judged = matches!(checklist.applies_when, Some(Predicate::Language(_)));
        Ok(checklist.enabled && (is_judged || self.is_armed(checklist, Freshness::Latest)? != Some(false)))
    }

    pub fn offered_components(&self) -> Try<Vec<String>> {
        Ok(if self.state.run().is_some() { Vec::new() } else { self.offered_pills()?.components })
    }

    /// A subagent can always hand back to those before it.
    pub fn offered_handovers(&self) -> Try<Vec<AgentId>> {
        if self.state.run().is_some() || !self.state.task().drafts.is_empty() {
            return Ok(Vec::new());
        }
        let mut agents = self.offered_pills()?.agents;
        agents.extend(self.agents().rev().skip(1).map(|agent| agent.id.clone()));
        agents.sort();
        agents.dedup();
        Ok(agents)
    }

    fn is_armed(&self, checklist: &Checklist, freshness: Freshness) -> Try<Option<bool>> {
        if !checklist.enabled {
            return Ok(Some(false));
        }
        self.applies(checklist.applies_when.as_ref(), freshness)
    }

    fn applies(&self, condition: Option<&Predicate>, freshness: Freshness) -> Try<Option<bool>> {
        condition.map_or(Ok(Some(true)), |condition| self.as_far_as_known(condition, freshness))
    }

    /// `None` while it is undecided: it reads something that is not there yet, or the checker has not said.
    fn as_far_as_known(&self, predicate: &Predicate, freshness: Freshness) -> Try<Option<bool>> {
        let Some(reads) = predicate.reads() else {
            return Ok(self.known_verdict(&predicate.to_string(), freshness));
        };
        let is_unset = |name: &String| self.live().variables.contains(name) && self.value_of(name).is_none();
        let results = self.state.results();
        let is_uncalled = |tool: &String| self.tool(tool).is_some() && !results.contains_key(tool.as_str());
        if reads.names.iter().any(is_unset) || reads.tools.iter().any(is_uncalled) {
            return Ok(None);
        }
        self.holds(predicate, None).map(Some)
    }

    fn known_verdict(&self, question: &str, freshness: Freshness) -> Option<bool> {
        let (basis, verdict) = self.state.verdicts.get(question)?;
        let since = if verdict.holds { self.state.marks.heard } else { self.state.marks.evidence };
        (freshness == Freshness::Latest || *basis >= since).then_some(verdict.holds)
    }

    /// The tool's latest call that found or did something. An empty search undoes nothing.
    pub fn deciding_call(&self, tool: &str) -> Option<&Call> {
        self.state.calls_of(tool).rfind(|call| match call.finding {
            None | Some(Finding::Empty) => false,
            Some(Finding::Failure) => !call.result.is_string(),
            _ => call.by != crate::Caller::Code,
        })
    }

    fn has_finding(&self, tools: &[stepwell_lang::ToolName], finding: Finding) -> bool {
        tools.iter().any(|tool| self.deciding_call(tool).is_some_and(|call| call.finding == Some(finding)))
    }

    fn is_done(&self, checklist: &Checklist, step: &ChecklistStep, freshness: Freshness) -> Try<bool> {
        Ok(match &step.done_when {
            Completion::Tool(tools) => self.has_finding(tools, Finding::Success),
            Completion::Accepted(tool) => {
                let tools = std::slice::from_ref(tool);
                self.has_finding(tools, Finding::Accepted) || self.has_finding(tools, Finding::Success)
            }
            Completion::Component(name) => self.state.shown.contains(name),
            Completion::Event(name) => self.event_has_come(name, checklist, step),
            Completion::Holds(predicate) => {
                self.has_tool_evidence(step) && self.as_far_as_known(predicate, freshness)? == Some(true)
            }
        })
    }

    /// A verdict never stands in for a tool's result.
    fn has_tool_evidence(&self, step: &ChecklistStep) -> bool {
        judged_criterion(step).is_none() || step.tools.is_empty() || self.has_finding(&step.tools, Finding::Success)
    }

    /// An event counts only if it is about the latest write of this step or those before it.
    fn event_has_come(&self, name: &str, checklist: &Checklist, step: &ChecklistStep) -> bool {
        let steps = step.requires.iter().filter_map(|id| checklist.steps.get(id)).chain([step]);
        let writes: Vec<_> = steps.flat_map(|step| &step.tools).filter(|tool| self.live().is_write(tool)).collect();
        let request = writes
            .iter()
            .filter_map(|tool| self.state.calls_of(tool).rfind(|call| call.counts()))
            .max_by_key(|call| call.id);
        let mut signals = self.state.signals.iter().filter(|signal| signal.name == name);
        signals.any(|signal| request.map_or(writes.is_empty(), |call| is_about(signal, call)))
    }

    /// The steps before `step` that apply, or may, and are not done.
    fn unmet<'c>(
        &self,
        checklist: &'c Checklist,
        step: &ChecklistStep,
        freshness: Freshness,
    ) -> Try<Vec<&'c ChecklistStep>> {
        let mut unmet = Vec::new();
        for earlier in step.requires.iter().filter_map(|id| checklist.steps.get(id)) {
            let skipped = self.applies(earlier.applies_when.as_ref(), freshness)? == Some(false);
            if !skipped && !self.is_done(checklist, earlier, freshness)? {
                unmet.push(earlier);
            }
        }
        Ok(unmet)
    }

    fn mark_of(&self, checklist: &Checklist, step: &ChecklistStep) -> Try<Mark> {
        let applies = self.applies(step.applies_when.as_ref(), Freshness::Latest)?;
        let in_turn = self.unmet(checklist, step, Freshness::Latest)?.is_empty();
        Ok(if applies == Some(false) {
            Mark::Skipped
        } else if self.is_done(checklist, step, Freshness::Latest)? && (in_turn || judged_criterion(step).is_none()) {
            Mark::Done
        } else if self.has_finding(&step.tools, Finding::Accepted) {
            Mark::Accepted
        } else if !step.locks.is_empty() && (!in_turn || applies.is_none()) {
            Mark::Locked
        } else {
            Mark::Open
        })
    }

    pub fn checklist_items(&self, checklists: impl Iterator<Item = &'t Checklist>) -> Try<Vec<ChecklistItem>> {
        let mut items = Vec::new();
        for checklist in self.armed(checklists)? {
            for step in checklist.steps.values() {
                items.push(ChecklistItem {
                    checklist: checklist.id.clone(),
                    step: step.id.clone(),
                    title: step.title.clone(),
                    text: step.text.clone(),
                    tools: step.tools.clone(),
                    mark: self.mark_of(checklist, step)?,
                });
            }
        }
        Ok(items)
    }

    /// Puts the marks that have changed on the record. A checklist that is no longer armed has its steps skipped.
    pub fn mark_checklists(&mut self) -> Try<bool> {
        if self.live().checklists.is_empty() {
            return Ok(false);
        }
        let items = self.checklist_items(self.active_checklists())?;
        let active: Vec<_> = self.active_checklists().map(|checklist| &checklist.id).collect();
        let recorded = &self.state.checklist;
        let disarmed = recorded.iter().filter(|((id, _), mark)| {
            **mark != Mark::Done && active.contains(&id) && items.iter().all(|item| item.checklist != *id)
        });
        let changes: Vec<Event> = (items.iter().map(|item| ((item.checklist.clone(), item.step.clone()), item.mark)))
            .chain(disarmed.map(|(key, _)| (key.clone(), Mark::Skipped)))
            .filter(|(key, mark)| recorded.get(key) != Some(mark))
            .map(|((checklist, step), mark)| Event::ChecklistMarked { checklist, step, mark })
            .collect();
        let changed = !changes.is_empty();
        changes.into_iter().for_each(|event| self.emit(event));
        Ok(changed)
    }

    /// The step that a call of this tool is an attempt at.
    pub fn checklist_step_using(&self, tool: &str) -> Option<(&'t Checklist, &'t ChecklistStep)> {
        let steps =
            self.active_checklists().flat_map(|checklist| checklist.steps.values().map(move |step| (checklist, step)));
        let using = steps.filter(|(_, step)| step.tools.iter().any(|named| named.as_str() == tool));
        let is_pending = |checklist: &Checklist, step: &ChecklistStep| {
            let mark = self.state.checklist.get(&(checklist.id.clone(), step.id.clone()));
            !matches!(mark, Some(Mark::Done | Mark::Skipped))
        };
        using.into_iter().find(|(checklist, step)| is_pending(checklist, step))
    }

    pub fn checklist_awaits(&self, event: &str) -> bool {
        let mut steps = self.active_checklists().flat_map(|checklist| checklist.steps.values());
        steps.any(|step| matches!(&step.done_when, Completion::Event(name) if name == event))
    }
}

fn sentence_of(predicate: Option<&Predicate>) -> Option<&String> {
    match predicate {
        Some(Predicate::Language(sentence)) => Some(sentence),
        _ => None,
    }
}

fn judged_criterion(step: &ChecklistStep) -> Option<&String> {
    match &step.done_when {
        Completion::Holds(predicate) => sentence_of(Some(predicate)),
        _ => None,
    }
}

fn condition(predicate: Option<&Predicate>) -> Option<Question> {
    sentence_of(predicate).map(|text| Question { kind: QuestionKind::Condition, text: text.clone() })
}

fn criterion(step: &ChecklistStep) -> Option<Question> {
    judged_criterion(step).map(|text| Question { kind: QuestionKind::Completion, text: text.clone() })
}
