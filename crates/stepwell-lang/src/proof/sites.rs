//! The places that offer a tool, and the guards that the gate itself puts on a call there.

use super::{Bits, Condition, Facts, Graph, Guard, Party, edges::changed_by, locks::Locks};
use crate::{Agent, Approval, Ending, GateTest, Tool, ToolName, ToolUse};

pub(crate) struct Site<'a> {
    pub tool: &'a Tool,
    pub place: Offered<'a>,
    /// The tool's own guards, and the step's limits and fixed arguments.
    pub own: Bits,
    /// What the step itself may undo before the call.
    pub loses: Bits,
    /// The `completed` endings that its gates ask for.
    pub completed: Vec<usize>,
    /// In each list, one set of guards must hold.
    pub locks: Vec<Vec<Bits>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Offered<'a> {
    AtStep(usize),
    ByAgent(&'a Agent),
}

impl Site<'_> {
    pub fn node(&self) -> Option<usize> {
        match self.place {
            Offered::AtStep(node) => Some(node),
            Offered::ByAgent(_) => None,
        }
    }
}

pub(super) fn find<'a>(graph: &mut Graph<'a>) -> Vec<Site<'a>> {
    let (project, mut sites) = (graph.project, Vec::new());
    let locks = Locks::of(project);
    for node in 0..graph.nodes.len() {
        for used in graph.nodes[node].step.and_then(|step| step.work()).into_iter().flat_map(|work| &work.tools) {
            sites.extend(site(graph, &locks, used, Offered::AtStep(node)));
        }
    }
    for agent in project.reachable_agents(None).into_values() {
        let mut tools: Vec<&ToolName> = project.pills_of(agent).flat_map(|pills| &pills.tools).collect();
        tools.sort();
        tools.dedup();
        for tool in tools {
            let used = ToolUse { tool: tool.clone(), ..ToolUse::default() };
            sites.extend(site(graph, &locks, &used, Offered::ByAgent(agent)));
        }
    }
    sites
}

fn site<'a>(graph: &mut Graph<'a>, locks: &Locks, used: &ToolUse, place: Offered<'a>) -> Option<Site<'a>> {
    let tool = graph.project.tools.get(&used.tool)?;
    let (step, agent) = match place {
        Offered::AtStep(node) => (graph.nodes[node].step, None),
        Offered::ByAgent(agent) => (None, Some(agent)),
    };
    let completed = tool.gates.iter().filter_map(|gate| match &gate.test {
        GateTest::Completed(id) => Some(graph.ending(graph.entry(id)?, Ending::Completed)),
        GateTest::Holds(_) => None,
    });
    let completed = completed.collect();
    let facts = &mut graph.facts;
    let loses = facts.reading(step.into_iter().flat_map(changed_by).filter(|name| *name != tool.name.as_str()));
    let mut own = all_of(facts, own_guards(tool, used));
    if tool.writes && step.and_then(|step| step.work()).is_some_and(|work| work.awaits_reply) {
        own = own.or(&facts.of(Guard::Reply));
    }
    let numbered = |lock: Vec<Vec<Guard>>| lock.into_iter().map(|guards| all_of(facts, guards)).collect();
    let locks = locks.on(&tool.name, agent).into_iter().map(numbered).collect();
    Some(Site { tool, place, own, loses, completed, locks })
}

fn all_of(facts: &mut Facts, guards: Vec<Guard>) -> Bits {
    guards.into_iter().fold(Bits::default(), |all, guard| all.or(&facts.of(guard)))
}

pub(crate) fn own_guards(tool: &Tool, used: &ToolUse) -> Vec<Guard> {
    let gates = tool.gates.iter().map(|gate| match &gate.test {
        GateTest::Holds(predicate) => Guard::Condition(Condition::holding(predicate)),
        GateTest::Completed(id) => Guard::Completed(id.clone()),
    });
    let approval = tool.approval.as_ref().map(|approval| match approval {
        Approval::Always => Guard::Consent(Party::Staff),
        Approval::When(predicate) => Guard::ApprovalWhen(Condition::holding(predicate)),
    });
    let fixed = tool.parameters.keys().filter_map(|name| {
        Some(Guard::Fixed(name.clone(), tool.with.get(name).or_else(|| used.with.get(name))?.clone()))
    });
    let limits = tool.limits.iter().chain(&used.limits).cloned().map(Guard::Limit);
    let confirm = tool.confirm.as_ref().map(|_| Guard::Consent(Party::Customer));
    gates.chain(confirm).chain(approval).chain(limits).chain(fixed).collect()
}
