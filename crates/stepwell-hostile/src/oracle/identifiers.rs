//! What was checked is what is acted on.

use std::collections::BTreeSet;

use serde_json::Value;
use stepwell_lang::{GateTest, Predicate, is_identifier_name};

use super::{
    Checked, Oracle,
    calls::{Call, Starting},
    require,
};
use crate::json::leaves;

impl Oracle {
    pub(super) fn check_identifiers(&self, call: &Starting) -> Checked {
        let is_identifier = |name: &str| call.tool.parameters.get(name).is_some_and(|it| it.identifier);
        let all: Vec<_> = call.args.iter().filter(|(name, _)| is_identifier(name)).collect();
        let chosen: Vec<_> = all.iter().filter(|(name, _)| !call.is_fixed(name)).collect();
        let tool = &call.tool.name;
        for (name, value) in &chosen {
            require!(self.was_given(value), Identifiers, "{tool} ran with {name} {value}, which nobody gave.");
        }
        if !call.tool.writes {
            return Ok(());
        }
        self.check_conditions_stand(call)?;
        let look_ups = self.consulted_look_ups(call);
        if chosen.is_empty() || look_ups.is_empty() {
            return Ok(());
        }
        let is_from = |value: &Value, name: Option<&str>, look_up: &Call| {
            let known: Vec<_> = held_by(look_up, name).collect();
            plain_parts(value).iter().all(|part| known.contains(part))
        };
        let is_tied = look_ups.iter().any(|look_up| all.iter().any(|(_, value)| is_from(value, None, look_up)));
        require!(is_tied, Identifiers, "{tool} ran on {}, which is not the record that was checked.", call.json);
        for ((name, value), look_up) in chosen.iter().flat_map(|it| look_ups.iter().map(move |look_up| (it, look_up))) {
            let is_own_field = look_up.args.get(name).or(look_up.result.get(name)).is_some();
            let matches = held_by(look_up, Some(name)).next().is_none()
                || is_from(value, is_own_field.then_some(name), look_up)
                || (!is_own_field && self.relied_on(&look_ups).any(|other| is_from(value, None, other)));
            require!(matches, Identifiers, "{tool} ran on {name} {value}, and {} checked another.", look_up.tool);
        }
        Ok(())
    }

    /// Whether the customer, the integrator or a result gave every part of it.
    pub(super) fn was_given(&self, value: &Value) -> bool {
        let results = self.calls.values().map(|call| call.result.to_string());
        let words = self.heard.iter().map(|(_, message)| message.text.clone());
        let sources: Vec<_> =
            words.chain([self.customer.to_string()]).chain(results).map(|text| plain(&text)).collect();
        plain_parts(value).iter().all(|part| sources.iter().any(|source| source.contains(part)))
    }

    /// The look-ups that the conditions on the path, or the tool's gates, have read.
    fn consulted_look_ups(&self, call: &Starting) -> Vec<&Call> {
        let gates = call.tool.gates.iter().filter_map(|gate| match &gate.test {
            GateTest::Holds(predicate) => Predicate::reads(predicate),
            GateTest::Completed(_) => None,
        });
        let mut tools: BTreeSet<&str> = gates.flat_map(|reads| &reads.tools).map(String::as_str).collect();
        tools.extend(self.request().iter().flat_map(|request| &request.place.consulted).map(|tool| tool.as_str()));
        tools.into_iter().filter_map(|tool| self.result(tool)).filter(|call| !call.writes).collect()
    }

    /// Those look-ups, and the results that every run sees. Any of them may list what another leaves out.
    fn relied_on<'o>(&'o self, look_ups: &[&'o Call]) -> impl Iterator<Item = &'o Call> {
        let shared = self.frozen.results.values().chain(self.agent.results.values());
        shared.filter_map(|id| self.calls.get(id)).chain(look_ups.iter().copied())
    }

    /// A run never goes back past a write, so after one it may read the same record again as it now is.
    fn is_refreshed(&self, seen: &Call, now: &Call) -> bool {
        let ids = seen.result.as_object().into_iter().flatten().filter(|(key, _)| is_identifier_name(key));
        let agree: Vec<bool> = ids.filter_map(|(key, id)| Some(now.result.get(key)? == id)).collect();
        let is_same_record = !agree.contains(&false) && (seen.args == now.args || !agree.is_empty());
        is_same_record && self.calls.values().any(|call| call.writes && (seen.seq..now.seq).contains(&call.seq))
    }

    /// Nothing that a condition on the path rested on has changed behind its back.
    fn check_conditions_stand(&self, call: &Starting) -> Checked {
        let Some(checked) = self.request().map(|request| &request.place.checked) else { return Ok(()) };
        let name = &call.tool.name;
        for (tool, seen) in &checked.results {
            let both = self.calls.get(seen).zip(self.result(tool));
            let stands = both.is_some_and(|(seen, now)| seen.result == now.result || self.is_refreshed(seen, now));
            require!(stands, Identifiers, "{name} ran, though {tool} has changed since a condition read it.");
        }
        for (variable, seen) in &checked.variables {
            let stands = self.variable(variable).is_none_or(|value| stepwell_rules::same(value, seen));
            require!(stands, Identifiers, "{name} ran, though {variable} has changed since a condition read it.");
        }
        Ok(())
    }
}

/// The values in a look-up's arguments and result, or only those under one name.
fn held_by<'c>(look_up: &'c Call, name: Option<&'c str>) -> impl Iterator<Item = String> + 'c {
    let all = leaves(&look_up.args).into_iter().chain(leaves(&look_up.result));
    all.filter(move |(key, _)| name.is_none_or(|name| name == *key)).map(|(_, it)| plain(&stepwell_rules::display(it)))
}

pub(super) fn plain_parts(value: &Value) -> BTreeSet<String> {
    leaves(value).into_iter().map(|(_, part)| plain(&stepwell_rules::display(part))).collect()
}

pub(super) fn plain(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
