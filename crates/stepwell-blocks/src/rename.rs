//! Following a new name in every file that uses the old one.

use std::ops::Range;

use regex::{Captures, Regex};
use serde_json::Value;
use stepwell_lang::text::pattern;

use crate::{
    Checklists, Format, Result,
    text::{Lined, spliced},
    yaml::{
        scalar::text_on_one_line,
        syntax::{Shape, Syntax},
    },
};

/// Keys whose values are data, in which no key has a meaning.
const DATA: [&str; 9] = ["with", "set", "args", "parameters", "collect", "http", "returns", "data", "vars"];

fn clause() -> &'static Regex {
    pattern!(r#"(?i)\b((?:run|switch\s+to|gate\**:\**)\s+(?:the\s+)?(?:procedure\s+)?[`"“*]*)([\w-]+)"#)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Named {
    /// A flow, or a section of a prompt.
    Procedure,
    Agent,
}

/// The file at `path`, with `to` wherever it referred to `from`.
pub fn rename(path: &str, text: &str, named: Named, from: &str, to: &str) -> Result<String> {
    if !text.contains(from) {
        return Ok(text.to_owned());
    }
    match (Format::of(path), named) {
        (Some(Format::Prompt), _) => {
            let mut prompt = Checklists::read(text)?;
            match named {
                Named::Procedure => prompt.set_procedure(from, to, None)?,
                Named::Agent => prompt.rename_tags(&["AGENT"], from, to),
            }
            prompt.write()
        }
        (Some(Format::Plain), Named::Procedure) => {
            let follow = |found: &Captures| [&found[1], if &found[2] == from { to } else { &found[2] }].concat();
            Ok(clause().replace_all(text, follow).into_owned())
        }
        _ if path.ends_with(".yaml") || path.ends_with(".yml") => {
            let keys: &[&str] = match named {
                Named::Procedure => {
                    &["run", "switch", "meanwhile", "completed", "start", "clarify", "procedure", "ref"]
                }
                Named::Agent => &["handover"],
            };
            let (file, mut edits) = (Lined::new(text)?, Vec::new());
            Renaming { keys, from, to }.visit(&Syntax::parse(&file.text)?, "", &mut edits);
            Ok(file.file(&spliced(&file.text, edits)))
        }
        _ => Ok(text.to_owned()),
    }
}

struct Renaming<'a> {
    keys: &'a [&'a str],
    from: &'a str,
    to: &'a str,
}

impl Renaming<'_> {
    fn visit(&self, value: &Syntax, key: &str, edits: &mut Vec<(Range<usize>, String)>) {
        if let Shape::Scalar(Value::String(name)) = &value.shape
            && let Some(rest) = name.strip_prefix(self.from).filter(|_| self.keys.contains(&key))
            && if key == "ref" { rest.starts_with('/') } else { rest.is_empty() }
        {
            edits.push((value.span.clone(), text_on_one_line(&[self.to, rest].concat(), true)));
        }
        let of_items = if key == "clarify" { key } else { "" };
        for member in value.members().iter().filter(|member| !DATA.contains(&member.name())) {
            self.visit(&member.value, member.key.as_deref().unwrap_or(of_items), edits);
        }
    }
}
