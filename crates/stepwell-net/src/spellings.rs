//! The ways in which a service may write back a text that it was sent.

use regex::Regex;

const ENTITIES: [(char, &str); 5] = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos")];

/// Finds `text` as it is, and escaped for a URL, JSON or HTML. `None` where it has just one spelling.
pub(crate) fn any_spelling(text: &str) -> Option<Regex> {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    Regex::new(&text.chars().map(spellings).collect::<String>()).ok()
}

fn spellings(letter: char) -> String {
    if letter.is_ascii_alphanumeric() {
        return letter.into();
    }
    let (plain, code) = (letter.to_string(), u32::from(letter));
    let mut escaped = vec![
        plain.bytes().map(|byte| format!("%(?:25)*{byte:02x}")).collect(),
        plain.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect(),
        format!("&#x0*{code:x};|&#0*{code};"),
    ];
    escaped.extend(ENTITIES.iter().filter(|(named, _)| *named == letter).map(|(_, name)| format!("&{name};")));
    let plain = match letter {
        // A query reads each as the other.
        ' ' | '+' => "[ +]".to_owned(),
        '\n' => r"[\nn]".to_owned(),
        _ => regex::escape(&plain),
    };
    format!(r"(?:(?i-u:{})|\\*{plain})", escaped.join("|"))
}
