//! Checks that look at a whole procedure, or at several. Each file holds one.

mod agents;
mod busy_loop;
mod bypassed_checkpoint;
mod early_end;
mod early_read;
mod meanwhile;
mod paths;
mod unguarded_write;
mod unreachable;
mod untied_write;

use std::collections::BTreeMap;

use crate::{
    Procedure, Project, Report,
    proof::{Analysis, Graph},
};

/// One flow, as a check sees it.
#[derive(Clone, Copy)]
struct Flow<'a> {
    project: &'a Project,
    procedure: &'a Procedure,
    report: &'a Report<'a>,
}

/// `tools_are_sound`: `tools.yaml` and the settings have no errors, so no guard is missing for that reason.
pub(crate) fn check(project: &Project, reports: &BTreeMap<&str, Report>, tools_are_sound: bool) {
    let graph = Graph::of(project);
    let analysis = Analysis::of(&graph);
    let all_are_sound = !reports.values().any(Report::has_errors);
    let shared_results = early_read::shared_results(project);
    let ending_early = early_end::procedures_that_can(project);
    for procedure in project.procedures.values() {
        let Some(report) = reports.get(procedure.file.as_str()) else { continue };
        let flow = Flow { project, procedure, report };
        meanwhile::check(flow);
        // What is broken is missing from the graph, and warnings about the gap would mislead.
        if report.has_errors() {
            continue;
        }
        unreachable::check(flow, &analysis, all_are_sound);
        if tools_are_sound {
            untied_write::check(flow);
            early_end::check(flow, &ending_early);
            bypassed_checkpoint::check(flow);
        }
        if all_are_sound {
            early_read::check(flow, &analysis, &shared_results);
        }
    }
    agents::check(project, reports);
    let if_sound = |file: &str| reports.get(file).filter(|report| !report.has_errors());
    busy_loop::check(&analysis, if_sound);
    let has_errors = |agent: &crate::Agent| if_sound(&agent.file).is_none();
    if tools_are_sound && !project.agents.values().any(has_errors) {
        unguarded_write::check(&analysis, if_sound);
    }
}
