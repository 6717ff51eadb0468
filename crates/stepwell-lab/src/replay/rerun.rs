//! One conversation, run on the releases that it had and then on the draft.

use stepwell_engine::{Library, Record};

use super::{
    Doubt, History, Replayed, Shared,
    drive::Drive,
    parting::parting,
    voices::{Understudy, Witness},
    world::{Recording, World},
};
use crate::trace::{Ending, Write, calls};

pub(super) async fn rerun(shared: &Shared, id: &str, records: &[Record], history: &History) -> Replayed {
    let releases = &history.releases;
    let (recording, draft) = (Recording::new(id, records), Library::new(shared.draft.project.clone()));
    let world = |articles_changed| World::new(&recording, &shared.tools, articles_changed);
    let old = Drive::new(&recording, world(false), Witness::new(&recording.turns));
    let old = old.play(history.libraries(&draft)).await;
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
        (new.limits.goes_beyond(&old.limits), Doubt::SharedLimit),
    ];
    Replayed {
        id: id.to_owned(),
        differs: recorded != ending || stopped_at.is_some(),
        untouched: false,
        parting: parting.map(|parting| parting.located_in(&shared.draft)),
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
