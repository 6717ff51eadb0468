//! One value of a tree. Asking it for the wrong type records an error and gives nothing.

use jiff::SignedDuration;
use rust_decimal::Decimal;
use serde_json::Value;

use super::{Fields, Pair, Raw, Shape, scalar};
use crate::{Report, Reported, Span, text::listed};

#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    report: &'a Report<'a>,
    raw: &'a Raw,
    /// The entry of a map whose value it is.
    pair: Option<&'a Pair>,
}

impl<'a> Node<'a> {
    pub(super) fn root(report: &'a Report<'a>, raw: &'a Raw) -> Self {
        Self { report, raw, pair: None }
    }

    pub fn report(self) -> &'a Report<'a> {
        self.report
    }

    pub fn span(self) -> Span {
        self.raw.span.clone()
    }

    /// The key that it stands under; empty for an item of a list.
    pub fn key(self) -> &'a str {
        self.pair.map_or("", |pair| &pair.key)
    }

    pub fn key_span(self) -> Span {
        self.pair.map_or_else(|| self.span(), |pair| pair.key_span.clone())
    }

    /// Where `text` stands within the value.
    pub fn find(self, text: &str) -> Span {
        self.report.find(&self.raw.span, text)
    }

    /// Records an error with the value underlined.
    pub fn error(self, message: impl Into<String>) -> Reported<'a> {
        self.report.error(self.span(), message)
    }

    /// Records an error with the key underlined.
    pub fn key_error(self, message: impl Into<String>) -> Reported<'a> {
        self.report.error(self.key_span(), message)
    }

    pub fn warning(self, message: impl Into<String>) -> Reported<'a> {
        self.report.warning(self.span(), message)
    }

    /// Records that the value should have been `wanted`, such as "a list".
    pub fn expected<T>(self, wanted: &str) -> Option<T> {
        let found = match &self.raw.shape {
            Shape::Broken => return None,
            Shape::List(_) => "a list".to_owned(),
            Shape::Map(_) => "a map".to_owned(),
            Shape::Scalar { .. } if self.is_null() => "empty".to_owned(),
            Shape::Scalar { text, .. } => format!("`{}`", &text[..text.floor_char_boundary(60)]),
        };
        let subject = self.pair.map_or_else(|| "This".to_owned(), |pair| format!("`{}`", pair.key));
        let problem = self.error(format!("{subject} should be {wanted}, but it is {found}."));
        match wanted {
            "text" if !self.is_null() => problem.fix("Put text that holds `: `, or begins with a bracket, in quotes."),
            _ => problem.fix(format!("Write {wanted} here.")),
        }
        None
    }

    pub fn is_null(self) -> bool {
        matches!(&self.raw.shape, Shape::Scalar { text, plain: true } if scalar::is_null(text))
    }

    pub fn is_list(self) -> bool {
        matches!(self.raw.shape, Shape::List(_))
    }

    pub fn is_map(self) -> bool {
        matches!(self.raw.shape, Shape::Map(_))
    }

    /// Whether it is a single value without quotes.
    pub fn is_plain(self) -> bool {
        matches!(self.raw.shape, Shape::Scalar { plain: true, .. })
    }

    /// Any single value but null, as it is written. Records nothing.
    pub fn as_text(self) -> Option<&'a str> {
        match &self.raw.shape {
            Shape::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    /// Records nothing.
    pub fn as_bool(self) -> Option<bool> {
        self.as_text().filter(|_| self.is_plain()).and_then(|text| scalar::resolve(text).as_bool())
    }

    /// Any single value but null, as it is written: `007` and `1.50` keep their zeros.
    pub fn text(self) -> Option<&'a str> {
        self.as_text().or_else(|| self.expected("text"))
    }

    pub fn string(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    /// A list of texts, or one text.
    pub fn strings(self) -> Vec<String> {
        self.one_or_many().into_iter().filter_map(Self::string).collect()
    }

    /// Where only a boolean can be meant, `yes`, `no`, `on` and `off` count too.
    pub fn bool(self) -> Option<bool> {
        match self.as_text().map(str::to_lowercase).as_deref() {
            Some("true" | "yes" | "on") => Some(true),
            Some("false" | "no" | "off") => Some(false),
            _ => self.expected("`true` or `false`"),
        }
    }

    /// A whole number, zero or more.
    pub fn count(self) -> Option<u32> {
        self.as_text().and_then(|text| text.parse().ok()).or_else(|| self.expected("a whole number"))
    }

    /// A whole number, one or more.
    pub fn positive(self) -> Option<u32> {
        self.count().and_then(|count| if count == 0 { self.expected("1 or more") } else { Some(count) })
    }

    pub fn decimal(self) -> Option<Decimal> {
        self.as_text().and_then(|text| Decimal::from_str_exact(text).ok()).or_else(|| self.expected("a number"))
    }

    pub fn duration(self) -> Option<SignedDuration> {
        let duration = self.as_text().and_then(stepwell_rules::duration).filter(|duration| !duration.is_negative());
        duration.or_else(|| self.expected("a length of time, such as `30s`, `10m` or `3d`"))
    }

    /// The meaning of whichever of these words it is.
    pub fn one_of<T: Clone>(self, words: &[(&str, T)]) -> Option<T> {
        let names = || words.iter().map(|(word, _)| *word);
        let Some(text) = self.as_text() else { return self.expected(&listed(names(), "or")) };
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        if found.is_none() {
            let subject = self.pair.map_or_else(|| "This".to_owned(), |pair| format!("`{}`", pair.key));
            let all = format!("Write {}.", listed(names(), "or"));
            self.error(format!("{subject} cannot be `{text}`.")).suggest(text, names(), all);
        }
        found.map(|(_, meaning)| meaning.clone())
    }

    /// The items of a list. Null has none.
    pub fn list(self) -> Vec<Self> {
        if self.is_list() || self.is_null() { self.one_or_many() } else { self.expected("a list").unwrap_or_default() }
    }

    /// The items of a list, or else the value alone. Null has none.
    pub fn one_or_many(self) -> Vec<Self> {
        match &self.raw.shape {
            Shape::List(items) => items.iter().map(|raw| Self::root(self.report, raw)).collect(),
            _ if self.is_null() => Vec::new(),
            _ => vec![self],
        }
    }

    /// The values of a map whose keys are the author's; each knows its [`key`](Self::key). Null has none.
    pub fn entries(self) -> Vec<Self> {
        match &self.raw.shape {
            Shape::Map(pairs) => pairs.iter().map(|pair| self.child(pair)).collect(),
            _ if self.is_null() => Vec::new(),
            _ => self.expected("a map of keys and values").unwrap_or_default(),
        }
    }

    /// A map with these keys. Any other is an error with a suggestion.
    pub fn fields(self, known: &[&str]) -> Fields<'a> {
        self.fields_or(known, |_| None)
    }

    /// [`fields`](Self::fields), where `fix_for` may know a better fix for an unknown key.
    pub fn fields_or(self, known: &[&str], fix_for: impl Fn(Self) -> Option<String>) -> Fields<'a> {
        Fields::new(self, known, fix_for)
    }

    /// The value under `key`, null included, if this is a map. Records nothing.
    pub fn get(self, key: &str) -> Option<Self> {
        let Shape::Map(pairs) = &self.raw.shape else { return None };
        pairs.iter().find(|pair| pair.key == key).map(|pair| self.child(pair))
    }

    fn child(self, pair: &'a Pair) -> Self {
        Self { report: self.report, raw: &pair.value, pair: Some(pair) }
    }

    pub fn to_json(self) -> Value {
        match &self.raw.shape {
            Shape::Scalar { text, plain: true } => scalar::resolve(text),
            Shape::Scalar { text, plain: false } => text.as_str().into(),
            Shape::List(_) => self.list().into_iter().map(Self::to_json).collect(),
            Shape::Map(_) => self.entries().into_iter().map(|entry| (entry.key(), entry.to_json())).collect(),
            Shape::Broken => Value::Null,
        }
    }

    /// The sentence as it was typed, where YAML made a map of it because it holds `: `. Records nothing.
    pub fn sentence_with_colon(self) -> Option<String> {
        let Shape::Map(pairs) = &self.raw.shape else { return None };
        let [pair] = pairs.as_slice() else { return None };
        let (source, value) = (self.report.source(), self.child(pair));
        let is_bare = !source.get(self.raw.span.start..)?.starts_with(['{', '"', '\'']);
        let rest = match value.as_text() {
            _ if value.span() == value.key_span() => "",
            Some(text) if value.is_plain() || text.contains('\n') => text,
            Some(_) => source.get(value.span())?,
            None => return None,
        };
        (is_bare && pair.key.contains(' ')).then(|| format!("{}: {rest}", pair.key).trim_end().to_owned())
    }

    /// Whether a problem with the value itself is reported already.
    pub fn is_broken(self) -> bool {
        matches!(self.raw.shape, Shape::Broken)
    }
}
