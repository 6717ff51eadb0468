//! Checks that look at a whole procedure, or at several. Each file holds one.

mod agents;
mod busy_loop;
mod bypassed_checkpoint;
mod early_end;
mod meanwhile;
mod paths;
mod unguarded_write;
mod unreachable;
mod untied_write;

use std::collections::{BTreeMap, HashSet};

use crate::{Procedure, Project, Report, StepKind};

/// One flow, as a check sees it.
#[derive(Clone, Copy)]
struct Flow<'a> {
    project: &'a Project,
    procedure: &'a Procedure,
    report: &'a Report<'a>,
}

/// `tools_are_sound`: `tools.yaml` and the settings have no errors, so no guard is missing for that reason.
pub(crate) fn check(project: &Project, reports: &BTreeMap<&str, Report>, tools_are_sound: bool) {
    let steps = project.procedures.values().flat_map(|procedure| procedure.steps.values());
    let called = steps.filter_map(|step| match &step.kind {
        StepKind::Run(id) | StepKind::Switch(id) => Some(id),
        _ => None,
    });
    let called: HashSet<_> = called.collect();
    let ending_early = early_end::procedures_that_can(project);
    for procedure in project.procedures.values() {
        let Some(report) = reports.get(procedure.file.as_str()) else { continue };
        let flow = Flow { project, procedure, report };
        meanwhile::check(flow);
        // What is broken is missing from the graph, and warnings about the gap would mislead.
        if report.has_errors() {
            continue;
        }
        unreachable::check(flow);
        busy_loop::check(flow);
        if tools_are_sound {
            unguarded_write::check(flow, called.contains(&procedure.id));
            untied_write::check(flow);
            early_end::check(flow, &ending_early);
            bypassed_checkpoint::check(flow);
        }
    }
    agents::check(project, reports, tools_are_sound);
}
