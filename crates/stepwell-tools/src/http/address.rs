//! Turning a tool's `url` and a call's arguments into the address that is called.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use serde_json::{Map, Value};
use stepwell_lang::rules::one_or_many;

use super::Expand;

/// Escaping `$` and braces too is what keeps `${NAME}` in an argument from being expanded.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

enum Piece<'a> {
    Text(&'a str),
    Argument(&'a str),
}

/// The address, and the arguments that have no place in it.
pub(super) fn build(
    template: &str,
    args: &Map<String, Value>,
    expand: Expand<'_>,
) -> Result<(Url, Map<String, Value>), String> {
    let template = template.trim();
    let (path, query) = template.split_once('?').unwrap_or((template, ""));
    let mut address = fill_path(path, args, expand)?;
    let pairs: Vec<String> = query.split('&').filter_map(|pair| fill_pair(pair, args)).collect();
    if !pairs.is_empty() {
        address = format!("{address}?{}", pairs.join("&"));
    }
    let url = web_address(&expand(&address).map_err(|error| error.to_string())?)?;
    let placed = pieces(template);
    let is_placed = |name: &str| placed.iter().any(|piece| matches!(piece, Piece::Argument(used) if *used == name));
    let rest = args.iter().filter(|(name, _)| !is_placed(name)).map(|(name, value)| (name.clone(), value.clone()));
    Ok((url, rest.collect()))
}

pub(crate) fn web_address(address: &str) -> Result<Url, String> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        "The tool's url is not a web address. With its variables filled in, it must begin with http:// or https://."
            .into()
    })
}

pub(super) fn add_query(url: &mut Url, args: &Map<String, Value>) {
    let pairs: Vec<String> = url.query().map(str::to_owned).into_iter().chain(pairs(args)).collect();
    if !pairs.is_empty() {
        url.set_query(Some(&pairs.join("&")));
    }
}

/// Each `name=value` of a query or form. A list repeats its name, and null is left out.
pub(super) fn pairs(args: &Map<String, Value>) -> impl Iterator<Item = String> {
    args.iter().flat_map(|(name, value)| values(value).map(move |value| format!("{}={value}", escape(name))))
}

fn values(value: &Value) -> impl Iterator<Item = String> {
    let values = one_or_many(value);
    values.iter().filter_map(text).map(|value| escape(&value).into_owned())
}

fn fill_path(template: &str, args: &Map<String, Value>, expand: Expand<'_>) -> Result<String, String> {
    let mut path = String::new();
    for piece in pieces(template) {
        match piece {
            Piece::Text(text) => path.push_str(text),
            Piece::Argument(name) if is_past_host(&expand(&path).map_err(|error| error.to_string())?) => {
                path.push_str(&segment(name, args.get(name))?);
            }
            Piece::Argument(name) => {
                return Err(format!("The tool's url lets `{name}` choose the host. Put {{{name}}} after a slash."));
            }
        }
    }
    Ok(path)
}

fn is_past_host(start: &str) -> bool {
    start.split_once("://").is_some_and(|(_, rest)| rest.trim_start_matches('/').contains(['/', '?']))
}

fn segment(name: &str, value: Option<&Value>) -> Result<String, String> {
    let value = value.and_then(text).filter(|value| !value.trim().is_empty());
    let value = value.ok_or_else(|| format!("The tool's url needs `{name}`, which is empty. Give it a value."))?;
    // Some servers decode an escaped slash before they resolve dots.
    if value.split(['/', '\\']).any(|part| matches!(part, "." | "..")) {
        return Err(format!(
            "The value of `{name}` would lead to another address. Give one without `.` or `..` parts."
        ));
    }
    Ok(escape(&value).into_owned())
}

/// A pair whose optional argument was not given is left out, and one whose value is a list is repeated.
fn fill_pair(pair: &str, args: &Map<String, Value>) -> Option<String> {
    let pieces = pieces(pair);
    if let [Piece::Text(start), Piece::Argument(name)] = pieces[..] {
        let pairs: Vec<String> = values(args.get(name)?).map(|value| format!("{start}{value}")).collect();
        return (!pairs.is_empty()).then(|| pairs.join("&"));
    }
    let filled = pieces.into_iter().map(|piece| match piece {
        Piece::Text(text) => Some(text.to_owned()),
        Piece::Argument(name) => args.get(name).and_then(text).map(|value| escape(&value).into_owned()),
    });
    filled.collect::<Option<String>>().filter(|pair| !pair.is_empty())
}

fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for part in template.split_inclusive('}') {
        match part.strip_suffix('}').and_then(|part| part.rsplit_once('{')) {
            Some((before, name)) if !before.ends_with('$') => {
                pieces.extend([Piece::Text(before), Piece::Argument(name.trim())]);
            }
            _ => pieces.push(Piece::Text(part)),
        }
    }
    pieces
}

fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.into()),
        // Rules compute with one kind of number, and order 1001.0 is order 1001.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string().into()),
        other => Some(other.to_string().into()),
    }
}

fn escape(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, ESCAPED).into()
}
