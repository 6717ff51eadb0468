//! Rules offered as edits to the procedures that a project already has.

use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stepwell_lang::{Predicate, Project, Sources, compile};

use super::{Finder, Found, predicates};
use crate::{Adviser, Change, Kind, Refusal, new_error, text::spliced};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RuleOffers {
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// The file and the place of each change.
    places: Vec<(String, Range<usize>)>,
}

/// For one procedure, or for all. `sources` has the project's scenarios too, under `tests/`.
pub async fn offer_rules(
    sources: &Sources,
    id: Option<&str>,
    adviser: Option<&dyn Adviser>,
) -> Result<RuleOffers, Refusal> {
    let project = compile(sources).project;
    if let Some(id) = id.filter(|id| !project.procedures.contains_key(*id)) {
        return Err(Refusal(format!("There is no procedure `{id}`. Leave the id out to look at them all.")));
    }
    let (mut finder, mut offers, mut offered) =
        (Finder::new(&project, sources, adviser), RuleOffers::default(), Vec::new());
    for procedure in project.procedures.values().filter(|procedure| id.is_none_or(|id| id == &*procedure.id)) {
        for found in finder.rules_for(procedure).await {
            match offers.add(&procedure.file, &sources[&procedure.file], &found) {
                Some(()) => offered.push((&procedure.id, found)),
                None => offers.notes.push(format!(
                    "In {}, write `{}` for \"{}\" by hand.",
                    procedure.file, found.rule, found.condition
                )),
            }
        }
    }
    let mut changed = sources.clone();
    changed.extend(offers.apply(sources, &(1..=offered.len()).collect::<Vec<_>>())?);
    let after = compile(&changed).project;
    if let Some((id, found)) = offered.iter().find(|(id, found)| !has_rule(&after, id, found)) {
        return Err(Refusal(format!(
            "In {id}, write `{}` for \"{}\" by hand, then try again.",
            found.rule, found.condition
        )));
    }
    offers.notes.append(&mut finder.notes);
    Ok(offers)
}

fn has_rule(project: &Project, id: &str, found: &Found) -> bool {
    let step = project.procedures.get(id).and_then(|procedure| procedure.steps.get(&found.step.id));
    step.into_iter()
        .flat_map(predicates)
        .any(|when| matches!(when, Predicate::Rule(rule) if rule.source() == found.rule))
}

impl RuleOffers {
    fn add(&mut self, file: &str, source: &str, found: &Found) -> Option<()> {
        let words: Vec<_> = found.condition.split_whitespace().map(regex::escape).collect();
        let words = words.join(r"\s+").replace('\'', "['’]");
        let (place, after) = if file.to_lowercase().ends_with("ml") {
            let scalar = format!(r#""{words}"|'{words}'|{words}"#);
            let place = format!(r"\b(?:if|gate): +(\{{ *language: *(?:{scalar}) *\}}|{scalar}) *[\r\n,}}#]");
            (place, format!("{{rule: {}}}", Value::from(found.rule.as_str())))
        } else {
            (format!(r"(?i:\bif)\s+({words}),?(?: then)?:"), format!("`{}`", found.rule))
        };
        let place = Regex::new(&place).ok()?;
        let line_start = source.get(..found.step.span.start)?.rfind('\n').unwrap_or(0);
        let span = place.captures_at(source, line_start)?.get(1)?.range();
        let place = (file.to_owned(), span.clone());
        (!self.places.contains(&place)).then(|| {
            let (id, why, before) = (self.changes.len() + 1, found.why.clone(), source[span].to_owned());
            self.changes.push(Change { id, kind: Kind::Rule, why, before, after, needs: Vec::new() });
            self.places.push(place);
        })
    }

    /// The files that the changes with these ids alter, with their new text.
    pub fn apply(&self, sources: &Sources, accepted: &[usize]) -> Result<Sources, Refusal> {
        let mut chosen: Vec<_> =
            self.places.iter().zip(&self.changes).filter(|(_, it)| accepted.contains(&it.id)).collect();
        chosen.sort_by_key(|((file, span), _)| (file, span.start));
        let mut files = Sources::new();
        for edits in chosen.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let ((file, _), _) = edits[0];
            let text = sources.get(file).map_or("", String::as_str);
            if edits.iter().any(|((_, span), change)| text.get(span.clone()) != Some(&change.before)) {
                return Err(Refusal(format!("{file} has changed since the rules were offered. Ask for them again.")));
            }
            files.insert(
                file.clone(),
                spliced(text, edits.iter().map(|((_, span), it)| (span.clone(), it.after.as_str()))),
            );
        }
        let changed = sources.clone().into_iter().chain(files.clone()).collect();
        match new_error(&compile(sources), &compile(&changed)) {
            Some(error) => {
                Err(Refusal(format!("With these rules, {} would have an error: {}", error.file, error.message)))
            }
            None => Ok(files),
        }
    }
}
