//! Finds sequences by rule: lists of things to do, each under its heading.

use std::ops::Range;

use super::{
    Sequence, Step,
    prompt::{Prompt, block_tag},
};
use crate::text::{capitalised, indentation, is_action, leading_condition, marker, pattern, words};

const TITLE_WORDS: usize = 6;

struct List {
    heading: String,
    span: Range<usize>,
    indent: usize,
    style: String,
    /// Each without its marker, and with the lines that hang under it.
    items: Vec<Range<usize>>,
}

pub(super) fn sequences(prompt: &Prompt) -> Vec<Sequence> {
    lists(prompt).into_iter().filter(|list| is_sequence(list, prompt.text)).map(|list| sequence(list, prompt)).collect()
}

fn lists(prompt: &Prompt) -> Vec<List> {
    let (mut lists, mut open) = (Vec::new(), None::<List>);
    let (mut heading, mut after_blank) = (String::new(), false);
    for span in prompt.lines() {
        let line = &prompt.text[span.clone()];
        if line.is_empty() {
            after_blank = true;
            continue;
        }
        let (text, indent) = (line.trim_start(), indentation(line));
        let marker = marker(text);
        let item = span.end - text.len() + marker.as_ref().map_or(0, |marker| marker.length)..span.end;
        let is_wrapped = !after_blank && marker.is_none() && text.starts_with(char::is_lowercase);
        match (open.as_mut(), marker) {
            (Some(list), Some(marker)) if indent <= list.indent + 1 && list.style == marker.style => {
                list.span.end = span.end;
                list.items.push(item);
            }
            (Some(list), marker)
                if is_wrapped
                    || (indent > list.indent && !text.starts_with("{{/procedure"))
                    || marker.as_ref().is_some_and(|marker| !after_blank && marker.style != list.style) =>
            {
                list.span.end = span.end;
                list.items.last_mut().into_iter().for_each(|item| item.end = span.end);
            }
            (_, Some(marker)) => {
                let list = List { heading: heading.clone(), span, indent, style: marker.style, items: vec![item] };
                lists.extend(open.replace(list));
            }
            (_, None) => {
                lists.extend(open.take());
                heading = heading_in(text, &heading).unwrap_or(heading);
            }
        }
        after_blank = false;
    }
    lists.extend(open);
    lists
}

/// A line such as "Follow these steps:" leaves the heading above it in force.
fn heading_in(line: &str, above: &str) -> Option<String> {
    let is_heading = line.starts_with('#') || line.ends_with([':', '*']) || !line.ends_with(['.', '!', '?', '}']);
    let is_lead_in =
        !line.starts_with('#') && pattern!(r"(?i)^\W*(steps\W*$|follow|do th|in (this )?order)").is_match(line);
    let text = block_tag().replace_all(line.rsplit(". ").next()?, "");
    let text = pattern!(r"(?i),? (follow|do|take) (these|this|the following).*").replace(&text, "");
    (is_heading && (!is_lead_in || above.is_empty())).then(|| text.trim_matches(['#', '*', '_', ':', ' ']).to_owned())
}

/// Tone, facts and house rules are lists too, but as steps they would hold up every tool after them.
fn is_sequence(list: &List, text: &str) -> bool {
    let is_standing = pattern!(
        r"(?i)\b(tone|style|voice|persona(lity)?|rules|guidelines|guardrails|principles|tips|notes|examples?|facts|faqs?|tools|options|general|never|do not|don't|any of|one of|you can)\b"
    );
    let actions = list.items.iter().filter(|item| is_task(&text[(*item).clone()])).count();
    let is_numbered = list.style.contains(char::is_alphanumeric);
    let is_clear =
        if is_numbered { actions > 0 } else { !list.heading.is_empty() && actions * 3 >= list.items.len() * 2 };
    list.items.len() > 1 && is_clear && !is_standing.is_match(&list.heading)
}

fn is_task(item: &str) -> bool {
    is_action(leading_condition(item).map_or(item, |(_, rest)| rest)) || item.contains("{{")
}

fn sequence(list: List, prompt: &Prompt) -> Sequence {
    let is_step = |span: &Range<usize>| {
        let text = &prompt.text[span.clone()];
        !text.is_empty()
            && prompt.is_free(span)
            && !pattern!(r"(?i)^\W*(never|do not|don['’]t|avoid|be)\b").is_match(text)
    };
    let step = |span: Range<usize>| Step { title: title(&prompt.text[span.clone()]), span };
    let filler = pattern!("^(a|an|the|to|for|when|if|how|steps?|procedure|customer|caller|wants?|asks?|they|their)$");
    let name: Vec<_> = words(&list.heading).into_iter().filter(|word| !filler.is_match(word)).take(4).collect();
    Sequence {
        name: name.join("-"),
        description: if list.heading.is_empty() { "The steps of a conversation".into() } else { list.heading },
        span: list.span,
        steps: list.items.into_iter().filter(is_step).map(step).collect(),
    }
}

/// The item's bold lead, or else its first clause.
fn title(item: &str) -> String {
    let item = leading_condition(item).map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).unwrap_or(item);
    let item = pattern!(r"\{\{ *[A-Za-z]+ *: *([^{}]*)\}\}").replace_all(item, "$1").replace('_', " ");
    let item = pattern!(r"(?i)^\W*((first|next|then|finally|always|please),? )?").replace(&item, "");
    let clause = pattern!(r"\*\*|[.,;:!?](\s|$)|[(\r\n]| (and|then|with|using|so|by|before) ").split(&item).next();
    let words: Vec<_> = clause.unwrap_or_default().split_whitespace().take(TITLE_WORDS).collect();
    capitalised(&pattern!("( (a|an|the|to|of|for|their|that|is|in|on|or))+$").replace(&words.join(" "), ""))
}
