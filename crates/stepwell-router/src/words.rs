//! Compares texts by the words and word pairs they share, which catches the product names and jargon that the
//! sentence model blurs.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

/// The terms of a router's texts.
pub(crate) struct Vocabulary {
    terms: HashMap<String, Term>,
    texts: usize,
}

struct Term {
    index: usize,
    texts: usize,
}

/// A text's known terms in order of index, each with a weight that is higher for a rarer term.
pub(crate) struct Words(Vec<(usize, f32)>);

impl Vocabulary {
    pub fn new<'a>(texts: impl Iterator<Item = &'a String>) -> Self {
        let mut vocabulary = Self { terms: HashMap::new(), texts: 0 };
        for text in texts {
            vocabulary.texts += 1;
            for term in terms(text) {
                let index = vocabulary.terms.len();
                vocabulary.terms.entry(term).or_insert(Term { index, texts: 0 }).texts += 1;
            }
        }
        vocabulary
    }

    pub fn words(&self, text: &str) -> Words {
        let mut known = Vec::new();
        let mut squares = 0.0;
        for term in terms(text) {
            let term = self.terms.get(&term);
            let weight = 1.0 + ((1 + self.texts) as f32 / (1 + term.map_or(0, |term| term.texts)) as f32).ln();
            squares += weight * weight;
            known.extend(term.map(|term| (term.index, weight)));
        }
        known.sort_by_key(|&(index, _)| index);
        Words(known.into_iter().map(|(index, weight)| (index, weight / squares.sqrt())).collect())
    }
}

impl Words {
    /// From 0, with nothing in common, to 1.
    pub fn overlap(&self, other: &Self) -> f32 {
        let (mut i, mut j, mut sum) = (0, 0, 0.0);
        while let (Some(ours), Some(theirs)) = (self.0.get(i), other.0.get(j)) {
            match ours.0.cmp(&theirs.0) {
                Ordering::Less => i += 1,
                Ordering::Greater => j += 1,
                Ordering::Equal => (i, j, sum) = (i + 1, j + 1, sum + ours.1 * theirs.1),
            }
        }
        sum
    }
}

fn terms(text: &str) -> BTreeSet<String> {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(1).chain(words.windows(2)).map(|term| term.join(" ")).collect()
}
