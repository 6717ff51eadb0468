//! Writes a draft, with the old text of whatever it keeps.

use std::ops::Range;

use serde_json::Value;

use super::{
    draft::{Draft, Part},
    scalar,
    syntax::{Member, Syntax, comments_in},
};
use crate::text::{Lined, line_start, shifted};

const INDENT: usize = 2;
/// A new list or map that is no longer than this goes in brackets.
const SHORT: usize = 72;

pub(crate) fn print(file: &Lined, old: &Syntax, draft: &Draft) -> String {
    let (printer, text) = (Printer { text: &file.text, eol: file.eol }, &file.text);
    file.file(&match (draft, old.lines()) {
        (Draft::Kept(_), _) => text.clone(),
        (_, Some(lines)) => printer.with_members(0..text.len(), lines, old, draft),
        _ if old.span.is_empty() => text.clone() + &printer.members(draft.parts(), 0),
        _ => {
            let anew = || printer.notes(old.comments(text), 0) + printer.members(draft.parts(), 0).trim_ascii_end();
            let value = printer.in_place(old, draft, false).unwrap_or_else(anew);
            [&text[..old.span.start], &value, &text[old.span.end..]].concat()
        }
    })
}

#[derive(Clone, Copy)]
struct Printer<'t> {
    text: &'t str,
    eol: &'t str,
}

impl Printer<'_> {
    fn members(self, parts: &[Part], column: usize) -> String {
        let member = |part: &Part| match part.old.and_then(|old| Some((old, old.lines.clone()?))) {
            Some((old, lines)) => shifted(&self.old_member(old, lines, part), old.column, column),
            None => {
                let marker = part.key.map_or("-".to_owned(), |key| scalar::text_on_one_line(key, false) + ":");
                let labels = part.old.map_or("", |old| &old.value.labels);
                " ".repeat(column) + &marker + &self.after_marker(part, labels, column)
            }
        };
        parts.iter().map(member).collect()
    }

    /// `around`, with the draft's members in the place of `lines`.
    fn with_members(self, around: Range<usize>, lines: Range<usize>, old: &Syntax, draft: &Draft) -> String {
        let members = self.members(draft.parts(), old.members().first().map_or(0, |first| first.column));
        let is_after_dash = line_start(self.text, lines.start) != lines.start;
        let members = if is_after_dash { members.trim_ascii_start() } else { &members };
        [&self.text[around.start..lines.start], members, &self.text[lines.end.min(around.end)..around.end]].concat()
    }

    /// At its old column.
    fn old_member(self, old: &Member, lines: Range<usize>, part: &Part) -> String {
        let above = &self.text[lines.start..line_start(self.text, old.head.start).max(lines.start)];
        let head = match part.key {
            Some(key) if key != old.name() => scalar::text_on_one_line(key, false),
            _ => self.text[old.head.clone()].to_owned(),
        };
        [above, &" ".repeat(old.column), &head, &self.old_value(old, lines.end, part)].concat()
    }

    /// What follows the head of `old`, up to `end`.
    fn old_value(self, old: &Member, end: usize, part: &Part) -> String {
        let (text, value, draft) = (self.text, &old.value, &part.draft);
        if matches!(draft, Draft::Kept(kept) if std::ptr::eq(*kept, value)) {
            return text[old.head.end..end].to_owned();
        }
        if let Some(lines) = value.lines().filter(|_| draft.is_kind_of(value) && !draft.parts().is_empty()) {
            return self.with_members(old.head.end..end, lines, value, draft);
        }
        let is_lines = value.is_lines || as_lines(draft).is_some() || value.span.is_empty();
        if let Some(new) = self.in_place(value, draft, false).filter(|_| !is_lines) {
            let stranded = value.comments(text).into_iter().filter(|comment| !new.contains(comment));
            let stranded = self.notes(stranded, old.column);
            return [&text[old.head.end..value.span.start], &new, &text[value.span.end..end], &stranded].concat();
        }
        // Members that have lines take their comments along, wherever they have gone.
        let gone = value.lines().filter(|_| !matches!(draft, Draft::Scalar(_)));
        let inner = if gone.is_some() { Vec::new() } else { value.comments(text) };
        let gone = gone.unwrap_or(value.span.clone());
        let stranded = comments_in(&text[old.marker_end..gone.start.max(old.marker_end)])
            .chain(inner)
            .chain(comments_in(&text[gone.end.min(end)..end]));
        let new = self.after_marker(part, &value.labels, old.column);
        [&text[old.head.end..old.marker_end], &new, &self.notes(stranded, old.column)].concat()
    }

    fn notes<'c>(self, comments: impl IntoIterator<Item = &'c str>, column: usize) -> String {
        comments.into_iter().map(|comment| [&" ".repeat(column), comment, self.eol].concat()).collect()
    }

    /// The text for the span of `old`, unless the draft needs lines of its own.
    fn in_place(self, old: &Syntax, draft: &Draft, in_brackets: bool) -> Option<String> {
        if matches!(draft, Draft::Kept(kept) if std::ptr::eq(*kept, old)) {
            return Some(self.text[old.span.clone()].to_owned());
        }
        if old.is_lines || !draft.lines_up_with(old) {
            return self.on_one_line(draft, in_brackets);
        }
        let (mut new, mut at) = (String::new(), old.span.start);
        for (part, member) in draft.parts().iter().zip(old.members()) {
            let value = self.in_place(&member.value, &part.draft, true)?;
            let gap = &self.text[at..member.value.span.start];
            let is_changed = value != self.text[member.value.span.clone()];
            new.extend([gap, if is_changed && gap.ends_with(':') { " " } else { "" }, &value]);
            at = member.value.span.end;
        }
        Some(new + &self.text[at..old.span.end])
    }

    fn on_one_line(self, draft: &Draft, in_brackets: bool) -> Option<String> {
        let listed = |parts: &[Part]| {
            let one = |part: &Part| {
                let key = part.key.map(|key| scalar::text_on_one_line(key, true) + ": ").unwrap_or_default();
                let old = part.old.filter(|old| old.lines.is_none());
                let labels = old.map_or("", |old| &old.value.labels);
                (old.is_some() || part.old.is_none()).then_some(key + labels + &self.on_one_line(&part.draft, true)?)
            };
            parts.iter().map(one).collect::<Option<Vec<_>>>().map(|parts| parts.join(", "))
        };
        match draft {
            Draft::Kept(old) if old.is_lines => None,
            Draft::Kept(old) => match &self.text[old.span.clone()] {
                text if text.is_empty()
                    || text.contains('\n')
                    || text.starts_with(['|', '>'])
                    || is_bare_pair(old, text) =>
                {
                    self.on_one_line(&Draft::opened(old), in_brackets)
                }
                text => Some(text.to_owned()),
            },
            Draft::Scalar(value) => Some(scalar::on_one_line(value, in_brackets)),
            Draft::Steps(parts) => parts.is_empty().then(|| "[]".to_owned()),
            Draft::List(parts) => listed(parts).map(|parts| format!("[{parts}]")),
            Draft::Map(parts) => listed(parts).map(|parts| format!("{{{parts}}}")),
            Draft::Raw(_) => None,
        }
    }

    /// What follows a dash or a colon that stands at `column`, to the end of the last line.
    fn after_marker(self, part: &Part, labels: &str, column: usize) -> String {
        let (eol, inner) = (self.eol, column + INDENT);
        let is_new_map = matches!(part.draft, Draft::Map(_)) && !part.draft.parts().is_empty();
        let is_brief = |line: &String| {
            part.draft.parts().is_empty() || (line.len() <= SHORT && !(is_new_map && wants_lines(part)))
        };
        let lines = match (&part.draft, as_lines(&part.draft)) {
            (_, Some(text)) => return format!(" {labels}|-{eol}{}{eol}", shifted(&text.replace('\n', eol), 0, inner)),
            (Draft::Raw(text), _) => shifted(&(text.trim_end().lines().collect::<Vec<_>>().join(eol) + eol), 0, inner),
            (draft, _) => match (self.on_one_line(draft, false).filter(is_brief), draft) {
                (Some(line), _) => return format!(" {labels}{line}{eol}"),
                (None, Draft::Kept(old)) => self.members(Draft::opened(old).parts(), inner),
                (None, _) => self.members(draft.parts(), inner),
            },
        };
        match part.key.is_none() && labels.is_empty() && !lines.trim_ascii().is_empty() {
            true => format!(" {}", lines.trim_ascii_start()),
            false => format!("{}{eol}{lines}", format!(" {labels}").trim_end()),
        }
    }
}

/// `[goto: late]` holds a map that has no braces of its own.
fn is_bare_pair(old: &Syntax, text: &str) -> bool {
    !old.members().is_empty() && !text.starts_with(['[', '{'])
}

/// A step, a map of maps, and one with a text of several lines read best without braces.
fn wants_lines(part: &Part) -> bool {
    let is_large = |inner: &Part| {
        as_lines(&inner.draft).is_some() || (matches!(inner.draft, Draft::Map(_)) && !inner.draft.parts().is_empty())
    };
    part.key.is_none() || part.draft.parts().iter().any(is_large)
}

fn as_lines<'d>(draft: &'d Draft) -> Option<&'d str> {
    let Draft::Scalar(Value::String(text)) = draft else { return None };
    scalar::suits_lines(text).then_some(text)
}
