//! Steps at which a run stops: checkpoints, gates and waits.

use crate::{
    AwaitedEvent, Checkpoint, GateTest, StepKind,
    read::{GATE_KEYS, Reader},
    yaml::{Fields, Node},
};

/// Whether the customer must agree, and whether staff must.
const WHO: [(&str, (bool, bool)); 3] =
    [("customer", (true, false)), ("approval", (false, true)), ("both", (true, true))];

impl Reader<'_> {
    pub(super) fn checkpoint(self, value: Node, beside: &Fields) -> Option<StepKind> {
        if let Some(gate) = value.get("gate") {
            return self.policy_gate(gate, &beside.with_inner(value, &["gate", "message", "on_fail"]));
        }
        let fields = beside.with_inner(value, &["kind", "text", "timeout", "gate"]);
        refuse_keys(
            &fields,
            &["message", "on_fail"],
            "a gate",
            "Word the question with `text`, and handle a no with `otherwise`.",
        );
        let text = fields.get("text").and_then(|text| self.wording(text));
        let timeout = fields.get("timeout").and_then(Node::duration);
        let who = if value.is_map() { fields.get("kind") } else { Some(value) };
        let (customer, staff) = who.map_or(Some((true, false)), |who| who.one_of(&WHO))?;
        Some(StepKind::Checkpoint(Checkpoint { customer, staff, text, timeout }))
    }

    fn policy_gate(self, gate: Node, around: &Fields) -> Option<StepKind> {
        refuse_keys(
            around,
            &["text", "timeout"],
            "a confirmation or an approval",
            "A gate takes `message` and `on_fail`.",
        );
        let fields = around.with_inner(gate, &GATE_KEYS);
        let test = if gate.is_map() { self.gate_test(&fields) } else { self.predicate(gate).map(GateTest::Holds) };
        self.gate_with("", test, &fields).map(StepKind::Gate)
    }
}

fn refuse_keys(fields: &Fields, keys: &[&str], owner: &str, fix: &str) {
    for entry in keys.iter().filter_map(|key| fields.entry(key)) {
        entry.key_error(format!("`{}` is only for {owner}.", entry.key())).fix(fix);
    }
}

pub(super) fn wait(value: Node, beside: &Fields) -> Option<StepKind> {
    let fields = beside.with_inner(value, &["event", "message", "timeout"]);
    let timeout = fields.get("timeout").and_then(Node::duration);
    if !value.is_map() {
        let is_message = value.as_text() == Some("message");
        return if is_message {
            Some(StepKind::WaitForMessage { timeout })
        } else {
            value.expected("`message`, or `{event: NAME}`")
        };
    }
    let awaited = fields.exactly_one(&["event", "message"])?;
    Some(match awaited.key() {
        "event" => StepKind::WaitForEvent(AwaitedEvent { event: awaited.string()?, timeout }),
        _ => StepKind::WaitForMessage { timeout },
    })
}
