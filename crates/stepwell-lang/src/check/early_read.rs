//! A rule or value that reads `results.TOOL` where some path has not called that tool. On that path it is an error, and
//! the conversation goes to staff.

use std::collections::HashSet;

use stepwell_rules::{Template, display};

use super::Flow;
use crate::{
    Assigned, Confirm, Predicate, Project, Step, StepKind, Work,
    proof::{Analysis, Guard, own_guards},
    text::pattern,
};

/// The tools whose results a run may have without calling them.
pub(super) fn shared_results(project: &Project) -> HashSet<&str> {
    let once = project.procedures.values().filter(|procedure| procedure.once).flat_map(|once| once.steps.values());
    let frozen = once.filter_map(Step::work).flat_map(|work| &work.tools).map(|used| &used.tool);
    let agents = project.agents.values().flat_map(|agent| project.pills_of(agent)).flat_map(|pills| &pills.tools);
    let anytime = project.tools.values().filter(|tool| tool.anytime).map(|tool| &tool.name);
    frozen.chain(agents).chain(anytime).map(|tool| tool.as_str()).collect()
}

pub(super) fn check(flow: Flow, analysis: &Analysis, shared: &HashSet<&str>) {
    let graph = analysis.graph;
    for step in flow.steps() {
        let written = expressions(flow.project, step).join("\n");
        let reads = || {
            pattern!(r"(has\(\s*)?\bresults\.(\w+)")
                .captures_iter(&written)
                .filter_map(|found| Some((found.get(2)?.as_str(), found.get(1).is_some())))
        };
        let is_own =
            |tool: &str| step.work().is_some_and(|work| work.tools.iter().any(|used| used.tool.as_str() == tool));
        let is_provided_for =
            |tool: &str| shared.contains(tool) || is_own(tool) || reads().any(|read| read == (tool, true));
        let mut needed = reads()
            .map(|(tool, _)| tool)
            .filter(|tool| flow.project.tools.contains_key(*tool) && !is_provided_for(tool))
            .peekable();
        let node = needed.peek().and_then(|_| graph.node_of(flow.procedure, &step.id));
        let Some(known) = node.and_then(|node| analysis.at(node).merged()) else { continue };
        if let Some(tool) =
            needed.find(|tool| graph.facts.find_result(tool).is_none_or(|fact| !known.gains.contains(fact)))
        {
            flow.report
                .warning(
                    flow.within(step, &format!("results.{tool}")),
                    format!("This step needs the result of `{tool}`, but a path leads here without calling it."),
                )
                .fix(format!("Call `{tool}` first on every path, or ask `has(results.{tool})`."));
        }
    }
}

fn of_value(value: &Template) -> Option<String> {
    (!value.reads().tools.is_empty()).then(|| display(value.source()))
}

/// Python is not parsed, so nothing is said of it.
fn of_predicate(predicate: &Predicate) -> Option<String> {
    matches!(predicate, Predicate::Rule(_)).then(|| predicate.to_string())
}

fn expressions(project: &Project, step: &Step) -> Vec<String> {
    match &step.kind {
        StepKind::Work(work) => of_work(project, work),
        StepKind::Say { text, choices } => choices.iter().chain([text]).filter_map(of_value).collect(),
        StepKind::Show { with, .. } => with.values().filter_map(of_value).collect(),
        StepKind::Note(text) => Vec::from_iter(of_value(text)),
        StepKind::Set(values) => values
            .values()
            .filter_map(|value| if let Assigned::Value(value) = value { of_value(value) } else { None })
            .collect(),
        StepKind::Gate(crate::Gate { test: crate::GateTest::Holds(predicate), .. }) => {
            Vec::from_iter(of_predicate(predicate))
        }
        StepKind::Decide(arms) => arms.iter().filter_map(|arm| of_predicate(&arm.when)).collect(),
        StepKind::ForEach { items, .. } => vec![items.source().to_owned()],
        StepKind::Escalate(escalation) => escalation.reason.iter().filter_map(of_value).collect(),
        _ => Vec::new(),
    }
}

fn of_work(project: &Project, work: &Work) -> Vec<String> {
    let mut written = Vec::from_iter(work.done_when.as_ref().and_then(of_predicate));
    for (used, tool) in work.tools.iter().filter_map(|used| Some((used, project.tools.get(&used.tool)?))) {
        if let Some(Confirm::Worded(question)) = &tool.confirm {
            written.extend(of_value(question));
        }
        written.extend(own_guards(tool, used).iter().filter_map(|guard| match guard {
            Guard::Condition(condition) | Guard::ApprovalWhen(condition) => of_predicate(&condition.predicate),
            Guard::Fixed(_, value) => of_value(value),
            Guard::Limit(limit) => of_value(limit.per.as_ref()?),
            _ => None,
        }));
    }
    written
}
