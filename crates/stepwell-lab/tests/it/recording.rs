//! Conversations as a real model leaves them in a store. A script leaves no moves in a trace.

use stepwell_engine::{Answer, Assumes, Event, Move, Proposal, Record};
use stepwell_lab::scenario::Scenario;
use stepwell_runtime::Release;
use stepwell_store::{Commit, Store};

use crate::support::run;

/// The scenario's moves given as answers of up to `per_answer` moves, when the engine asks.
pub async fn record(release: &Release, scenario: &Scenario, per_answer: usize) -> Vec<Record> {
    let mut scenario = scenario.clone();
    for turn in &mut scenario.turns {
        let proposal = |mv: &Move| Proposal { mv: mv.clone(), assumes: Assumes::Success };
        let answer = |moves: &[Move]| Ok(Answer { moves: moves.iter().map(proposal).collect(), ..Answer::default() });
        turn.recorded.answers.extend(std::mem::take(&mut turn.moves).chunks(per_answer).map(answer));
        turn.expect.clear();
    }
    run(release, &scenario).await.trace
}

/// With a commit for each turn, as the runtime makes them.
pub async fn keep(store: &Store, release: &Release, id: &str, records: &[Record]) {
    store.save_release(&release.project.release, serde_json::to_string(&*release.sources).unwrap()).await.unwrap();
    let ends = |record: &Record| matches!(record.event, Event::TurnEnded { .. } | Event::Opened { .. });
    for turn in records.split_inclusive(ends) {
        let commit = Commit {
            conversation: id.to_owned(),
            first_seq: turn[0].seq,
            count: turn.len() as u64,
            events: serde_json::to_string(turn).unwrap(),
            at: turn[0].at,
            status: "active",
            ..Commit::default()
        };
        store.append(commit).await.unwrap();
    }
}
