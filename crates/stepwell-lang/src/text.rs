//! Small things that several readers do with words.

pub use regex::Regex;

/// A regular expression that is compiled once, on first use.
#[macro_export]
#[doc(hidden)]
macro_rules! static_pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::text::Regex> =
            std::sync::LazyLock::new(|| $crate::text::compile_pattern($pattern));
        &*PATTERN
    }};
}
pub use static_pattern as pattern;

#[expect(clippy::expect_used, reason = "every pattern is a literal, and the tests use each one")]
#[doc(hidden)]
pub fn compile_pattern(pattern: impl AsRef<str>) -> Regex {
    Regex::new(pattern.as_ref()).expect("a valid pattern")
}

/// `a`, `b` or `c`, where `last` is "or".
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>, last: &str) -> String {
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
pub fn slug(text: &str, between: &str) -> String {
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
pub fn front_matter(source: &str) -> Option<(crate::Span, usize)> {
    let lines = crate::diagnostic::Lines::new(source);
    let mut lines = lines.spans().skip_while(|line| source[line.clone()].trim().is_empty());
    let is_fence = |line: &crate::Span| source[line.clone()].trim_end() == "---";
    let opening = lines.next().filter(is_fence)?;
    let closing = lines.find(is_fence)?;
    Some((opening.end..closing.start, closing.end))
}

const DOLLARS: &[&str] = &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD", "ARS", "CLP", "COP"];

/// Whether a sign, name or code stands for `currency`. `None` if it is no currency at all.
pub fn is_currency(unit: &str, currency: &str) -> Option<bool> {
    let upper = unit.to_uppercase();
    let codes: &[&str] = match upper.as_str() {
        "$" | "DOLLAR" | "DOLLARS" => DOLLARS,
        "€" | "EURO" | "EUROS" => &["EUR"],
        "£" | "POUND" | "POUNDS" => &["GBP"],
        "¥" | "YEN" => &["JPY", "CNY"],
        "₹" | "RUPEES" => &["INR"],
        "R$" => &["BRL"],
        _ if let Some(country) = upper.strip_suffix('$') => return Some(currency.starts_with(country)),
        _ if upper == currency => return Some(true),
        _ => return (unit.len() == 3 && unit == upper).then_some(false),
    };
    Some(codes.contains(&currency))
}
