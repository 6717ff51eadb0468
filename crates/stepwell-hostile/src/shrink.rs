//! Cuts a failing conversation down to what it needs to fail.

use stepwell_engine::{Library, Outcome};

use crate::{
    Breach,
    play::{Act, Cue, World},
};

/// The shortest replay found that breaks the same guarantee.
pub(crate) fn shrink<'s>(world: World<'s>, library: &Library, breach: Breach) -> (World<'s>, Breach) {
    let (setting, guarantee) = (world.setting, breach.guarantee);
    let replay = |tape: &[Cue]| {
        let mut world = World::new(setting, library);
        let breach = world.replay(tape).err().filter(|it| it.guarantee == guarantee)?;
        Some((world, breach))
    };
    let mut best = (world, breach);
    loop {
        let size = weight(&best.0.tape);
        let shorter = cuts(&best.0.tape).find_map(|tape| replay(&tape).filter(|(it, _)| weight(&it.tape) < size));
        match shorter {
            Some(shorter) => best = shorter,
            None => return best,
        }
    }
}

fn moves_in(cue: &Cue) -> usize {
    if let Act::Outcome(Outcome::Answered(Ok(answer))) = &cue.act { answer.moves.len() } else { 0 }
}

fn weight(tape: &[Cue]) -> usize {
    tape.len() + tape.iter().map(moves_in).sum::<usize>()
}

/// The tape without one conversation, without a stretch of cues, or without one move.
fn cuts(tape: &[Cue]) -> impl Iterator<Item = Vec<Cue>> {
    let seats = 0..=tape.iter().map(|cue| cue.seat).max().unwrap_or(0);
    let conversations = seats.map(|seat| tape.iter().filter(|cue| cue.seat != seat).cloned().collect());
    let stretches = [16, 8, 4, 3, 2, 1].into_iter().flat_map(move |length| {
        let starts = (0..=tape.len().saturating_sub(length)).rev().step_by(length.div_ceil(4));
        starts.map(move |start| tape[..start].iter().chain(tape.iter().skip(start + length)).cloned().collect())
    });
    let moves = tape.iter().enumerate().flat_map(move |(at, cue)| {
        (0..moves_in(cue)).map(move |index| {
            let mut tape = tape.to_vec();
            if let Act::Outcome(Outcome::Answered(Ok(answer))) = &mut tape[at].act {
                answer.moves.remove(index);
            }
            tape
        })
    });
    conversations.chain(stretches).chain(moves)
}
