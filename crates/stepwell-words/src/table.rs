//! Phrase tables: a trie over words that gives each phrase of a text its role.

use std::collections::HashMap;

use crate::words::{Gap, Word, words};
use crate::{Language, data};

/// The phrases of some sections of the word lists, in every language.
pub(crate) struct Table<R> {
    ids: HashMap<String, usize>,
    edges: HashMap<(usize, usize), usize>,
    /// For each node, the meanings of the phrase that ends there.
    meanings: Vec<Vec<Meaning<R>>>,
}

struct Meaning<R> {
    language: Language,
    role: R,
    value: &'static str,
}

/// A phrase of the table, or one word that it lacks.
pub(crate) struct Span<'a, R> {
    pub words: &'a [Word<'a>],
    pub role: Option<R>,
    pub value: &'static str,
    /// The role comes from another language than the text's.
    pub foreign: bool,
    pub gap: Gap,
}

impl<R: Copy> Table<R> {
    /// Where a phrase stands in several sections of one language, the first of `sections` wins.
    pub fn new(sections: &[(&str, R)]) -> Self {
        let mut table = Self { ids: HashMap::new(), edges: HashMap::new(), meanings: vec![Vec::new()] };
        for &(name, role) in sections {
            for language in Language::ALL {
                for (value, line) in data::section(language, name) {
                    for pattern in line.split(',') {
                        for node in table.insert(pattern) {
                            table.meanings[node].push(Meaning { language, role, value });
                        }
                    }
                }
            }
        }
        table
    }

    /// Splits `words` into the longest phrases, from the left. No phrase crosses punctuation.
    pub fn read<'a>(&self, mut words: &'a [Word<'a>], language: Language) -> Vec<Span<'a, R>> {
        let mut spans = Vec::with_capacity(words.len());
        while !words.is_empty() {
            let (length, meanings) = self.longest(words);
            let meaning = meanings.iter().find(|meaning| meaning.language == language).or(meanings.first());
            spans.push(Span {
                words: &words[..length],
                role: meaning.map(|meaning| meaning.role),
                value: meaning.map_or("", |meaning| meaning.value),
                foreign: meaning.is_some_and(|meaning| meaning.language != language),
                gap: words[length - 1].gap,
            });
            words = &words[length..];
        }
        spans
    }

    /// The role and value of one folded word, in any language.
    pub fn word(&self, word: &str) -> Option<(R, &'static str)> {
        self.meanings[self.follow(0, word)?].first().map(|meaning| (meaning.role, meaning.value))
    }

    fn longest(&self, words: &[Word<'_>]) -> (usize, &[Meaning<R>]) {
        let mut best = (1, &[][..]);
        let mut node = 0;
        for (index, word) in words.iter().enumerate() {
            let Some(next) = self.follow(node, &word.text) else { break };
            node = next;
            if !self.meanings[node].is_empty() {
                best = (index + 1, &self.meanings[node]);
            }
            if word.gap != Gap::None {
                break;
            }
        }
        best
    }

    fn follow(&self, node: usize, word: &str) -> Option<usize> {
        self.edges.get(&(node, *self.ids.get(word)?)).copied()
    }

    /// Adds every phrase that `pattern` stands for, and returns the nodes at which they end.
    fn insert(&mut self, pattern: &str) -> Vec<usize> {
        let mut ends = vec![0];
        for slot in pattern.split_whitespace() {
            let mut next = if slot.ends_with('?') { ends.clone() } else { Vec::new() };
            for choice in slot.split('/') {
                let ids: Vec<usize> = words(choice).iter().map(|word| self.id(&word.text)).collect();
                next.extend(ends.iter().map(|&end| ids.iter().fold(end, |node, &id| self.grow(node, id))));
            }
            ends = next;
        }
        ends.retain(|&node| node != 0);
        ends
    }

    fn id(&mut self, word: &str) -> usize {
        let next = self.ids.len();
        *self.ids.entry(word.to_owned()).or_insert(next)
    }

    fn grow(&mut self, node: usize, id: usize) -> usize {
        *self.edges.entry((node, id)).or_insert_with(|| {
            self.meanings.push(Vec::new());
            self.meanings.len() - 1
        })
    }
}

pub(crate) fn sentences<'s, 'a, R>(spans: &'s [Span<'a, R>]) -> impl Iterator<Item = &'s [Span<'a, R>]> {
    spans.split_inclusive(|span| span.gap >= Gap::Stop)
}

pub(crate) fn clauses<'s, 'a, R>(spans: &'s [Span<'a, R>]) -> impl Iterator<Item = &'s [Span<'a, R>]> {
    spans.split_inclusive(|span| span.gap >= Gap::Pause)
}

pub(crate) fn ends_in_question<R>(spans: &[Span<'_, R>]) -> bool {
    spans.last().is_some_and(|span| span.gap == Gap::Question)
}
