//! `budget` in the settings.

use std::iter::successors;

use crate::{Allowance, Budget, Settings, yaml::Node};

pub(super) fn budget(node: Node, settings: &Settings) -> Budget {
    let (fields, usual) = (node.fields(&["conversation", "day"]), Budget::default());
    let read = |key, usual| fields.get(key).map_or(usual, |node| allowance(node, usual, settings));
    Budget { conversation: read("conversation", usual.conversation), day: read("day", usual.day) }
}

fn allowance(node: Node, usual: Allowance, settings: &Settings) -> Allowance {
    let fields = node.fields(&["tokens", "cost"]);
    if let Some((cost, model)) = fields.get("cost").zip(unpriced(settings)) {
        cost.error(format!("Without `prices` for {model}, its cost is not counted and this would never be reached."))
            .fix("Add each model's `prices`, or give `tokens` instead.");
    }
    let tokens = fields.get("tokens").and_then(|node| {
        let count = node.decimal().map(|number| u64::try_from(number).ok().filter(|_| number.is_integer()))?;
        count.filter(|count| *count > 0).or_else(|| node.expected("a whole number above 0"))
    });
    Allowance { tokens: tokens.unwrap_or(usual.tokens), cost: fields.get("cost").and_then(Node::decimal) }
}

/// A name that comes from the environment cannot be checked here.
fn unpriced(settings: &Settings) -> Option<String> {
    let chains = [&settings.agent_model, &settings.checker_model].map(Option::as_ref);
    let models = chains.into_iter().flat_map(|first| successors(first, |model| model.fallback.as_deref()));
    let mut names = models.filter_map(|model| model.model.as_deref()).filter(|name| !name.contains("${"));
    let named = names.find(|name| !settings.prices.contains_key(*name)).map(|name| format!("`{name}`"));
    named.or_else(|| settings.prices.is_empty().then(|| "the model".to_owned()))
}
