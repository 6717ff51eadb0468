//! The blocks and pills of a prompt.

use crate::{Report, Span, closest, text::pattern};

const MOST_TAGS: usize = 2000;
const PILLS: [(&str, PillKind); 4] = [
    ("TOOL", PillKind::Tool),
    ("COMPONENT", PillKind::Component),
    ("AGENT", PillKind::Agent),
    ("PROCEDURE", PillKind::Procedure),
];

pub(super) enum Piece<'a> {
    Text(&'a str),
    Pill(Pill<'a>),
    Step(Section<'a>),
    Section(Section<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PillKind {
    Tool,
    Component,
    Agent,
    Procedure,
}

pub(super) struct Pill<'a> {
    pub kind: PillKind,
    pub name: &'a str,
    /// Of its name.
    pub span: Span,
}

/// A block: a step with its title, or a procedure with its name.
pub(super) struct Section<'a> {
    pub name: &'a str,
    /// Of its opening tag.
    pub span: Span,
    pub pieces: Vec<Piece<'a>>,
}

pub(super) fn sections<'p, 'a>(pieces: &'p [Piece<'a>]) -> impl Iterator<Item = &'p Section<'a>> {
    pieces.iter().filter_map(|piece| if let Piece::Section(section) = piece { Some(section) } else { None })
}

pub(super) fn tool_pills<'a>(pieces: &[Piece<'a>]) -> Vec<&'a str> {
    let within = |piece: &Piece<'a>| match piece {
        Piece::Pill(pill) if pill.kind == PillKind::Tool => vec![pill.name],
        Piece::Step(block) | Piece::Section(block) => tool_pills(&block.pieces),
        _ => Vec::new(),
    };
    pieces.iter().flat_map(within).collect()
}

/// Scans the report's file from the byte `start` on.
pub(super) fn scan<'a>(report: &Report<'a>, mut start: usize) -> Vec<Piece<'a>> {
    let source = report.source();
    let mut scanner = Scanner { report, top: Vec::new(), section: None, step: None };
    // The second form is a tag that has lost a brace.
    let tags =
        pattern!(r"\{\{[^{}\n]*\}\}|\{\{? ?(?:[#/](?i:step|procedure)|(?:TOOL|COMPONENT|AGENT|PROCEDURE):)[^{}\n]*\}*");
    let base = start;
    for (count, tag) in tags.find_iter(&source[base..]).enumerate() {
        let span = base + tag.start()..base + tag.end();
        if count == MOST_TAGS {
            report
                .error(span, format!("A prompt can have at most {MOST_TAGS} pills and tags."))
                .fix("Move a part into a subagent.");
            break;
        }
        scanner.add(Piece::Text(&source[start..span.start]));
        start = span.end;
        scanner.tag(tag.as_str(), span);
    }
    scanner.add(Piece::Text(&source[start..]));
    scanner.close_step(false);
    scanner.close_section(false);
    scanner.top
}

struct Scanner<'r, 'a> {
    report: &'r Report<'a>,
    top: Vec<Piece<'a>>,
    section: Option<Section<'a>>,
    step: Option<Section<'a>>,
}

impl<'a> Scanner<'_, 'a> {
    fn add(&mut self, piece: Piece<'a>) {
        self.step.as_mut().or(self.section.as_mut()).map_or(&mut self.top, |block| &mut block.pieces).push(piece);
    }

    fn tag(&mut self, tag: &'a str, span: Span) {
        let inner = tag.trim_matches(['{', '}']).trim();
        if !tag.starts_with("{{") || !tag.ends_with("}}") {
            self.report
                .error(span.clone(), "This tag has lost a brace.")
                .fix("Begin it with `{{` and end it with `}}`.");
        }
        let pill = inner.split_once(':').filter(|(kind, _)| kind.trim_end().chars().all(char::is_alphabetic));
        if inner.starts_with(['#', '/']) {
            self.block_tag(inner, span);
        } else if let Some((kind, name)) = pill {
            self.pill(kind.trim(), name.trim(), span);
        } else {
            self.report
                .warning(span, "This is not a pill, and nothing is filled in here: the model reads it as it stands.")
                .fix("A pill is written like `{{TOOL:name}}`. The model is told the customer's details anyway.");
            self.add(Piece::Text(tag));
        }
    }

    fn pill(&mut self, written: &str, name: &'a str, span: Span) {
        match PILLS.iter().find(|(kind, _)| kind.eq_ignore_ascii_case(written)) {
            Some((_, kind)) => self.add(Piece::Pill(Pill { kind: *kind, name, span: self.report.find(&span, name) })),
            None => {
                self.report.error(self.report.find(&span, written), format!("There is no `{written}` pill.")).suggest(
                    written,
                    PILLS.map(|(kind, _)| kind),
                    "The pills are `TOOL`, `COMPONENT`, `AGENT` and `PROCEDURE`.",
                )
            }
        }
    }

    fn block_tag(&mut self, inner: &'a str, span: Span) {
        let rest = inner[1..].trim_start();
        let (word, name) = rest.split_once(|c: char| c.is_whitespace() || c == ':').unwrap_or((rest, ""));
        let meant = closest(word, ["step", "procedure"]);
        if !meant.is_some_and(|meant| meant.eq_ignore_ascii_case(word)) {
            self.report.error(span.clone(), format!("There is no `{word}` block.")).suggest(
                word,
                meant,
                "The blocks are `{{#step Title}}` and `{{#procedure name}}`.",
            );
        }
        let Some(kind) = meant else { return };
        let name = name.trim().trim_matches(['"', '“', '”']);
        match (inner.starts_with('#'), kind == "step") {
            (true, is_step) => self.open(Section { name, span, pieces: Vec::new() }, is_step),
            (false, true) if self.step.is_some() => self.close_step(true),
            (false, false) if self.section.is_some() => {
                self.close_step(false);
                self.close_section(true);
            }
            (false, _) => self
                .report
                .error(span, format!("This closes a {kind}, but none is open."))
                .fix(format!("Remove it, or open the {kind} above it with `{{{{#{kind} ...}}}}`.")),
        }
    }

    fn open(&mut self, block: Section<'a>, is_step: bool) {
        if !block.name.contains(char::is_alphanumeric) {
            self.report.error(block.span.clone(), "This block has no name.").fix(if is_step {
                "Give it a title: `{{#step Find the booking}}`."
            } else {
                "Name it: `{{#procedure refund}}`."
            });
        }
        self.close_step(false);
        if is_step {
            self.step = Some(block);
        } else {
            self.close_section(false);
            self.section = Some(block);
        }
    }

    fn close_step(&mut self, by_tag: bool) {
        if let Some(step) = self.step.take() {
            self.require_tag(&step, "step", by_tag);
            self.add(Piece::Step(step));
        }
    }

    fn close_section(&mut self, by_tag: bool) {
        if let Some(section) = self.section.take() {
            self.require_tag(&section, "procedure", by_tag);
            self.add(Piece::Section(section));
        }
    }

    fn require_tag(&self, block: &Section, kind: &str, by_tag: bool) {
        if !by_tag {
            self.report
                .error(block.span.clone(), format!("The {kind} `{}` is not closed.", block.name))
                .fix(format!("Add `{{{{/{kind}}}}}` where it ends."));
        }
    }
}
