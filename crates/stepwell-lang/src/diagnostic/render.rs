//! Diagnostics for a terminal.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Lines};
use crate::Sources;

/// A longer line is not shown. Laying it out for each of its problems would take minutes.
const LONGEST_LINE: usize = 2000;

/// Each diagnostic with its place, its line underlined, and its fix.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut lines = HashMap::new();
    let mut text = String::new();
    for diagnostic in diagnostics {
        let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(&diagnostic.message));
        let group = match sources.get(&diagnostic.file).filter(|source| !source.trim().is_empty()) {
            Some(source) => {
                let lines = lines.entry(&diagnostic.file).or_insert_with(|| Lines::new(source));
                let (line, column) = lines.position(diagnostic.span.start);
                if lines.span(line).len() > LONGEST_LINE {
                    group.element(Origin::path(&diagnostic.file).line(line).char_column(column))
                } else {
                    group.element(underlined(diagnostic, source, lines))
                }
            }
            None => group.element(Origin::path(&diagnostic.file)),
        };
        // A title, unlike a message, has the control characters in users' text made harmless.
        let fix = diagnostic.fix.iter().map(|fix| Group::with_title(Level::HELP.with_name("fix").primary_title(fix)));
        let groups: Vec<_> = std::iter::once(group).chain(fix).collect();
        text.push_str(&renderer.render(&groups));
        text.push_str("\n\n");
    }
    text
}

/// Only the first line of the span is shown.
fn underlined<'a>(
    diagnostic: &'a Diagnostic,
    source: &'a str,
    lines: &Lines,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let number = lines.line(diagnostic.span.start);
    let line = lines.span(number);
    let within = |offset: usize| source.floor_char_boundary(offset.clamp(line.start, line.end)) - line.start;
    let start = within(diagnostic.span.start);
    let marked = start..within(diagnostic.span.end).max(start);
    Snippet::source(&source[line.clone()])
        .line_start(number)
        .path(&diagnostic.file)
        .annotation(AnnotationKind::Primary.span(marked))
}
