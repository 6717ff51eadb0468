//! `${NAME}` in connection settings: read from the environment, and kept out of everything recorded.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::{PoisonError, RwLock},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use percent_encoding::percent_decode_str;
use regex::{NoExpand, Regex};
use serde_json::Value;
use url::Url;

use crate::spellings::any_spelling;

/// A shorter value (a port, `true`) occurs in ordinary text too often to be removed from it.
const SHORTEST_SECRET: usize = 6;
/// A part of an address this long is taken for a token, as in a webhook's URL.
const SHORTEST_URL_TOKEN: usize = 16;

/// Longest first, so that a secret which contains another is removed whole.
static KNOWN: RwLock<Vec<Known>> = RwLock::new(Vec::new());
/// The values whose forms are all among the known.
static REMEMBERED: RwLock<BTreeSet<String>> = RwLock::new(BTreeSet::new());
static PROVIDED: RwLock<BTreeMap<String, String>> = RwLock::new(BTreeMap::new());

struct Known {
    text: String,
    spellings: Option<Regex>,
    placeholder: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Where a service is. Its own results link there, and those links must survive.
    Address,
    Credential,
}

/// Why `${NAME}` could not be filled in.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SecretError {
    #[error("The environment variable {0} is not set, or is empty. Set it and start Stepwell again.")]
    Missing(String),
    #[error("A `${{` is not followed by a name and a closing brace. Write it like ${{SHOP_URL}}.")]
    Malformed,
}

/// Fills each `${NAME}` from the environment, and remembers the values for [`redact`].
pub fn expand(template: &str) -> Result<String, SecretError> {
    expand_with(template, |name| provided(name).or_else(|| std::env::var(name).ok()))
}

/// Gives `${name}` a value for the rest of this process, ahead of the environment.
pub fn provide(name: &str, value: &str) {
    PROVIDED.write().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), value.to_owned());
}

fn provided(name: &str) -> Option<String> {
    PROVIDED.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
}

/// [`expand`] with another source of values. What is filled in is never expanded again.
pub fn expand_with(template: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<String, SecretError> {
    let mut expanded = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once("${") {
        let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or(SecretError::Malformed)?;
        let value = lookup(name).unwrap_or_default();
        // A value read from a file usually ends in a line break.
        let value = value.trim();
        if value.is_empty() {
            return Err(SecretError::Missing(name.to_owned()));
        }
        expanded.push_str(before);
        if is_in_host(&expanded, after) {
            keep(name, value, Kind::Address);
        } else {
            remember(name, value);
        }
        // People end a base URL with a slash as often as not.
        let doubles_slash = after.starts_with('/') && value.contains("://");
        expanded.push_str(if doubles_slash { value.trim_end_matches('/') } else { value });
        rest = after;
    }
    expanded.push_str(rest);
    if let Some(url) = (expanded.contains('@') && expanded != template).then(|| Url::parse(&expanded).ok()).flatten() {
        keep_login("LOGIN", &url);
    }
    Ok(expanded)
}

/// Has [`redact`] replace `value` with `${name}`, for a secret that did not come through [`expand`].
pub fn remember(name: &str, value: &str) {
    if REMEMBERED.read().unwrap_or_else(PoisonError::into_inner).contains(value) {
        return;
    }
    if let Some(url) = Url::parse(value).ok().filter(Url::has_host) {
        keep(name, value.trim_end_matches('/'), Kind::Address);
        url_credentials(&url).for_each(|part| keep_credential(name, part));
        keep_login(name, &url);
    } else {
        keep_credential(name, value);
        let without_scheme = ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| value.strip_prefix(scheme));
        without_scheme.inspect(|token| keep_credential(name, token));
    }
    REMEMBERED.write().unwrap_or_else(PoisonError::into_inner).insert(value.to_owned());
}

/// As it is sent, and as a service has it once it is decoded.
fn keep_credential(name: &str, sent: &str) {
    keep(name, sent, Kind::Credential);
    keep(name, &decoded(sent), Kind::Credential);
    let login = STANDARD.decode(sent).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    if let Some((user, password)) = login.as_deref().and_then(|login| login.split_once(':')) {
        keep(name, if password.len() < SHORTEST_SECRET { user } else { password }, Kind::Credential);
    }
}

/// A login within an address is sent as a header, in Base64.
fn keep_login(name: &str, url: &Url) {
    if url.password().is_some() || !url.username().is_empty() {
        let login = format!("{}:{}", decoded(url.username()), decoded(url.password().unwrap_or_default()));
        keep(name, &STANDARD.encode(login), Kind::Credential);
    }
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// Replaces every remembered value in an error or log line with its `${NAME}`.
pub fn redact(text: &str) -> String {
    let mut text = text.to_owned();
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().for_each(|secret| secret.remove_from(&mut text));
    text
}

/// Replaces remembered credentials in a service's result. Addresses stay, so that its links still work.
pub fn redact_result(result: &mut Value) {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    for secret in known.iter().filter(|secret| secret.kind == Kind::Credential) {
        secret.remove_from_json(result);
    }
}

impl Known {
    fn is_in(&self, text: &str) -> bool {
        self.spellings.as_ref().map_or_else(|| text.contains(&self.text), |spellings| spellings.is_match(text))
    }

    fn remove_from(&self, text: &mut String) {
        if self.is_in(text) {
            *text = match &self.spellings {
                Some(spellings) => spellings.replace_all(text, NoExpand(&self.placeholder)).into_owned(),
                None => text.replace(&self.text, &self.placeholder),
            };
        }
    }

    fn remove_from_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.remove_from(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.remove_from_json(item)),
            Value::Object(fields) => {
                if fields.keys().any(|key| self.is_in(key)) {
                    let renamed = |(mut key, field): (String, Value)| {
                        self.remove_from(&mut key);
                        (key, field)
                    };
                    *fields = std::mem::take(fields).into_iter().map(renamed).collect();
                }
                fields.values_mut().for_each(|field| self.remove_from_json(field));
            }
            Value::Number(number)
                if self.text.starts_with(|first| matches!(first, '1'..='9')) && number.to_string() == self.text =>
            {
                *value = self.placeholder.as_str().into();
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

fn keep(name: &str, text: &str, kind: Kind) {
    let is_kept = |known: &[Known]| known.iter().any(|secret| secret.text == text && secret.kind == kind);
    if text.len() < SHORTEST_SECRET || is_kept(&KNOWN.read().unwrap_or_else(PoisonError::into_inner)) {
        return;
    }
    let spellings = if kind == Kind::Credential { any_spelling(text) } else { None };
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    let place = known.partition_point(|secret| secret.text.len() >= text.len());
    known.insert(place, Known { text: text.to_owned(), spellings, placeholder: format!("${{{name}}}"), kind });
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether the gap between `before` and `after` lies in a URL's host, as in `https://${SHOP}.example.com`.
fn is_in_host(before: &str, after: &str) -> bool {
    const HOST_ENDS: [char; 3] = ['/', '?', '#'];
    let host_is_open = before.split_once("://").is_some_and(|(_, host)| !host.contains(HOST_ENDS));
    let is_login = after.split(HOST_ENDS).next().is_some_and(|rest| rest.contains('@'));
    host_is_open && !is_login
}

fn url_credentials(url: &Url) -> impl Iterator<Item = &str> {
    let query_values = url.query().unwrap_or_default().split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
    let tokens = url.path().split('/').filter(|part| part.len() >= SHORTEST_URL_TOKEN);
    tokens.chain(query_values).chain([url.password().unwrap_or(url.username())])
}
