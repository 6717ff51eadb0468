//! Where a service is and how it knows its caller, as environment variables.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::operation::{escaped, literal};
use crate::{entries, items, schema::Document, snake_case};

pub(super) struct Service<'a> {
    document: Document<'a>,
    prefix: String,
    /// The document's own server comes first.
    addresses: Vec<String>,
    pub hints: BTreeMap<String, String>,
}

/// What a request carries beside its arguments.
#[derive(Default)]
pub(super) struct Carried {
    pub headers: Map<String, Value>,
    /// Each like `name=value`.
    pub query: Vec<String>,
}

impl<'a> Service<'a> {
    pub fn new(document: Document<'a>, name: Option<&str>) -> Self {
        let title = document.0["info"]["title"].as_str().unwrap_or_default().to_lowercase();
        let is_filler = |word: &&str| ["", "api", "rest", "the", "swagger", "openapi"].contains(word);
        let word = title.split(|c: char| !c.is_ascii_alphanumeric()).find(|word| !is_filler(word));
        let prefix = snake_case(name.or(word).unwrap_or("service")).to_uppercase();
        let own = server(document.0).unwrap_or_else(|| swagger_address(document.0));
        Self { document, prefix, addresses: vec![own], hints: BTreeMap::new() }
    }

    pub fn variable(&mut self, ending: &str, hint: String) -> String {
        let name = format!("{}_{}", self.prefix, snake_case(ending).to_uppercase());
        self.hints.entry(name.clone()).or_insert(hint);
        format!("${{{name}}}")
    }

    /// `places` may each name a server of their own.
    pub fn base_url(&mut self, places: [&Value; 2]) -> String {
        let address = places.into_iter().find_map(server).unwrap_or_else(|| self.addresses[0].clone());
        let hint = match address.trim_end_matches('/') {
            "" => "the service's address".to_owned(),
            path if !path.contains("://") => format!("the service's address, ending in {path}"),
            address => format!("the service's address, such as {address}"),
        };
        let index = self.addresses.iter().position(|known| *known == address).unwrap_or(self.addresses.len());
        if index == self.addresses.len() {
            self.addresses.push(address);
        }
        self.variable(&if index == 0 { "url".into() } else { format!("url {}", index + 1) }, hint)
    }

    /// Of the ways to sign in that the operation allows, the simplest that can be expressed.
    pub fn credentials(&mut self, operation: &Value) -> Result<Carried, String> {
        let mut ways: Vec<&Value> = items(operation.get("security").unwrap_or(&self.document.0["security"])).collect();
        let effort = |way: &&Value| {
            let schemes = entries(way).map(|(name, _)| &self.schemes()[name]);
            let is_awkward = |scheme: &Value| is_basic(scheme) || scheme["in"] == "query" || scheme["in"] == "cookie";
            schemes.map(is_awkward).max().map_or(2, usize::from)
        };
        ways.sort_by_key(effort);
        let mut carried = Ok(Carried::default());
        for way in ways {
            carried = entries(way).try_fold(Carried::default(), |carried, (name, _)| self.with_scheme(carried, name));
            if carried.is_ok() {
                break;
            }
        }
        carried
    }

    fn schemes(&self) -> &'a Value {
        self.document.0.get("securityDefinitions").unwrap_or(&self.document.0["components"]["securitySchemes"])
    }

    fn with_scheme(&mut self, mut carried: Carried, name: &str) -> Result<Carried, String> {
        let scheme = self.document.follow(&self.schemes()[name])?;
        let is_bearer = scheme["scheme"].as_str().is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer"));
        let (header, value) = if is_bearer || scheme["type"] == "oauth2" || scheme["type"] == "openIdConnect" {
            ("Authorization", format!("Bearer {}", self.variable("token", "an access token".into())))
        } else if is_basic(scheme) {
            ("Authorization", format!("Basic {}", self.variable("basic", "user:password, in Base64".into())))
        } else if let Some(field) = scheme["name"].as_str().filter(|_| scheme["type"] == "apiKey") {
            let is_only = entries(self.schemes()).filter(|(_, other)| other["type"] == "apiKey").count() == 1;
            let key = self.variable(
                &if is_only { "key".into() } else { format!("key {name}") },
                format!("the key to send as {field}"),
            );
            match scheme["in"].as_str() {
                Some("query") => {
                    carried.query.push(format!("{}={key}", escaped(field)));
                    return Ok(carried);
                }
                Some("cookie") => ("Cookie", format!("{}={key}", literal(field)?)),
                _ => (field, key),
            }
        } else {
            return Err(format!("it signs in by `{name}`, which is neither a key, a token nor a password"));
        };
        carried.headers.insert(header.to_owned(), value.into());
        Ok(carried)
    }
}

fn is_basic(scheme: &Value) -> bool {
    scheme["type"] == "basic" || scheme["scheme"].as_str().is_some_and(|scheme| scheme.eq_ignore_ascii_case("basic"))
}

fn server(place: &Value) -> Option<String> {
    let first = &place["servers"][0];
    let fill = |url: String, (name, variable): (&String, &Value)| match variable["default"].as_str() {
        Some(default) => url.replacen(&format!("{{{name}}}"), default, 1),
        None => url,
    };
    Some(entries(&first["variables"]).fold(first["url"].as_str()?.to_owned(), fill))
}

fn swagger_address(root: &Value) -> String {
    let host = root["host"].as_str().map(|host| format!("{}://{host}", root["schemes"][0].as_str().unwrap_or("https")));
    host.unwrap_or_default() + root["basePath"].as_str().unwrap_or_default()
}
