//! Makes up a plausible world for somebody's own project, so that conversations get as far as its writes.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stepwell_lang::{Completion, Parameters, Project, Report, Sources, Starts, StepKind, yaml};
use stepwell_rules::one_or_many;

use crate::{
    dice::Dice,
    json::leaves,
    setting::{Setting, release, value_for},
};

/// How many results are made up for each tool, and how many customers.
const VARIANTS: usize = 6;

pub(crate) fn setting(sources: &Sources, dice: &mut Dice) -> Result<Setting, String> {
    let project = release(sources)?;
    let mut setting = Setting { events: events(&project), ..Setting::default() };
    for (path, text) in sources.iter().filter(|(path, _)| path.starts_with("tests/")) {
        let report = Report::new(path, text);
        let scenarios = yaml::parse(&report).map(|tree| tree.root().to_json()).unwrap_or_default();
        one_or_many(&scenarios).iter().for_each(|scenario| borrow_from(scenario, &mut setting));
    }
    let texts: Vec<_> =
        sources.iter().filter(|(path, _)| stepwell_lang::is_source(path)).map(|(_, it)| &**it).collect();
    for (name, parameter) in parameters(&project).flatten().filter(|(_, it)| it.options().is_empty()) {
        let values = setting.values.entry(name.clone()).or_default();
        let invented = [value_for(parameter.schema())].into_iter().chain(parameter.identifier.then(|| json!("7305")));
        tested_against(&texts, name).into_iter().chain(invented).for_each(|value| add_new(values, value));
    }
    for _ in 0..VARIANTS {
        for tool in project.tools.keys() {
            let result = result(&texts, tool, dice);
            setting.results.entry(tool.to_string()).or_default().push(result);
        }
        setting.customers.extend(record(&texts, "customer.", dice).as_object().cloned());
    }
    Ok(Setting { releases: vec![project], ..setting })
}

/// A scenario's customer, stubs and arguments are values that its author found plausible.
fn borrow_from(scenario: &Value, setting: &mut Setting) {
    setting.customers.extend(scenario["customer"].as_object().cloned());
    for (tool, stubs) in scenario["tools"].as_object().into_iter().flatten() {
        let results = one_or_many(stubs).iter().map(|stub| &stub["returns"]).filter(|it| !leaves(it).is_empty());
        setting.results.entry(tool.clone()).or_default().extend(results.cloned());
    }
    let moves = one_or_many(&scenario["turns"]).iter().flat_map(|turn| one_or_many(&turn["model"]));
    for (name, value) in moves.flat_map(|mv| [&mv["args"], &mv["set"]]).filter_map(Value::as_object).flatten() {
        add_new(setting.values.entry(name.clone()).or_default(), value.clone());
    }
}

/// The values that rules look for in an argument.
fn tested_against(texts: &[&str], name: &str) -> Vec<Value> {
    let tests = [" == ", " in [", ".startsWith(", ".endsWith(", ".contains("].map(|test| format!("args.{name}{test}"));
    let operands = tests.iter().flat_map(|test| texts.iter().flat_map(move |text| text.split(test.as_str()).skip(1)));
    operands.filter_map(literal).collect()
}

fn add_new(values: &mut Vec<Value>, value: Value) {
    if !values.contains(&value) {
        values.push(value);
    }
}

fn parameters(project: &Project) -> impl Iterator<Item = &Parameters> {
    let steps = project.procedures.values().flat_map(|procedure| procedure.steps.values());
    let collected = steps.filter_map(|step| Some(&step.work()?.collect));
    let declared = project.agents.values().map(|agent| &agent.variables);
    project.tools.values().map(|tool| &tool.parameters).chain(collected).chain(declared)
}

fn events(project: &Project) -> Vec<String> {
    let mut names: BTreeSet<_> =
        project.tools.values().filter_map(|it| Some(&it.completes_on.as_ref()?.event)).collect();
    for procedure in project.procedures.values() {
        if let Starts::Event(name) = &procedure.starts {
            names.insert(name);
        }
        let awaited = procedure.steps.values().map(|step| &step.kind);
        names.extend(awaited.filter_map(|it| if let StepKind::WaitForEvent(it) = it { Some(&it.event) } else { None }));
    }
    let completions = project.checklists.values().flat_map(|list| list.steps.values()).map(|step| &step.done_when);
    names.extend(completions.filter_map(|it| if let Completion::Event(name) = it { Some(name) } else { None }));
    names.into_iter().cloned().collect()
}

/// A result that is used and never looked into may be a bare value, such as an id.
fn result(texts: &[&str], tool: &str, dice: &mut Dice) -> Value {
    let (whole, prefix) = (format!("results.{tool}"), format!("results.{tool}."));
    let has = |words: &str| texts.iter().any(|text| text.contains(words));
    if has(&whole) && !has(&prefix) && dice.chance(70) { json!("4821") } else { record(texts, &prefix, dice) }
}

/// A record with every field that the sources read after `prefix`.
fn record(texts: &[&str], prefix: &str, dice: &mut Dice) -> Value {
    let mut record = json!({"id": "4821"});
    for (before, rest) in texts.iter().flat_map(|text| text.match_indices(prefix).map(|(at, _)| text.split_at(at))) {
        let rest = &rest[prefix.len()..];
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).unwrap_or(rest.len());
        let (path, after) = (&rest[..end], rest[end..].lines().next().unwrap_or_default());
        let mut keys: Vec<_> = path.split('.').filter(|key| !key.is_empty()).collect();
        let method = keys.pop_if(|_| after.starts_with('('));
        let Some(name) = keys.last() else { continue };
        let usage = Usage { name, before: before.trim_end(), after: after.trim_start(), method };
        let field = keys.iter().fold(&mut record, |value, key| {
            if !value.is_object() {
                *value = json!({});
            }
            &mut value[key]
        });
        match usage.telling_value(texts, dice) {
            Some(value) if field.is_null() || !field.is_object() && dice.chance(70) => *field = value,
            None if field.is_null() => *field = value_named(name, dice),
            _ => {}
        }
    }
    record
}

/// A place where a field is read.
struct Usage<'t> {
    name: &'t str,
    before: &'t str,
    after: &'t str,
    method: Option<&'t str>,
}

impl Usage<'_> {
    /// A value on one side or the other of the test that the field is put to.
    fn telling_value(&self, texts: &[&str], dice: &mut Dice) -> Option<Value> {
        let follows = |endings: &[&str]| endings.iter().any(|ending| self.before.ends_with(ending));
        if follows(&["days_since(", "timestamp("]) {
            return Some(date(dice));
        }
        let sought = self.before.strip_suffix(" in").and_then(|before| before.rsplit(' ').next());
        if sought.is_some_and(|sought| sought.contains("args")) {
            return Some(json!(["4821"]));
        }
        let is_walked =
            self.method.is_some_and(|it| ["all", "exists", "exists_one", "filter", "map", "size"].contains(&it));
        if is_walked || self.after.starts_with('[') || follows(&["for_each:", "size(", " in"]) {
            return Some(items(self.name, texts, dice));
        }
        if follows(&["!"])
            || follows(&["rule:", "`", "&&", "||"])
                && !self.after.starts_with(['=', '!', '<', '>', 'i', '(', '+', '-', '*'])
        {
            return Some(dice.chance(50).into());
        }
        let operand =
            self.after.strip_prefix("in [").unwrap_or_else(|| self.after.trim_start_matches(['=', '!', '<', '>']));
        match (operand.len() < self.after.len()).then(|| literal(operand.trim_start()))?? {
            Value::Number(number) => Some(json!(number.as_f64()? + dice.one(&[-1.0, 0.0, 1.0]))),
            Value::Bool(_) => Some(dice.chance(50).into()),
            text => Some(if dice.chance(60) { text } else { json!("other") }),
        }
    }
}

fn literal(text: &str) -> Option<Value> {
    let quoted = text.trim_start_matches('\\').strip_prefix(['"', '\'']);
    if let Some(quoted) = quoted {
        return quoted.split(['"', '\'', '\\']).next().map(Value::from);
    }
    serde_json::from_str(text.split(|c: char| !c.is_alphanumeric() && c != '.').next()?)
        .ok()
        .filter(|it: &Value| !it.is_null())
}

/// The items of `lines` are taken to be called `line`, `item` or a single letter.
fn items(name: &str, texts: &[&str], dice: &mut Dice) -> Value {
    let prefixes =
        [name.trim_end_matches('s'), "item", &name[..name.ceil_char_boundary(1)]].map(|it| format!(" {it}."));
    let fields = prefixes.iter().filter(|_| dice.chance(95)).collect::<Vec<_>>();
    let mut item = serde_json::Map::new();
    for prefix in fields {
        let mentions = texts.iter().flat_map(|text| text.split(prefix.as_str()).skip(1));
        let names = mentions.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        item.extend(names.filter(|it| !it.is_empty()).map(|it| (it.to_owned(), value_named(it, dice))));
    }
    item.entry("id").or_insert(json!("4821"));
    json!([item])
}

fn value_named(name: &str, dice: &mut Dice) -> Value {
    let has = |words: &[&str]| name.split('_').any(|part| words.contains(&part));
    if has(&["at", "on", "date"]) {
        date(dice)
    } else if has(&["total", "amount", "price", "balance", "due", "fee", "cost", "count", "quantity", "limit"]) {
        dice.one(&[20, 120, 450]).into()
    } else {
        json!(if has(&["email"]) { "kim@example.com" } else { "4821" })
    }
}

fn date(dice: &mut Dice) -> Value {
    dice.one(&["2027-02-27T09:00:00Z", "2027-02-27T09:00:00Z", "2027-03-20T09:00:00Z", "2026-06-01T09:00:00Z"]).into()
}
