//! One conversation, run on the releases that it had and then on the draft.

use std::sync::Arc;

use stepwell_engine::{Claim, Event, Library, Record, Start};

use super::{
    Doubt, Known, Replayed, Shared,
    drive::Drive,
    parting::parting,
    voices::{Understudy, Witness},
    world::{Recording, World},
};
use crate::trace::{Ending, RecordedTurn, Write, calls};

/// `releases` are in the order of the record. Without any, the draft stands in for them.
pub(super) async fn rerun(shared: &Shared, id: &str, records: &[Record], releases: &[Arc<Known>]) -> Replayed {
    let (recording, draft) = (Recording::new(id, records), Library::new(shared.draft.project.clone()));
    let world = |articles_changed| World::new(&recording, &shared.tools, articles_changed);
    let old = Drive::new(&recording, world(false), Witness::new(&recording.turns));
    let old = old.play(as_recorded(releases, &draft)).await;
    let is_reproduced = releases.is_empty() || (!old.stopped && parting(recording.records, &old.records).is_none());
    let before = if is_reproduced { recording.records } else { &old.records };

    let understudy = Understudy::new(&recording.turns, old.voices, &shared.asking, shared.reroute);
    let new = Drive::new(&recording, world(releases.iter().any(|known| known.change.articles)), understudy);
    let new = new.play(|_| draft.clone()).await;

    let (recorded, ending, parting) = (Ending::of(before), Ending::of(&new.records), parting(before, &new.records));
    let stopped_at = calls(&new.records).pop().filter(|_| new.stopped && parting.is_some());
    let doubts = [
        (new.voices.guessed, Doubt::NoModel),
        (releases.is_empty(), Doubt::UnknownRelease),
        (!is_reproduced, Doubt::NotReproduced),
        (
            new.world.claims.iter().any(|claim| !old.world.claims.iter().any(|it| same_terms(it, claim))),
            Doubt::SharedLimit,
        ),
    ];
    Replayed {
        id: id.to_owned(),
        differs: recorded != ending || stopped_at.is_some(),
        untouched: false,
        parting,
        stopped_at: stopped_at.map(|call| Write { tool: call.tool.clone(), args: call.args.clone() }.to_string()),
        offer_changed: new.voices.first_change.map(|(at, what)| match at {
            Some(at) => format!("{what}, at step {} of {}", at.step, at.procedure),
            None => what,
        }),
        recorded: Some(recorded),
        draft: Some(ending),
        approximate: doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)).collect(),
        model_calls: new.voices.usage.calls,
        usage: new.voices.usage,
    }
}

/// The record names the live release only where a procedure starts, so it is taken to last until the next start.
fn as_recorded(releases: &[Arc<Known>], draft: &Library) -> impl FnMut(&RecordedTurn) -> Library + use<> {
    let projects = releases.iter().map(|known| known.release.project.clone());
    let mut library = projects.clone().next().map_or_else(|| draft.clone(), Library::new);
    library.earlier = projects.map(|project| (project.release.clone(), project)).collect();
    move |turn| {
        let named = turn.events().find_map(|event| match event {
            Event::RunStarted { release, how, .. } if !matches!(how, Start::Run | Start::Switch) => Some(release),
            _ => None,
        });
        if let Some(live) = named.and_then(|id| library.earlier.get(id)) {
            library.live = live.clone();
        }
        library.clone()
    }
}

fn same_terms(old: &Claim, new: &Claim) -> bool {
    (&old.key, old.amount, old.max, old.since) == (&new.key, new.amount, new.max, new.since)
}
