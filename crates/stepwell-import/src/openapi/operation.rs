//! One operation as a tool.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use stepwell_lang::text::pattern;

use super::{
    body::as_text,
    service::{Carried, Service},
};
use crate::{Definition, brief, items, parameters::Gathered, schema::Document, snake_case};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(super) struct Operation<'a> {
    pub document: Document<'a>,
    /// In capitals.
    pub method: String,
    pub path: &'a str,
    /// What all operations of its path share.
    pub item: &'a Value,
    pub own: &'a Value,
}

impl<'a> Operation<'a> {
    pub fn define(&self, service: &mut Service) -> Result<Definition, String> {
        if !["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&self.method.as_str()) {
            return Err(format!("a tool cannot use {}", self.method));
        }
        let (declared, mut gathered) = (self.declared()?, Gathered::default());
        let mut carried = service.credentials(self.own)?;
        // The body's fields come first, since only they cannot be renamed.
        if let Some(kind) = self.add_body(&declared, &mut gathered)? {
            carried.headers.insert("Content-Type".into(), kind.into());
        }
        let mut url = service.base_url([self.own, self.item]) + &self.path_with_holes(&declared, &mut gathered)?;
        for parameter in &declared {
            match parameter["in"].as_str() {
                Some("query") => self.add_query(parameter, &mut gathered, &mut carried)?,
                Some("header") if parameter["required"] == true => self.add_header(parameter, service, &mut carried)?,
                Some("cookie") if parameter["required"] == true => return Err("it needs a cookie".into()),
                _ => {}
            }
        }
        if !carried.query.is_empty() {
            url = format!("{url}{}{}", if url.contains('?') { '&' } else { '?' }, carried.query.join("&"));
        }
        if self.own["deprecated"] == true {
            gathered.notes.push("The document marks it as deprecated.".into());
        }
        let http = json!({"method": self.method, "url": url});
        let mut fields = json!({"description": self.description(), "parameters": gathered.parameters, "http": http});
        if !carried.headers.is_empty() {
            fields["http"]["headers"] = carried.headers.into();
        }
        if self.method != "GET" && declared.iter().any(|parameter| is_idempotency_key(parameter)) {
            fields["idempotent"] = true.into();
        }
        Ok(Definition { fields, notes: gathered.notes })
    }

    pub fn sends_body(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "DELETE")
    }

    fn description(&self) -> String {
        let texts = ["summary", "description"].into_iter().filter_map(|key| self.own[key].as_str()).map(brief);
        texts.into_iter().find(|text| !text.is_empty()).unwrap_or_else(|| format!("{} {}", self.method, self.path))
    }

    /// Its own parameters, and those of its path that it does not replace.
    fn declared(&self) -> Result<Vec<&'a Value>, String> {
        let mut seen = std::collections::HashSet::new();
        let all = items(&self.own["parameters"]).chain(items(&self.item["parameters"]));
        let mut all = all.map(|parameter| self.document.follow(parameter)).collect::<Result<Vec<_>, _>>()?;
        all.retain(|parameter| seen.insert((parameter["in"].as_str(), name_of(parameter))));
        Ok(all)
    }

    /// In 2.0 a parameter is its own schema.
    fn schema_of(&self, parameter: &Value) -> Result<Value, String> {
        if parameter.get("content").is_some() {
            return Err("it is a document within an address".into());
        }
        let mut schema = self.document.parameter(parameter.get("schema").unwrap_or(parameter))?;
        if let Some(description) = parameter["description"].as_str().map(brief).filter(|text| !text.is_empty()) {
            schema["description"] = description.into();
        }
        Ok(schema)
    }

    fn path_with_holes(&self, declared: &[&Value], gathered: &mut Gathered) -> Result<String, String> {
        let path = literal(self.path)?.split('#').next().filter(|path| path.starts_with('/'));
        let path = path.ok_or("its path does not begin with `/`")?;
        let (mut filled, mut done) = (String::new(), 0);
        for hole in pattern!(r"\{([^{}]*)\}").captures_iter(path) {
            let parameter = declared.iter().find(|parameter| parameter["in"] == "path" && parameter["name"] == hole[1]);
            let schema = parameter.map_or(Ok(json!({"type": "string"})), |parameter| self.schema_of(parameter));
            let name = free_name(&hole[1], "path", gathered);
            gathered.add(&name, schema.and_then(as_text), true)?;
            filled.extend([&path[done..hole.get_match().start()], "{", &name, "}"]);
            done = hole.get_match().end();
        }
        Ok(filled + &path[done..])
    }

    fn add_query(&self, parameter: &Value, gathered: &mut Gathered, carried: &mut Carried) -> Result<(), String> {
        let field = name_of(parameter);
        if carried.query.iter().any(|pair| pair.starts_with(&format!("{}=$", escaped(field)))) {
            return Ok(());
        }
        let name = free_name(field, "query", gathered);
        let schema = self.schema_of(parameter).and_then(|schema| in_query(parameter, schema));
        // Other arguments find their way into the query by their names.
        if gathered.add(&name, schema, parameter["required"] == true)? && (self.sends_body() || name != field) {
            carried.query.push(format!("{}={{{name}}}", escaped(field)));
        }
        Ok(())
    }

    /// No argument can go into a header, so it needs one value for all calls.
    fn add_header(&self, parameter: &Value, service: &mut Service, carried: &mut Carried) -> Result<(), String> {
        let name = name_of(parameter);
        let is_sent = ["accept", "content-type"].into_iter().chain(carried.headers.keys().map(String::as_str));
        if is_idempotency_key(parameter) || is_sent.into_iter().any(|sent| sent.eq_ignore_ascii_case(name)) {
            return Ok(());
        }
        if pattern!("(?i)^if-|idempot|request-?id|nonce|signature|date|timestamp").is_match(name) {
            return Err(format!("the header {name} needs a new value for each call"));
        }
        let schema = self.schema_of(parameter)?;
        let only_option = schema["enum"].as_array().filter(|options| options.len() == 1).map(|options| &options[0]);
        let value = match schema.get("const").or(only_option).or(schema.get("default")) {
            Some(fixed) => literal(&stepwell_lang::rules::display(fixed))?.to_owned(),
            None => service.variable(&format!("header {name}"), format!("the value to send as {name}")),
        };
        carried.headers.insert(name.to_owned(), value.into());
        Ok(())
    }
}

fn name_of(parameter: &Value) -> &str {
    parameter["name"].as_str().unwrap_or_default()
}

fn is_idempotency_key(parameter: &Value) -> bool {
    parameter["in"] == "header" && name_of(parameter).eq_ignore_ascii_case("idempotency-key")
}

fn free_name(written: &str, place: &str, gathered: &Gathered) -> String {
    let mut name = snake_case(written);
    while gathered.parameters.contains_key(&name) {
        name = format!("{place}_{name}");
    }
    name
}

/// A list is sent by repeating its name. One that the service wants joined is taken as text.
fn in_query(parameter: &Value, schema: Value) -> Result<Value, String> {
    if schema["type"] != "array" || parameter["style"] == "deepObject" {
        return as_text(schema);
    }
    as_text(schema["items"].clone())?;
    let is_swagger = parameter.get("schema").is_none();
    let style = parameter["style"].as_str().or(parameter["collectionFormat"].as_str());
    let joint = match style.unwrap_or(if is_swagger { "csv" } else { "form" }) {
        _ if parameter["explode"] == true => return Ok(schema),
        "form" if parameter["explode"] != false => return Ok(schema),
        "multi" => return Ok(schema),
        "spaceDelimited" | "ssv" => "a space",
        "pipeDelimited" | "pipes" => "|",
        "tsv" => "a tab",
        _ => "a comma",
    };
    let about = schema["description"].as_str().unwrap_or_default();
    Ok(json!({"type": "string", "description": format!("{about} Put {joint} between values.").trim_start()}))
}

pub(super) fn escaped(field: &str) -> String {
    utf8_percent_encode(field, ESCAPED).to_string()
}

/// A document must not choose which of this machine's secrets are sent.
pub(super) fn literal(text: &str) -> Result<&str, String> {
    if text.contains("${") { Err("it has a `${` in it, which would read the environment".into()) } else { Ok(text) }
}
