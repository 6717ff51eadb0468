//! Search over a project's articles: BM25 ranks passages, and a floor keeps out those that only share a word.

mod library;
mod passage;
mod terms;

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

pub use library::Library;
use terms::{Analyzer, words};

const MOST_RESULTS: usize = 3;
/// BM25's usual k1 and b.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// A word in a title or heading counts as this many in the text, for ranking and for coverage.
const TITLE_WEIGHT: u16 = 2;
/// The share of a question that one shared word, or several, must exceed.
const COVERAGE_OF_ONE: f32 = 0.6;
const COVERAGE_OF_SEVERAL: f32 = 0.38;
/// More than text alone can cover: with its context left out, a question has to name a title or heading.
const COVERAGE_OF_CLOSING_QUESTION: f32 = 1.1;
/// A passage that scores below this share of the best one would only distract.
const SHARE_OF_BEST: f32 = 0.4;

/// An article to search.
#[derive(Debug, Clone, Copy)]
pub struct Document<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub markdown: &'a str,
}

/// A passage, as a search returns it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hit {
    pub article: String,
    pub title: String,
    pub text: String,
}

/// The passages of some articles, by the stems in them.
pub struct Index {
    analyzer: Analyzer,
    stems: HashMap<String, usize>,
    /// For each stem, in the order of the passages.
    postings: Vec<Vec<Posting>>,
    passages: Vec<Hit>,
    lengths: Vec<f32>,
    mean_length: f32,
}

struct Posting {
    passage: u32,
    count: u16,
    in_title: bool,
}

#[derive(Clone, Copy, Default)]
struct Match {
    score: f32,
    covered: f32,
    stems: u32,
}

/// Each written word's stem, so that it is worked out once.
type Seen = HashMap<String, Option<usize>>;

impl Index {
    pub fn build(documents: &[Document<'_>]) -> Self {
        let mut index = Self {
            analyzer: Analyzer::fitting(documents.iter().map(|document| document.markdown)),
            stems: HashMap::new(),
            postings: Vec::new(),
            passages: Vec::new(),
            lengths: Vec::new(),
            mean_length: 0.0,
        };
        let mut seen = Seen::new();
        for document in documents {
            let markdown = document.markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            passage::split(&markdown).into_iter().for_each(|passage| index.add(document, passage, &mut seen));
        }
        index.mean_length = (index.lengths.iter().sum::<f32>() / index.lengths.len() as f32).max(1.0);
        index
    }

    /// The best passages, or none if no passage is about `query`.
    pub fn search(&self, query: &str) -> Vec<&Hit> {
        let hits = self.rank(query, |stems| if stems > 1 { COVERAGE_OF_SEVERAL } else { COVERAGE_OF_ONE });
        match closing_question(query) {
            Some(question) if hits.is_empty() => self.rank(question, |_| COVERAGE_OF_CLOSING_QUESTION),
            _ => hits,
        }
    }

    /// `coverage` is the share of the query that a passage with so many of its stems must exceed.
    fn rank(&self, query: &str, coverage: impl Fn(u32) -> f32) -> Vec<&Hit> {
        let stems: BTreeSet<String> = words(query).filter_map(|word| self.analyzer.stem(word)).collect();
        let known: Vec<&[Posting]> =
            stems.iter().filter_map(|stem| Some(self.postings[*self.stems.get(stem)?].as_slice())).collect();
        // A word that no article has counts as an average one: it may be the subject, or a typing mistake.
        let mean_rarity = known.iter().map(|postings| self.rarity(postings)).sum::<f32>() / known.len().max(1) as f32;
        let whole = mean_rarity * stems.len() as f32;
        let is_relevant = |found: &Match| found.covered > whole * coverage(found.stems);
        let matches = self.matches(&known).into_iter().zip(&self.passages);
        let mut ranked: Vec<(Match, &Hit)> = matches.filter(|(found, _)| is_relevant(found)).collect();
        ranked.sort_by(|(one, _), (other, _)| other.score.total_cmp(&one.score));
        let floor = ranked.first().map_or(0.0, |(best, _)| best.score * SHARE_OF_BEST);
        ranked.into_iter().take(MOST_RESULTS).filter(|(found, _)| found.score >= floor).map(|(_, hit)| hit).collect()
    }

    fn matches(&self, stems: &[&[Posting]]) -> Vec<Match> {
        let mut matches = vec![Match::default(); self.passages.len()];
        for postings in stems {
            let rarity = self.rarity(postings);
            for posting in *postings {
                let count = f32::from(posting.count);
                let length = self.lengths[posting.passage as usize] / self.mean_length;
                let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
                let found = &mut matches[posting.passage as usize];
                found.score += rarity * count * (SATURATION + 1.0) / (count + damping);
                found.covered += rarity * f32::from(weight(posting.in_title));
                found.stems += 1;
            }
        }
        matches
    }

    fn rarity(&self, postings: &[Posting]) -> f32 {
        let (all, with_stem) = (self.passages.len() as f32, postings.len() as f32);
        ((all - with_stem + 0.5) / (with_stem + 0.5)).ln_1p()
    }

    fn add(&mut self, document: &Document<'_>, mut passage: passage::Passage<'_>, seen: &mut Seen) {
        passage.headings.retain(|heading| *heading != document.title);
        let titles = passage.headings.iter().chain([&document.title]).flat_map(|title| words(title));
        let number = self.passages.len() as u32;
        let mut length = 0.0;
        for (word, in_title) in titles.map(|word| (word, true)).chain(words(passage.text).map(|word| (word, false))) {
            let Some(stem) = self.stem_number(word, seen) else { continue };
            let postings = &mut self.postings[stem];
            match postings.last_mut().filter(|posting| posting.passage == number) {
                Some(posting) => posting.count = posting.count.saturating_add(weight(in_title)),
                None => postings.push(Posting { passage: number, count: weight(in_title), in_title }),
            }
            length += f32::from(weight(in_title));
        }
        // "Yes, within 30 days" means nothing without the heading that it answers.
        let text = match passage.headings.last() {
            Some(heading) => format!("{heading}\n{}", passage.text),
            None => passage.text.to_owned(),
        };
        self.lengths.push(length);
        self.passages.push(Hit { article: document.id.to_owned(), title: document.title.to_owned(), text });
    }

    fn stem_number(&mut self, word: &str, seen: &mut Seen) -> Option<usize> {
        if let Some(number) = seen.get(word) {
            return *number;
        }
        let next = self.stems.len();
        let number = self.analyzer.stem(word).map(|stem| *self.stems.entry(stem).or_insert(next));
        self.postings.resize_with(self.stems.len(), Vec::new);
        seen.insert(word.to_owned(), number);
        number
    }
}

fn weight(in_title: bool) -> u16 {
    if in_title { TITLE_WEIGHT } else { 1 }
}

/// The question that ends a story, as "can I return it" does in "It was a gift, can I return it?".
fn closing_question(query: &str) -> Option<&str> {
    query.rsplit_once('?')?.0.rsplit([',', '.', '!', '?', ';', '\n']).next()
}
