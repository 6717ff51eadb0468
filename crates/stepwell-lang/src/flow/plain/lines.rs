//! Lines as their author meant them, whatever the editor did to them.

use crate::{Span, diagnostic::Lines, text::pattern};

const TAB_WIDTH: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Marker {
    None,
    Bullet,
    Number(u32),
}

/// A line that says something.
#[derive(Debug, Clone)]
pub(super) struct Line {
    pub span: Span,
    pub indent: usize,
    /// The column at which its text begins, after any marker.
    pub text_indent: usize,
    pub marker: Marker,
    pub is_heading: bool,
    pub after_blank: bool,
    /// Without its marker or emphasis, and with plain spaces, quotes and arrows.
    pub text: String,
}

pub(super) fn lines(source: &str) -> Vec<Line> {
    // Comments are blanked byte for byte, so every span still fits the source.
    let blank = |comment: &regex::Captures| {
        comment[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>()
    };
    let source = pattern!("(?s)<!--.*?-->").replace_all(source, blank);
    let (mut lines, mut after_blank) = (Vec::new(), true);
    for span in Lines::new(&source).spans() {
        let line = line(&source[span.clone()], span.start, after_blank);
        after_blank = line.is_none();
        lines.extend(line);
    }
    lines
}

fn line(written: &str, start: usize, after_blank: bool) -> Option<Line> {
    let body = written.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    let margin = &written[..written.len() - body.len()];
    let indent =
        margin.chars().fold(0, |column, c| if c == '\t' { (column / TAB_WIDTH + 1) * TAB_WIDTH } else { column + 1 });
    let text = tidy(body);
    let is_ruler = text.len() >= 3 && text.chars().all(|c| "-=*_ ".contains(c));
    if text.is_empty() || is_ruler || pattern!("^(```|~~~)[a-z]*$").is_match(&text) {
        return None;
    }
    let heading = pattern!("^#{1,6} ?([^0-9].*|[0-9]+[.):] .*)$").captures(&text).and_then(|parts| parts.get(1));
    let unheaded = heading.map_or(text.as_str(), |rest| rest.as_str().trim_start());
    let (marker, rest) = marker(unheaded);
    Some(Line {
        span: start + margin.len()..start + margin.len() + body.trim_end().len(),
        indent,
        text_indent: indent + text[..text.len() - rest.len()].chars().count(),
        marker,
        is_heading: heading.is_some(),
        after_blank,
        text: rest.to_owned(),
    })
}

fn marker(text: &str) -> (Marker, &str) {
    let bullet =
        pattern!(r"^(?:[-*+–] |[•◦▪‣·●] ?|\(?[0-9]*[a-z]\) |[0-9]*[a-h]\. |[0-9]+\.[0-9][.)] )(?:\[[ xX]\] )?")
            .find(text);
    let rest = &text[bullet.map_or(0, |bullet| bullet.end())..];
    let numbered = pattern!(
        r"^(?:(?:Step|STEP) ?#?([0-9]{1,6})(?: ?[.):–—-] ?|$)|step ([0-9]{1,6}): |\(?([0-9]{1,6})(?:\.\)|[.):]| [–—-] ))"
    );
    let number = numbered.captures(rest).and_then(|parts| {
        let after = &rest[parts.get_match().end()..];
        let number = parts.iter().skip(1).flatten().next()?.as_str().parse().ok()?;
        // Not the start of 10.50 or 10:30.
        let continues = after.starts_with(|c: char| c.is_ascii_digit()) && !parts[0].ends_with(' ');
        (!continues)
            .then(|| (Marker::Number(number), after.trim_start().trim_start_matches("- ").trim_start_matches("• ")))
    });
    number.unwrap_or((if bullet.is_some() { Marker::Bullet } else { Marker::None }, rest))
}

fn tidy(written: &str) -> String {
    let plain = |c| match c {
        '“' | '”' | '„' => Some('"'),
        '‘' | '’' => Some('\''),
        '：' => Some(':'),
        '\u{2011}' => Some('-'),
        '\u{200b}' | '\u{feff}' | '\u{ad}' | '\u{2060}' => None,
        _ => Some(c),
    };
    let text: String = written.chars().filter_map(plain).collect();
    let text =
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace("**", "").replace("\\_", "_").replace("\\$", "$");
    let text = pattern!(r"`(@[A-Za-z_][^`]*)`").replace_all(&text, "$1");
    // Between backticks stands a rule, in which `*` and `>` are arithmetic.
    let parts = text
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { without_markup(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`").trim().to_owned()
}

fn without_markup(text: &str) -> String {
    let text =
        pattern!(r"(^|[ (])(?:\*([^* ](?:[^*]*[^* ])?)\*|__(.+?)__|_([^_ ][^_]*)_)").replace_all(text, "$1$2$3$4");
    pattern!(" ?(?:[-–—]{1,2}>|=>|[→⇒➔➜⟶]) ?").replace_all(&text, " → ").into_owned()
}

/// `text` with what is in quotes, backticks or brackets blanked byte for byte, so that it is not split there.
pub(super) fn masked(text: &str) -> String {
    let enclosed = pattern!(r#""[^"]*"|`[^`]*`|\((?:[^()]|\([^()]*\))*\)"#);
    let blank = |found: &regex::Captures| {
        let ends_sentence = found[0].ends_with(".\"") || found[0].ends_with("?\"");
        "_".repeat(found[0].len() - 1) + if ends_sentence { "." } else { "_" }
    };
    enclosed.replace_all(text, blank).into_owned()
}

/// Each sentence's place in `text`, with the space that follows it.
pub(super) fn sentences(text: &str) -> Vec<Span> {
    let masked = masked(text);
    let ends = masked.match_indices(['.', '!', '?']).map(|(at, _)| at + 1).filter(|end| {
        masked[*end..].starts_with(' ')
            && !["e.g.", "i.e.", "approx.", " vs."].iter().any(|short| masked[..*end].ends_with(short))
    });
    let mut start = 0;
    ends.map(|end| end + 1).chain([text.len()]).map(|end| std::mem::replace(&mut start, end)..end).collect()
}
