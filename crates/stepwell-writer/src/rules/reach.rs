//! What a run is sure to know at a step. A rule that read anything else would fail on some path.

use std::collections::{BTreeSet, HashSet};

use stepwell_lang::{Ending, Next, Procedure, Project, Step, StepKind};

/// The tools that have a result, and the variables that are set, on every path to `step`.
pub(super) fn known_at<'a>(project: &'a Project, procedure: &'a Procedure, step: &Step) -> BTreeSet<&'a str> {
    on_every_path(procedure, &Next::Step(step.id.clone()), |earlier| match &earlier.kind {
        StepKind::Run(id) => project.procedures.get(id).map_or_else(BTreeSet::new, when_it_returns),
        _ => learnt_in(earlier),
    })
}

fn when_it_returns(procedure: &Procedure) -> BTreeSet<&str> {
    let at = |ending| on_every_path(procedure, &Next::Finish(ending), learnt_in);
    &at(Ending::Completed) & &at(Ending::Ended)
}

fn learnt_in(step: &Step) -> BTreeSet<&str> {
    let Some(work) = step.work() else { return BTreeSet::new() };
    // Of several tools, only one runs.
    let tool = work.tools.first().filter(|_| work.tools.len() == 1).map(|used| used.tool.as_str());
    work.collect.iter().filter(|(_, value)| !value.optional).map(|(name, _)| name.as_str()).chain(tool).collect()
}

fn on_every_path<'a>(
    procedure: &'a Procedure,
    goal: &Next,
    learnt: impl Fn(&'a Step) -> BTreeSet<&'a str>,
) -> BTreeSet<&'a str> {
    let lessons: Vec<_> = procedure.steps.values().map(learnt).collect();
    let has_way_around = |name: &str| {
        let (mut seen, mut open) = (HashSet::new(), vec![&procedure.entry]);
        while let Some(next) = open.pop() {
            if next == goal {
                return true;
            }
            let Some(step) = procedure.step_at(next).filter(|step| seen.insert(&step.id)) else { continue };
            match procedure.steps.get_index_of(&step.id) {
                Some(index) if lessons[index].contains(name) => open.extend(&step.otherwise),
                _ => open.extend(step.exits()),
            }
        }
        false
    };
    let names: BTreeSet<&str> = lessons.iter().flatten().copied().collect();
    names.into_iter().filter(|name| !has_way_around(name)).collect()
}
