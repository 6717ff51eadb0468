//! A map whose keys are known beforehand.

use super::Node;
use crate::{closest, text::listed};

const MOST_LISTED: usize = 18;

#[derive(Debug, Clone)]
pub struct Fields<'a> {
    map: Node<'a>,
    entries: Vec<Node<'a>>,
    /// Keys that are there but misspelt, and so are not reported as missing too.
    misspelt: Vec<String>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(map: Node<'a>, known: &[&str], fix_for: impl Fn(Node<'a>) -> Option<String>) -> Self {
        let (entries, unknown): (Vec<_>, Vec<_>) =
            map.entries().into_iter().partition(|entry| known.contains(&entry.key()));
        let misspelt = unknown.into_iter().filter_map(|entry| report_unknown(entry, known, fix_for(entry))).collect();
        Self { map, entries, misspelt }
    }

    /// The map itself.
    pub fn node(&self) -> Node<'a> {
        self.map
    }

    /// The value under `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.entry(key).filter(|entry| !entry.is_null())
    }

    /// The value under `key`, null included.
    pub fn entry(&self, key: &str) -> Option<Node<'a>> {
        self.entries.iter().copied().find(|entry| entry.key() == key)
    }

    /// The value under `key`, null included. Its absence is an error.
    pub fn required(&self, key: &str) -> Option<Node<'a>> {
        self.exactly_one(&[key])
    }

    /// The value under whichever of `keys` is there. None of them, or several, is an error.
    pub fn exactly_one(&self, keys: &[&str]) -> Option<Node<'a>> {
        let mut found = self.entries.iter().copied().filter(|entry| keys.contains(&entry.key()));
        let Some(first) = found.next() else {
            let readable = self.map.is_map() || self.map.is_null();
            if readable && !self.misspelt.iter().any(|key| keys.contains(&key.as_str())) {
                let keys = listed(keys, "or");
                self.map.key_error(format!("{keys} is missing here.")).fix(format!("Add {keys}."));
            }
            return None;
        };
        for extra in found {
            extra
                .key_error(format!("`{}` and `{}` cannot stand together.", first.key(), extra.key()))
                .fix("Keep one of the two here.");
        }
        Some(first)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }

    /// False if it is absent.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).and_then(Node::bool).unwrap_or(false)
    }

    /// The known entries, in the order of the file.
    pub fn iter(&self) -> impl Iterator<Item = Node<'a>> {
        self.entries.iter().copied()
    }

    /// These fields and, if `inner` is a map, its own: for settings that may stand inside a value or beside it.
    #[must_use]
    pub fn with_inner(&self, inner: Node<'a>, known: &[&str]) -> Self {
        if !inner.is_map() {
            return self.clone();
        }
        let mut both = inner.fields(known);
        for entry in self.iter() {
            if both.entry(entry.key()).is_some() {
                entry.key_error(format!("`{}` is written twice here.", entry.key())).fix("Keep one of the two.");
            } else {
                both.entries.push(entry);
            }
        }
        both
    }
}

/// Gives the key that was probably meant.
fn report_unknown(entry: Node, known: &[&str], fix: Option<String>) -> Option<String> {
    let key = entry.key();
    let meant = closest(key, known.iter().copied());
    let problem = entry.key_error(format!("`{key}` is not a key that can stand here."));
    problem.fix(fix.unwrap_or_else(|| match meant {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None if entry.is_null() && key.contains(':') => "Put a space after the colon.".into(),
        None if entry.is_null() && key.contains([' ', ')', '.']) => {
            "Between `{` and `}` a comma ends a value. Put the whole value in quotes.".into()
        }
        None if known.len() > MOST_LISTED => {
            format!("The usual keys here are {}.", listed(&known[..MOST_LISTED], "and"))
        }
        None => format!("The keys here are {}.", listed(known, "and")),
    }));
    meant.map(str::to_owned)
}
