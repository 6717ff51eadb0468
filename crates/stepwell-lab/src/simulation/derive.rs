//! Customers for a project that has no simulations of its own.

use stepwell_engine::{Caller, Event, Record, RunOutcome, Setter, Start, Values};
use stepwell_lang::{Procedure, Starts};
use stepwell_rules::display;
use stepwell_runtime::Release;

use super::{DEFAULT_TURNS, Expected, Simulation};
use crate::{
    scenario::{Action, Expectation, Scenario, Stubs},
    trace::{Ending, calls},
};

/// One for each procedure that a customer can ask for. `played` are passing scenarios with their traces.
///
/// Where a scenario takes the procedure to its end, the customer is that scenario's and the same writes are expected.
/// Otherwise it is only expected to start.
pub fn derive(release: &Release, played: &[(Scenario, Vec<Record>)]) -> Vec<Simulation> {
    let startable = release.project.procedures.values().filter(|procedure| procedure.starts == Starts::Intent);
    startable.map(|procedure| for_procedure(procedure, played)).collect()
}

fn for_procedure(procedure: &Procedure, played: &[(Scenario, Vec<Record>)]) -> Simulation {
    let of_it = played.iter().filter(|(_, trace)| asked_for(trace).eq([procedure.id.as_str()]));
    let example = of_it.min_by_key(|(_, trace)| (!is_completed(trace), troubles(trace)));
    let mut simulation = Simulation {
        goal: format!("Get help with this, as the customer: {}", procedure.trigger),
        max_turns: DEFAULT_TURNS,
        approvals: Some(true),
        expect: Expected { started: vec![procedure.id.to_string()], ..Expected::default() },
        ..Simulation::default()
    };
    if let Some((scenario, trace)) = example {
        let actions = scenario.turns.iter().map(|turn| turn.action.clone());
        simulation.events = actions.filter(|action| matches!(action, Action::Event { .. })).collect();
        simulation.setting = Scenario { turns: Vec::new(), ..scenario.clone() };
        simulation.knows = given(trace).iter().map(|(name, value)| format!("{name}: {}", display(value))).collect();
    }
    if let Some((_, trace)) = example.filter(|(_, trace)| is_completed(trace)) {
        let writes = Ending::of(trace).writes.into_iter().map(|write| (write.tool.to_string(), Values::new()));
        simulation.expect.ending = vec![Expectation::Called(writes.collect())];
        simulation.expect.handoff = Some(false);
    }
    simulation.setting.tools = played.iter().rev().chain(example).flat_map(|(_, trace)| last_answers(trace)).collect();
    (simulation.setting.name, simulation.setting.file) = (procedure.id.to_string(), procedure.file.clone());
    simulation.setting.channel = example.map_or("web", |(scenario, _)| &scenario.channel).to_owned();
    simulation
}

fn asked_for(trace: &[Record]) -> impl Iterator<Item = &str> {
    trace.iter().filter_map(|record| match &record.event {
        Event::RunStarted { procedure, how: Start::Intent | Start::Queued, .. } => Some(procedure.as_str()),
        _ => None,
    })
}

fn is_completed(trace: &[Record]) -> bool {
    let ending = Ending::of(trace);
    matches!(ending.outcome, Some(RunOutcome::Completed | RunOutcome::Ended)) && !ending.handoff
}

/// The fewer, the more ordinary the customer. A branch that is taken is usually an exception.
fn troubles(trace: &[Record]) -> usize {
    let is_trouble = |event: &Event| {
        matches!(
            event,
            Event::Missed { .. } | Event::MoveRefused { .. } | Event::WentBack { .. } | Event::StepFailed(_)
        ) || matches!(event, Event::Decided { holds: true, .. } | Event::ResultAdopted { pick: Some(_), .. })
    };
    trace.iter().filter(|record| is_trouble(&record.event)).count()
}

/// What the scenario's customer must have told the agent.
fn given(trace: &[Record]) -> Values {
    let given = |record: &Record| match &record.event {
        Event::CallStarted { args, by: Caller::Model, writes: false, .. } => args.clone(),
        Event::CallDrafted { args, chosen, .. } => {
            args.clone().into_iter().filter(|(name, _)| chosen.contains(name)).collect()
        }
        Event::VariablesSet { values, by, .. } if *by != Setter::Procedure => values.clone(),
        _ => Values::new(),
    };
    trace.iter().flat_map(given).collect()
}

fn last_answers(trace: &[Record]) -> Stubs {
    let calls = calls(trace).into_iter().filter(|call| call.tool.as_str() != stepwell_lang::SEARCH_KNOWLEDGE);
    calls.map(|mut call| (call.tool.to_string(), Vec::from_iter(call.outcomes.pop()))).collect()
}
