//! Shares conversations among threads, and adds up what they find.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use stepwell_engine::Library;

use crate::{
    Breach, Failure, Options, Report,
    dice::Dice,
    play::{Director, World},
    scenario,
    setting::Setting,
    shrink::shrink,
};

/// Reading a deeply nested rule takes more stack than a thread gets by default.
const STACK: usize = 16 << 20;

pub(crate) struct Campaign {
    pub options: Options,
    pub library: Library,
}

type Made = Result<Arc<Setting>, String>;

impl Campaign {
    /// Asks for a setting for each batch of conversations.
    pub fn run(&self, make: impl Fn(&mut Dice) -> Made + Sync) -> Report {
        let Options { seed, conversations } = self.options;
        let (size, next) = ((conversations / 100).clamp(25, 250), AtomicU64::new(0));
        let work = || {
            let batches = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let play = |batch: u64| {
                let (mut dice, count) = (Dice::new(seed, batch), size.min(conversations - batch * size));
                match make(&mut dice) {
                    Ok(setting) => (batch, self.play_batch(&setting, &mut dice, count)),
                    Err(errors) => (batch, Report { errors: Some(errors), ..Report::default() }),
                }
            };
            batches.take_while(|batch| *batch < conversations.div_ceil(size)).map(play).collect::<Vec<_>>()
        };
        let mut parts: Vec<_> = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work).ok();
            let threads: Vec<_> = (0..cores).filter_map(spawn).collect();
            let joined = threads.into_iter().map(|it| it.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            joined.flatten().collect()
        });
        parts.extend(work());
        parts.sort_by_key(|(batch, _)| *batch);
        let mut report = Report { seed, ..Report::default() };
        parts.into_iter().for_each(|(_, part)| report.add(part));
        report
    }

    fn play_batch(&self, setting: &Setting, dice: &mut Dice, conversations: u64) -> Report {
        let mut report = Report { projects: 1, ..Report::default() };
        let tools = setting.releases.iter().flat_map(|release| release.tools.values());
        report.writes = tools.filter(|tool| tool.writes).map(|tool| (tool.name.to_string(), 0)).collect();
        for goal in &setting.goals {
            let mut world = World::new(setting, &self.library);
            report.well_behaved += 1;
            if let Err(breach) = Director::kind(setting, dice).serve(&mut world, goal) {
                report.wrongly_refused += 1;
                add_example(&mut report, &world, breach);
            }
        }
        while report.conversations < conversations {
            let side_by_side = (dice.one(&[1, 1, 1, 2, 3])).min(conversations - report.conversations);
            let mut world = World::new(setting, &self.library);
            let outcome = Director::hostile(setting, dice).attack(&mut world, side_by_side as usize);
            world.count_into(&mut report);
            if let Err(breach) = outcome {
                report.broken += 1;
                if report.wants_example_of(&breach) {
                    let (shortest, breach) = shrink(world, &self.library, breach);
                    add_example(&mut report, &shortest, breach);
                }
            }
        }
        report
    }
}

fn add_example(report: &mut Report, world: &World, breach: Breach) {
    if report.wants_example_of(&breach) {
        let (scenario, sources) = (scenario::write(world, &breach), world.setting.sources.clone());
        report.failures.push(Failure { breach, scenario, trace: world.trace(), sources });
    }
}
