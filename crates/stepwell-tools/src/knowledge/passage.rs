//! Cutting a Markdown article into passages that can be quoted alone.

/// In bytes. Three of these leave room in the smallest model's prompt.
const LONGEST: usize = 1000;
/// Where a long section may be cut, best first.
const BREAKS: [&str; 4] = ["\n\n", "\n", ". ", " "];

#[derive(Debug, PartialEq)]
pub(super) struct Passage<'a> {
    /// The headings above it, outermost first.
    pub headings: Vec<&'a str>,
    pub text: &'a str,
}

/// `markdown` has plain line feeds.
pub(super) fn split(markdown: &str) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    let mut above: Vec<(usize, &str)> = Vec::new();
    let (mut start, mut end) = (0, 0);
    let mut in_code = false;
    for line in markdown.split_inclusive('\n') {
        in_code ^= line.trim_start().starts_with("```");
        if let Some((level, title)) = heading(line).filter(|_| !in_code) {
            add_section(&mut passages, &above, &markdown[start..end]);
            above.retain(|(outer, _)| *outer < level);
            above.push((level, title));
            start = end + line.len();
        }
        end += line.len();
    }
    add_section(&mut passages, &above, &markdown[start..]);
    passages
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let is_heading = (1..=6).contains(&level) && title.starts_with([' ', '\t']) && title.len() < LONGEST;
    is_heading.then(|| (level, title.trim()))
}

fn add_section<'a>(passages: &mut Vec<Passage<'a>>, above: &[(usize, &'a str)], section: &'a str) {
    let mut rest = section.trim();
    while !rest.is_empty() {
        let (text, after) = rest.split_at(first_cut(rest));
        passages.push(Passage { headings: above.iter().map(|(_, title)| *title).collect(), text: text.trim_end() });
        rest = after.trim_start();
    }
}

fn first_cut(text: &str) -> usize {
    if text.len() <= LONGEST {
        return text.len();
    }
    let window = &text[..text.floor_char_boundary(LONGEST)];
    let mut cuts = BREAKS.iter().filter_map(|mark| Some(window.rfind(mark)? + mark.len()));
    cuts.find(|cut| *cut > LONGEST / 3).unwrap_or(window.len())
}
