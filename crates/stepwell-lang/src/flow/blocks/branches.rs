//! `decide` and `for_each`.

use crate::{
    Predicate,
    flow::tree::Action,
    read::Reader,
    yaml::{Fields, Node},
};

impl Reader<'_> {
    pub(super) fn decide(self, value: Node) -> Option<Action> {
        let (mut arms, mut fallback) = (Vec::new(), Vec::new());
        for (when, body) in self.arms(value, "then") {
            let steps = self.steps(body);
            match when {
                Some(when) => arms.push((when, steps)),
                None => fallback = steps,
            }
        }
        Some(Action::Decide { arms, fallback })
    }

    /// Each `if` with what stands under `body_key` beside it, and then the `else`, which has no predicate.
    pub(super) fn arms<'n>(self, list: Node<'n>, body_key: &str) -> Vec<(Option<Predicate>, Option<Node<'n>>)> {
        let mut arms: Vec<(Option<Predicate>, Option<Node>)> = Vec::new();
        let items = list.one_or_many();
        if items.iter().all(|item| item.get("else").is_some() && item.get("if").is_none()) {
            list.key_error(format!("This `{}` has no condition.", list.key()))
                .fix(format!("Add `- if:` with its `{body_key}:`."));
        }
        for item in items {
            if arms.last().is_some_and(|(when, _)| when.is_none()) {
                item.error("This comes after the `else`, so it could never be chosen.")
                    .fix("Move the `else` to the end.");
            }
            let fields = item.fields_or(&["if", body_key, "else"], |entry| {
                ["elif", "else if", "else_if"]
                    .contains(&entry.key())
                    .then(|| "Write `if`: the conditions are tried in order.".into())
            });
            let fallback = fields.entry("else");
            if fallback.is_none() || fields.entry("if").is_some() {
                // A condition that is broken still has steps to check.
                let when = fields.required("if").and_then(|when| self.predicate(when));
                arms.push((Some(when.unwrap_or(Predicate::Language(String::new()))), fields.required(body_key)));
            } else if let (Some(body), Some(fallback)) = (fields.entry(body_key), fallback) {
                if !fallback.is_null() {
                    body.key_error(format!("This `{body_key}` has no `if`."))
                        .fix("Put all that follows `else` under it.");
                }
                arms.push((None, Some(body)));
                continue;
            }
            arms.extend(
                fallback
                    .map(|body| (None, Some(body.get(body_key).filter(|_| body.entries().len() == 1).unwrap_or(body)))),
            );
        }
        arms
    }

    pub(super) fn for_each(self, value: Node, beside: &Fields) -> Option<Action> {
        let fields = beside.with_inner(value, &["rule", "in", "as", "steps"]);
        let name = fields.string("as").unwrap_or_else(|| "item".into());
        self.declare_variable(&name, fields.get("as").unwrap_or(value).span());
        let body = self.steps(fields.required("steps"));
        let items = if value.is_map() { fields.exactly_one(&["rule", "in"])? } else { value };
        Some(Action::ForEach { items: self.rule(items)?, name, body })
    }
}
