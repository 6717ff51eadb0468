//! Every run of a conversation, with the path that it took. An agent's checklist counts as a run too.

use jiff::Timestamp;
use stepwell_engine::{Event, Guard, Mark, Record, RunOutcome, Start, StepRef};
use stepwell_lang::{ReleaseId, StepId};

#[derive(Debug, Default)]
pub struct Run {
    /// The id of the procedure or checklist.
    pub procedure: String,
    /// The events name none for a checklist.
    pub release: Option<ReleaseId>,
    /// Each step that was opened, with the number of its event.
    pub path: Vec<(u64, StepId)>,
    /// A checklist's steps.
    pub marks: Vec<(StepId, Mark)>,
    /// Where it stands, or stopped.
    pub step: StepId,
    pub ended: Option<(RunOutcome, Timestamp)>,
}

#[derive(Debug, Default)]
pub struct Runs {
    /// In the order in which they started.
    pub all: Vec<Run>,
    /// Each interrupts the one before it.
    flows: Vec<Flow>,
}

#[derive(Debug, Default)]
struct Flow {
    /// Places in `all`, callers first.
    runs: Vec<usize>,
    /// The checkpoints that have not met their write yet.
    armed: Guard,
    /// The runs and their steps at each step opened, for a correction to return to.
    visits: Vec<Vec<(usize, StepId)>>,
}

impl Runs {
    pub(super) fn follow(&mut self, &Record { seq, at, ref event }: &Record) {
        match event {
            Event::RunStarted { procedure, release, how } => {
                if !matches!(how, Start::Run | Start::Switch) {
                    self.flows.push(Flow::default());
                }
                self.flows.last_mut().into_iter().for_each(|flow| flow.runs.push(self.all.len()));
                self.all.push(Run {
                    procedure: procedure.to_string(),
                    release: Some(release.clone()),
                    ..Run::default()
                });
            }
            Event::Resumed { task: Some(index), .. } if *index < self.flows.len() => {
                self.flows[*index..].rotate_left(1)
            }
            Event::StepOpened { step, .. } => self.open(seq, step),
            Event::WentBack { visit, step, .. } => {
                self.go_back(*visit, at);
                self.open(seq, step);
            }
            Event::CheckpointArmed(guard) => self.arm(guard.clone()),
            Event::ConfirmationAsked { .. } => self.stand(|armed| armed.customer.clone()),
            Event::ApprovalRequested { .. } => self.stand(|armed| armed.staff.clone()),
            Event::CheckpointSpent => self.arm(Guard::default()),
            Event::CallStarted { writes: true, .. } => self.stand(|_| None),
            Event::RunEnded { outcome, .. } => self.end(*outcome, at),
            Event::ChecklistMarked { checklist, step, mark } => self.checklist(checklist).mark(step, *mark, at),
            Event::Escalated(_) => self.end_checklists(RunOutcome::Escalated, at),
            Event::Closed => self.end_checklists(RunOutcome::Cancelled, at),
            _ => {}
        }
    }

    fn open(&mut self, seq: u64, step: &StepId) {
        let Some(flow) = self.flows.last_mut() else { return };
        let Some(run) = flow.runs.last().map(|index| &mut self.all[*index]) else { return };
        run.step = step.clone();
        run.path.push((seq, step.clone()));
        flow.visits.push(flow.runs.iter().map(|index| (*index, self.all[*index].step.clone())).collect());
    }

    fn arm(&mut self, guard: Guard) {
        if let Some(flow) = self.flows.last_mut() {
            flow.armed = guard;
        }
    }

    /// The step that writes is open while its call is drafted, but until the answer the run stands at the checkpoint.
    fn stand(&mut self, checkpoint: fn(&Guard) -> Option<StepRef>) {
        let Some(flow) = self.flows.last_mut() else { return };
        let Some(run) = flow.runs.last().map(|index| &mut self.all[*index]) else { return };
        let own = checkpoint(&flow.armed).filter(|at| *at.procedure == run.procedure).map(|at| at.step);
        run.step = own.or_else(|| Some(run.path.last()?.1.clone())).unwrap_or_default();
    }

    /// A correction drops the runs that began after the visit, and takes up again those that have ended since.
    fn go_back(&mut self, visit: usize, at: Timestamp) {
        let Some(flow) = self.flows.last_mut() else { return };
        let Some(then) = flow.visits.drain(visit.min(flow.visits.len())..).next() else { return };
        flow.runs.drain(..).for_each(|index| self.all[index].ended = Some((RunOutcome::Cancelled, at)));
        for (index, step) in then {
            (self.all[index].step, self.all[index].ended) = (step, None);
            flow.runs.push(index);
        }
    }

    fn end(&mut self, outcome: RunOutcome, at: Timestamp) {
        let Some(index) = self.flows.last_mut().and_then(|flow| flow.runs.pop()) else { return };
        self.all[index].ended = Some((outcome, at));
        self.flows.pop_if(|flow| flow.runs.is_empty() && outcome != RunOutcome::Switched);
    }

    fn checklist(&mut self, id: &str) -> &mut Run {
        let known = self.all.iter().position(|run| run.release.is_none() && run.procedure == id);
        let index = known.unwrap_or_else(|| {
            self.all.push(Run { procedure: id.to_owned(), ..Run::default() });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    fn end_checklists(&mut self, outcome: RunOutcome, at: Timestamp) {
        for run in self.all.iter_mut().filter(|run| run.release.is_none()) {
            run.ended.get_or_insert((outcome, at));
        }
    }
}

impl Run {
    /// A checklist stands at its first step that is still to do.
    fn mark(&mut self, step: &StepId, mark: Mark, at: Timestamp) {
        match self.marks.iter_mut().find(|(known, _)| known == step) {
            Some((_, known)) => *known = mark,
            None => self.marks.push((step.clone(), mark)),
        }
        let to_do = self.marks.iter().find(|(_, mark)| !matches!(mark, Mark::Done | Mark::Skipped));
        let any_done = self.marks.iter().any(|(_, mark)| *mark == Mark::Done);
        let outcome = if any_done { RunOutcome::Completed } else { RunOutcome::Cancelled };
        self.step = to_do.map_or(step, |(step, _)| step).clone();
        self.ended = match to_do {
            None => Some((outcome, at)),
            Some(_) => self.ended.filter(|(outcome, _)| *outcome == RunOutcome::Escalated),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run's procedure, step and outcome after these events.
    fn after(events: impl IntoIterator<Item = Event>) -> Vec<String> {
        let mut runs = Runs::default();
        events.into_iter().for_each(|event| runs.follow(&Record { seq: 0, at: Timestamp::default(), event }));
        let told = |run: &Run| format!("{} {} {:?}", run.procedure, run.step, run.ended.map(|(outcome, _)| outcome));
        runs.all.iter().map(told).collect()
    }

    fn start(procedure: &str, how: Start) -> Event {
        Event::RunStarted { procedure: procedure.into(), release: "r".into(), how }
    }

    fn step(step: &str) -> Event {
        Event::StepOpened { step: step.into(), why: String::new(), forgets: Vec::new(), repeats: false }
    }

    fn end(outcome: RunOutcome) -> Event {
        Event::RunEnded { procedure: "".into(), outcome, why: String::new(), keeps: None }
    }

    #[test]
    fn a_correction_takes_up_a_run_that_had_ended_and_drops_a_later_one() {
        let first =
            [start("a", Start::Intent), step("1"), start("b", Start::Run), step("x"), end(RunOutcome::Completed)];
        let back = Event::WentBack { visit: 1, step: "x".into(), why: String::new(), credit: None };
        let then = [step("2"), start("c", Start::Run), step("y"), back];
        assert_eq!(after(first.into_iter().chain(then)), ["a 1 None", "b x None", "c y Some(Cancelled)"]);
    }

    #[test]
    fn a_step_belongs_to_the_run_in_front() {
        let both = [start("a", Start::Intent), step("1"), start("b", Start::Intent), step("x")];
        let then = [Event::Resumed { task: Some(0) }, step("2"), end(RunOutcome::Ended), step("y")];
        assert_eq!(after(both.into_iter().chain(then)), ["a 2 Some(Ended)", "b y None"]);
    }

    #[test]
    fn a_checklist_stands_at_its_first_step_to_do() {
        let mark = |step: &str, mark| Event::ChecklistMarked { checklist: "pay".into(), step: step.into(), mark };
        let begun = [mark("1", Mark::Open), mark("2", Mark::Locked), mark("1", Mark::Done)];
        let with = |event| after(begun.iter().cloned().chain([event]));
        assert_eq!(after(begun.clone()), ["pay 2 None"]);
        assert_eq!(with(mark("2", Mark::Done)), ["pay 2 Some(Completed)"]);
        assert_eq!(with(Event::Escalated(Default::default())), ["pay 2 Some(Escalated)"]);
    }
}
