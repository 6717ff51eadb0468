//! A prompt's front matter, its lines and the blocks that it already has.

use std::ops::Range;

use regex::Regex;
use stepwell_lang::text::front_matter;

use crate::{
    Refusal,
    text::{pattern, trimmed},
};

const MOST_TAGS: usize = 2000;

pub(super) struct Prompt<'a> {
    pub text: &'a str,
    /// Between the two `---` lines.
    pub matter: Option<Range<usize>>,
    /// Where the text after the front matter, or after a byte order mark, begins.
    pub body: usize,
    pub line_end: &'static str,
    pub steps: Vec<Range<usize>>,
    pub sections: Vec<Range<usize>>,
}

pub(super) fn block_tag() -> &'static Regex {
    pattern!(r"\{\{ *([#/]) *(?i:(step)|procedure)\b[^{}\n]*\}\}")
}

pub(super) fn overlaps(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Past the line end that stands at `at`, if one does.
fn next_line(text: &str, at: usize) -> usize {
    at + ["\r\n", "\n", "\r"].iter().find(|end| text[at..].starts_with(**end)).map_or(0, |end| end.len())
}

impl<'a> Prompt<'a> {
    pub fn read(text: &'a str) -> Result<Self, Refusal> {
        let fenced = front_matter(text);
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        if fenced.is_none() && text[start..].trim_start().starts_with("---") {
            return Err(Refusal(
                "The settings at the top are never closed. Add a line with only `---` below them.".into(),
            ));
        }
        let mut prompt = Self {
            text,
            matter: fenced.as_ref().map(|(matter, _)| next_line(text, matter.start)..matter.end),
            body: fenced.map_or(start, |(_, end)| next_line(text, end)),
            line_end: if text.contains("\r\n") { "\r\n" } else { "\n" },
            steps: Vec::new(),
            sections: Vec::new(),
        };
        let problem = "The prompt's blocks do not pair up, or are too many. Fix what `stepwell check` reports first.";
        prompt.find_blocks().map(|()| prompt).ok_or_else(|| Refusal(problem.into()))
    }

    fn find_blocks(&mut self) -> Option<()> {
        let (mut step, mut section) = (None, None);
        for (count, tag) in block_tag().captures_iter(&self.text[self.body..]).enumerate() {
            let (open, blocks) =
                if tag.get(2).is_some() { (&mut step, &mut self.steps) } else { (&mut section, &mut self.sections) };
            let span = tag.get_match().range();
            match (&tag[1], open.take()) {
                _ if count == MOST_TAGS => return None,
                ("#", None) => *open = Some(self.body + span.start),
                ("/", Some(start)) => blocks.push(start..self.body + span.end),
                _ => return None,
            }
        }
        (step.is_none() && section.is_none()).then_some(())
    }

    /// Each line of the body without its line end. One in a code fence counts as blank.
    pub fn lines(&self) -> Vec<Range<usize>> {
        let (mut start, mut is_fenced) = (self.body, false);
        let line = |line: &str| {
            let is_fence = line.trim_start().starts_with("```");
            is_fenced ^= is_fence;
            let span = start..start + if is_fenced || is_fence { 0 } else { line.trim_end().len() };
            start += line.len();
            span
        };
        self.text[self.body..].split_inclusive('\n').map(line).collect()
    }

    /// The parts of a line between its block tags.
    pub fn between_tags(&self, line: &Range<usize>) -> Vec<Range<usize>> {
        let tags = block_tag().find_iter(&self.text[line.clone()]);
        let tags = tags.map(|tag| line.start + tag.start()..line.start + tag.end());
        let mut start = line.start;
        let parts = tags.chain(std::iter::once(line.end..line.end));
        parts.map(|tag| trimmed(self.text, std::mem::replace(&mut start, tag.end)..tag.start)).collect()
    }

    /// Whether a step could be put around this text.
    pub fn is_free(&self, span: &Range<usize>) -> bool {
        !self.steps.iter().any(|step| overlaps(step, span)) && !block_tag().is_match(&self.text[span.clone()])
    }
}
