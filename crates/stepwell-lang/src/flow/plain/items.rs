//! A step's wrapped lines, joined into the things that they say.

use super::{
    clauses::begins_with_control,
    lines::{Line, Marker, masked, sentences},
    outline::Numbered,
};
use crate::{Report, Span, flow::tree::Name, text::pattern};

/// How many lines the condition of a branch may wrap over.
const LONGEST_CONDITION: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Prose,
    If,
    ElseIf,
    Else,
    Checkpoint,
    Gate,
}

#[derive(Clone)]
pub(super) struct Item {
    pub kind: Kind,
    /// For a branch, its condition; for a checkpoint or gate, what follows the keyword.
    pub text: String,
    pub span: Span,
    pub indent: usize,
    /// The step's number, on its first item.
    pub number: Option<Name>,
    /// It follows a branch's colon on the same line.
    pub is_inline: bool,
    pub is_bullet: bool,
}

/// `after_branch`: the step before is a branch, so this one may be its `Otherwise`.
pub(super) fn items(step: &Numbered, after_branch: bool, report: &Report) -> Vec<Item> {
    let mut items = Vec::new();
    let mut has_branch = after_branch;
    for paragraph in paragraphs(&step.lines) {
        let mut pieces = pieces(paragraph, report);
        pieces.reverse();
        while let Some(piece) = pieces.pop() {
            let (item, body) = classify(piece, has_branch);
            has_branch |= item.kind == Kind::If;
            items.push(item);
            pieces.extend(body);
        }
    }
    if let (Some(first), Some(line)) = (items.first_mut(), step.lines.first()) {
        first.number = Some(Name { text: step.number.to_string(), span: line.span.clone() });
    }
    items
}

fn paragraphs(lines: &[Line]) -> Vec<Item> {
    let mut paragraphs = Vec::<Item>::new();
    let mut open_brackets = 0usize;
    for (index, line) in lines.iter().enumerate() {
        let is_wrapped = |last: &Item| {
            let in_brackets = open_brackets > 0 && line.marker == Marker::None;
            last.text.is_empty() || in_brackets || continues(last, &lines[index..])
        };
        match paragraphs.last_mut().filter(|last| is_wrapped(last)) {
            Some(last) => {
                last.text.push_str(if last.text.is_empty() { "" } else { " " });
                last.text.push_str(&line.text);
                last.span.end = line.span.end;
            }
            None => {
                open_brackets = 0;
                paragraphs.push(Item {
                    kind: Kind::Prose,
                    text: line.text.clone(),
                    span: line.span.clone(),
                    indent: if index == 0 { line.text_indent } else { line.indent },
                    number: None,
                    is_inline: false,
                    is_bullet: line.marker == Marker::Bullet,
                });
            }
        }
        open_brackets = (open_brackets + line.text.matches('(').count()).saturating_sub(line.text.matches(')').count());
    }
    paragraphs
}

/// Whether the first of `lines` is more of the paragraph before it.
fn continues(last: &Item, lines: &[Line]) -> bool {
    let Some(line) = lines.first() else { return false };
    let pause = pause(&last.text).map(|(kind, _)| kind);
    let lists_what_is_confirmed =
        pause == Some(Kind::Checkpoint) && line.indent >= last.indent && !last.text.ends_with('.');
    // Double-spaced text has blank lines in the middle of its sentences.
    let is_unfinished = last.text.ends_with(',')
        || (!last.text.ends_with(['.', '!', '?', ')']) && line.text.starts_with(char::is_lowercase))
        || last.text.ends_with(" the");
    if line.marker == Marker::Bullet || (line.after_blank && !is_unfinished) {
        return lists_what_is_confirmed && !line.after_blank && !line.text.contains('@') && !begins_anew(last, lines);
    }
    let ended = last.text.ends_with(['.', '!', '?']);
    let is_new_sentence = line.text.starts_with(char::is_uppercase);
    match pause {
        _ if begins_anew(last, lines) => false,
        _ if last.text.ends_with(':') => pause.is_some(),
        Some(Kind::Gate) if is_new_sentence => false,
        Some(Kind::Checkpoint) if is_new_sentence && line.text.contains('@') => false,
        _ => !(ended && line.indent < last.indent),
    }
}

fn begins_anew(last: &Item, lines: &[Line]) -> bool {
    let Some((line, rest)) = lines.split_first() else { return false };
    let last_word = last.text.rsplit(' ').next().unwrap_or_default();
    let is_bound =
        pattern!("^(not|never|to|or|will|may|can|should|must|[a-z]+n't|they|we|you|it|→)$").is_match(last_word);
    let is_conditional = || pattern!("^(If|When|Unless) ").is_match(last.text.rsplit(". ").next().unwrap_or_default());
    let opens_branch = || {
        let wrapped =
            rest.iter().take(LONGEST_CONDITION).take_while(|next| next.marker == Marker::None && !next.after_blank);
        let text: Vec<&str> = std::iter::once(line).chain(wrapped).map(|line| line.text.as_str()).collect();
        condition(&text.join(" ")).is_some()
    };
    let is_outside = line.indent < last.indent || last.text.starts_with("If ");
    let is_otherwise = otherwise(&line.text).is_some_and(|(has_colon, _)| has_colon || is_outside);
    let may_be_if = line.text.starts_with(['I']) || last.text.ends_with(['.', ':']) || line.marker == Marker::Bullet;
    pause(&line.text).is_some()
        || is_otherwise
        || (may_be_if && line.text.get(..3).is_some_and(|word| word.eq_ignore_ascii_case("if ")) && opens_branch())
        || (!is_bound
            && line.text.find('→').is_some_and(|arrow| arrow > 0)
            && (line.text.contains('@') || last_word.contains(['@', ')'])))
        || (!is_bound
            && !last.text.ends_with([',', '.'])
            && last_word != "and"
            && begins_with_control(&line.text)
            && !is_conditional())
}

/// Splits a paragraph before each sentence that begins something of its own.
fn pieces(paragraph: Item, report: &Report) -> Vec<Item> {
    let text = &paragraph.text;
    let is_branch = condition(text).is_some();
    let begins = |sentence: &Span| {
        let sentence = text[sentence.clone()].trim_end();
        let opens_body = condition(sentence).is_some_and(|(_, body)| body.is_empty() || is_branch);
        opens_body
            || pause(sentence).is_some()
            || otherwise(sentence).is_some_and(|(has_colon, _)| has_colon || is_branch)
    };
    let starts = sentences(text).into_iter().skip(1).filter(begins).map(|sentence| sentence.start);
    let (mut start, mut span) = (0, paragraph.span.clone());
    let piece = |end| {
        let text = text[std::mem::replace(&mut start, end)..end].trim();
        if end - text.len() > 1 {
            span.start = report.find(&span, &text[..text.floor_char_boundary(6)]).start;
        }
        Item { text: text.to_owned(), span: span.clone(), number: None, ..paragraph }
    };
    starts.chain([text.len()]).map(piece).collect()
}

/// Also gives what follows a branch's colon.
fn classify(item: Item, has_branch: bool) -> (Item, Option<Item>) {
    let text = item.text.as_str();
    let (kind, own, body) = match otherwise(text).filter(|(has_colon, _)| *has_colon || has_branch) {
        Some((_, rest)) => condition(rest).map_or((Kind::Else, "", rest), |(when, body)| (Kind::ElseIf, when, body)),
        None => match (condition(text), pause(text)) {
            (Some((when, body)), _) => (Kind::If, when, body),
            (_, Some((kind, rest))) => (kind, rest, ""),
            _ => (Kind::Prose, text, ""),
        },
    };
    let part = |text: &str| Item { text: text.to_owned(), span: item.span.clone(), number: None, ..item };
    let body =
        (!body.is_empty()).then(|| Item { indent: item.indent + 1, is_inline: true, is_bullet: false, ..part(body) });
    (Item { kind, ..part(own) }, body)
}

/// `If CONDITION: BODY`, where the colon is in the first sentence.
fn condition(text: &str) -> Option<(&str, &str)> {
    let rest = text.get(..3).filter(|word| word.eq_ignore_ascii_case("if ")).map(|_| &text[3..])?;
    let first = masked(&rest[sentences(rest).first()?.clone()]);
    let is_time = |colon: &usize| first[colon + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '/');
    let colon = first.match_indices(':').map(|(colon, _)| colon).find(|colon| !is_time(colon))?;
    let body = rest[colon + 1..].trim();
    // In "If they ask, say: …" the colon introduces words, not steps.
    let introduces_words =
        pattern!(", (then |just )?(say|tell|ask|reply|answer|note|explain|write|offer|use|give|send)[^,]*$");
    let when = rest[..colon].trim_end().trim_end_matches(" then").trim_end_matches(',');
    (body.is_empty() || !introduces_words.is_match(&first[..colon])).then_some((when, body))
}

/// Whether a colon makes it a branch beyond doubt, and what follows the word.
fn otherwise(text: &str) -> Option<(bool, &str)> {
    let word =
        pattern!("^(?:(?i:otherwise|else|if not)(?: ?:|$)|(?:Otherwise|OTHERWISE),?|(?:Else|ELSE),? (?i:(if) )) ?")
            .captures(text)?;
    let rest = &text[word.get(1).map_or(word.get_match().end(), |keyword| keyword.start())..];
    Some((
        word[0].contains(':') || condition(rest).is_some() || (rest.is_empty() && text.starts_with(['O', 'E'])),
        rest,
    ))
    .filter(|(has_colon, rest)| *has_colon || !rest.is_empty())
}

/// `CHECKPOINT:` or `GATE:`, and what follows.
fn pause(text: &str) -> Option<(Kind, &str)> {
    let keyword = pattern!(
        r"^(?:(?i:check[ -]?point)(?: ?:| [–—-] | ?(\([^()]*\) ?:))|CHECKPOINT\.?$|((?i:(?:policy )?gate))(?: ?:| [–—-] ))"
    );
    let found = keyword.captures(text)?;
    let rest = text[found.get(1).map_or(found.get_match().end(), |who| who.start())..].trim();
    Some((if found.get(2).is_some() { Kind::Gate } else { Kind::Checkpoint }, rest))
}
