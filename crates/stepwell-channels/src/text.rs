//! Replies as plain text, and short names for long things.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use stepwell_engine::Reply;
use stepwell_rules::display;

/// The reply's words. A component becomes a line for each of its values.
pub(crate) fn without_buttons(reply: &Reply) -> String {
    let values = reply.component.iter().flat_map(|shown| &shown.args).filter(|(_, value)| !value.is_null());
    let values = values.map(|(name, value)| format!("{}: {}", name.replace('_', " "), display(value)));
    let lines: Vec<String> = [reply.text.clone()].into_iter().chain(values).filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

/// For a channel that has neither buttons nor components.
pub(crate) fn in_words(reply: &Reply) -> String {
    match reply.choices.as_slice() {
        [] => without_buttons(reply),
        choices => format!("{} ({})", without_buttons(reply), choices.join(", ")),
    }
}

/// 32 hex digits.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let add = |hash: Sha256, part: &str| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| add(hash, part.as_ref()));
    HEXLOWER.encode(&hash.finalize()[..16])
}
