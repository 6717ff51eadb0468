//! An answer that can only be whole words copied from a source, or a word that means "nothing".

use crate::Usage;
use crate::answer::Answer;
use crate::numbers::softmax;
use crate::prompt::Template;
use crate::vocabulary::{BYTES_PER_TOKEN, Vocabulary};

#[derive(Clone, Debug, PartialEq)]
pub struct Copied {
    /// The span of the source, or `None` if the model answered the word for nothing or never ended its answer.
    pub text: Option<String>,
    /// How likely the model was to give exactly this answer unconstrained. Low when it wanted to say something else.
    pub probability: f32,
    pub usage: Usage,
}

/// One place that the answer so far could have come from.
#[derive(Clone, Copy)]
struct Span<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    means_nothing: bool,
}

impl<'a> Span<'a> {
    fn can_end(&self) -> bool {
        if self.means_nothing {
            self.end == self.text.len()
        } else {
            self.end > self.start && is_edge(self.text, self.end)
        }
    }

    /// Each token that may come next, with the span after it.
    fn continuations(self, words: &'a Vocabulary) -> impl Iterator<Item = (u32, Self)> {
        let longer = words.tokens_starting(&self.text.as_bytes()[self.end..]);
        let longer = longer.map(move |(token, length)| (token, Self { end: self.end + length, ..self }));
        longer.chain(self.can_end().then_some((words.end_of_turn, self)))
    }
}

/// Whether a span may start or end here: never inside a word or a number, so "123" is not cut from "12345".
fn is_edge(text: &str, at: usize) -> bool {
    let Some((before, after)) = text.split_at_checked(at) else { return false };
    // Thai to Burmese, Khmer, and Chinese onwards put no spaces around a value.
    let unspaced = |c| matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..);
    let in_word = |c: char| c.is_alphanumeric() && !unspaced(c);
    let splits_number = |left: &str, right: &str| {
        let digit = |c: char| c.is_ascii_digit();
        left.ends_with(digit) && right.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(digit))
    };
    !(before.ends_with(in_word) && after.starts_with(in_word)
        || splits_number(before, after)
        || before.strip_suffix(['.', ',']).is_some_and(|left| splits_number(left, &text[at - 1..])))
}

pub(crate) fn copy(answer: Answer, template: &Template, source: &str, none: &str, usage: Usage) -> Copied {
    let words = &template.vocabulary;
    // The middle of a very long source is cut from the prompt, so the model cannot mean it.
    let reach = template.input_limit() * BYTES_PER_TOKEN / 2;
    let starts = (0..source.len().min(reach)).chain(source.len().saturating_sub(reach).max(reach)..source.len());
    let starts = starts.filter(|&at| is_edge(source, at) && !source[at..].starts_with(char::is_whitespace));
    let mut spans = vec![Span { text: none, start: 0, end: 0, means_nothing: true }];
    spans.extend(starts.map(|start| Span { text: source, start, end: start, means_nothing: false }));

    let mut copied = Copied { text: None, probability: 0.0, usage };
    let mut probability = 1.0;
    answer.generate(|scores| {
        let options: Vec<_> = spans.iter().flat_map(|span| span.continuations(words)).collect();
        let score = |token: &u32| scores[*token as usize];
        let token = options.iter().map(|option| option.0).max_by(|a, b| score(a).total_cmp(&score(b)))?;
        softmax(scores);
        probability *= scores[token as usize];
        spans = options.into_iter().filter(|option| option.0 == token).map(|option| option.1).collect();
        if token == words.end_of_turn {
            let span = spans.first()?;
            copied.text = (!span.means_nothing).then(|| span.text[span.start..span.end].trim_end().to_owned());
            copied.probability = probability;
            return None;
        }
        copied.usage.output_tokens += 1;
        (copied.usage.output_tokens < template.answer_limit()).then_some(token)
    });
    copied
}

#[cfg(test)]
mod tests {
    #[test]
    fn spans_start_and_end_between_words() {
        for marked in ["|order| |A|-|1234|.|", "|$|1,250.50|,| |café|", "|订|单|A12|坏|"] {
            let text = marked.replace('|', "");
            let mark = |at| if super::is_edge(&text, at) { "|" } else { "" };
            let found: String = text.char_indices().map(|(at, c)| format!("{}{c}", mark(at))).collect();
            assert_eq!(found + mark(text.len()), marked);
        }
    }
}
