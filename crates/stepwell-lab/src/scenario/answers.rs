//! Reading the keys of a turn that stand in for a real model, call by call.

use stepwell_engine::{Answer, Assumes, Proposal, StepRef, Verdict};
use stepwell_lang::yaml::{Fields, Node};

use super::{
    Recorded,
    read::{MOVES, move_in, values},
};

pub(super) fn read(turn: &Fields) -> Recorded {
    let times =
        |entry: Node| (entry.key().to_owned(), entry.one_or_many().into_iter().filter_map(Node::bool).collect());
    Recorded {
        answers: turn.get("answers").into_iter().flat_map(Node::list).map(answer).collect(),
        verdicts: turn.get("verdicts").map(|verdicts| verdicts.entries().into_iter().map(times).collect()),
        extracts: values(turn.get("extracts")),
    }
}

fn answer(node: Node) -> Result<Answer, String> {
    let fields = node.fields(&["moves", "verdicts", "fails"]);
    if let Some(error) = fields.string("fails") {
        return Err(error);
    }
    let verdict = |entry: Node| Some(Verdict { question: entry.key().to_owned(), holds: entry.bool()?, missing: None });
    Ok(Answer {
        moves: fields.get("moves").into_iter().flat_map(Node::list).filter_map(proposal).collect(),
        verdicts: fields.get("verdicts").into_iter().flat_map(Node::entries).filter_map(verdict).collect(),
        ..Answer::default()
    })
}

fn proposal(node: Node) -> Option<Proposal> {
    let fields = node.fields(&[MOVES.as_slice(), &["args", "at", "regardless"]].concat());
    let assumes = match fields.get("at") {
        Some(at) => {
            let (procedure, step) =
                at.text()?.split_once('/').or_else(|| at.expected("a step, as `PROCEDURE/STEP`"))?;
            Assumes::Step(StepRef { procedure: procedure.into(), step: step.into() })
        }
        None if fields.flag("regardless") => Assumes::Nothing,
        None => Assumes::Success,
    };
    Some(Proposal { mv: move_in(&fields)?, assumes })
}
