//! The loop that produces an answer's tokens.

use crate::llama::{Llama, Memory};
use crate::matrix::Input;

/// A prompt that has been read, ready to be answered.
pub(crate) struct Answer<'a> {
    pub llama: &'a Llama,
    pub memory: &'a mut Memory,
    /// The state after the prompt's last token.
    pub state: Input,
}

impl Answer<'_> {
    /// Gives `pick` the scores of each next token, until it picks none.
    ///
    /// A pass over the weights costs about the same for a few tokens as for one, and answers often repeat the prompt.
    /// So each pass also reads a guess at what follows, and keeps what `pick` agrees with. The result is unchanged.
    pub fn generate(self, mut pick: impl FnMut(&mut [f32]) -> Option<u32>) {
        let Self { llama, memory, state } = self;
        let mut next = pick(&mut llama.scores(&state));
        while let Some(token) = next {
            let known = memory.tokens.len();
            let history = [&memory.tokens[..], &[token]].concat();
            let batch = [&[token], guess(&history)].concat();
            let mut scores = llama.scores(&llama.read(memory, &batch, batch.len()));
            for (scores, kept) in scores.chunks_mut(llama.config.vocab_size).zip(1..) {
                next = pick(scores);
                if next.is_none() || next.as_ref() != batch.get(kept) {
                    memory.truncate(known + kept);
                    break;
                }
            }
        }
    }
}

/// What followed the last time that the history ended this way: more of it for a longer match.
fn guess(history: &[u32]) -> &[u32] {
    let matching =
        |end: usize| history[..end].iter().rev().zip(history.iter().rev()).take(4).take_while(|(a, b)| a == b);
    let Some((matched, end)) = (1..history.len()).map(|end| (matching(end).count(), end)).max() else { return &[] };
    let length = match matched {
        0 => 0,
        1 => 1,
        2 => 3,
        _ => 7,
    };
    &history[end..history.len().min(end + length)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn guesses_follow_the_longest_and_latest_match() {
        let cases: [(&[u32], &[u32]); 4] =
            [(&[1], &[]), (&[1, 2, 3], &[]), (&[1, 2, 1, 3, 1], &[3]), (&[1, 2, 3, 4, 5, 2, 9, 1, 2], &[3, 4, 5])];
        for (history, expected) in cases {
            assert_eq!(super::guess(history), expected);
        }
    }
}
