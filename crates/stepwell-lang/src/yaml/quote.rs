//! Any text as a YAML scalar that reads back as the same text.

use serde_json::Value;

/// `text` in double quotes, on one line.
pub fn quoted(text: &str) -> String {
    // JSON leaves these as they are, and YAML takes them for line ends or refuses them.
    let is_special =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let escaped = |c: char| if is_special(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Value::from(text).to_string().chars().map(escaped).collect()
}
