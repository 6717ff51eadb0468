//! Probabilities over labels.

use std::collections::BTreeMap;

use crate::answer::Answer;
use crate::numbers::softmax;
use crate::prompt::Template;
use crate::{Error, Usage};

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// One for each label, in order. They add up to 1.
    pub probabilities: Vec<f32>,
    pub usage: Usage,
}

/// Each label's tokens, closed by the end of the turn so that no label is the start of another.
pub(crate) fn spell(template: &Template, labels: &[&str]) -> Result<Vec<Vec<u32>>, Error> {
    if labels.is_empty() {
        return Err(Error::Labels("there are no labels".into()));
    }
    let mut spelled = Vec::new();
    for label in labels {
        let mut tokens = template.vocabulary.encode_within(label, template.answer_limit())?;
        tokens.push(template.vocabulary.end_of_turn);
        if spelled.contains(&tokens) {
            return Err(Error::Labels(format!("the label \"{label}\" is there twice")));
        }
        spelled.push(tokens);
    }
    Ok(spelled)
}

/// Shares the probability among the labels' first tokens, reading on only where several labels have the same one.
pub(crate) fn weigh(answer: Answer, labels: &[Vec<u32>]) -> Vec<f32> {
    let Answer { llama, memory, mut state } = answer;
    let prompt = memory.tokens.len();
    let mut probabilities = vec![1.0; labels.len()];
    // Labels that agree so far, and on how many tokens. Depth first, so the memory holds all but the last fork.
    let mut forks = vec![((0..labels.len()).collect::<Vec<_>>(), 0)];
    while let Some((rivals, depth)) = forks.pop() {
        if depth > 0 {
            let path = &labels[rivals[0]][..depth];
            let read = memory.shared_after(prompt, &path[..depth - 1]);
            memory.truncate(prompt + read);
            state = llama.read(memory, &path[read..], 1);
        }
        let mut branches = BTreeMap::<u32, Vec<usize>>::new();
        rivals.into_iter().for_each(|label| branches.entry(labels[label][depth]).or_default().push(label));
        let mut shares: Vec<f32> = branches.keys().map(|&token| llama.score(&state, token)).collect();
        softmax(&mut shares);
        for (rivals, share) in branches.into_values().zip(shares) {
            rivals.iter().for_each(|&label| probabilities[label] *= share);
            let first = &labels[rivals[0]];
            let differ = |&at: &usize| rivals.iter().any(|&label| labels[label][at] != first[at]);
            if let Some(fork) = (depth + 1..first.len()).find(differ) {
                forks.push((rivals, fork));
            }
        }
    }
    probabilities
}
