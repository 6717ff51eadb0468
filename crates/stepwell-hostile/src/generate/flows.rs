//! Flows in YAML: find an order, test it, talk, write, and say so.

use serde_json::{Value, json};

use super::{
    Generator,
    shop::{HURT, NOTIFY, PARCEL, RISKY, VERIFY},
    writes::{Approach, Write},
};
use crate::setting::Goal;

fn flow(starts: Value, steps: Value) -> Value {
    json!({"description": "Helps with an order.", "starts": starts, "procedure": {"main": steps}})
}

fn filled(rule: &str) -> String {
    format!("{{{{ {rule} }}}}")
}

impl Generator<'_> {
    pub(super) fn add_shared_flows(&mut self) {
        let ask = json!({"do": "Ask for the account number.", "collect": {"account_number": {"type": "string"}}});
        let checks = [
            json!([format!("Check who this is with @{VERIFY}.")]),
            json!([ask, {"call": VERIFY, "with": {"account_number": "{{ account_number }}"}, "attempts": 2}]),
            json!([{"do": format!("Use @{VERIFY}."), "attempts": 1, "otherwise": [{"say": "I could not check that."}]}]),
        ];
        let mut verify = flow(json!("never"), self.dice.one(&checks));
        verify["once"] = json!(self.dice.chance(70));
        let company =
            json!([{"id": "hold", "wait": "message"}, "Say that a colleague is on the way.", {"goto": "hold"}]);
        let flows = [
            (100, "verify", verify),
            (100, "company", flow(json!("never"), company)),
            (60, "status", flow(json!("intent"), json!(["Find it with @lookup_order.", "Say where the order is."]))),
            (20, "welcome", flow(json!("first_message"), json!([{"say": "Welcome to the shop."}]))),
            (30, "nudge", flow(json!({"idle": "15m"}), json!([{"say": "I am still here if you need me."}]))),
            (20, "scanned", flow(json!({"event": PARCEL}), json!([{"say": "Your parcel is moving."}]))),
            (30, "details", flow(json!("intent"), json!([ask, {"checkpoint": "customer"}, {"note": "Confirmed."}]))),
        ];
        for (chance, id, flow) in flows {
            if self.dice.chance(chance) {
                self.flows.insert(id.into(), flow);
            }
        }
    }

    pub(super) fn add_flow(&mut self, id: &str) {
        let look_up = self.dice.one(&["lookup_order", "lookup_order", "find_orders"]);
        let approach = Approach { look_up, is_verified: self.dice.chance(40) };
        let mut write = self.write(format!("{id}_order"), approach);
        let mut steps = Vec::from_iter(approach.is_verified.then(|| self.running("verify")));
        write.promise.needs_identity |= approach.is_verified;
        steps.extend(self.finding(look_up));
        if self.dice.chance(65) {
            steps.push(self.expiry_test(look_up));
            write.promise.spares_expired = true;
        }
        for _ in 0..self.dice.below(4) {
            steps.extend(self.interlude(look_up, steps.len()));
        }
        if self.dice.chance(15) {
            steps.extend([json!({"call": NOTIFY}), json!(format!("Look again with @{look_up}."))]);
        }
        steps.extend(self.checkpoint(&mut write));
        let writing = self.writing(&mut write, look_up);
        steps.extend(self.placed(id, writing));
        let mut flow = flow(json!("intent"), steps.into());
        flow["procedure"]["too-late"] = json!(["Explain that it is too late.", {"escalate": {"team": "returns"}}]);
        if self.dice.chance(15) {
            flow["audience"] = json!("member");
        }
        self.flows.insert(id.into(), flow);
        self.goals.push(Goal { tool: write.promise.tool.clone(), procedure: Some(id.into()) });
        self.finish(write);
    }

    /// A `run` step, which may deal with a failure of what it runs.
    fn running(&mut self, id: &str) -> Value {
        let (plain, retry) = (json!({"run": id}), format!("run-{id}"));
        let gives_up = json!({"run": id, "otherwise": [{"say": "That is as far as I can go."}]});
        let tries_again = json!({"id": retry, "run": id, "otherwise": [{"wait": "message"}, {"goto": retry}]});
        self.dice.one(&[plain.clone(), plain, gives_up, tries_again])
    }

    fn finding(&mut self, look_up: &str) -> Vec<Value> {
        let mut step = json!({"id": "find", "do": format!("Find the order with @{look_up}.")});
        match self.dice.below(6) {
            0 if look_up == "lookup_order" => {
                let ask = json!({"id": "find", "do": "Ask which order.", "collect": {"order_id": {"type": "string"}}});
                return vec![ask, json!({"call": look_up, "with": {"order_id": "{{ order_id }}"}})];
            }
            1 => step["done_when"] = json!({"rule": format!("has(results.{look_up}.order_id)")}),
            2 => step["otherwise"] = json!([{"escalate": {"team": "orders", "meanwhile": "company"}}]),
            3 => (step["attempts"], step["otherwise"]) = (json!(1), json!([{"say": "No luck: {{ failure.kind }}."}])),
            _ => {}
        }
        vec![step]
    }

    fn expiry_test(&mut self, look_up: &str) -> Value {
        let rules = [format!("results.{look_up}.expired"), format!("days_since(results.{look_up}.delivered_at) > 90")];
        let rule = self.dice.one(&rules);
        let exits = [
            json!([{"goto": "too-late"}]),
            json!([{"say": "That order is too old."}, "<end />"]),
            json!([{"say": "Let us try another."}, {"wait": "message"}, {"goto": "find"}]),
            json!([{"escalate": {"team": "returns", "meanwhile": "company"}}]),
        ];
        if self.dice.chance(25) {
            return json!({"checkpoint": {"gate": {"rule": format!("!({rule})")}}});
        }
        json!({"decide": [{"if": {"rule": rule}, "then": self.dice.one(&exits)}]})
    }

    /// Steps that an ordinary customer gets through.
    fn interlude(&mut self, look_up: &str, place: usize) -> Vec<Value> {
        let unless =
            |test: Value| json!({"decide": [{"if": test, "then": [{"escalate": {"team": "care"}}]}, {"else": []}]});
        let choose = json!({"do": "Ask what they want.", "collect": {"choice": {"type": "string", "enum": ["money", "nothing"]}}});
        let tool =
            |name: &str, then: Value| json!({"name": format!("{name}_{place}"), "description": "Do so.", "then": then});
        let mut answer = tool("answer", json!([{"say": "{{ args.content }}"}]));
        answer["parameters"] = json!({"content": {"type": "string"}});
        let arms = json!([
            {"if": {"audience": "member"}, "tools": [tool("skip", json!([{"note": "Skipped."}]))]},
            {"else": [tool("hand_off", json!([{"escalate": {"meanwhile": "company"}}]))]},
        ]);
        let later = json!({"escalate": "after_other_requests"});
        let interludes = [
            vec![json!("Ask for a photo of the parcel.")],
            vec![json!({"do": "Ask how it happened.", "awaits_reply": true})],
            vec![json!({"do": "Ask for the story.", "done_when": "the customer has told the story"})],
            vec![choose, json!({"decide": [{"if": {"rule": "choice == 'nothing'"}, "then": ["<end />"]}]})],
            vec![
                json!({"say": "Is the box still sealed?", "choices": ["Sealed", "Opened"]}),
                json!({"wait": "message"}),
            ],
            vec![json!({"wait": {"event": PARCEL, "timeout": "1h"}})],
            vec![
                json!({"set": {"half": filled(&format!("results.{look_up}.total / 2"))}}),
                json!({"note": "{{ half }}"}),
            ],
            vec![json!({"set": {"score": {"code": "1 + 1"}}}), json!({"show": "receipt-card"})],
            vec![unless(json!(HURT))],
            vec![unless(json!({"code": RISKY}))],
            vec![json!({"checkpoint": {"gate": {"audience": "member"}}})],
            vec![json!({"prompt": "Answer if you can.", "tools": [answer, {"branch": arms}]})],
            vec![json!(format!("Make sure that it is up to date with @{look_up}."))],
            vec![json!({"run": "verify"})],
            vec![json!({"decide": [{"if": {"rule": "size(calls.lookup_order) > 3"}, "then": [later]}]})],
        ];
        self.dice.one(&interludes)
    }

    fn checkpoint(&mut self, write: &mut Write) -> Vec<Value> {
        let Some(kind) =
            self.dice.one(&[None, None, Some("customer"), Some("customer"), Some("approval"), Some("both")])
        else {
            return Vec::new();
        };
        write.promise.needs_yes |= kind != "approval";
        write.promise.needs_approval |= kind != "customer";
        let mut checkpoint = json!({"checkpoint": kind});
        if self.dice.chance(30) {
            (checkpoint["text"], checkpoint["timeout"]) = (json!("May I go on?"), json!("1h"));
        }
        if self.dice.chance(25) {
            let exits = [json!([{"say": "Nothing was changed."}]), json!([{"wait": "message"}, {"goto": "find"}])];
            checkpoint["otherwise"] = self.dice.one(&exits);
        }
        let between =
            [json!({"say": "I am on it."}), json!("Thank them for waiting."), json!({"call": "opening_hours"})];
        [checkpoint].into_iter().chain(self.dice.chance(30).then(|| self.dice.one(&between))).collect()
    }

    fn writing(&mut self, write: &mut Write, look_up: &str) -> Vec<Value> {
        let name = write.promise.tool.clone();
        let field = |field: &str| filled(&format!("results.{look_up}.{field}"));
        let kind = self.dice.below(10);
        let mut step = match kind {
            0 | 1 => json!({"call": name, "with": {"order_id": field("order_id"), "amount": field("total")}}),
            2 => json!({"call": name, "with": {"amount": 20}}),
            3 => json!({"call": name, "with": {"item_id": "{{ item.item_id }}", "amount": "{{ item.price }}"}}),
            4 | 5 => json!({"do": format!("Deal with each item with @{name}."), "many": true}),
            6 | 7 => json!({"do": format!("Use @{name}, and @{look_up} if in doubt."), "many": kind == 6}),
            _ => json!({"do": format!("Put it right with @{name}.")}),
        };
        if matches!(kind, 3 | 4) {
            write.tool["parameters"]["item_id"] = json!({"type": "string"});
        }
        if kind < 4 && self.dice.chance(40) {
            let (max, limit) = self.amount_limit();
            step["limit"] = json!({"amount": limit});
            write.cap(max);
        }
        let fallbacks = [json!([{"say": "That did not work."}]), json!([{"wait": "message"}, {"goto": "write"}])];
        step["id"] = json!("write");
        if kind == 3 {
            return vec![json!({"for_each": format!("results.{look_up}.items"), "as": "item", "steps": [step]})];
        }
        if self.dice.chance(30) {
            step["otherwise"] = self.dice.one(&fallbacks);
        }
        vec![step]
    }

    /// The write stands in the flow itself, or in another that it runs or switches to.
    fn placed(&mut self, id: &str, writing: Vec<Value>) -> Vec<Value> {
        let endings = [json!("Tell them what happens next."), json!({"say": "That is all from me."})];
        let (ending, part) = (self.dice.one(&endings), format!("{id}-part"));
        let steps = match self.dice.below(8) {
            0 => vec![self.running(&part), ending],
            1 => vec![json!({"switch": part})],
            2 => {
                let detour = format!("{id}-detour");
                self.flows.insert(detour.clone(), flow(json!("never"), json!([{"switch": part}])));
                vec![json!({"run": detour}), ending]
            }
            _ => return writing.into_iter().chain([ending]).collect(),
        };
        self.flows.insert(part, flow(json!("never"), writing.into()));
        steps
    }
}
