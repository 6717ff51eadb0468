//! Keys that are written out in a connection. Others than admins see a mark in their place, and may save it unmoved.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use stepwell_lang::{
    Report, Span,
    yaml::{self, Node},
};

use super::paths::Kind;
use crate::problem::{Problem, Result};

/// It is valid wherever a key can stand, so a text with it checks as the real one does.
pub(super) const MARK: &str = "${SHOWN_ONLY_TO_ADMINS}";
const HARMLESS_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];
const SECRET_WORDS: [&str; 7] = ["key", "token", "secret", "pass", "sig", "auth", "credential"];

/// A single value, and the keys that lead to it.
struct Leaf {
    keys: Vec<String>,
    span: Span,
    value: String,
}

/// `text` as someone who is not an admin may see it.
pub(super) fn hide(path: &str, text: &str) -> Result<String> {
    let leaves = leaves(path, text).ok_or_else(|| {
        forbidden(format!(
            "This version of {path} is not valid YAML, so keys in it cannot be hidden. Ask an admin to correct it."
        ))
    })?;
    let secrets = leaves.into_iter().filter(Leaf::is_secret);
    Ok(spliced(text, secrets.map(|leaf| (leaf.span, format!("\"{MARK}\"")))))
}

/// Whether it can be told which connections `text` has.
pub(super) fn is_readable(path: &str, text: &str) -> bool {
    leaves(path, text).is_some()
}

/// `text` with each mark replaced by the key that stands at the same place in `earlier`.
pub(super) fn reveal(path: &str, text: &str, earlier: &str) -> Result<String> {
    let all = text.contains(MARK).then(|| leaves(path, text)).flatten().unwrap_or_default();
    let marked: Vec<Leaf> = all.into_iter().filter(|leaf| leaf.value.contains(MARK)).collect();
    if marked.is_empty() {
        return Ok(text.to_owned());
    }
    let moved =
        || forbidden(format!("`{MARK}` stands for a key, and only where it was. Put it back, or ask an admin."));
    let mut secrets = by_keys(leaves(path, earlier).unwrap_or_default());
    secrets.retain(|_, leaf| leaf.is_secret());
    let pairs = marked.iter().map(|mark| Some((mark, secrets.get(&mark.keys)?)));
    let pairs: Vec<_> = pairs.collect::<Option<_>>().ok_or_else(moved)?;
    let written = |secret: &Leaf| match earlier.get(secret.span.clone()) {
        Some(raw) if !raw.starts_with('*') && raw.contains(&secret.value) && !raw.contains('\n') => raw.to_owned(),
        _ => serde_json::json!(secret.value).to_string(),
    };
    let revealed = spliced(text, pairs.iter().map(|(mark, secret)| (mark.span.clone(), written(secret))));
    // An alias could have carried one key to another's place.
    let after = by_keys(leaves(path, &revealed).unwrap_or_default());
    let is_kept = |secret: &Leaf| after.get(&secret.keys).is_some_and(|leaf| leaf.value == secret.value);
    if pairs.iter().all(|(_, secret)| is_kept(secret)) { Ok(revealed) } else { Err(moved()) }
}

fn forbidden(detail: String) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, detail)
}

fn by_keys(leaves: Vec<Leaf>) -> BTreeMap<Vec<String>, Leaf> {
    leaves.into_iter().map(|leaf| (leaf.keys.clone(), leaf)).collect()
}

/// An alias is left alone: it follows its anchor.
fn spliced(text: &str, changes: impl Iterator<Item = (Span, String)>) -> String {
    let in_order: BTreeMap<usize, _> = changes.map(|(span, new)| (span.start, (span.end, new))).collect();
    let (mut result, mut done) = (String::new(), 0);
    for (start, (end, new)) in in_order {
        if let (Some(before), Some(old)) = (text.get(done..start), text.get(start..end))
            && !old.starts_with('*')
        {
            result.extend([before, &new]);
            done = end;
        }
    }
    result + &text[done..]
}

/// Nothing if the file may hold connections and is not YAML, or if a key that is written twice could conceal one.
fn leaves(path: &str, text: &str) -> Option<Vec<Leaf>> {
    let part = match Kind::of(path) {
        Some(Kind::Settings | Kind::Tools) => 0..text.len(),
        Some(Kind::Agent) => front_matter(text),
        _ => return Some(Vec::new()),
    };
    let (report, mut leaves) = (Report::new(path, &text[part.clone()]), Vec::new());
    match yaml::parse(&report).filter(|_| !report.has_errors()) {
        Some(tree) => gather(tree.root(), &mut Vec::new(), part.start, &mut leaves),
        None if Kind::of(path) == Some(Kind::Agent) && !may_name_a_model(report.source()) => {}
        None => return None,
    }
    Some(leaves)
}

fn may_name_a_model(matter: &str) -> bool {
    ["provider", "model:", "base_url", "api_key", "fallback", "\\x", "\\u", "\\U"]
        .iter()
        .any(|word| matter.contains(word))
}

/// To the end of the file if it is never closed, and empty if there is none.
fn front_matter(text: &str) -> Span {
    let mut end = 0;
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim_start_matches('\u{feff}').trim_end())
    });
    let mut lines = lines.filter(|(_, line)| !line.is_empty());
    let Some((opening, _)) = lines.next().filter(|(_, line)| line.trim_start().starts_with("---")) else { return 0..0 };
    opening.end..lines.find(|(_, line)| *line == "---").map_or(text.len(), |(closing, _)| closing.start)
}

fn gather(node: Node, keys: &mut Vec<String>, offset: usize, leaves: &mut Vec<Leaf>) {
    let leaf = |keys: &[String], span: Span, value: &str| Leaf {
        keys: keys.to_vec(),
        span: offset + span.start..offset + span.end,
        value: value.to_owned(),
    };
    if node.key().contains(MARK) {
        leaves.push(leaf(&[], node.key_span(), node.key()));
    }
    if let Some(value) = node.as_text() {
        return leaves.push(leaf(keys, node.span(), value));
    }
    let children = if node.is_list() { node.list() } else { node.entries() };
    for (index, child) in children.into_iter().enumerate() {
        keys.push(if node.is_list() { index.to_string() } else { child.key().to_owned() });
        gather(child, keys, offset, leaves);
        keys.pop();
    }
}

impl Leaf {
    /// It goes by the keys' names and not their depth, so that a slip in a draft's indentation shows nothing.
    fn is_secret(&self) -> bool {
        let keys: Vec<String> = self.keys.iter().map(|key| key.to_lowercase()).collect();
        let Some((key, above)) = keys.split_last() else { return false };
        let is_under = |names: &[&str]| above.iter().skip(1).any(|key| names.contains(&key.as_str()));
        if is_under(&["parameters", "with"]) || above.first().is_some_and(|key| key == "variables") {
            return false;
        }
        if key.replace(['_', '-'], "") == "apikey" || key == "authorization" || is_under(&["headers", "header"]) {
            return !HARMLESS_HEADERS.contains(&key.as_str()) && is_written_out(&self.value);
        }
        let is_named_by_author = above.first().is_some_and(|key| key == "audiences") || is_under(&["gates"]);
        if is_under(&["env", "args"]) || (matches!(key.as_str(), "secret" | "token") && !is_named_by_author) {
            return is_written_out(&self.value);
        }
        key.ends_with("url") && address_has_key(&self.value)
    }
}

/// Whether anything is left beside `${NAME}`s and the name of a scheme.
fn is_written_out(value: &str) -> bool {
    let mut parts = value.split("${");
    let first = parts.next().unwrap_or_default();
    let literal = parts.map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).chain([first]);
    let mut words = literal.flat_map(|part| part.split(|c: char| c.is_whitespace() || c == ':'));
    words.any(|word| !matches!(&*word.to_lowercase(), "" | "bearer" | "basic" | "token"))
}

pub(super) fn address_has_key(url: &str) -> bool {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let host = address.split_once("://").map_or(address, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let is_key = |(name, value): (&str, &str)| {
        SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word))
            && !value.starts_with('{')
            && is_written_out(value)
    };
    host.rsplit_once('@').is_some_and(|(user, _)| is_written_out(user))
        || query.split('&').filter_map(|pair| pair.split_once('=')).any(is_key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_mcp_server_is_given_is_hidden() {
        let text = "t: {mcp: {command: desk, args: [--key, k-1], env: {A: k-2, B: '${B}'}}}";
        let hidden = hide("tools.yaml", text).ok().unwrap_or_default();
        assert!(!hidden.contains("k-") && hidden.contains("'${B}'"), "{hidden}");
        assert_eq!(reveal("tools.yaml", &hidden, text).ok().as_deref(), Some(text));
    }
}
