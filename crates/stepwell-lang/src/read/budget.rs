//! `budget` in the settings.

use crate::{Allowance, Budget, yaml::Node};

pub(super) fn budget(node: Node, has_prices: bool) -> Budget {
    let (fields, usual) = (node.fields(&["conversation", "day"]), Budget::default());
    let read = |key, usual| fields.get(key).map_or(usual, |node| allowance(node, usual, has_prices));
    Budget { conversation: read("conversation", usual.conversation), day: read("day", usual.day) }
}

fn allowance(node: Node, usual: Allowance, has_prices: bool) -> Allowance {
    let fields = node.fields(&["tokens", "cost"]);
    if let Some(cost) = fields.get("cost").filter(|_| !has_prices) {
        cost.error("Without `prices`, no cost is counted and this would never be reached.")
            .fix("Add each model's `prices`, or give `tokens` instead.");
    }
    let tokens = fields.get("tokens").and_then(|node| {
        let count = node.decimal().map(|number| u64::try_from(number).ok().filter(|_| number.is_integer()))?;
        count.filter(|count| *count > 0).or_else(|| node.expected("a whole number above 0"))
    });
    Allowance { tokens: tokens.unwrap_or(usual.tokens), cost: fields.get("cost").and_then(Node::decimal) }
}
