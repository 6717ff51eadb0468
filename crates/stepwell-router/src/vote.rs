//! Lets the texts nearest to a message vote for their intents.
//!
//! This is kernel ridge regression, solved anew for each message on a bounded number of texts. Texts that resemble
//! each other share one vote, so ten similar examples do not drown out a single apt trigger.

use candle_core::{Device, Tensor};

use crate::encoder::Vectors;
use crate::error::Result;
use crate::math::{dot, solve};
use crate::words::Words;

/// How far a text may be from fitting its intent exactly. It also keeps repeated texts solvable.
const RIDGE: f32 = 0.2;

/// All that the router knows of one text.
pub(crate) struct Reading {
    pub vectors: Vectors,
    pub words: Words,
}

/// Each voter's weight in the best imitation of `message` by `voters`.
pub(crate) fn votes(message: &Reading, voters: &[&Reading]) -> Result<Vec<f32>> {
    let meaning = all_pairs(voters, |vectors| &vectors.meaning)?;
    let phrasing = all_pairs(voters, |vectors| &vectors.phrasing)?;
    let among_voters = voters.iter().enumerate().map(|(i, voter)| {
        let with = |j: usize| likeness(meaning[i][j], phrasing[i][j], voter.words.overlap(&voters[j].words));
        (0..i).map(with).chain([with(i) + RIDGE]).collect()
    });
    let to_message = voters.iter().map(|voter| {
        let (ours, theirs) = (&message.vectors, &voter.vectors);
        let words = message.words.overlap(&voter.words);
        likeness(dot(&ours.meaning, &theirs.meaning), dot(&ours.phrasing, &theirs.phrasing), words)
    });
    Ok(solve(among_voters.collect(), to_message.collect()))
}

/// The kernel, from three cosines.
fn likeness(meaning: f32, phrasing: f32, words: f32) -> f32 {
    (2.0 * (meaning - 1.0)).exp() + 0.5 * (3.0 * (phrasing - 1.0)).exp() + 0.25 * words
}

fn all_pairs(voters: &[&Reading], view: fn(&Vectors) -> &[f32]) -> Result<Vec<Vec<f32>>> {
    let rows: Vec<&[f32]> = voters.iter().map(|voter| view(&voter.vectors)).collect();
    let matrix = Tensor::from_vec(rows.concat(), (rows.len(), ()), &Device::Cpu)?;
    Ok(matrix.matmul(&matrix.t()?)?.to_vec2()?)
}
