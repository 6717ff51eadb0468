//! Trying a release offline, within bounds: its scripted scenarios, and recent conversations.

use std::time::Duration;

use serde::Serialize;
use stepwell_lab::{
    Selection,
    replay::{self, Options, Parting, Replayed},
    scenario::{self, Failure, Report, Setup},
};
use stepwell_lang::{Diagnostic, Sources};
use stepwell_runtime::Release;
use tokio::time::{Instant, timeout, timeout_at};
use utoipa::ToSchema;

use super::{
    choice::{Candidate, texts},
    paths::Kind,
};
use crate::{problem::Result, server::App};

const PATIENCE: Duration = Duration::from_secs(20);
const RECENT_CONVERSATIONS: usize = 200;
const MOST_LISTED: usize = 20;

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReleaseTests)]
pub(super) struct Tests {
    passed: usize,
    /// As `stepwell test --json` gives them.
    #[schema(value_type = Vec<Object>)]
    failed: Vec<Report>,
    /// Live scenarios, and those for which no time was left.
    not_run: usize,
}

pub(super) async fn test(app: &App, candidate: &Candidate) -> Tests {
    let setup = Setup { model: app.runtime.parts().model.clone(), live: false };
    let (mut tests, deadline) = (Tests::default(), Instant::now() + PATIENCE);
    let files = texts(&candidate.shelf, &candidate.changes).filter(|(path, _)| Kind::of(path) == Some(Kind::Test));
    for (path, text) in files {
        let parsed =
            scenario::parse(path, text).map_err(|problems| tests.failed.push(unreadable(path, text, &problems)));
        for scenario in parsed.unwrap_or_default() {
            let is_due = !scenario.live && Instant::now() < deadline;
            let run = timeout_at(deadline, scenario::run(&candidate.release, &scenario, &setup));
            match if is_due { run.await.ok() } else { None } {
                Some(report) if report.passed => tests.passed += 1,
                Some(report) => tests.failed.push(report),
                None => tests.not_run += 1,
            }
        }
    }
    tests
}

fn unreadable(path: &str, text: &str, problems: &[Diagnostic]) -> Report {
    let sources = Sources::from([(path.to_owned(), text.to_owned())]);
    let failure = |problem: &Diagnostic| Failure {
        turn: 0,
        line: problem.position(&sources).0,
        message: problem.message.clone(),
    };
    let (name, failures) = (path.to_owned(), problems.iter().take(MOST_LISTED).map(failure).collect());
    Report { file: name.clone(), name, passed: false, failures, context: Vec::new(), trace: Vec::new() }
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = ReleaseReplay)]
pub(super) struct Replay {
    /// How many of the latest were replayed: up to 200, or as many as there was time for.
    conversations: usize,
    differ: usize,
    /// Those whose result is not certain, mostly because a model would have been asked something new.
    approximate: usize,
    /// The first 20 that differ.
    differing: Vec<Differing>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Differing {
    id: String,
    /// `{procedure, step, recorded, draft}`: where the two ways part, and what each did next.
    #[schema(value_type = Option<Object>)]
    parting: Option<Parting>,
    ended: Option<String>,
    would_end: Option<String>,
}

impl From<&Replayed> for Differing {
    fn from(Replayed { id, parting, recorded, draft, .. }: &Replayed) -> Self {
        let [ended, would_end] = [recorded, draft].map(|ending| ending.as_ref().map(ToString::to_string));
        Self { id: id.clone(), parting: parting.clone(), ended, would_end }
    }
}

pub(super) async fn replay(app: &App, draft: &Release) -> Result<Replay> {
    let selection = Selection { limit: Some(RECENT_CONVERSATIONS), ..Selection::default() };
    let options = Options { selection, against: Some(app.runtime.live()), ..Options::default() };
    let mut found = Replay::default();
    let count = |replayed: &Replayed| {
        found.conversations += 1;
        found.differ += usize::from(replayed.differs);
        found.approximate += usize::from(!replayed.approximate.is_empty());
        if replayed.differs && found.differing.len() < MOST_LISTED {
            found.differing.push(replayed.into());
        }
    };
    timeout(PATIENCE, replay::replay(app.store(), draft, options, count)).await.ok().transpose()?;
    Ok(found)
}
