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
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    match names.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => names.concat(),
    }
}
