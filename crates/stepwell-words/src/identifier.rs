//! Identifiers, compared without case or punctuation.

use crate::words::{fold_char, is_invisible};

/// The normal form of an identifier: its letters and digits, in lower case and without accents.
pub fn identifier_key(identifier: &str) -> String {
    let mut key = String::with_capacity(identifier.len());
    identifier.chars().for_each(|c| fold_char(c, |part| key.push(part)));
    key
}

/// Whether both have the same normal form. One with no letters or digits equals nothing.
pub fn same_identifier(a: &str, b: &str) -> bool {
    let key = identifier_key(a);
    !key.is_empty() && key == identifier_key(b)
}

/// Whether `identifier` stands in `text`, ignoring case and punctuation. It must begin and end where a run of letters
/// or of digits does, so "100" does not occur in "1001".
pub fn occurs(identifier: &str, text: &str) -> bool {
    Haystack::new(text).has(&identifier_key(identifier))
}

/// A text in normal form, to be searched for several identifiers.
pub(crate) struct Haystack {
    key: String,
    /// For each byte of `key` and for its end, whether a run of letters or digits begins or ends there.
    edges: Vec<bool>,
}

impl Haystack {
    pub fn new(text: &str) -> Self {
        let mut key = String::with_capacity(text.len());
        let mut edges = Vec::with_capacity(text.len() + 1);
        let mut run = None;
        for c in text.chars() {
            let before = key.len();
            fold_char(c, |part| {
                // Scripts without spaces put a Latin identifier right next to their own letters.
                let kind = Some((part.is_numeric(), part.is_ascii()));
                edges.push(kind != run);
                run = kind;
                key.push(part);
                edges.resize(key.len(), false);
            });
            if key.len() == before && !is_invisible(c) {
                run = None;
            }
        }
        edges.push(true);
        Self { key, edges }
    }

    pub fn has(&self, key: &str) -> bool {
        let ends_on_edges = |start: usize| self.edges[start] && self.edges[start + key.len()];
        let starts = 0..(self.key.len() + 1).saturating_sub(key.len());
        !key.is_empty()
            && self.key.contains(key)
            && starts.filter(|&start| ends_on_edges(start)).any(|start| self.key[start..].starts_with(key))
    }
}
