//! A procedure in plain language: a `procedure` block with its `head`, and a `line` block for each numbered step.

use std::{collections::HashMap, ops::Range};

use regex::{Captures, Regex};
use stepwell_lang::text::pattern;

use crate::{
    Block, Refusal, Result,
    text::{Lined, indent_of, shifted},
    unwritable,
};

const LONGEST_NUMBER: usize = 6;

fn numbered() -> &'static Regex {
    pattern!(r"(?m)^( *)([0-9]{1,6})([.)])(?: |\r?$)")
}

struct Step<'t> {
    number: &'t str,
    /// What stands before and after the number.
    indent: &'t str,
    dot: &'t str,
    /// From the number to the last word.
    span: Range<usize>,
    /// The line ends and blank lines after it.
    gap: &'t str,
    words: String,
}

fn steps(text: &str) -> Result<Vec<Step<'_>>> {
    // Found apart: as one pattern, each `<!--` that is never closed would be searched to the end.
    let comments: Vec<_> = pattern!("(?s)<!--.*?-->").find_iter(text).map(|comment| comment.range()).collect();
    let is_in_comment = |at: usize| {
        comments.get(comments.partition_point(|comment| comment.end <= at)).is_some_and(|next| next.start < at)
    };
    let mut marks: Vec<Captures> =
        numbered().captures_iter(text).filter(|mark| !is_in_comment(mark.get_match().start())).collect();
    let Some(outermost) = marks.iter().map(|mark| mark[1].len()).min() else {
        return Err(Refusal("Blocks need steps that begin `1.` or `1)`. Number them so, or edit this as text.".into()));
    };
    marks.retain(|mark| mark[1].len() == outermost);
    let ends = marks.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let step = |(mark, end): (&Captures, usize)| {
        let part = |index| mark.get(index).map_or("", |part| &text[part.range()]);
        let start = mark.get_match().start();
        let span = start..start + text[start..end].trim_ascii_end().len();
        let typed = text[mark.get_match().end().min(span.end)..span.end].replace("\r\n", "\n");
        let (first, body) = typed.split_at(typed.find('\n').unwrap_or(typed.len()));
        let least = body.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
        let words = first.to_owned() + &shifted(body, least.min(mark[0].len()), 0);
        Step { number: part(2), indent: part(1), dot: part(3), gap: &text[span.end..end], span, words }
    };
    Ok(marks.iter().zip(ends).map(step).collect())
}

fn head<'t>(text: &'t str, steps: &[Step]) -> &'t str {
    &text[..steps.first().map_or(0, |first| first.span.start)]
}

fn tidy(head: &str) -> String {
    head.trim_ascii_end().replace("\r\n", "\n")
}

pub(crate) fn read(source: &str) -> Result<Block> {
    let file = Lined::new(source)?;
    let steps = steps(&file.text)?;
    let block = |(step, id): (&Step, u64)| {
        let fields = [("text", step.words.as_str().into()), ("number", step.number.into())];
        Block { id, span: file.in_file(step.span.clone()), ..Block::new("line", fields) }
    };
    let mut root = Block::new("procedure", [("head", tidy(head(&file.text, &steps)).into())]);
    root.lists.insert("steps".into(), steps.iter().zip(1..).map(block).collect());
    Ok(Block { span: 0..source.len(), ..root })
}

pub(crate) fn write(source: &str, root: &Block) -> Result<String> {
    let file = Lined::new(source)?;
    let (text, eol, blocks) = (&file.text, file.eol, root.list("steps"));
    let steps = steps(text)?;
    let mut unused: HashMap<u64, &Step> = (1..).zip(&steps).collect();
    let mut written = match (head(text, &steps), root.text("head")) {
        (old, new) if tidy(old) == new => old.to_owned(),
        (_, new) => [&tidy(new).replace('\n', eol), eol, eol].concat(),
    };
    let (indent, dot) = steps.first().map_or(("", "."), |first| (first.indent, first.dot));
    for block in blocks {
        let (old, number) = (unused.remove(&block.id), block.text("number"));
        written.extend([indent, number]);
        match old.filter(|old| old.words == block.text("text")) {
            Some(old) => written += &text[old.span.start + indent.len() + old.number.len()..old.span.end],
            None => {
                let column = indent.len() + number.len().min(LONGEST_NUMBER) + dot.len() + 1;
                let words = shifted(&tidy(block.text("text")).replace('\n', eol), 0, column);
                written.extend([dot, " ", words.trim_ascii_start()]);
            }
        }
        written += old.map_or(eol, |old| old.gap);
    }
    let count = self::steps(&written).map_or(0, |steps| steps.len());
    if count == blocks.len() { Ok(file.file(&written)) } else { Err(unwritable()) }
}
