//! Which steps of a procedure have changed. They are paired by what they mean, since an inserted step renumbers the rest.

use std::{
    collections::{HashMap, VecDeque},
    mem::discriminant,
};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::facets::{self, Facets};
use crate::{Ending, Next, Procedure, StepKind};

/// Steps by their place in the source.
pub(super) enum Difference {
    Added(usize),
    Removed(usize),
    Changed(usize, Vec<&'static str>),
}

const LEADS_ELSEWHERE: &str = "next step";

/// Also says whether the procedure begins at another step.
pub(super) fn compare(old: &Procedure, new: &Procedure) -> (Vec<Difference>, bool) {
    let [before, after] = [old, new].map(|procedure| procedure.steps.values().map(facets::of_step).collect::<Vec<_>>());
    let pairs = pair(old, new, &before, &after);
    let (mut in_old, mut in_new) = (vec![None; before.len()], vec![None; after.len()]);
    for (number, (was, is)) in pairs.iter().enumerate() {
        (in_old[*was], in_new[*is]) = (Some(number), Some(number));
    }
    let leads_alike = |was: &Next, is: &Next| match (arrival(old, &in_old, was), arrival(new, &in_new, is)) {
        (Some(was), Some(is)) => was == is,
        _ => true,
    };
    let changed = |(index, paired): (usize, &Option<usize>)| {
        let Some((was, _)) = paired.map(|number| pairs[number]) else { return Some(Difference::Added(index)) };
        let mut what = facets::differing(&before[was], &after[index]);
        let (exits, new_exits) = (old.steps[was].exits(), new.steps[index].exits());
        let is_rerouted =
            exits.len() == new_exits.len() && !exits.iter().zip(new_exits).all(|(was, is)| leads_alike(was, is));
        what.extend(is_rerouted.then_some(LEADS_ELSEWHERE));
        (!what.is_empty()).then_some(Difference::Changed(index, what))
    };
    let removed = (0..before.len()).filter(|index| in_old[*index].is_none()).map(Difference::Removed);
    (removed.chain(in_new.iter().enumerate().filter_map(changed)).collect(), !leads_alike(&old.entry, &new.entry))
}

fn pair(old: &Procedure, new: &Procedure, before: &[Facets], after: &[Facets]) -> Vec<(usize, usize)> {
    let (mut pairs, mut hunks) = (Vec::new(), Vec::new());
    for (tag, was, is) in capture_diff_slices(Algorithm::Myers, before, after).iter().map(|op| op.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            pairs.extend(was.zip(is))
        } else {
            hunks.push((Vec::from_iter(was), Vec::from_iter(is)))
        }
    }
    // A step that has only moved is the same step.
    let mut left: HashMap<&Facets, VecDeque<usize>> = HashMap::new();
    hunks.iter().flat_map(|(was, _)| was).for_each(|index| left.entry(&before[*index]).or_default().push_back(*index));
    let mut is_paired = vec![false; before.len()];
    for (_, is) in &mut hunks {
        is.retain(|index| {
            let Some(was) = left.get_mut(&after[*index]).and_then(VecDeque::pop_front) else { return true };
            is_paired[was] = true;
            pairs.push((was, *index));
            false
        });
    }
    // Of the rest, one that stands in the place of another of its kind is that step, edited.
    for (was, is) in hunks {
        let mut was: VecDeque<usize> = was.into_iter().filter(|index| !is_paired[*index]).collect();
        for index in is {
            let is_alike =
                |earlier: &usize| discriminant(&old.steps[*earlier].kind) == discriminant(&new.steps[index].kind);
            pairs.extend(
                was.iter().position(is_alike).and_then(|found| was.remove(found)).map(|earlier| (earlier, index)),
            );
        }
    }
    pairs
}

/// The first paired step on the way, or the ending. `None` after a jump that is itself reported as added or removed.
fn arrival<'p>(
    procedure: &'p Procedure,
    paired: &[Option<usize>],
    mut next: &'p Next,
) -> Option<Result<usize, Ending>> {
    for _ in 0..=paired.len() {
        let (index, _, step) = match next {
            Next::Finish(ending) => return Some(Err(*ending)),
            Next::Step(id) | Next::NextItem(id) => procedure.steps.get_full(id)?,
        };
        match (paired[index], &step.kind) {
            (Some(number), _) => return Some(Ok(number)),
            (None, StepKind::Jump | StepKind::Decide(_) | StepKind::ForEach { .. } | StepKind::Prompt(_)) => {
                return None;
            }
            (None, StepKind::Switch(_) | StepKind::Escalate(_)) => return None,
            (None, _) => next = &step.next,
        }
    }
    None
}
