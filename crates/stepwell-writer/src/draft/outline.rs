//! Cuts an SOP into sentences, and works out which stands under which.

use super::sentence::{Role, Sentence};
use crate::text::{indentation, is_action, leading_condition, marker, pattern, sentences};

const DEEPEST: usize = 12;
/// The style of a heading that has steps under it.
const HEADING: &str = "#";

#[derive(Default)]
pub(super) struct Outline {
    pub title: Option<String>,
    pub headers: Vec<String>,
    pub sentences: Vec<Sentence>,
    /// The indentation and marker style of each list that is open.
    levels: Vec<(usize, String)>,
    has_steps: bool,
}

/// A paragraph, an item or a heading, with its wrapped lines joined.
struct Block {
    text: String,
    indent: usize,
    marker: String,
    style: String,
    is_heading: bool,
}

pub(super) fn read(sop: &str) -> Outline {
    let (blocks, mut outline) = (blocks(sop), Outline::default());
    let (has_list, mut is_about) = (blocks.iter().any(|block| !block.style.is_empty()), false);
    for (index, block) in blocks.iter().enumerate() {
        let next = blocks.get(index + 1);
        if let Some(title) =
            title(block, index == 0 && next.is_some()).filter(|_| outline.title.is_none() && !outline.has_steps)
        {
            outline.title = Some(title.to_owned());
        } else if block.style.is_empty() && is_header(&block.text) && !outline.has_steps {
            outline.headers.push(block.text.clone());
        } else if is_heading(block, next) {
            is_about = is_about_the_sop(&block.text);
            outline.levels.clear();
            outline.sentences.push(Sentence { text: block.text.clone(), role: Role::Heading, ..Sentence::default() });
        } else {
            outline.add(block, is_about || (has_list && block.style.is_empty() && !block.is_heading));
        }
    }
    outline
}

fn blocks(sop: &str) -> Vec<Block> {
    let sop = sop.replace("\r\n", "\n").replace(['\r', '\u{b}', '\u{2028}'], "\n");
    let sop = pattern!(r"[\u{feff}\u{200b}\u{ad}\p{Cc}--\s]|\*\*").replace_all(&sop, "");
    let (mut blocks, mut is_open) = (Vec::<Block>::new(), false);
    for line in sop.lines() {
        let unheaded = pattern!(r"^\s*#{1,6}\s+").replace(line, "");
        let (text, is_heading) = (unheaded.trim(), unheaded.len() < line.len());
        let found = marker(text);
        let (marker, rest) = text.split_at(found.as_ref().map_or(0, |marker| marker.length));
        let rest = rest.split_whitespace().collect::<Vec<_>>().join(" ");
        if !rest.contains(char::is_alphanumeric) {
            is_open = false;
            continue;
        }
        match blocks.last_mut().filter(|last| is_open && found.is_none() && !is_heading && wraps(last, &rest)) {
            Some(last) => last.text += &format!(" {rest}"),
            None => {
                let (marker, style) = (marker.trim().to_owned(), found.map(|marker| marker.style).unwrap_or_default());
                blocks.push(Block { text: rest, indent: indentation(line), marker, style, is_heading });
            }
        }
        is_open = !is_heading;
    }
    blocks
}

fn wraps(last: &Block, line: &str) -> bool {
    let end = last.text.rsplit(' ').next().unwrap_or_default();
    let is_cut = pattern!("^(the|a|an|to|of|with|for|and|or|than|over|is|.*,)$").is_match(end);
    !end.ends_with([':', '.'])
        && !line.contains(['→'])
        && !line.contains("->")
        && (is_cut || !line.starts_with(char::is_uppercase))
}

fn title(block: &Block, is_first: bool) -> Option<&str> {
    let label = pattern!("^(?i:procedure|title|name|sop|standard operating procedure) ?[:–—-] +").find(&block.text);
    let is_bare = is_first
        && block.style.is_empty()
        && !is_condition(&block.text)
        && (block.is_heading || is_label(&block.text, 10));
    let text = label
        .map(|label| &block.text[label.end()..])
        .or(Some(block.text.as_str()).filter(|text| is_bare && !is_header(text)));
    text.map(|text| text.trim_end_matches(':'))
}

fn is_header(text: &str) -> bool {
    pattern!(r"^(?i:triggers?|description|examples?|audience|starts|once): \S").is_match(text)
}

fn is_label(text: &str, most_words: usize) -> bool {
    text.split(' ').count() <= most_words && !text.contains(['.', '!', '?', '@', '$', '€', '£'])
}

fn is_condition(text: &str) -> bool {
    !is_about_the_sop(text) && pattern!(r"^(?i:if|when|whenever|unless|otherwise|else|in case)\b").is_match(text)
}

fn is_about_the_sop(text: &str) -> bool {
    pattern!("^(?i:purpose|scope|overview|background|summary|introduction|when to use( this.*)?):?$").is_match(text)
}

fn is_heading(block: &Block, next: Option<&Block>) -> bool {
    let text = &block.text;
    let is_usual =
        is_about_the_sop(text) || pattern!("^(?i:procedure|process|steps|instructions|notes|policy):?$").is_match(text);
    let is_plain =
        block.style.is_empty() && block.indent == 0 && is_label(text, 4) && !is_action(text) && !text.contains(": ");
    let has_clauses =
        is_label(text, 4) && block.style == "1." && next.is_some_and(|next| next.style.starts_with("1.1"));
    !is_condition(text)
        && (is_usual || (block.is_heading && block.style.is_empty()) || has_clauses || (is_plain && next.is_some()))
}

impl Outline {
    fn add(&mut self, block: &Block, may_be_intro: bool) {
        let depth = self.depth_of(block);
        let texts: Vec<&str> = sentences(&block.text).into_iter().map(|span| &block.text[span]).collect();
        let (mut in_branch, is_prose) = (false, block.style.is_empty());
        for (index, text) in texts.iter().enumerate() {
            let is_own = is_condition(text) && !text.starts_with("If so");
            let is_within =
                !is_own && (in_branch || (index > 0 && pattern!("^(In (that|this) case|If so)").is_match(text)));
            in_branch = (is_within || (is_own && (index == 0 || in_branch))) && !super::exits::leaves(text);
            let is_intro = may_be_intro
                && !self.has_steps
                && !is_own
                && (!is_action(text) || pattern!(r"^(Use|Follow|Apply) (this|these)\b").is_match(text))
                && !pattern!("@|CHECKPOINT|GATE|(?i:limit)").is_match(text);
            let mut sentence = Sentence {
                text: (*text).to_owned(),
                role: if is_intro { Role::Intro } else { Role::Step },
                depth: depth + usize::from(is_within),
                opens: index == 0 || (is_prose && !is_within),
                marker: if index == 0 { block.marker.clone() } else { String::new() },
                ..Sentence::default()
            };
            if is_own && block.is_heading && leading_condition(text).is_none() {
                sentence.text.push(':');
            }
            if !is_intro && !std::mem::replace(&mut self.has_steps, true) {
                (sentence.depth, sentence.opens) = (0, true);
            }
            self.sentences.push(sentence);
        }
    }

    fn depth_of(&mut self, block: &Block) -> usize {
        let levels = &mut self.levels;
        if block.is_heading {
            *levels = vec![(0, HEADING.to_owned())];
            return 0;
        }
        let base = usize::from(levels.first().is_some_and(|(_, style)| style == HEADING));
        let is_paragraph = block.style.is_empty();
        let is_outer = |(indent, style): &(usize, String)| {
            *indent < block.indent || (*indent == block.indent && !is_paragraph && *style != block.style)
        };
        let depth = base + levels[base..].iter().take_while(|level| is_outer(level)).count();
        levels.truncate(depth);
        // Only a paragraph that ends in a condition has the list below it as its body.
        let last = block.text.rsplit(". ").next().unwrap_or_default();
        if depth < DEEPEST && (!is_paragraph || (is_condition(last) && last.ends_with(':'))) {
            levels.push((block.indent, block.style.clone()));
        }
        depth
    }
}
