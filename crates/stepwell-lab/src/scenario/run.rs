//! Playing a scenario on the real runtime.

use std::sync::Arc;

use stepwell_model::Model;
use stepwell_runtime::Release;

use super::{Failure, Report, Scenario, expect::explain, stage::Stage};

pub struct Setup {
    /// Only a live scenario uses it.
    pub model: Arc<dyn Model>,
    /// Every scenario is live, whatever it says.
    pub live: bool,
}

pub async fn run(release: &Release, scenario: &Scenario, setup: &Setup) -> Report {
    let (name, file) = (scenario.name.clone(), scenario.file.clone());
    let mut report = Report { name, file, passed: false, failures: Vec::new(), context: Vec::new(), trace: Vec::new() };
    let mut stage = Stage::build(release, scenario, setup).await;
    for (index, turn) in scenario.turns.iter().enumerate() {
        let before = report.trace.len();
        let complaints = match &mut stage {
            Ok(stage) => stage.play(turn, &mut report.trace).await.unwrap_or_else(|error| vec![error.to_string()]),
            Err(error) => vec![error.to_string()],
        };
        if !complaints.is_empty() {
            let failure = |message| Failure { turn: index + 1, line: turn.line, message };
            report.failures = complaints.into_iter().map(failure).collect();
            report.context = report.trace[before..].iter().filter_map(|record| explain(&record.event)).collect();
            return report;
        }
    }
    Report { passed: true, ..report }
}
