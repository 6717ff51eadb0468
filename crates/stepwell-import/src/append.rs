//! Choosing from a catalogue, and wording what goes at the end of `tools.yaml`.

use std::collections::{HashMap, HashSet};

use stepwell_lang::{Report, SEARCH_KNOWLEDGE, compile, did_you_mean, text::pattern, yaml};

use crate::{Added, Catalogue, Entry, Imported, Refusal, Skipped, print, snake_case};

const FILE: &str = "tools.yaml";

/// What to add to a file that holds `existing`. With `only`, just the entries that it names.
pub fn append(existing: &str, catalogue: &Catalogue, only: &[String]) -> Result<Imported, Refusal> {
    let unreadable =
        || Refusal("The project's tools are not valid YAML. Fix what `stepwell check` reports first.".into());
    let known = tool_names(existing).ok_or_else(unreadable)?;
    let mut imported = Imported::default();
    for (name, entry) in chosen(catalogue, only)? {
        if known.contains(&name) {
            imported.kept.push(name);
        } else if let Err(reason) = imported.add(name, entry, catalogue) {
            imported.skipped.push(Skipped { from: entry.label.clone(), reason });
        }
        within_size(existing.len() + imported.text.len())?;
    }
    imported.text = fitted(existing, &imported.text);
    let whole = format!("{existing}{}", imported.text);
    within_size(whole.len())?;
    if tool_names(&whole).is_none_or(|names| names.len() != known.len() + imported.added.len()) {
        return Err(Refusal(
            "Nothing can be added at the end of the project's tools as they are laid out. Begin each tool at the \
             start of a line, with no `{ }` around them all and no `...` below."
                .into(),
        ));
    }
    Ok(imported)
}

fn within_size(bytes: usize) -> Result<(), Refusal> {
    if bytes > yaml::LARGEST_FILE {
        let limit = yaml::LARGEST_FILE >> 20;
        return Err(Refusal(format!("These tools would take more than {limit} MiB. Choose some with --only.")));
    }
    Ok(())
}

impl Imported {
    fn add(&mut self, name: String, entry: &Entry, catalogue: &Catalogue) -> Result<(), String> {
        let definition = entry.tool.as_ref()?;
        let text = print::tool(&name, &definition.fields);
        let compiled = compile(&[(FILE.to_owned(), text.clone())].into());
        if let Some(error) = compiled.diagnostics.iter().find(|found| found.is_error() && found.file == FILE) {
            return Err(error.message.clone());
        }
        let connection = format!("{}{}", definition.fields["http"], definition.fields["mcp"]);
        for variable in pattern!(r"\$\{([A-Za-z0-9_]+)\}").captures_iter(&connection) {
            self.variables
                .insert(variable[1].to_owned(), catalogue.hints.get(&variable[1]).cloned().unwrap_or_default());
        }
        let writes = compiled.project.tools.get(name.as_str()).is_none_or(|tool| tool.writes);
        self.added.push(Added { name, from: entry.label.clone(), writes, notes: definition.notes.clone() });
        self.text.extend(["\n", &text]);
        Ok(())
    }
}

/// Each with its tool's name, which does not depend on what else is chosen.
fn chosen<'a>(catalogue: &'a Catalogue, only: &[String]) -> Result<Vec<(String, &'a Entry)>, Refusal> {
    let (mut taken, mut repeats) = (HashSet::from([SEARCH_KNOWLEDGE.to_owned()]), HashMap::<String, usize>::new());
    let name = |entry: &'a Entry| {
        let base = snake_case(&entry.id);
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            let repeat = repeats.entry(base.clone()).or_insert(1);
            *repeat += 1;
            name = format!("{base}_{repeat}");
        }
        (name, entry)
    };
    let mut named: Vec<_> = catalogue.entries.iter().map(name).collect();
    let is_meant =
        |(name, entry): &(String, &Entry), wanted: &String| [name, &entry.id, &entry.label].contains(&wanted);
    if let Some(unknown) = only.iter().find(|wanted| !named.iter().any(|entry| is_meant(entry, wanted))) {
        let fix = did_you_mean(unknown, named.iter().flat_map(|(name, entry)| [name.as_str(), &entry.id]));
        let fix = fix.unwrap_or_else(|| "--dry-run without --only lists what there is.".into());
        return Err(Refusal(format!("The service has nothing named `{unknown}`. {fix}")));
    }
    named.retain(|entry| only.is_empty() || only.iter().any(|wanted| is_meant(entry, wanted)));
    Ok(named)
}

/// `tools` begins with a blank line, unless it is empty.
fn fitted(existing: &str, tools: &str) -> String {
    let before = existing.trim_start_matches('\u{feff}');
    let tools = match before.chars().last() {
        _ if tools.is_empty() => String::new(),
        None => tools.trim_start().to_owned(),
        Some('\n' | '\r') => tools.to_owned(),
        Some(_) => format!("\n{tools}"),
    };
    if existing.contains("\r\n") { tools.replace('\n', "\r\n") } else { tools }
}

/// Nothing if it is not a YAML map.
fn tool_names(text: &str) -> Option<HashSet<String>> {
    let report = Report::new(FILE, text);
    let tree = yaml::parse(&report)?;
    let tools = if tree.root().is_null() { Vec::new() } else { tree.root().entries() };
    (!report.has_errors()).then(|| tools.iter().map(|tool| tool.key().to_owned()).collect())
}
