//! An agent with a checklist: its first step that still needs something is taken as the open one.

use stepwell_engine::{AgentOffer, Finding, Mark, Move, Source, ToolOffer, Values};
use stepwell_lang::{ChecklistStep, Completion, MAIN_AGENT, Predicate};

use super::calls::slots_of;
use super::{ANYTHING_ELSE, Plan, Turn};
use crate::english::{shared, spelled, stems};
use crate::small::Try;
use crate::small::judge::Progress;
use crate::small::read::{Act, Slot, named};
use crate::small::speak::{asking_for, covers};

impl Turn<'_> {
    pub(super) async fn as_agent(&self, agent: &AgentOffer) -> Try<Plan> {
        if !self.offer.records.is_empty() {
            return self.among_records().await;
        }
        if self.offer.unread {
            let values = self.scene.extract(&self.offer.variables).await?;
            let handover = self.handover(agent, &values, false).await?;
            let moves: Vec<Move> =
                (!values.is_empty()).then_some(Move::Set(values)).into_iter().chain(handover).collect();
            if !moves.is_empty() {
                return Ok(moves.into());
            }
        }
        let mut moves: Vec<Move> = self.words_after_call(agent).await?.into_iter().collect();
        for (step, mark) in self.pending_steps(agent).await? {
            let (plan, goes_on) = self.at_item(step, mark).await?;
            if moves.is_empty() && !goes_on {
                return Ok(plan);
            }
            moves.extend(plan.moves);
            if !goes_on {
                return Ok(moves.into());
            }
        }
        if moves.is_empty() { self.beyond_checklist(agent).await } else { Ok(moves.into()) }
    }

    /// The steps that are left. A checklist that the checker has yet to arm is judged here, to save a turn.
    async fn pending_steps(&self, agent: &AgentOffer) -> Try<Vec<(&ChecklistStep, Mark)>> {
        let project = &*self.offer.project;
        let left = agent.checklist.iter().filter(|item| !matches!(item.mark, Mark::Done | Mark::Skipped));
        let mut steps: Vec<_> = left
            .filter_map(|item| Some((project.checklists.get(&item.checklist)?.steps.get(&item.step)?, item.mark)))
            .collect();
        // A step that only waits for a rule to hold keeps back those after it, and another checklist may satisfy it.
        let only_waits = |step: &ChecklistStep| {
            matches!(&step.done_when, Completion::Holds(predicate) if predicate.reads().is_some())
                && step.tools.is_empty()
                && self.instruction(&step.text).parts.is_empty()
        };
        let waiting: Vec<_> =
            steps.iter().filter(|(step, _)| only_waits(step)).map(|(step, _)| step.id.clone()).collect();
        steps.retain(|(step, _)| !step.requires.iter().any(|id| waiting.contains(id)));
        let own = project.agents.get(&agent.id).into_iter().flat_map(|agent| &agent.checklists);
        for checklist in own.filter_map(|id| project.checklists.get(id)) {
            let is_listed = agent.checklist.iter().any(|item| item.checklist == checklist.id);
            if let Some(Predicate::Language(condition)) = &checklist.applies_when
                && steps.is_empty()
                && checklist.enabled
                && !is_listed
                && self.scene.holds(condition).await?
            {
                steps.extend(checklist.steps.values().map(|step| (step, Mark::Open)));
            }
        }
        Ok(steps)
    }

    /// What a step wants said once its tool has run, as in "Use the tool and thank them".
    pub(super) async fn words_after_call(&self, agent: &AgentOffer) -> Try<Option<Move>> {
        let last = self
            .offer
            .facts
            .calls
            .last()
            .filter(|call| call.this_turn && matches!(call.finding, Finding::Success | Finding::Accepted));
        let Some(item) = last.and_then(|call| agent.checklist.iter().find(|item| item.tools.contains(&call.tool)))
        else {
            return Ok(None);
        };
        let words = self.scene.wording(&self.instruction(&item.text).only(|act| act == Act::Tell), None).await?;
        Ok((!words.is_empty() && !self.scene.talk.said.contains(&words)).then_some(Move::Say(words)))
    }

    /// The moves for one step, and whether the next can follow in the same breath.
    async fn at_item(&self, step: &ChecklistStep, mark: Mark) -> Try<(Plan, bool)> {
        if mark == Mark::Accepted || (step.tools.is_empty() && matches!(step.done_when, Completion::Event(_))) {
            return Ok((Plan::default(), false));
        }
        let has_run = self.scene.known.successes().any(|call| step.tools.contains(&call.tool));
        if let Some(tool) = self.offer.tools.iter().find(|tool| step.tools.contains(&tool.name)).filter(|_| !has_run) {
            return Ok((self.with_tool(step, tool).await?, false));
        }
        if let Completion::Component(component) = &step.done_when {
            let slots = self.offer.project.settings.components.get(component).map(|it| slots_of(&it.parameters));
            let known = |slot: Slot| Some((slot.name.to_owned(), self.scene.known_value(slot)?));
            let args: Values = slots.into_iter().flatten().filter_map(known).collect();
            return Ok(([Move::Show { component: component.clone(), args }].into(), true));
        }
        let instruction = self.instruction(if step.text.is_empty() { &step.title } else { &step.text });
        let instruction = instruction.only(|act| !has_run || act != Act::Ask);
        let is_judged = matches!(step.done_when, Completion::Holds(Predicate::Language(_)));
        Ok(match self.scene.progress(&instruction).await? {
            _ if instruction.parts.is_empty() => (Plan::default(), true),
            Progress::Done if is_judged || !instruction.asks() => (Plan::default(), true),
            Progress::Declined if self.is_fresh() => {
                ([Move::Say(format!("Okay, I won't go ahead. {ANYTHING_ELSE}"))].into(), false)
            }
            _ if instruction.asks() => {
                (self.ask_among(&instruction.options(), self.scene.wording(&instruction, None).await?).await?, false)
            }
            _ => ([Move::Say(self.scene.wording(&instruction, None).await?)].into(), true),
        })
    }

    async fn with_tool(&self, step: &ChecklistStep, tool: &ToolOffer) -> Try<Plan> {
        let last = self.offer.facts.calls.iter().rfind(|call| call.tool == tool.name && call.this_turn);
        if last.is_some_and(|call| matches!(call.finding, Finding::Empty | Finding::Failure)) {
            return self.after_miss(step.on_empty.as_deref()).await;
        }
        if self.was_refused("call") && !tool.prerequisites.is_empty() {
            return self.ask("Just to be sure: shall I go ahead?".to_owned()).await;
        }
        let asked = self.instruction(&step.text).only(|act| act == Act::Ask).text();
        let was_asked = !asked.is_empty() && covers(self.scene.talk.latest.question(), &asked);
        self.use_tool(tool, &step.text, was_asked).await
    }

    /// `by_meaning`: the model may judge, since nothing else fits the message.
    async fn handover(&self, agent: &AgentOffer, extracted: &Values, by_meaning: bool) -> Try<Option<Move>> {
        let onward: Vec<_> = agent.handovers.iter().filter(|(id, _)| id.as_str() != MAIN_AGENT).collect();
        let topics: Vec<(String, String)> = onward.iter().map(|(id, about)| (spelled(id), about.clone())).collect();
        let names: Vec<String> = topics.iter().map(|(name, _)| name.clone()).collect();
        let is_extracted =
            |name: &String| extracted.values().filter_map(|value| value.as_str()).any(|value| shared(value, name) > 0);
        let chosen = match names.iter().position(is_extracted).or_else(|| named(&names, &self.scene.talk.latest)) {
            None if by_meaning && !topics.is_empty() => self.scene.jobs.sort(&topics, self.message()).await?,
            chosen => chosen,
        };
        Ok(chosen.map(|index| Move::Handover(onward[index].0.clone())))
    }

    /// No step is open: a flow, another agent, a tool outside the checklist, or a question about what is wanted.
    async fn beyond_checklist(&self, agent: &AgentOffer) -> Try<Plan> {
        let unset =
            self.offer.variables.iter().find(|it| {
                it.value.is_none() && it.parameter.default().is_none() && !it.parameter.options().is_empty()
            });
        let question = unset
            .filter(|_| agent.id.as_str() == MAIN_AGENT)
            .map(|it| asking_for(&[Slot { name: &it.name, parameter: &it.parameter }]));
        if !self.is_fresh() {
            return match question {
                Some(question) => self.ask(question).await,
                None => self.sign_off().await,
            };
        }
        if let Some(plan) = self.new_request().await? {
            return Ok(plan);
        }
        if self.passages().is_empty() && stems(self.message()).len() > 1 {
            if let Some(handover) = self.handover(agent, &Values::new(), true).await? {
                return Ok([handover].into());
            }
            if let Some(tool) = self.loose_tool(agent).await? {
                return self.use_tool(tool, "", false).await;
            }
        }
        match question {
            Some(question) => self.ask(question).await,
            None => Ok(self.without_request()),
        }
    }

    /// A tool that no step names and the present matter asks for. A write qualifies only if the engine confirms it.
    async fn loose_tool(&self, agent: &AgentOffer) -> Try<Option<&ToolOffer>> {
        let checklists = self.offer.project.checklists.values().filter(|checklist| checklist.agent == agent.id);
        let in_steps: Vec<_> =
            checklists.flat_map(|checklist| checklist.steps.values()).flat_map(|step| &step.tools).collect();
        let is_loose = |tool: &&ToolOffer| {
            tool.source == Source::Agent
                && !in_steps.contains(&&tool.name)
                && (!tool.writes || tool.confirmed_by_engine)
        };
        let tools: Vec<&ToolOffer> = self.offer.tools.iter().filter(is_loose).collect();
        if tools.is_empty() {
            return Ok(None);
        }
        let topics: Vec<_> = tools.iter().map(|tool| (spelled(&tool.name), tool.description.clone())).collect();
        let matter: Vec<&str> = self.scene.talk.matter().iter().rev().map(|exchange| exchange.reply.as_str()).collect();
        Ok(self.scene.jobs.sort(&topics, &matter.join(" ")).await?.map(|index| tools[index]))
    }
}
