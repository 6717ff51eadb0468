//! Builds the tree from the parser's events, within limits.

use std::{
    collections::{HashMap, HashSet},
    sync::atomic::Ordering::Relaxed,
};

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::{Pair, Raw, Shape, Tree, scalar, slips};
use crate::{Report, Span, diagnostic::Lines};

/// In bytes, for a source of any kind.
pub const LARGEST_FILE: usize = 2 << 20;
const DEEPEST: usize = 64;
/// Roughly the bytes that anchors and aliases may copy.
const MOST_COPIED: usize = 16 << 20;
const MOST_COPIED_IN_PROJECT: usize = 64 << 20;

/// Parses the report's file. `None` means that it is not YAML, and the report says why.
pub fn parse<'a>(report: &'a Report<'a>) -> Option<Tree<'a>> {
    parse_part(report, 0..report.source().len())
}

pub(crate) fn parse_part<'a>(report: &'a Report<'a>, part: Span) -> Option<Tree<'a>> {
    report.is_within_size().then(|| parse_any_size(report, part))?
}

/// [`parse`] for a file that is no source, and whose size the caller has limited.
pub fn parse_large<'a>(report: &'a Report<'a>) -> Option<Tree<'a>> {
    parse_any_size(report, 0..report.source().len())
}

fn parse_any_size<'a>(report: &'a Report<'a>, part: Span) -> Option<Tree<'a>> {
    let text = report.source().get(part.clone())?.trim_start_matches('\u{feff}');
    let base = part.end - text.len();
    if let Some((span, message, fix)) = slips::pasted(text) {
        report.error(base + span.start..base + span.end, message).fix(fix);
        return None;
    }
    let places = Places::new(text, base);
    let mut builder =
        Builder { report, parser: Parser::new_from_str(text), places, anchors: HashMap::new(), copied: 0 };
    Some(Tree { report, root: builder.document()? })
}

impl Report<'_> {
    pub(crate) fn is_within_size(&self) -> bool {
        let fits = self.source().len() <= LARGEST_FILE;
        if !fits {
            self.error(0..0, format!("This file is larger than {} MiB.", LARGEST_FILE >> 20))
                .fix("Split it into smaller files.");
        }
        fits
    }
}

/// Turns the parser's lines and columns, which count characters, into bytes of the file.
struct Places {
    base: usize,
    length: usize,
    line_starts: Vec<usize>,
    /// Where each character begins. Empty for ASCII, where characters are bytes.
    characters: Vec<usize>,
}

impl Places {
    fn new(text: &str, base: usize) -> Self {
        let characters = if text.is_ascii() { Vec::new() } else { text.char_indices().map(|(at, _)| at).collect() };
        Self {
            base,
            length: text.len(),
            line_starts: Lines::new(text).spans().map(|line| line.start).collect(),
            characters,
        }
    }

    fn byte(&self, marker: &Marker) -> usize {
        let start = self.line_starts.get(marker.line().saturating_sub(1)).copied().unwrap_or(self.length);
        if self.characters.is_empty() {
            return self.base + (start + marker.col()).min(self.length);
        }
        let first = self.characters.partition_point(|at| *at < start);
        self.base + self.characters.get(first + marker.col()).copied().unwrap_or(self.length)
    }
}

struct Builder<'a> {
    report: &'a Report<'a>,
    parser: Parser<'a, StrInput<'a>>,
    places: Places,
    anchors: HashMap<usize, Raw>,
    copied: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Option<(Event<'a>, Span)> {
        match self.parser.next()? {
            Ok((event, span)) => Some((event, self.places.byte(&span.start)..self.places.byte(&span.end))),
            Err(error) => {
                slips::explain(self.report, &error, self.places.byte(error.marker()));
                None
            }
        }
    }

    fn document(&mut self) -> Option<Raw> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => break,
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (Event::Scalar(text, ScalarStyle::Plain, ..), _) if text.is_empty() => {}
                (event, span) if root.is_none() => root = Some(self.value(event, span, 0)?),
                (_, span) => {
                    self.report.error(span, "A second YAML document begins here.").fix("Remove the `---` above it.");
                    return None;
                }
            }
        }
        let start = self.places.base;
        Some(root.unwrap_or(Raw { span: start..start, shape: Shape::Scalar { text: String::new(), plain: true } }))
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Option<Raw> {
        if depth > DEEPEST {
            return self.too_deep(span);
        }
        let (raw, anchor, tag) = match event {
            Event::Alias(anchor) => return self.alias(anchor, span, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let plain = style == ScalarStyle::Plain && tag.as_ref().is_none_or(|tag| tag.suffix != "str");
                (self.scalar(&text, plain, span), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => (self.list(span, depth)?, anchor, tag),
            Event::MappingStart(anchor, tag) => (self.map(span, depth)?, anchor, tag),
            _ => return Some(Raw { span, shape: Shape::Broken }),
        };
        let raw = self.untagged(raw, tag.as_deref());
        if anchor != 0 {
            self.count_copy(raw.measure().0, &raw.span)?;
            self.anchors.insert(anchor, raw.clone());
        }
        Some(raw)
    }

    fn scalar(&self, text: &str, plain: bool, span: Span) -> Raw {
        let written = self.report.source().get(span.clone()).unwrap_or_default();
        let span = span.start..span.start + written.trim_end().len();
        let shape = match scalar::in_smart_quotes(text).filter(|_| plain) {
            Some(inner) => Shape::Scalar { text: inner.to_owned(), plain: false },
            None => Shape::Scalar { text: text.to_owned(), plain },
        };
        Raw { span, shape }
    }

    /// `rule: !paid` would otherwise lose its `!` without a word.
    fn untagged(&self, raw: Raw, tag: Option<&Tag>) -> Raw {
        if tag.is_none_or(Tag::is_yaml_core_schema) {
            return raw;
        }
        let before = self.report.source().get(..raw.span.start).unwrap_or_default();
        let start = before.rfind('!').unwrap_or(raw.span.start);
        let span = start..raw.span.end;
        self.report.error(span.clone(), slips::EXCLAMATION).fix(slips::QUOTE_IT);
        Raw { span, shape: Shape::Broken }
    }

    fn list(&mut self, opening: Span, depth: usize) -> Option<Raw> {
        let mut items: Vec<Raw> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, closing) => {
                    let span = self.enclosed(&opening, &closing, items.last().map(|item| item.span.end));
                    return Some(Raw { span, shape: Shape::List(items) });
                }
                (event, span) => items.push(self.value(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, opening: Span, depth: usize) -> Option<Raw> {
        let mut entries: Vec<(Raw, Raw)> = Vec::new();
        let closing = loop {
            let key = match self.next()? {
                (Event::MappingEnd, closing) => break closing,
                (event, span) => self.value(event, span, depth + 1)?,
            };
            let (event, span) = self.next()?;
            let mut value = self.value(event, span, depth + 1)?;
            if matches!(&value.shape, Shape::Scalar { text, plain: true } if text.is_empty()) {
                value.span = key.span.clone();
            }
            entries.push((key, value));
        };
        let span = self.enclosed(&opening, &closing, entries.last().map(|(_, value)| value.span.end));
        let shape = self.pairs(entries).map_or(Shape::Broken, Shape::Map);
        if matches!(shape, Shape::Broken) {
            self.report.error(span.clone(), slips::BRACES).fix(slips::QUOTE_BRACES);
        }
        Some(Raw { span, shape })
    }

    /// `None` if a key is not text.
    fn pairs(&self, entries: Vec<(Raw, Raw)>) -> Option<Vec<Pair>> {
        let (mut pairs, mut merged, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (key, value) in entries {
            let Shape::Scalar { text, .. } = key.shape else { return None };
            match value.shape {
                Shape::Map(inherited) if text == "<<" => merged.extend(inherited),
                _ if seen.insert(text.clone()) => pairs.push(Pair { key: text, key_span: key.span, value }),
                _ => {
                    self.report.error(key.span, format!("`{text}` is written twice here.")).fix("Keep one of the two.")
                }
            }
        }
        pairs.extend(merged.into_iter().filter(|pair| seen.insert(pair.key.clone())));
        Some(pairs)
    }

    /// A block ends with its last value, and a bracketed collection with its bracket.
    fn enclosed(&self, opening: &Span, closing: &Span, last: Option<usize>) -> Span {
        let is_one_of = |at: usize, brackets: &[u8]| {
            self.report.source().as_bytes().get(at).is_some_and(|byte| brackets.contains(byte))
        };
        let bracketed = is_one_of(opening.start, b"[{") && is_one_of(closing.start, b"]}");
        let end = if bracketed { closing.start + 1 } else { last.unwrap_or(opening.end) };
        opening.start..end.max(opening.start)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Option<Raw> {
        let Some((size, height)) = self.anchors.get(&anchor).map(Raw::measure) else {
            self.report.error(span, "This alias stands inside the value that it names.").fix("Write the value out.");
            return None;
        };
        if depth + height > DEEPEST {
            return self.too_deep(span);
        }
        self.count_copy(size, &span)?;
        Some(Raw { span, shape: self.anchors.get(&anchor)?.shape.clone() })
    }

    fn count_copy(&mut self, size: usize, span: &Span) -> Option<()> {
        self.copied += size;
        let place = if self.copied > MOST_COPIED {
            "file"
        } else if self.report.copied.fetch_add(size, Relaxed) + size > MOST_COPIED_IN_PROJECT {
            "project"
        } else {
            return Some(());
        };
        self.report
            .error(span.clone(), format!("The aliases in this {place} repeat too much."))
            .fix("Use fewer aliases.");
        None
    }

    fn too_deep(&self, span: Span) -> Option<Raw> {
        self.report.error(span, format!("This is nested more than {DEEPEST} levels deep.")).fix("Nest it less deeply.");
        None
    }
}

impl Raw {
    /// Its size in memory, and its height.
    fn measure(&self) -> (usize, usize) {
        let around = |(size, height): (usize, usize), key: &str, inner: &Raw| {
            let (inner_size, inner_height) = inner.measure();
            (size + key.len() + inner_size, height.max(inner_height + 1))
        };
        let own = (size_of::<Pair>(), 0);
        match &self.shape {
            Shape::Scalar { text, .. } => (own.0 + text.len(), 0),
            Shape::List(items) => items.iter().fold(own, |sum, item| around(sum, "", item)),
            Shape::Map(pairs) => pairs.iter().fold(own, |sum, pair| around(sum, &pair.key, &pair.value)),
            Shape::Broken => own,
        }
    }
}
