//! A transcript does not say which step a call belongs to. What guards a tool at every step guards it here.

use std::sync::Arc;

use stepwell_lang::{
    Approval, Checkpoint, Completion, Confirm, Limit, Parameter, Predicate, Procedure, Project, Starts, Step, StepKind,
    Tool, ToolUse,
};

use super::names;
use crate::Library;

/// A project as it applies to transcripts.
pub struct Guards {
    pub(super) library: Library,
}

impl Guards {
    pub fn of(source: &Project) -> Self {
        let mut project = source.clone();
        project.tools.values_mut().filter(|tool| tool.writes).for_each(|tool| add_guards_of_steps(source, tool));
        // A variable that a transcript cannot show is missing, not null, so a rule that needs it is not worked out.
        project.variables = source.procedures.values().flat_map(recognisable).map(|(name, _)| name.clone()).collect();
        project.agents.values_mut().for_each(|agent| agent.variables.clear());
        for step in project.checklists.values_mut().flat_map(|checklist| checklist.steps.values_mut()) {
            if matches!(step.done_when, Completion::Component(_) | Completion::Event(_)) {
                step.done_when = Completion::Holds(Predicate::Language(format!("{}: {}", step.title, step.text)));
            }
        }
        Self { library: Library::new(Arc::new(project)) }
    }

    pub fn project(&self) -> &Project {
        &self.library.live
    }
}

/// The variables that code can find in the customer's words: identifiers with a pattern.
pub(super) fn recognisable(procedure: &Procedure) -> impl Iterator<Item = (&String, &Parameter)> {
    let collected = procedure.steps.values().filter_map(Step::work).flat_map(|work| &work.collect);
    collected.filter(|(_, variable)| variable.identifier && variable.schema().get("pattern").is_some())
}

fn add_guards_of_steps(project: &Project, tool: &mut Tool) {
    let pills = project.agents.values().map(|agent| &agent.pills);
    let mut pills = pills.chain(project.checklists.values().map(|checklist| &checklist.pills));
    let steps = project.procedures.values().flat_map(|procedure| procedure.steps.values());
    let uses = steps.filter_map(Step::work).flat_map(|work| &work.tools);
    let uses: Vec<&ToolUse> = uses.filter(|used| used.tool == tool.name).collect();
    let Some(first) = uses.first().filter(|_| !pills.any(|pills| pills.tools.contains(&tool.name))) else { return };

    tool.limits.extend(first.limits.iter().filter_map(|limit| loosest(limit, &uses)));
    for (name, value) in &first.with {
        if uses.iter().all(|used| used.with.get(name).is_some_and(|other| other.source() == value.source())) {
            tool.with.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }
    if always_follows(project, &tool.name, |checkpoint| checkpoint.customer) {
        tool.confirm = Some(Confirm::Plain);
    }
    if always_follows(project, &tool.name, |checkpoint| checkpoint.staff) {
        tool.approval = Some(Approval::Always);
    }
}

/// The most that any step allows, if each has a limit of this kind.
fn loosest(limit: &Limit, uses: &[&ToolUse]) -> Option<Limit> {
    let kind =
        |limit: &Limit| (limit.parameter.clone(), limit.per.as_ref().map(|per| per.source().clone()), limit.within);
    uses.iter().skip(1).try_fold(limit.clone(), |so_far, used| {
        let alike = used.limits.iter().filter(|other| kind(other) == kind(limit));
        let other = alike.max_by_key(|other| (other.approval_above == limit.approval_above, other.max))?;
        let approval_above = so_far.approval_above || other.approval_above;
        Some(Limit { max: so_far.max.max(other.max), approval_above, ..so_far })
    })
}

/// Whether every path to the tool passes such a checkpoint.
fn always_follows(project: &Project, tool: &str, wanted: fn(&Checkpoint) -> bool) -> bool {
    let is_checkpoint = |step: &Step| matches!(&step.kind, StepKind::Checkpoint(checkpoint) if wanted(checkpoint));
    let starting = || project.procedures.values().filter(|procedure| procedure.starts != Starts::Never);
    let leads_there = |blocks: &dyn Fn(&Step) -> bool| {
        starting().any(|procedure| project.reaches(procedure, &procedure.entry, |step| names(step, tool), blocks))
    };
    leads_there(&|_| false) && !leads_there(&is_checkpoint)
}
