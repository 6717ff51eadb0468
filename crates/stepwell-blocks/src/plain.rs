//! A procedure in plain language: a `procedure` block with its `head`, and a `line` block for each numbered step.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use crate::{
    Block, Refusal, Result,
    text::{Lined, indent_of, pattern, shifted},
    unwritable,
};

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?s:<!--.*?-->)|^( *)([0-9]{1,6})([.)])(?: |\r?$)"));
static JUMP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b((?:go|jump|return|skip)\s+(?:back\s+)?to\s+step\s+#?)([0-9]+)"));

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
    let mut marks: Vec<Captures> = NUMBERED.captures_iter(text).filter(|mark| mark.get(2).is_some()).collect();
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

/// When steps come, go or move, all are numbered anew, and each jump follows its step.
pub(crate) fn write(source: &str, root: &Block) -> Result<String> {
    let file = Lined::new(source)?;
    let (text, eol, blocks) = (&file.text, file.eol, root.list("steps"));
    let steps = steps(text)?;
    let mut unused: HashMap<u64, &Step> = (1..).zip(&steps).collect();
    let olds: Vec<Option<&Step>> = blocks.iter().map(|block| unused.remove(&block.id)).collect();
    let is_in_place = blocks.iter().map(|block| block.id).eq(1..=steps.len() as u64);
    let numbers = olds.iter().zip(1..).map(|(old, number): (_, usize)| match old {
        Some(old) if is_in_place => old.number.to_owned(),
        _ => number.to_string(),
    });
    let numbers: Vec<String> = numbers.collect();
    let mut moved: HashMap<&str, &str> = unused.values().map(|gone| (gone.number, "0")).collect();
    moved.extend(olds.iter().zip(&numbers).filter_map(|(old, new)| Some(((*old)?.number, new.as_str()))));
    let mut written = match (head(text, &steps), root.text("head")) {
        (old, new) if tidy(old) == new => old.to_owned(),
        (_, new) => [&tidy(new).replace('\n', eol), eol, eol].concat(),
    };
    let (indent, dot) = steps.first().map_or(("", "."), |first| (first.indent, first.dot));
    for ((block, old), number) in blocks.iter().zip(&olds).zip(&numbers) {
        let marker = format!("{indent}{number}{dot} ");
        let step = match old.filter(|old| old.words == block.text("text")) {
            Some(old) => {
                [indent, number, &text[old.span.start + indent.len() + old.number.len()..old.span.end]].concat()
            }
            None => {
                marker.clone()
                    + &shifted(&tidy(block.text("text")).replace('\n', eol), 0, marker.len()).trim_ascii_start()
            }
        };
        let follow = |jump: &Captures| format!("{}{}", &jump[1], moved.get(&jump[2]).copied().unwrap_or(&jump[2]));
        written += &if is_in_place || old.is_none() { step.as_str().into() } else { JUMP.replace_all(&step, follow) };
        written += old.map_or(eol, |old| old.gap);
    }
    let count = self::steps(&written).map_or(0, |steps| steps.len());
    if count == blocks.len() { Ok(file.file(&written)) } else { Err(unwritable()) }
}
