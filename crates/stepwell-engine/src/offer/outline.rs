//! Looking ahead: the few steps at which a model could have something to do in this turn.

use std::collections::{BTreeMap, VecDeque};

use stepwell_lang::{
    Next, Predicate, Procedure, ProcedureId, Project, PromptEntry, PromptTool, Step, StepKind, Tool, ToolUse, Work,
};

use super::{Outline, Source, StepOffer, ToolOffer, VariableOffer};
use crate::{
    StepRef,
    event::is_question,
    turn::{engine_can_call, needs_done},
};

const MAX_STEPS: usize = 4;
const MAX_LOOKED_AT: usize = 48;

/// One way on from the first step.
#[derive(Clone)]
pub(crate) struct Way<'p> {
    pub procedure: &'p Procedure,
    pub next: Next,
    /// Where each calling procedure goes on, the nearest last.
    pub returns: Vec<(&'p Procedure, &'p Next)>,
    pub when: Vec<String>,
    /// A checkpoint for the customer is armed.
    pub confirmed: bool,
    /// A `say` has just asked the customer something.
    pub introduced: bool,
}

pub(crate) struct Lookout<'p> {
    /// The release of the run.
    pub project: &'p Project,
    pub live: &'p Project,
    /// `once` procedures that have completed.
    pub skipped: &'p [ProcedureId],
    /// The way begins at the open step, and the customer has answered it.
    pub open: Option<bool>,
}

impl<'p> Way<'p> {
    pub fn from(procedure: &'p Procedure, next: Next) -> Self {
        Self { procedure, next, returns: Vec::new(), when: Vec::new(), confirmed: false, introduced: false }
    }

    fn on(&self, next: &Next) -> Self {
        Self { next: next.clone(), ..self.clone() }
    }

    fn entering(&self, procedure: &'p Procedure) -> Self {
        Self { procedure, ..self.on(&procedure.entry) }
    }
}

impl<'p> Lookout<'p> {
    pub fn outline(&self, first: Way<'p>) -> Outline {
        let mut outline = Outline::default();
        let (mut ways, mut seen) = (VecDeque::from([first]), BTreeMap::<_, (Vec<String>, usize)>::new());
        while let Some(mut way) = ways.pop_front().filter(|_| seen.len() < MAX_LOOKED_AT) {
            let Some(step) = way.procedure.step_at(&way.next) else {
                if let Some((procedure, next)) = way.returns.pop() {
                    ways.push_front(Way { procedure, ..way.on(next) });
                }
                continue;
            };
            if let Some((first, offered)) = seen.get(&(&way.procedure.id, &step.id)) {
                let later = outline.steps.iter_mut().skip(*offered).map(|step| &mut step.when);
                rejoin(first, &way.when, later.chain(ways.iter_mut().map(|way| &mut way.when)));
                continue;
            }
            seen.insert((&way.procedure.id, &step.id), (way.when.clone(), outline.steps.len()));
            let open = self.open.filter(|_| seen.len() == 1);
            let offered = self.offer_step(&way, step, open);
            if offered.is_some() && outline.steps.len() == MAX_STEPS {
                continue;
            }
            let stops = offered.as_ref().is_some_and(|offer| {
                (offer.awaits_reply && !offer.answered)
                    || offer.tools.iter().all(|tool| tool.confirmed_by_engine) && !offer.tools.is_empty()
            });
            outline.steps.extend(offered);
            outline.conditions.extend(sentences(step));
            if !stops {
                ways.extend(self.ways_on(way, step));
            }
        }
        outline
    }

    fn ways_on(&self, mut way: Way<'p>, step: &'p Step) -> Vec<Way<'p>> {
        let called = |id| self.project.procedures.get(id).filter(|_| !self.skipped.contains(id));
        way.introduced = match &step.kind {
            StepKind::Say { text, choices } => !choices.is_empty() || is_question(&text.source().to_string()),
            kind => way.introduced && !matches!(kind, StepKind::Work(_)),
        };
        match &step.kind {
            StepKind::Decide(arms) => {
                let mut ways = Vec::new();
                for arm in arms {
                    let mut taken = way.on(&arm.then);
                    taken.when.push(arm.when.to_string());
                    way.when.push(format!("not: {}", arm.when));
                    ways.push(taken);
                }
                ways.into_iter().chain([way.on(&step.next)]).collect()
            }
            StepKind::Run(id) => match called(id) {
                Some(called) => {
                    way.returns.push((way.procedure, &step.next));
                    vec![way.entering(called)]
                }
                None => vec![way.on(&step.next)],
            },
            StepKind::Switch(id) => {
                way.returns.clear();
                called(id).map(|called| way.entering(called)).into_iter().collect()
            }
            StepKind::Checkpoint(checkpoint) => {
                way.confirmed |= checkpoint.customer;
                vec![way.on(&step.next)]
            }
            StepKind::ForEach { body, .. } => vec![way.on(body)],
            StepKind::Work(_) if way.confirmed && self.live.writes_at(step) => Vec::new(),
            StepKind::Prompt(_) | StepKind::Escalate(_) => Vec::new(),
            StepKind::WaitForMessage { .. } | StepKind::WaitForEvent(_) => Vec::new(),
            _ => vec![way.on(&step.next)],
        }
    }

    fn offer_step(&self, way: &Way<'p>, step: &Step, open: Option<bool>) -> Option<StepOffer> {
        let blank = StepOffer {
            at: StepRef { procedure: way.procedure.id.clone(), step: step.id.clone() },
            text: String::new(),
            when: way.when.clone(),
            tools: Vec::new(),
            collect: Vec::new(),
            needs_done: false,
            awaits_reply: false,
            answered: open.unwrap_or(false),
            many: false,
            prompt: false,
            introduced: way.introduced,
            missed: None,
            last: way.returns.is_empty() && ends_at_once(way.procedure, &step.next),
        };
        match &step.kind {
            StepKind::Work(work) if open.is_some() || !self.is_engines(work, way) => {
                Some(self.offer_work(work, way, blank))
            }
            StepKind::Prompt(prompt) => {
                // A branch is decided only when the step opens, and the engine then fills in its tools.
                let plain = |entry: &PromptEntry| match entry {
                    PromptEntry::Tool(tool) => Some(offer_prompt_tool(tool)),
                    PromptEntry::Branch(_) => None,
                };
                let tools = prompt.tools.iter().map(plain).collect::<Option<_>>().or(open.map(|_| Vec::new()))?;
                Some(StepOffer { text: prompt.text.clone(), tools, prompt: true, last: false, ..blank })
            }
            _ => None,
        }
    }

    fn is_engines(&self, work: &Work, way: &Way<'p>) -> bool {
        let [used] = work.tools.as_slice() else { return false };
        let can_call = |tool: &Tool| (work.automatic || (way.confirmed && tool.writes)) && engine_can_call(tool, used);
        work.collect.is_empty() && self.live.tools.get(&used.tool).is_some_and(can_call)
    }

    fn offer_work(&self, work: &Work, way: &Way<'p>, blank: StepOffer) -> StepOffer {
        let offer = |used: &ToolUse| {
            let tool = self.live.tools.get(&used.tool)?;
            let confirmed_by_engine = tool.confirm.is_some() || (tool.writes && way.confirmed);
            Some(ToolOffer { confirmed_by_engine, ..offer_tool(tool, Some(used), Source::Step) })
        };
        let tools: Vec<ToolOffer> = work.tools.iter().filter_map(offer).collect();
        let collect = work.collect.iter().map(|(name, parameter)| VariableOffer {
            name: name.clone(),
            parameter: parameter.clone(),
            value: None,
            source: Source::Step,
        });
        let text = match tools.first() {
            Some(tool) if work.text.is_empty() => format!("Use {}. Ask the customer for what it needs.", tool.name),
            _ => work.text.clone(),
        };
        let (needs_done, awaits_reply, many) = (needs_done(work), work.awaits_reply, work.many);
        StepOffer { text, tools, collect: collect.collect(), needs_done, awaits_reply, many, ..blank }
    }
}

/// Two ways have met, so the conditions on which they differ do not matter to what lies beyond.
fn rejoin<'w>(first: &[String], second: &[String], beyond: impl Iterator<Item = &'w mut Vec<String>>) {
    let shared = first.iter().zip(second).take_while(|(ours, theirs)| ours == theirs).count();
    beyond.filter(|when| when.starts_with(first)).for_each(|when| _ = when.drain(shared..first.len()));
}

pub(crate) fn offer_tool(tool: &Tool, used: Option<&ToolUse>, source: Source) -> ToolOffer {
    let is_fixed =
        |name: &String| tool.with.contains_key(name) || used.is_some_and(|used| used.with.contains_key(name));
    let free = tool.parameters.iter().filter(|(name, _)| !is_fixed(name));
    ToolOffer {
        name: tool.name.clone(),
        description: tool.description.clone(),
        parameters: free.map(|(name, parameter)| (name.clone(), parameter.clone())).collect(),
        use_cases: used.and_then(|used| used.label.clone()).into_iter().collect(),
        writes: tool.writes,
        confirmed_by_engine: tool.confirm.is_some(),
        prerequisites: Vec::new(),
        source,
    }
}

pub(crate) fn offer_prompt_tool(tool: &PromptTool) -> ToolOffer {
    ToolOffer {
        name: tool.name.as_str().into(),
        description: tool.description.clone(),
        parameters: tool.parameters.clone(),
        use_cases: tool.use_cases.clone(),
        writes: false,
        confirmed_by_engine: false,
        prerequisites: Vec::new(),
        source: Source::Step,
    }
}

fn sentences(step: &Step) -> Vec<String> {
    let predicates: Vec<&Predicate> = match &step.kind {
        StepKind::Decide(arms) => arms.iter().map(|arm| &arm.when).collect(),
        StepKind::Work(work) => work.done_when.iter().collect(),
        _ => Vec::new(),
    };
    predicates.into_iter().filter(|predicate| predicate.reads().is_none()).map(Predicate::to_string).collect()
}

/// Whether nothing but bookkeeping lies between here and the end of the run or a handoff.
fn ends_at_once<'p>(procedure: &'p Procedure, mut next: &'p Next) -> bool {
    for _ in 0..MAX_LOOKED_AT {
        match procedure.step_at(next) {
            None => return true,
            Some(step) if matches!(step.kind, StepKind::Jump | StepKind::Set(_) | StepKind::Note(_)) => {
                next = &step.next
            }
            Some(step) => return matches!(step.kind, StepKind::Escalate(_)),
        }
    }
    false
}
