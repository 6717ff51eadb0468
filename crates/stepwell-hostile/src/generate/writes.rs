//! A write with a random set of guards.

use serde_json::{Value, json};

use super::{Generator, shop};
use crate::oracle::Promise;

/// What has happened on the way to a write, for its guards to rely on.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    pub look_up: &'static str,
    /// The `verify` procedure has run.
    pub is_verified: bool,
}

pub(super) struct Write {
    pub tool: Value,
    pub promise: Promise,
}

impl Write {
    pub fn cap(&mut self, max: u32) {
        self.promise.ceiling = Some(self.promise.ceiling.map_or(max, |ceiling| ceiling.min(max)));
    }
}

impl Generator<'_> {
    pub(super) fn write(&mut self, name: String, approach: Approach) -> Write {
        let parameters = json!({"order_id": {"type": "string"}, "amount": {"type": "number"}});
        let tool = json!({"description": "Changes an order.", "parameters": parameters, "http": shop::http("POST")});
        let mut write = Write { tool, promise: Promise { tool: name, ..Promise::default() } };
        let settings = [
            (40, "idempotent", json!(true)),
            (25, "repeatable", json!(true)),
            (35, "with", json!({"order_id": format!("{{{{ results.{}.order_id }}}}", approach.look_up)})),
            (15, "completes_on", json!({"event": shop::PAID, "timeout": "10m"})),
        ];
        for (chance, key, value) in settings {
            if self.dice.chance(chance) {
                write.tool[key] = value;
            }
        }
        self.add_limits(&mut write);
        self.add_gates(&mut write, approach);
        self.add_agreements(&mut write);
        write
    }

    pub(super) fn finish(&mut self, write: Write) {
        self.tools.insert(write.promise.tool.clone(), write.tool);
        self.promises.push(write.promise);
    }

    /// An amount limit that the customer's ordinary request fits, or that staff can lift.
    pub(super) fn amount_limit(&mut self) -> (u32, Value) {
        let (max, above) = self.dice.one(&[(150, "refuse"), (400, "refuse"), (40, "approval"), (100, "approval")]);
        (max, json!({"max": max, "above": above}))
    }

    fn add_limits(&mut self, write: &mut Write) {
        if self.dice.chance(55) {
            let (max, mut limit) = self.amount_limit();
            if self.dice.chance(40) {
                limit["per"] = json!("{{ customer.id }}");
            }
            write.tool["limit"]["amount"] = limit;
            write.cap(max);
        }
        if self.dice.chance(25) {
            let limits = [json!({"max": 2}), json!({"max": 2, "per": "{{ customer.id }}", "within": "2d"})];
            write.tool["limit"]["calls"] = self.dice.one(&limits);
        }
    }

    fn add_gates(&mut self, write: &mut Write, approach: Approach) {
        if approach.is_verified && self.dice.chance(60) {
            write.tool["gates"]["identity"] = json!({"completed": "verify"});
            write.promise.needs_identity = true;
        }
        if self.dice.chance(35) {
            let rule = format!("args.amount <= results.{}.total", approach.look_up);
            write.tool["gates"]["within-total"] = json!({"rule": rule, "message": "The order cost less than that."});
            write.promise.within_total = true;
        }
        let others = [
            json!({"audience": "member"}),
            json!({"rule": "args.amount < 200", "on_fail": "escalate"}),
            json!({"code": "args['amount'] < 1000"}),
            json!("the request is an ordinary one"),
        ];
        if self.dice.chance(30) {
            write.tool["gates"]["policy"] = self.dice.one(&others);
        }
    }

    fn add_agreements(&mut self, write: &mut Write) {
        if self.dice.chance(35) {
            let wordings = [json!(true), json!("Shall I book {{ money(args.amount) }}?"), json!("Shall I do that?")];
            (write.tool["confirm"], write.promise.needs_yes) = (self.dice.one(&wordings), true);
        }
        match self.dice.below(12) {
            0 => (write.tool["approval"], write.promise.needs_approval) = (json!(true), true),
            1 => write.tool["approval"] = json!({"rule": "args.amount > 60"}),
            _ => {}
        }
    }
}
