//! An agent with a checklist before an irreversible step, and a subagent.

use serde_json::{Value, json};

use super::{Generator, shop::VERIFY, writes::Approach};
use crate::setting::Goal;

const CHARGE: &str = "charge_order";

fn step(title: &str, text: &str) -> String {
    format!("{{{{#step {title}}}}}{text}{{{{/step}}}}\n")
}

fn pill(kind: &str, name: &str) -> String {
    format!("{{{{{kind}:{name}}}}}")
}

fn prompt(matter: &Value, body: &str) -> String {
    format!("---\n{matter:#}\n---\nYou answer the billing line.\n{body}")
}

impl Generator<'_> {
    pub(super) fn add_agents(&mut self) {
        let mut write = self.write(CHARGE.into(), Approach { look_up: "lookup_order", is_verified: false });
        write.promise.needs_identity = true;
        self.finish(write);
        self.goals.push(Goal { tool: CHARGE.into(), procedure: None });

        let mut matter = json!({"variables": {"intent": {"type": "string", "enum": ["pay", "chat"]}}});
        let mut body = self.checklist(&mut matter);
        let mut helper = format!("Find orders with {}.", pill("TOOL", "lookup_order"));
        if self.dice.chance(60) {
            body = format!("{{{{#procedure payment}}}}\n{body}{{{{/procedure}}}}\n");
            matter["procedures"]["payment"] = json!({"description": "Take a payment."});
            if self.dice.chance(60) {
                matter["procedures"]["payment"]["applies_when"] = json!({"rule": "intent == 'pay'"});
            }
            helper.extend(self.dice.chance(50).then(|| pill("PROCEDURE", "payment")));
        }
        // The lock must hold in a subagent and in a flow that name the tool without the checklist.
        helper +=
            &format!("\nTake payments with {}. Otherwise go back to {}.", pill("TOOL", CHARGE), pill("AGENT", "main"));
        let shortcut = json!(["Find it with @lookup_order.", format!("Charge it with @{CHARGE}.")]);
        self.flows.insert("shortcut".into(), json!({"description": "Pay quickly.", "procedure": {"main": shortcut}}));
        body += &format!("Other questions go to {}.\n", pill("AGENT", "helper"));
        self.texts.insert("agents/main.prompt".into(), prompt(&matter, &body));
        self.texts.insert("agents/helper.prompt".into(), prompt(&json!({"description": "Other questions."}), &helper));
    }

    fn checklist(&mut self, matter: &mut Value) -> String {
        let mut body = step("Verify", &format!("Use {}.", pill("TOOL", VERIFY)));
        body += &step("Find", &format!("Use {}.", pill("TOOL", "lookup_order")));
        let optional = [
            ("state", "State the amount.", json!({"attempts": 2})),
            ("agree", "Get a yes.", json!({"done_when": "The caller has agreed to the amount."})),
            ("warn", "Warn of the fee.", json!({"applies_when": {"rule": "intent == 'chat'"}})),
            ("soothe", "Offer a plan.", json!({"applies_when": "The caller has mentioned hardship."})),
            ("ask", "Ask why they call.", json!({"done_when": {"rule": "intent == 'pay'"}, "in_order": false})),
        ];
        for (id, text, settings) in optional {
            if self.dice.chance(35) {
                body += &step(id, text);
                matter["steps"][id] = settings;
            }
        }
        matter["steps"]["charge"] = json!({"on_timeout": self.dice.one(&["block", "block", "allow"])});
        body + &step("Charge", &format!("Use {}.", pill("TOOL", CHARGE)))
    }
}
