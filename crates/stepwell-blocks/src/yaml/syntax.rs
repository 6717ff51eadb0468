//! The compiler's tree of a file, with the exact bytes and lines that each value owns.

use std::ops::Range;

use serde_json::Value;
use stepwell_lang::{
    Report,
    yaml::{self, Node},
};

use crate::{
    Refusal, Result,
    text::{indent_of, line_after, line_start},
};

pub(crate) struct Syntax {
    pub span: Range<usize>,
    /// Its anchor and tag, each with a space after it.
    pub labels: String,
    pub shape: Shape,
    /// It is a list or map of lines, and not one in brackets.
    pub is_lines: bool,
    /// What it says if it is a sentence that YAML took for a map.
    pub sentence: Option<String>,
}

pub(crate) enum Shape {
    Scalar(Value),
    /// An alias, or a map whose entries are not all written out in the usual way.
    Opaque(Value),
    List(Vec<Member>),
    Map(Vec<Member>),
}

/// An item of a list, or an entry of a map.
pub(crate) struct Member {
    pub key: Option<String>,
    /// Its dash or its key.
    pub head: Range<usize>,
    /// Just after its dash or colon.
    pub marker_end: usize,
    pub value: Syntax,
    /// Its lines, with the comments above it and those indented below it. None between brackets.
    pub lines: Option<Range<usize>>,
    pub column: usize,
}

impl Syntax {
    /// `text` is whole lines.
    pub fn parse(text: &str) -> Result<Self> {
        let report = Report::new("", text);
        let tree = yaml::parse(&report);
        let syntax = tree.as_ref().map(|tree| Scanner { text }.value(tree.root(), document_start(text), false));
        let mut syntax = match (syntax, report.finish().first()) {
            (Some(syntax), None) => syntax,
            (_, problem) => {
                let (at, cause) = problem.map_or((0, ""), |problem| (problem.span.start, &problem.message));
                let line = text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
                return Err(Refusal(format!("Line {line} of the YAML needs correcting first. {cause}")));
            }
        };
        // The comments at the top are about the file, and not about its first key.
        if let Shape::Map(members) = &mut syntax.shape
            && let Some(Member { lines: Some(lines), head, .. }) = members.first_mut()
        {
            lines.start = line_start(text, head.start);
        }
        Ok(syntax)
    }

    pub fn members(&self) -> &[Member] {
        match &self.shape {
            Shape::List(members) | Shape::Map(members) => members,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Member> {
        self.members().iter().find(|member| member.key.as_deref() == Some(key))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    pub fn value(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) | Shape::Opaque(value) => value.clone(),
            Shape::List(items) => items.iter().map(|item| item.value.value()).collect(),
            Shape::Map(entries) => entries.iter().map(|entry| (entry.name(), entry.value.value())).collect(),
        }
    }

    /// The lines of all its members.
    pub fn lines(&self) -> Option<Range<usize>> {
        Some(self.members().first()?.lines.as_ref()?.start..self.members().last()?.lines.as_ref()?.end)
    }

    /// The comments within its span.
    pub fn comments<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let (mut found, mut at) = (Vec::new(), self.span.start);
        for member in self.members() {
            found.extend(comments_in(&text[at..member.head.start]));
            found.extend(comments_in(&text[member.marker_end..member.value.span.start]));
            found.extend(member.value.comments(text));
            at = member.value.span.end;
        }
        let rest = &text[at..self.span.end];
        match self.shape {
            Shape::Scalar(_) if rest.starts_with(['|', '>']) => {
                found.extend(comments_in(rest).filter(|_| has_header_comment(rest)).take(1))
            }
            Shape::Scalar(_) | Shape::Opaque(_) => {}
            _ => found.extend(comments_in(rest)),
        }
        found
    }
}

impl Member {
    pub fn name(&self) -> &str {
        self.key.as_deref().unwrap_or_default()
    }

    pub fn span(&self) -> Range<usize> {
        self.head.start..self.value.span.end
    }
}

fn has_header_comment(scalar: &str) -> bool {
    scalar.lines().next().is_some_and(|header| header.contains('#'))
}

/// `gap` holds no value.
pub(crate) fn comments_in(gap: &str) -> impl Iterator<Item = &str> {
    gap.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end()))
}

fn document_start(text: &str) -> usize {
    let mut at = Scanner { text }.skip(0);
    while text[at..].starts_with('%') {
        at = Scanner { text }.skip(line_after(text, at));
    }
    if text[at..].starts_with("---") { at + 3 } else { 0 }
}

#[derive(Clone, Copy)]
struct Scanner<'t> {
    text: &'t str,
}

impl Scanner<'_> {
    /// Past spaces, line ends and comments.
    fn skip(self, mut at: usize) -> usize {
        loop {
            at = self.text.len() - self.text[at..].trim_ascii_start().len();
            if !self.text[at..].starts_with('#') {
                return at;
            }
            at = line_after(self.text, at);
        }
    }

    fn word_end(self, at: usize) -> usize {
        self.text[at..].find([' ', '\t', '\r', '\n', ',', ']', '}']).map_or(self.text.len(), |length| at + length)
    }

    /// The value that follows `from`.
    fn value(self, node: Node, from: usize, in_brackets: bool) -> Syntax {
        let (mut start, mut labels) = (self.skip(from), String::new());
        while self.text[start..].starts_with(['&', '!']) {
            labels.extend([&self.text[start..self.word_end(start)], " "]);
            start = self.skip(self.word_end(start));
        }
        let rest = &self.text[start..];
        let single = |span, shape| Syntax { span, labels: labels.clone(), shape, is_lines: false, sentence: None };
        let is_written =
            !node.is_null() || ["~", "null", "Null", "NULL"].contains(&&self.text[start..self.word_end(start)]);
        if rest.starts_with('*') {
            single(start..self.word_end(start), Shape::Opaque(node.to_json()))
        } else if !is_written {
            single(from..from, Shape::Scalar(Value::Null))
        } else if node.is_list() || node.is_map() {
            let written = self.collection(node, start, in_brackets);
            let is_lines = written.as_ref().is_some_and(|(_, members)| members.iter().any(|it| it.lines.is_some()));
            let (end, shape) = match written {
                Some((end, members)) if node.is_list() => (end, Shape::List(members)),
                Some((end, members)) => (end, Shape::Map(members)),
                None => (node.span().end.max(start), Shape::Opaque(node.to_json())),
            };
            Syntax { is_lines, sentence: node.sentence_with_colon(), ..single(start..end, shape) }
        } else if rest.starts_with(['|', '>']) {
            let text = node.as_text().unwrap_or_default().trim_end_matches('\n');
            let end = if text.is_empty() { self.word_end(start) } else { node.span().end };
            single(start..end, Shape::Scalar(text.into()))
        } else {
            single(start..self.scalar_end(start, node.span().end), Shape::Scalar(node.to_json()))
        }
    }

    /// The parser's span of a quoted text runs on over a comment.
    fn scalar_end(self, start: usize, parsed: usize) -> usize {
        let bytes = self.text.as_bytes();
        let Some(&quote @ (b'"' | b'\'')) = bytes.get(start) else { return parsed.max(start) };
        let mut at = start + 1;
        while let Some(&byte) = bytes.get(at) {
            let is_escape = if quote == b'"' { byte == b'\\' } else { bytes[at..].starts_with(b"''") };
            if byte == quote && !is_escape {
                return at + 1;
            }
            at += if is_escape { 2 } else { 1 };
        }
        parsed
    }

    /// Its end and its members, unless it is written in some rare way.
    fn collection(self, node: Node, start: usize, in_brackets: bool) -> Option<(usize, Vec<Member>)> {
        let is_bracketed = self.text[start..].starts_with(['[', '{']);
        let (mut at, mut members) = (start + usize::from(is_bracketed), Vec::<Member>::new());
        for child in if node.is_list() { node.list() } else { node.entries() } {
            let mut member = self.member(child, node.is_map(), self.past_comma(at), is_bracketed || in_brackets)?;
            at = member.value.span.end;
            if !is_bracketed && !in_brackets {
                let floor = members.last().and_then(|last| last.lines.as_ref()).map_or(0, |lines| lines.end);
                self.own_lines(&mut member, floor);
            }
            members.push(member);
        }
        if is_bracketed {
            let closing = self.past_comma(at);
            return self.text[closing..].starts_with([']', '}']).then_some((closing + 1, members));
        }
        Some((at, members))
    }

    fn past_comma(self, at: usize) -> usize {
        let at = self.skip(at);
        if self.text[at..].starts_with(',') { self.skip(at + 1) } else { at }
    }

    fn member(self, node: Node, has_key: bool, at: usize, in_brackets: bool) -> Option<Member> {
        let (head, marker_end) = if has_key {
            let key = Some(node.key_span()).filter(|key| key.start == at)?;
            let key = at..self.scalar_end(at, key.end);
            let colon = Some(self.skip(key.end)).filter(|colon| self.text[*colon..].starts_with(':'))?;
            (key, colon + 1)
        } else if in_brackets {
            (at..at, at)
        } else {
            self.text[at..].starts_with('-').then_some((at..at + 1, at + 1))?
        };
        let (key, value) = (has_key.then(|| node.key().to_owned()), self.value(node, marker_end, in_brackets));
        Some(Member { key, head, marker_end, value, lines: None, column: 0 })
    }

    fn own_lines(self, member: &mut Member, floor: usize) {
        let (text, mut start) = (self.text, line_start(self.text, member.head.start));
        let is_aside = |line: &str| line.trim_ascii().is_empty() || line.trim_ascii_start().starts_with('#');
        member.column = member.head.start - start;
        if indent_of(&text[start..]) < member.column {
            start = member.head.start;
        } else {
            let above = text[floor.min(start)..start].split_inclusive('\n').rev();
            start -= above.take_while(|line| is_aside(line)).map(str::len).sum::<usize>();
        }
        let mut end = line_after(text, member.value.span.end);
        let mut at = end;
        for line in text[end..].split_inclusive('\n').take_while(|line| is_aside(line)) {
            at += line.len();
            match line.contains('#') {
                true if indent_of(line) > member.column => end = at,
                true => break,
                false => {}
            }
        }
        member.lines = Some(start..end);
    }
}
