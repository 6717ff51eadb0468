//! Which lines belong to which numbered step.

use super::{
    headers,
    lines::{Line, Marker},
};
use crate::Report;

pub(super) struct Numbered {
    pub number: u32,
    /// The first is the one with the number.
    pub lines: Vec<Line>,
}

/// The lines that belong to no step, and the steps.
pub(super) fn outline(mut lines: Vec<Line>, report: &Report) -> (Vec<Line>, Vec<Numbered>) {
    demote_examples(&mut lines);
    if !lines.iter().any(|line| matches!(line.marker, Marker::Number(_))) {
        number_bullets(&mut lines);
    }
    let (mut top, mut steps) = (Vec::new(), Vec::<Numbered>::new());
    let (mut margin, mut inner_number, mut in_header) = (0, 0, false);
    for mut line in lines {
        let is_inner = |number| !steps.is_empty() && line.indent >= margin + 2 && number <= inner_number + 1;
        match line.marker {
            Marker::Number(number) if is_inner(number) => (inner_number, line.marker) = (number, Marker::Bullet),
            Marker::Number(number) if !is_wrapped_number(&line, number, steps.last()) => {
                (margin, inner_number, in_header) = (line.indent, 0, false);
                steps.push(Numbered { number, lines: vec![line] });
                continue;
            }
            Marker::Number(_) => {
                let written = report.source()[line.span.clone()].split_whitespace().next().unwrap_or_default();
                (line.text, line.marker) = (format!("{written} {}", line.text).trim_end().to_owned(), Marker::None);
            }
            _ => in_header |= line.marker == Marker::None && line.indent <= margin && headers::is_header(&line.text),
        }
        match steps.last_mut().filter(|_| !in_header) {
            Some(_) if line.is_heading && !super::work::looks_enforced(&line.text) => {}
            Some(step) => step.lines.push(line),
            None => top.push(line),
        }
    }
    check_numbers(&mut steps, report);
    (top, steps)
}

/// In "…more than\n400. Then…" a sentence's last word has wrapped, and no step begins.
fn is_wrapped_number(line: &Line, number: u32, step: Option<&Numbered>) -> bool {
    step.is_some_and(|step| {
        let is_open = step.lines.last().is_some_and(|last| !last.text.ends_with(['.', '!', '?', ':', ')']));
        let is_indented = step.lines.first().is_some_and(|first| line.indent >= first.text_indent);
        is_open && is_indented && !line.after_blank && number != step.number + 1
    })
}

/// A list under `Examples:` is not the list of steps, however it is marked.
fn demote_examples(lines: &mut [Line]) {
    let Some(header) = lines.iter().position(|line| line.text.eq_ignore_ascii_case("examples:")) else { return };
    let Some(first) = lines.get(header + 1).cloned().filter(|line| line.marker != Marker::None) else { return };
    let goes_on = |(index, line): &(usize, &Line)| {
        let marker = if first.marker == Marker::Bullet { Marker::Bullet } else { Marker::Number(*index as u32 + 1) };
        line.marker == marker && line.indent == first.indent && (*index == 0 || !line.after_blank)
    };
    let end = header + 1 + lines[header + 1..].iter().enumerate().take_while(goes_on).count();
    if lines[end..].iter().any(|line| line.marker != Marker::None) {
        lines[header + 1..end].iter_mut().for_each(|line| (line.marker, line.after_blank) = (Marker::None, false));
    }
}

/// Steps with bullets in place of numbers are numbered by position.
fn number_bullets(lines: &mut [Line]) {
    let is_step = |line: &Line| line.marker == Marker::Bullet && !headers::is_header(&line.text);
    let margin = lines.iter().find(|line| is_step(line)).map_or(0, |line| line.indent);
    for (line, number) in lines.iter_mut().filter(|line| is_step(line) && line.indent <= margin + 1).zip(1..) {
        line.marker = Marker::Number(number);
    }
}

fn check_numbers(steps: &mut [Numbered], report: &Report) {
    // Markdown counts for an author who writes 1. before every step.
    let is_counted = steps.iter().all(|step| step.number == 1);
    let mut previous = None;
    for (step, position) in steps.iter_mut().zip(1..) {
        if is_counted {
            step.number = position;
        }
        // A number used twice is reported as an id used twice.
        if let Some(before) = previous.replace(step.number).filter(|before| *before > step.number) {
            report
                .error(step.lines[0].span.clone(), format!("Step {} comes after step {before}.", step.number))
                .fix("Number the steps in the order in which they run.");
        }
    }
}
