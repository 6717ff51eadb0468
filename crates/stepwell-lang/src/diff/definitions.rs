//! Protections that belong to a tool or a procedure as a whole, and to no path.

use serde_json::Value;
use stepwell_rules::{Rule, decimal};

use super::{Loss, held::implies};
use crate::{Parameter, Procedure, Project, Starts, Tool, proof::Condition, spelling::spelled};

pub(super) fn losses(old: &Project, new: &Project) -> Vec<Loss> {
    let tools = new.tools.values().filter_map(|tool| Some((old.tools.get(&tool.name)?, tool)));
    let of_tools = tools.flat_map(|(old, new)| {
        let loss = |(kind, what)| Loss::whole(kind, Some(new.name.to_string()), format!("{} {what}.", new.name));
        of_tool(old, new).into_iter().chain(of_parameters(old, new)).map(loss)
    });
    let audiences =
        new.procedures.values().filter_map(|procedure| of_audience(old.procedures.get(&procedure.id)?, procedure));
    of_tools.chain(audiences).collect()
}

fn of_tool(old: &Tool, new: &Tool) -> Vec<(&'static str, String)> {
    let spelling = |rule: &Option<Rule>| rule.as_ref().map(|rule| spelled(rule.source()));
    let was_changed = |old: &Option<Rule>, new: &Option<Rule>| old.is_some() && spelling(old) != spelling(new);
    let checks = [
        (old.writes && !new.writes, "effect", "is now a read, so no checkpoint covers it and nothing stops a repeat"),
        (
            old.writes && new.repeatable && !old.repeatable,
            "repeatable",
            "can now be repeated on the same record without approval",
        ),
        (new.anytime && !old.anytime, "anytime", "is now offered at any time, outside the steps that name it"),
        (
            old.completes_on.is_some() && new.completes_on.is_none(),
            "evidence",
            "now counts as done before an event confirms it",
        ),
        (
            was_changed(&old.succeeds_when, &new.succeeds_when),
            "evidence",
            "no longer has the same `succeeds_when`, so a failure may count as a success",
        ),
        (
            was_changed(&old.empty_when, &new.empty_when),
            "evidence",
            "no longer has the same `empty_when`, so finding nothing may count as a success",
        ),
    ];
    checks.into_iter().filter(|(is_lost, ..)| *is_lost).map(|(_, kind, what)| (kind, what.to_owned())).collect()
}

fn of_parameters(old: &Tool, new: &Tool) -> Vec<(&'static str, String)> {
    let loss = |(name, parameter): (&String, &Parameter)| {
        let Some(before) = old.parameters.get(name) else {
            return (!new.with.contains_key(name))
                .then(|| format!("now takes `{name}` too, which the tool does not fix"));
        };
        let minimum = |parameter: &Parameter| parameter.schema().get("minimum").and_then(decimal);
        if before.identifier && !parameter.identifier {
            Some(format!("no longer treats `{name}` as an identifier, so the model may make it up"))
        } else if parameter.optional && !before.optional {
            Some(format!("no longer requires `{name}`"))
        } else if name == "amount"
            && minimum(before).is_none()
            && minimum(parameter).is_some_and(|least| least < 0.into())
        {
            Some("now accepts a negative `amount`".into())
        } else {
            let keyword = widened(before.schema(), parameter.schema())?;
            Some(format!("accepts more for `{name}`: its `{keyword}` is gone or looser"))
        }
    };
    new.parameters.iter().filter(|_| old.writes).filter_map(loss).map(|what| ("schema", what)).collect()
}

/// The first keyword of the old schema that the new one is not shown to keep.
fn widened<'s>(old: &'s Value, new: &Value) -> Option<&'s str> {
    let is_within = |some: &Value, all: &Value| {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        list(some).iter().all(|item| list(all).contains(item))
    };
    let is_kept = |keyword: &str, old: &Value| match (keyword, new.get(keyword)) {
        ("description" | "title" | "examples" | "default" | "$comment", _) => true,
        ("additionalProperties", _) if old == true => true,
        (_, None) => false,
        (_, Some(new)) if new == old => true,
        ("maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" | "maxProperties", Some(new)) => {
            decimal(new) <= decimal(old)
        }
        ("minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties", Some(new)) => {
            decimal(new) >= decimal(old)
        }
        ("type", Some(new)) => is_within(new, old) || (new == "integer" && old == "number"),
        ("enum", Some(new)) => is_within(new, old),
        ("required", Some(new)) => is_within(old, new),
        ("items", Some(new)) => old.is_object() && widened(old, new).is_none(),
        ("properties", Some(new)) => {
            let is_kept = |(name, old)| new.get(name).is_some_and(|new| widened(old, new).is_none());
            old.as_object().is_some_and(|fields| fields.iter().all(is_kept))
        }
        _ => false,
    };
    old.as_object()?.iter().find(|(keyword, old)| !is_kept(keyword, old)).map(|(keyword, _)| keyword.as_str())
}

fn of_audience(old: &Procedure, new: &Procedure) -> Option<Loss> {
    let before = Condition::holding(old.audience.as_ref()?);
    let now = new.audience.as_ref().map(Condition::holding);
    if new.starts == Starts::Never || now.as_ref().is_some_and(|now| implies(now, &before)) {
        return None;
    }
    let now = now.map_or("for anyone".into(), |now| format!("if {}", now.words()));
    Some(Loss::whole(
        "audience",
        None,
        format!("{} could start only if {}. It can now start {now}.", new.id, before.words()),
    ))
}
