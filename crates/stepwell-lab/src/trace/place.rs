//! The step that is open at each event. The events name a step without its procedure.

use stepwell_engine::{Event, RunOutcome, Start, StepRef};

#[derive(Debug, Default)]
pub(crate) struct Place {
    /// Each interrupts the one before it.
    flows: Vec<Flow>,
    /// How the last procedure that no other had called ended.
    pub outcome: Option<RunOutcome>,
}

#[derive(Debug, Default)]
struct Flow {
    /// Callers first.
    runs: Vec<StepRef>,
    /// `runs` as it was at each step opened, for a correction to return to.
    visits: Vec<Vec<StepRef>>,
}

impl Place {
    pub fn step(&self) -> Option<&StepRef> {
        self.flows.last()?.runs.last().filter(|at| !at.step.is_empty())
    }

    pub fn follow(&mut self, event: &Event) {
        if matches!(event, Event::RunStarted { how, .. } if !matches!(how, Start::Run | Start::Switch)) {
            self.flows.push(Flow::default());
        }
        if let Event::Resumed { task: Some(index), .. } = event
            && *index < self.flows.len()
        {
            self.flows[*index..].rotate_left(1);
        }
        let Some(flow) = self.flows.last_mut() else { return };
        match event {
            Event::RunStarted { procedure, .. } => {
                flow.runs.push(StepRef { procedure: procedure.clone(), step: Default::default() });
            }
            Event::StepOpened { step, .. } => {
                flow.runs.last_mut().into_iter().for_each(|run| run.step = step.clone());
                flow.visits.push(flow.runs.clone());
            }
            Event::WentBack { visit, .. } => {
                flow.visits.truncate(visit + 1);
                flow.runs = flow.visits.last().cloned().unwrap_or_default();
            }
            Event::RunEnded { outcome, .. } => {
                flow.runs.pop();
                if flow.runs.is_empty() && *outcome != RunOutcome::Switched {
                    self.flows.pop();
                    self.outcome = Some(*outcome);
                }
            }
            _ => {}
        }
    }
}
