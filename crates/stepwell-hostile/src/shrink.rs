//! Cuts a failing conversation down to what it needs to fail.

use std::ops::Range;

use stepwell_engine::{Library, Outcome};

use crate::{
    Breach,
    play::{Act, Cue, World},
};

const MOST_REPLAYS: usize = 600;

/// The shortest replay found that fails in the same way.
pub(crate) fn shrink<'s>(world: World<'s>, library: &Library, breach: Breach) -> (World<'s>, Breach) {
    let (setting, first) = (world.setting, breach.clone());
    let replay = |tape: &[Cue]| {
        let mut world = World::new(setting, library);
        let breach = world.replay(tape).err().filter(|it| it.is_like(&first))?;
        Some((world, breach))
    };
    let (mut best, mut tried, mut has_shrunk) = ((world, breach), 0, false);
    for _ in 0..MOST_REPLAYS {
        let cut = cuts(&best.0.tape).get(tried).map(|cut| cut.apply(&best.0.tape));
        match cut.as_deref().map(replay) {
            Some(Some(shorter)) if weight(&shorter.0.tape) < weight(&best.0.tape) => {
                (best, has_shrunk) = (shorter, true)
            }
            Some(_) => tried += 1,
            None if has_shrunk => (tried, has_shrunk) = (0, false),
            None => break,
        }
    }
    best
}

fn moves_in(cue: &Cue) -> usize {
    if let Act::Outcome(Outcome::Answered(Ok(answer))) = &cue.act { answer.moves.len() } else { 0 }
}

fn weight(tape: &[Cue]) -> usize {
    tape.len() + tape.iter().map(moves_in).sum::<usize>()
}

enum Cut {
    Conversation(usize),
    Cues(Range<usize>),
    Move { cue: usize, index: usize },
}

/// The largest first.
fn cuts(tape: &[Cue]) -> Vec<Cut> {
    let mut cuts: Vec<_> = (0..=tape.iter().map(|cue| cue.seat).max().unwrap_or(0)).map(Cut::Conversation).collect();
    let turns: Vec<_> = (1..tape.len()).filter(|at| !tape[*at].mid_turn).collect();
    for count in [8, 4, 2, 1] {
        cuts.extend(turns.windows(count + 1).map(|starts| Cut::Cues(starts[0]..starts[count])));
    }
    for length in [2, 1] {
        cuts.extend((1..tape.len()).map(|at| Cut::Cues(at..tape.len().min(at + length))));
    }
    for (cue, played) in tape.iter().enumerate() {
        cuts.extend((0..moves_in(played)).map(|index| Cut::Move { cue, index }));
    }
    cuts
}

impl Cut {
    fn apply(&self, tape: &[Cue]) -> Vec<Cue> {
        let mut tape = tape.to_vec();
        match self {
            Self::Conversation(seat) => tape.retain(|cue| cue.seat != *seat),
            Self::Cues(range) => drop(tape.drain(range.clone())),
            Self::Move { cue, index } => {
                if let Act::Outcome(Outcome::Answered(Ok(answer))) = &mut tape[*cue].act {
                    answer.moves.remove(*index);
                }
            }
        }
        tape
    }
}
