//! Changing values in a YAML text, and keeping its comments and every other byte.
//!
//! The first difference is mended and the text is read again, until it means what is wanted. So a layout that is not
//! understood here can end in a refusal, and never in a wrong file.

mod print;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};
use stepwell_lang::{
    Report, Span,
    rules::same,
    yaml::{self, Node},
};

const MOST_EDITS: usize = 50;

type Edit = (Span, String);

/// Nothing if it is not YAML.
pub(super) fn values(text: &str) -> Option<Value> {
    let report = Report::new("", text);
    yaml::parse(&report).filter(|_| !report.has_errors()).map(|tree| tree.root().to_json())
}

/// `text` with a JSON merge patch (RFC 7386) applied. A map that the patch empties goes as well.
pub(super) fn patched(text: &str, patch: &Value) -> Option<String> {
    let wanted = merged(values(text)?, patch);
    let (mut text, newline) = (text.to_owned(), if text.contains("\r\n") { "\r\n" } else { "\n" });
    for _ in 0..=MOST_EDITS {
        let report = Report::new("", &text);
        let tree = yaml::parse(&report).filter(|_| !report.has_errors())?;
        if same(&tree.root().to_json(), &wanted) {
            return Some(text);
        }
        let (span, new) = Text(&text).mend_root(tree.root(), &wanted)?;
        text = [text.get(..span.start)?, &new.replace('\n', newline), text.get(span.end..)?].concat();
    }
    None
}

fn merged(old: Value, patch: &Value) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let mut map = if let Value::Object(map) = old { map } else { Map::new() };
    for (key, change) in changes {
        match merged(map.get(key).cloned().unwrap_or_default(), change) {
            Value::Null => map.shift_remove(key),
            value => map.insert(key.clone(), value),
        };
    }
    if map.is_empty() { Value::Null } else { map.into() }
}

#[derive(Clone, Copy)]
struct Text<'a>(&'a str);

/// An entry of a map or an item of a list.
struct Member<'a> {
    node: Node<'a>,
    /// Its key, or its dash.
    start: usize,
    is_keyed: bool,
    in_brackets: bool,
}

impl<'a> Text<'a> {
    fn mend_root(self, root: Node<'a>, wanted: &Value) -> Option<Edit> {
        if !root.is_null() {
            return if wanted.is_null() { Some((root.span(), String::new())) } else { self.mend_within(root, wanted) };
        }
        let (key, value) = wanted.as_object()?.iter().next()?;
        let before = if self.0.trim_start_matches('\u{feff}').is_empty() || self.0.ends_with('\n') { "" } else { "\n" };
        Some((self.0.len()..self.0.len(), format!("{before}{}\n", print::member(Some(key), value, 0))))
    }

    fn mend(self, member: &Member<'a>, wanted: &Value) -> Edit {
        self.mend_within(member.node, wanted).unwrap_or_else(|| self.replace(member, wanted))
    }

    /// Nothing if the whole value has to be written anew.
    fn mend_within(self, node: Node<'a>, wanted: &Value) -> Option<Edit> {
        let members = self.members(node)?;
        let differs = |member: &Member, wanted: &Value| !same(&member.node.to_json(), wanted);
        match wanted {
            Value::Object(wanted) if node.is_map() => {
                let is_written = |key: &str| members.iter().any(|member| member.node.key() == key);
                let is_inherited = |key, value| node.get(key).is_some_and(|old: Node| same(&old.to_json(), value));
                if let Some((key, value)) =
                    wanted.iter().find(|(key, value)| !is_written(key) && !is_inherited(key, value))
                {
                    return self.append(&members, Some(key), value);
                }
                members.iter().enumerate().find_map(|(index, member)| match wanted.get(member.node.key()) {
                    Some(value) => differs(member, value).then(|| Some(self.mend(member, value))),
                    None => Some(self.remove(&members, index)),
                })?
            }
            Value::Array(wanted) if node.is_list() => {
                let kept = members.iter().zip(wanted).take_while(|(member, value)| !differs(member, value)).count();
                match members.get(kept) {
                    None => self.append(&members, None, wanted.get(kept)?),
                    Some(_) if members.len() > wanted.len() => self.remove(&members, kept),
                    Some(member) => Some(self.mend(member, wanted.get(kept)?)),
                }
            }
            _ => None,
        }
    }

    /// Those written in the collection itself, so neither what an alias stands for nor what `<<` brings in.
    fn members(self, node: Node<'a>) -> Option<Vec<Member<'a>>> {
        let (is_keyed, span) = (node.is_map(), node.span());
        let in_brackets = self.0.get(span.clone())?.starts_with(['{', '[']);
        let children = if is_keyed { node.entries() } else { node.is_list().then(|| node.list())? };
        let member = |node: Node<'a>| {
            let start = node.key_span().start;
            let start = if is_keyed || in_brackets { start } else { self.dash_before(start)? };
            Some(Member { node, start, is_keyed, in_brackets })
        };
        children.into_iter().filter(|child| span.contains(&child.key_span().start)).map(member).collect()
    }

    fn replace(self, member: &Member, wanted: &Value) -> Edit {
        let (span, column) = (member.node.span(), self.column(member.start));
        let key = member.is_keyed.then(|| member.node.key());
        let new = if member.in_brackets { print::bracketed(key, wanted) } else { print::member(key, wanted, column) };
        let lead = self.0.get(member.start..span.start).unwrap_or_default();
        // The spaces that line a value up with its neighbours stay.
        if !new.contains('\n') && lead.trim_end_matches(' ').ends_with(':') {
            return (
                span,
                if member.in_brackets { print::bracketed(None, wanted) } else { print::on_one_line(wanted) },
            );
        }
        (member.start..self.end(member), new)
    }

    fn append(self, members: &[Member], key: Option<&str>, value: &Value) -> Option<Edit> {
        let last = members.last()?;
        if last.in_brackets {
            return Some((self.end(last)..self.end(last), format!(", {}", print::bracketed(key, value))));
        }
        let (at, column) = (self.line_end(self.end(last)), self.column(last.start));
        Some((at..at, format!("\n{}{}", " ".repeat(column), print::member(key, value, column))))
    }

    fn remove(self, members: &[Member], index: usize) -> Option<Edit> {
        let (member, next) = (members.get(index)?, members.get(index + 1));
        let before = index.checked_sub(1).and_then(|before| members.get(before));
        let line_start = self.line_start(member.start);
        let span = match (before, next) {
            (None, None) => return None,
            _ if !member.in_brackets && self.0[line_start..member.start].trim().is_empty() => {
                let end = self.line_end(self.end(member));
                line_start..self.0[end..].find('\n').map_or(end, |at| end + at + 1)
            }
            (_, Some(next)) => member.start..next.start,
            (Some(before), None) => self.end(before)..self.end(member),
        };
        Some((span, String::new()))
    }

    /// A key without a value ends after its colon.
    fn end(self, member: &Member) -> usize {
        let end = member.node.span().end;
        end + usize::from(self.0.get(end..).is_some_and(|rest| rest.starts_with(':')))
    }

    fn dash_before(self, mut end: usize) -> Option<usize> {
        loop {
            let start = self.line_start(end);
            let line = self.0.get(start..end)?.trim_start();
            if line.starts_with('-') {
                return Some(end - line.len());
            }
            end = self.0[..start].rfind('\n')?;
        }
    }

    fn line_start(self, at: usize) -> usize {
        let first = self.0.len() - self.0.trim_start_matches('\u{feff}').len();
        self.0.get(..at).and_then(|before| before.rfind('\n')).map_or(first.min(at), |newline| newline + 1)
    }

    fn line_end(self, at: usize) -> usize {
        self.0.get(at..).and_then(|rest| rest.find(['\r', '\n'])).map_or(self.0.len(), |length| at + length)
    }

    fn column(self, at: usize) -> usize {
        at - self.line_start(at)
    }
}
