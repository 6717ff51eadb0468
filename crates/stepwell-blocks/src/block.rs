//! What an editor works on.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Fields = Map<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    /// Ties it to the text that it was read from. A new block takes any number that no other has.
    pub id: u64,
    pub kind: String,
    pub fields: Fields,
    /// The blocks inside it, by the key that they stand under.
    pub lists: IndexMap<String, Vec<Block>>,
    /// The comments that move with it. They are shown, and never written from here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
    /// Its bytes in the text that it was read from.
    #[serde(skip)]
    pub span: Range<usize>,
}

impl Block {
    pub fn new(kind: &str, fields: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self { kind: kind.to_owned(), fields, ..Self::default() }
    }

    pub fn text(&self, field: &str) -> &str {
        self.fields.get(field).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> &[Self] {
        self.lists.get(key).map_or(&[], Vec::as_slice)
    }

    /// Whether the two say the same, wherever they came from.
    pub fn says(&self, other: &Self) -> bool {
        let same_list = |(key, ours): (&String, &Vec<Self>)| {
            let theirs = other.lists.get(key).filter(|theirs| theirs.len() == ours.len());
            theirs.is_some_and(|theirs| ours.iter().zip(theirs).all(|(ours, theirs)| ours.says(theirs)))
        };
        self.kind == other.kind
            && same_fields(&self.fields, &other.fields)
            && self.lists.len() == other.lists.len()
            && self.lists.iter().all(same_list)
    }

    /// The span of each block, by its id, in the text that `read` came from.
    pub fn places(&self, read: &Self) -> Vec<(u64, Range<usize>)> {
        let pairs = self.lists.iter().flat_map(|(key, list)| list.iter().zip(read.list(key)));
        let inner = pairs.flat_map(|(block, read)| block.places(read));
        [(self.id, read.span.clone())].into_iter().chain(inner).collect()
    }
}

/// A browser sends `1.0` back as `1`, and rounds very large numbers. Neither is an edit.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => same_fields(a, b),
        _ => a == b,
    }
}

pub(crate) fn same_fields(a: &Fields, b: &Fields) -> bool {
    a.len() == b.len() && a.iter().all(|(key, value)| b.get(key).is_some_and(|other| same(value, other)))
}
