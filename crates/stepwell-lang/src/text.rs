//! Small things that several readers do with words.

use regex::Regex;

/// A regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::text::compile_pattern($pattern));
        &*PATTERN
    }};
}
pub(crate) use pattern;

#[expect(clippy::expect_used, reason = "every pattern is a literal, and the tests use each one")]
pub(crate) fn compile_pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// `a`, `b` or `c`, where `last` is "or".
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>, last: &str) -> String {
    joined(names.into_iter().map(|name| format!("`{}`", name.as_ref())), last)
}

/// The same without the backticks.
pub(crate) fn joined<T: AsRef<str>>(names: impl IntoIterator<Item = T>, last: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// The words of `text` in lower case, with `between` between them. An apostrophe does not split a word.
pub(crate) fn slug(text: &str, between: &str) -> String {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(between)
}

pub(crate) fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty()).unwrap_or_default()
}

/// Text without a byte order mark, and with LF at the end of each line.
pub(crate) fn unix(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The front matter between two `---` lines at the top of a file, and where the rest begins.
pub(crate) fn front_matter(source: &str) -> Option<(crate::Span, usize)> {
    let lines = crate::diagnostic::Lines::new(source);
    let mut lines = lines.spans().skip_while(|line| source[line.clone()].trim().is_empty());
    let is_fence = |line: &crate::Span| source[line.clone()].trim_end() == "---";
    let opening = lines.next().filter(is_fence)?;
    let closing = lines.find(is_fence)?;
    Some((opening.end..closing.start, closing.end))
}
