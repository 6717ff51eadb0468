//! Free text, always taking the likeliest token.

use crate::answer::Answer;
use crate::vocabulary::Vocabulary;
use crate::{Error, Usage};

/// Repeated tokens that count as a loop. Each digit is a token, so a long number must stay under this.
const SHORTEST_LOOP: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Writing {
    /// At most 256 are written, whatever this says.
    pub max_tokens: usize,
    /// Words that the model is made to begin with. They are part of the text.
    pub starts_with: Option<String>,
    /// Stop at the end of the first line as well as at the end of the turn.
    pub stop_at_newline: bool,
}

impl Default for Writing {
    fn default() -> Self {
        Self { max_tokens: 80, starts_with: None, stop_at_newline: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub text: String,
    /// False if the text was cut short: it reached `max_tokens`, or began to repeat itself.
    pub finished: bool,
    pub usage: Usage,
}

impl Writing {
    /// A space belongs to the token after it, so a trailing one is left for the model to write.
    pub(crate) fn opening(&self) -> &str {
        self.starts_with.as_deref().unwrap_or_default().trim_end_matches(' ')
    }
}

pub(crate) fn write(answer: Answer, words: &Vocabulary, writing: &Writing, mut usage: Usage) -> Result<Written, Error> {
    let first_line = |tokens: &[u32]| -> Option<String> {
        let text = format!("{}{}", writing.opening(), words.decode(tokens).ok()?);
        let written_from = writing.opening().len().max(text.len() - text.trim_start().len());
        text[written_from..].find('\n').map(|end| text[..written_from + end].to_owned())
    };
    let (mut tokens, mut finished, mut line) = (Vec::new(), false, None);
    answer.generate(|scores| {
        let token = scores.iter().zip(0..).max_by(|a, b| a.0.total_cmp(b.0))?.1;
        finished = words.is_special(token);
        if finished || tokens.len() == writing.max_tokens {
            return None;
        }
        tokens.push(token);
        usage.output_tokens += 1;
        line = writing.stop_at_newline.then(|| first_line(&tokens)).flatten();
        finished = line.is_some();
        let repeated = repeated_tail(&tokens);
        tokens.truncate(tokens.len() - repeated);
        (!finished && repeated == 0).then_some(token)
    });
    let text = line.unwrap_or(format!("{}{}", writing.opening(), words.decode(&tokens)?));
    // The limit can fall between the bytes of one character.
    let text = text.trim_end_matches(char::REPLACEMENT_CHARACTER).trim().to_owned();
    Ok(Written { text, finished, usage })
}

/// How many of the last tokens only repeat the ones just before them.
fn repeated_tail(tokens: &[u32]) -> usize {
    let repeats = |period: usize| {
        let length = SHORTEST_LOOP.next_multiple_of(period);
        let start = tokens.len().checked_sub(length + period)?;
        (tokens[start..start + length] == tokens[start + period..]).then_some(length)
    };
    (1..=tokens.len() / 2).find_map(repeats).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn loops_are_cut_back_to_one_round() {
        let sentence = [1, 2, 3, 4, 5, 6, 7];
        let cases = [
            (vec![0; 12], 0),
            (vec![0; 17], 16),
            ([1, 2].repeat(9), 16),
            (sentence.repeat(4), 21),
            ((0..20).chain(0..20).collect(), 20),
            ([&sentence[..], &[9], &sentence[..]].concat(), 0),
        ];
        for (tokens, expected) in cases {
            assert_eq!(super::repeated_tail(&tokens), expected, "{tokens:?}");
        }
    }
}
