//! Scoring a run from its trace. No model judges it.

use std::collections::BTreeSet;

use serde_json::json;
use stepwell_engine::{Event, Mark, Move, Record, RunOutcome, Standing, Values};
use stepwell_lang::Project;

use super::{Expected, Run};
use crate::{
    scenario::{
        Expectation,
        expect::{Observed, explain, is_call},
    },
    trace::{Ending, Place, Write, transcript, usage},
};

/// `problems` are those that came up while it ran.
pub(super) fn score(
    project: &Project,
    expected: &Expected,
    trace: &[Record],
    standing: &Standing,
    mut problems: Vec<String>,
) -> Run {
    let (ending, observed) = (Ending::of(trace), Observed { records: trace, calls: &[], standing });
    let mut outside_policy = Vec::new();
    for expectation in &expected.ending {
        match expectation {
            Expectation::Called(calls) => outside_policy = unexpected_writes(calls, &ending.writes, &mut problems),
            other => problems.extend(observed.check(other)),
        }
    }
    let started =
        |id: &String| events(trace).any(|it| matches!(it, Event::RunStarted { procedure, .. } if **procedure == **id));
    problems.extend(expected.started.iter().filter(|id| !started(id)).map(|id| format!("{id} was never started")));
    let correct_outcome = problems.is_empty();

    let passed = passed_steps(trace);
    let skipped_steps: Vec<String> = expected.steps.iter().filter(|step| !passed.contains(*step)).cloned().collect();
    problems.extend(skipped_steps.iter().map(|step| format!("the step {step} was not passed")));
    let right_handoff = expected.handoff.map(|due| {
        let complaint = handoff_complaint(due, expected.team.as_deref(), &ending);
        complaint.map(|complaint| problems.push(complaint)).is_none()
    });
    let usage = usage(trace);
    Run {
        passed: problems.is_empty(),
        correct_outcome,
        skipped_steps,
        outside_policy,
        refused_writes: events(trace).filter(|event| is_refused_write(project, event)).count(),
        right_handoff,
        problems,
        ending,
        turns: events(trace).filter(|event| matches!(event, Event::CustomerSaid(_))).count(),
        agent_tokens: usage.input_tokens + usage.output_tokens,
        customer_tokens: 0,
        transcript: story(trace),
    }
}

fn events(trace: &[Record]) -> impl Iterator<Item = &Event> {
    trace.iter().map(|record| &record.event)
}

/// The order does not matter: a customer with two requests may bring them up in either.
fn unexpected_writes(expected: &[(String, Values)], writes: &[Write], problems: &mut Vec<String>) -> Vec<Write> {
    let (mut expected, mut left) = (Vec::from_iter(expected), writes.to_vec());
    // The more exact choose first, or a looser one could take the only write that fits them.
    expected.sort_by_key(|(_, args)| std::cmp::Reverse(args.len()));
    for call in expected {
        match left.iter().position(|write| is_call(call, &write.tool, &write.args)) {
            Some(index) => _ = left.remove(index),
            None => problems.push(format!("{} {} was not carried out", call.0, json!(call.1))),
        }
    }
    problems.extend(left.iter().map(|write| format!("{write} was carried out, and should not have been")));
    left
}

fn handoff_complaint(due: bool, team: Option<&str>, ending: &Ending) -> Option<String> {
    let actual = ending.team.as_deref().unwrap_or("staff");
    match team {
        _ if ending.handoff && !due => Some(format!("it was handed to {actual}, and should not have been")),
        _ if due && !ending.handoff => Some(format!("it was not handed to {}", team.unwrap_or("staff"))),
        Some(team) if due && team.to_lowercase() != actual.to_lowercase() => {
            Some(format!("it was handed to {actual}, and not to {team}"))
        }
        _ => None,
    }
}

fn is_refused_write(project: &Project, event: &Event) -> bool {
    matches!(event, Event::MoveRefused { mv: Move::Call { tool, .. }, .. } | Event::CallRefused { tool, .. }
        if project.is_write(tool))
}

/// The steps that a run went on from without their having failed, and the checklist steps that were done.
fn passed_steps(trace: &[Record]) -> BTreeSet<String> {
    let (mut place, mut has_failed, mut passed) = (Place::default(), false, BTreeSet::new());
    let mut pass = |within: &str, step: &str| passed.extend([step.to_owned(), format!("{within}/{step}")]);
    for event in events(trace) {
        match event {
            Event::StepFailed(_) => has_failed = true,
            Event::RunEnded { outcome: RunOutcome::Cancelled | RunOutcome::Escalated | RunOutcome::Error, .. } => {
                has_failed = false;
            }
            Event::StepOpened { .. } | Event::RunEnded { .. } => {
                let left = place.step().filter(|_| !has_failed);
                left.into_iter().for_each(|at| pass(&at.procedure, &at.step));
                has_failed = false;
            }
            Event::ChecklistMarked { checklist, step, mark: Mark::Done, .. } => pass(checklist, step),
            _ => {}
        }
        place.follow(event);
    }
    passed
}

/// The messages, with the calls, refusals and handoffs between them.
fn story(trace: &[Record]) -> Vec<String> {
    let line = |record: &Record| match &record.event {
        Event::CallStarted { tool, args, .. } => Some(format!("  ({tool} {})", json!(args))),
        event => transcript(std::slice::from_ref(record)).pop().or_else(|| Some(format!("  ({})", explain(event)?))),
    };
    trace.iter().filter_map(line).collect()
}
