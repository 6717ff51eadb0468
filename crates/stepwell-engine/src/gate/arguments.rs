//! A call's arguments: the author's fixed ones over the model's, and all of them held to the schema.

use serde_json::Value;
use stepwell_lang::{Parameter, Parameters, Tool, ToolUse};
use stepwell_rules::{Template, decimal, display, json_number, same};

use super::{Candidate, Check};
use crate::{
    Values,
    turn::{Try, Turn},
};

/// The tool's own value wins over the step's.
pub(super) fn fixed<'f>(tool: &'f Tool, used: Option<&'f ToolUse>, name: &str) -> Option<&'f Template> {
    tool.with.get(name).or_else(|| used?.with.get(name))
}

impl Turn<'_> {
    /// The final arguments in the tool's order, and the names of those that came from the model.
    pub(super) fn complete_arguments(
        &self,
        tool: &Tool,
        used: Option<&ToolUse>,
        proposed: &Values,
    ) -> Try<(Values, Vec<String>)> {
        let (mut args, mut chosen) = (Values::new(), Vec::new());
        let unknown = proposed.keys().filter(|name| !tool.parameters.contains_key(*name));
        for name in tool.parameters.keys().chain(unknown) {
            let offered = proposed.get(name).filter(|value| !value.is_null());
            let template = fixed(tool, used, name).filter(|_| offered.is_none() || self.checks(Check::FixedArguments));
            let (value, is_chosen) = match template {
                Some(template) => {
                    let value = convert(template.value(&self.scope(None))?, tool.parameters.get(name));
                    (value, template.reads().names.iter().any(|name| self.is_from_model(name)))
                }
                None => (offered.cloned().unwrap_or_default(), true),
            };
            if !value.is_null() {
                args.insert(name.clone(), value);
                chosen.extend(is_chosen.then(|| name.clone()));
            }
        }
        Ok((args, chosen))
    }

    /// If what a fixed argument comes from has changed during a wait, the gates would judge another record than the
    /// draft's. The clock is expected to move.
    pub(super) fn check_still_fixed(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        let Candidate { tool, used, args, .. } = candidate;
        let has_changed = |(name, parameter): &(&String, &Parameter)| {
            let template = fixed(tool, *used, name).filter(|template| !reads_clock(template));
            let value = template.map(|template| template.value(&self.scope(None)).unwrap_or_default());
            value.is_some_and(|it| !same(&convert(it, Some(parameter)), args.get(*name).unwrap_or(&Value::Null)))
        };
        match tool.parameters.iter().find(has_changed).filter(|_| self.checks(Check::FixedArguments)) {
            Some((name, _)) => Err(format!("The {name} has changed since the call was drafted.")),
            None => Ok(()),
        }
    }

    fn is_from_model(&self, variable: &str) -> bool {
        let is_supplied = self.state.task().supplied.contains(variable) || self.state.agent.supplied.contains(variable);
        (is_supplied || variable == "args") && !self.state.frozen.variables.contains_key(variable)
    }

    pub(super) fn check_schema(&self, candidate: &Candidate<'_>) -> Result<(), String> {
        if !self.checks(Check::Schema) {
            return Ok(());
        }
        check_arguments(&candidate.tool.parameters, &candidate.args)
    }
}

fn reads_clock(template: &Template) -> bool {
    let source = template.source().to_string();
    source.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| ["now", "days_since"].contains(&word))
}

pub(crate) fn check_arguments(parameters: &Parameters, args: &Values) -> Result<(), String> {
    if let Some(unknown) = args.keys().find(|name| !parameters.contains_key(*name)) {
        return Err(format!("There is no argument {unknown}."));
    }
    parameters.iter().try_for_each(|(name, parameter)| match args.get(name) {
        Some(value) => parameter.check(value).map_err(|error| format!("{name} is not valid: {error}.")),
        None if parameter.optional => Ok(()),
        None => Err(format!("{name} is missing.")),
    })
}

/// Services write ids as numbers and amounts as text. A fixed argument takes its parameter's type.
fn convert(value: Value, parameter: Option<&Parameter>) -> Value {
    match (&value, parameter.and_then(Parameter::kind)) {
        (Value::Number(_), Some("string")) => display(&value).into(),
        (Value::String(_), Some("number" | "integer")) => decimal(&value).map_or(value, json_number),
        _ => value,
    }
}
