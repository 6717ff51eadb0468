//! What a file should hold, with each part tied to the text that it came from.

use std::{collections::HashMap, ptr};

use serde_json::Value;

use super::syntax::{Member, Shape, Syntax};
use crate::{Fields, block::same};

#[derive(Clone)]
pub(crate) enum Draft<'a> {
    Kept(&'a Syntax),
    Scalar(Value),
    /// YAML as it was typed.
    Raw(String),
    List(Vec<Part<'a>>),
    Map(Vec<Part<'a>>),
    /// A list that reads best with a line for each item.
    Steps(Vec<Part<'a>>),
}

#[derive(Clone)]
pub(crate) struct Part<'a> {
    pub key: Option<&'a str>,
    pub old: Option<&'a Member>,
    pub draft: Draft<'a>,
}

impl<'a> Draft<'a> {
    pub fn of(value: &'a Value, old: Option<&'a Syntax>) -> Self {
        match (value, old) {
            (_, Some(old)) if same(value, &old.value()) => Self::Kept(old),
            (Value::Object(fields), _) => Self::Map(entries(fields, old)),
            (Value::Array(values), _) => Self::List(items(values, old)),
            _ => Self::Scalar(value.clone()),
        }
    }

    pub fn parts(&self) -> &[Part<'a>] {
        match self {
            Self::List(parts) | Self::Map(parts) | Self::Steps(parts) => parts,
            _ => &[],
        }
    }

    pub fn is_kind_of(&self, old: &Syntax) -> bool {
        matches!((self, &old.shape), (Self::Map(_), Shape::Map(_)) | (Self::List(_) | Self::Steps(_), Shape::List(_)))
    }

    /// Whether it has the members of `old`, in their order.
    pub fn lines_up_with(&self, old: &Syntax) -> bool {
        let is_it = |(part, member): (&Part, &Member)| {
            part.old.is_some_and(|old| ptr::eq(old, member)) && part.key == member.key.as_deref()
        };
        self.is_kind_of(old)
            && self.parts().len() == old.members().len()
            && self.parts().iter().zip(old.members()).all(is_it)
    }

    /// Itself, or `old` if that is all it is.
    pub fn or_kept(self, old: Option<&'a Syntax>) -> Self {
        let is_kept = |part: &Part| matches!(part.draft, Draft::Kept(kept) if part.old.is_some_and(|old| ptr::eq(kept, &old.value)));
        match old {
            Some(old) if self.lines_up_with(old) && self.parts().iter().all(is_kept) => Self::Kept(old),
            _ => self,
        }
    }

    /// One level of a kept value, for writing it in another style.
    pub fn opened(old: &'a Syntax) -> Self {
        let kept = |member: &'a Member| Part {
            key: member.key.as_deref(),
            old: Some(member),
            draft: Self::Kept(&member.value),
        };
        match &old.shape {
            Shape::Scalar(value) => Self::Scalar(value.clone()),
            Shape::Opaque(value) => Self::of(value, None),
            Shape::List(members) => Self::List(members.iter().map(kept).collect()),
            Shape::Map(members) => Self::Map(members.iter().map(kept).collect()),
        }
    }
}

/// In their old order. A new key follows the one that it follows in `fields`.
pub(crate) fn entries<'a>(fields: &'a Fields, old: Option<&'a Syntax>) -> Vec<Part<'a>> {
    let members = old.map_or(&[][..], Syntax::members).iter();
    let by_key: HashMap<&str, &Member> = members.filter_map(|member| Some((member.key.as_deref()?, member))).collect();
    let mut place = 0;
    let placed = |(key, value): (&'a String, &'a Value)| {
        let old = by_key.get(key.as_str()).copied();
        place = old.map_or(place, |old| old.head.start);
        (place, Part { key: Some(key), old, draft: Draft::of(value, old.map(|old| &old.value)) })
    };
    let mut parts: Vec<_> = fields.iter().map(placed).collect();
    parts.sort_by_key(|(place, _)| *place);
    parts.into_iter().map(|(_, part)| part).collect()
}

/// Items that are still there keep their text. If none came or went, an edited one keeps its place.
fn items<'a>(values: &'a [Value], old: Option<&'a Syntax>) -> Vec<Part<'a>> {
    let members = old.filter(|old| matches!(old.shape, Shape::List(_))).map_or(&[][..], Syntax::members);
    let mut unused: HashMap<String, &Member> = members.iter().map(|it| (it.value.value().to_string(), it)).collect();
    let part = |(index, value): (usize, &'a Value)| {
        let old = if members.len() == values.len() { members.get(index) } else { unused.remove(&value.to_string()) };
        Part { key: None, old, draft: Draft::of(value, old.map(|old| &old.value)) }
    };
    values.iter().enumerate().map(part).collect()
}
