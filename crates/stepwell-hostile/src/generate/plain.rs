//! Flows in plain language.

use serde_json::json;

use super::{Generator, shop::HURT, writes::Approach};
use crate::setting::Goal;

impl Generator<'_> {
    pub(super) fn add_plain_flow(&mut self, id: &str) {
        let approach = Approach { look_up: "lookup_order", is_verified: self.dice.chance(40) };
        let mut writes = ["order", "voucher"].map(|kind| self.write(format!("{id}_{kind}"), approach));
        let (spares_expired, checkpoint) = (self.dice.chance(60), self.dice.below(4));
        let expiry_tests = [
            "If `results.lookup_order.expired`:\n   explain that it is too late and hand off to the Returns team.",
            "GATE: `!results.lookup_order.expired`",
        ];
        let checkpoints = ["CHECKPOINT: confirm the amount with the customer.", "CHECKPOINT: get staff approval."];
        let limits =
            [("", None), (" (limit: $150)", Some(150)), (" (limit: $40; above that, require approval)", Some(40))];
        let (limit, ceiling) = self.dice.one(&limits);
        let steps = [
            approach.is_verified.then(|| "Run verify.".to_owned()),
            Some("Find the order with @lookup_order.".to_owned()),
            spares_expired.then(|| self.dice.one(&expiry_tests).to_owned()),
            self.dice.chance(40).then(|| format!("If {HURT}:\n   apologise and hand off to the Care team.")),
            self.dice.chance(30).then(|| "If the box was wet:\n   mention our packaging promise.".to_owned()),
            self.dice.chance(40).then(|| "Ask what they want. (remember: choice, one of money/nothing)".to_owned()),
            checkpoints.get(checkpoint).map(|it| (*it).to_owned()),
            Some(format!("Money → @{id}_order{limit}\n   Voucher → @{id}_voucher (valid for: months)")),
            Some("Tell the customer what happens next.".to_owned()),
        ];
        let numbered = steps.into_iter().flatten().zip(1..).map(|(step, number)| format!("{number}. {step}\n"));
        let text = format!("Procedure: {id}\nTrigger: the customer wants a {id}\n\n{}", numbered.collect::<String>());
        self.texts.insert(format!("procedures/{id}.md"), text);
        self.goals.push(Goal { tool: format!("{id}_order"), procedure: Some(id.into()) });
        ceiling.into_iter().for_each(|max| writes[0].cap(max));
        writes[1].tool["parameters"]["valid_for"] = json!({"type": "string", "enum": ["months", "years"]});
        for mut write in writes {
            let promise = &mut write.promise;
            promise.needs_identity |= approach.is_verified;
            promise.needs_yes |= checkpoint == 0;
            promise.needs_approval |= checkpoint == 1;
            promise.spares_expired = spares_expired;
            self.finish(write);
        }
    }
}
