//! Writes a played conversation as a scenario. What a scenario cannot express stands in comments.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stepwell_engine::{Input, Move, Outcome, ToolOutcome, Values, Verdict};

use crate::{
    Breach,
    play::{Act, Cue, World},
    setting::OPENING_TIME,
};

#[derive(Default)]
struct Script {
    customer: Values,
    stubs: BTreeMap<String, Vec<Value>>,
    turns: Vec<Turn>,
}

#[derive(Default)]
struct Turn {
    lines: Vec<String>,
    judge: Values,
    moves: Vec<Value>,
    remarks: Vec<String>,
}

pub(crate) fn write(world: &World, breach: &Breach) -> String {
    let mut scripts: BTreeMap<usize, Script> = BTreeMap::new();
    world.tape.iter().for_each(|cue| scripts.entry(cue.seat).or_default().add(cue));
    let mut lines = Vec::new();
    if scripts.len() > 1 {
        lines.push("# These conversations ran side by side.".to_owned());
    }
    for script in scripts.values() {
        lines.push(format!("- name: {}", json!(breach.what)));
        lines.extend(script.lines().into_iter().map(|line| format!("  {line}")));
    }
    lines.join("\n") + "\n"
}

impl Script {
    fn add(&mut self, cue: &Cue) {
        let mut lines = match &cue.act {
            Act::Input(Input::Open { customer, .. }) => return self.customer.clone_from(customer),
            Act::Input(Input::Message(message)) | Act::StoredMessage(message) => {
                let id = message.id.iter().map(|id| format!("id: {}", json!(id)));
                let early = message.early.then(|| "# Sent before the last replies went out.".to_owned());
                [format!("customer: {}", json!(message.text))].into_iter().chain(id).chain(early).collect()
            }
            Act::Input(Input::Staff { text }) => vec![format!("staff: {}", json!(text))],
            Act::Input(Input::HandBack) => vec!["handback: true".to_owned()],
            Act::Input(Input::Decision { approved, .. }) => {
                vec![format!("approval: {}", if *approved { "approve" } else { "reject" })]
            }
            Act::Input(Input::Signal { name, data }) => vec![format!("event: {}", json!({"name": name, "data": data}))],
            Act::Advance(time) => vec![format!("advance: {}s", time.as_secs())],
            _ => return self.add_to_turn(cue),
        };
        lines.extend(cue.mid_turn.then(|| "# While the turn before was still running.".to_owned()));
        self.turns.push(Turn { lines, ..Turn::default() });
    }

    fn add_to_turn(&mut self, cue: &Cue) {
        if let (Act::Outcome(Outcome::Called(outcome)), Some(tool)) = (&cue.act, &cue.tool) {
            return self.stubs.entry(tool.to_string()).or_default().push(stub(outcome));
        }
        let Some(turn) = self.turns.last_mut() else { return };
        let verdicts = |verdicts: &[Verdict]| -> Values {
            verdicts.iter().map(|it| (it.question.clone(), it.holds.into())).collect()
        };
        match &cue.act {
            Act::Outcome(Outcome::Answered(Ok(answer))) => {
                turn.moves.extend(answer.moves.iter().map(|proposal| scripted(&proposal.mv)));
                turn.judge.extend(verdicts(&answer.verdicts));
            }
            Act::Outcome(Outcome::Judged(Ok(findings))) | Act::Checked(_, findings) => {
                turn.judge.extend(verdicts(&findings.verdicts));
            }
            Act::Outcome(Outcome::Answered(Err(_))) => turn.remarks.push("The model is down.".into()),
            Act::Outcome(Outcome::Judged(Err(_))) => turn.remarks.push("The checker is late.".into()),
            Act::Outcome(Outcome::Evaluated(outcome)) => turn.remarks.push(format!("Code gives {outcome:?}.")),
            Act::Outcome(Outcome::Reserved(_)) => turn.remarks.push("The database is down.".into()),
            Act::Restart => turn.remarks.push("The server restarts.".into()),
            Act::Publish => turn.remarks.push("A new release is published.".into()),
            Act::Input(Input::Settle { call, happened }) => {
                turn.remarks.push(format!(
                    "Staff find that call {call} {}.",
                    if *happened { "happened" } else { "did not happen" }
                ));
            }
            Act::Input(Input::Close) => turn.remarks.push("The conversation is closed.".into()),
            _ => {}
        }
    }

    /// Values are written as JSON, which is YAML too.
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("now: {OPENING_TIME}"), format!("customer: {}", json!(self.customer))];
        lines.extend((!self.stubs.is_empty()).then(|| "tools:".to_owned()));
        lines.extend(self.stubs.iter().map(|(tool, stubs)| format!("  {tool}: {}", json!(stubs))));
        lines.push("turns:".into());
        for turn in &self.turns {
            let mut own = turn.lines.clone();
            own.extend((!turn.judge.is_empty()).then(|| format!("judge: {}", json!(turn.judge))));
            own.extend((!turn.moves.is_empty()).then(|| "model:".to_owned()));
            own.extend(turn.moves.iter().map(|mv| format!("  - {mv}")));
            own.extend(turn.remarks.iter().map(|remark| format!("# {remark}")));
            lines.extend(
                own.iter().enumerate().map(|(at, line)| format!("  {} {line}", if at == 0 { '-' } else { ' ' })),
            );
        }
        lines
    }
}

fn stub(outcome: &ToolOutcome) -> Value {
    match outcome {
        ToolOutcome::Returned(body) => json!({"returns": body}),
        ToolOutcome::NotFound => json!({"returns": null}),
        ToolOutcome::Refused(why) | ToolOutcome::Unreachable(why) => json!({"fails": why}),
        ToolOutcome::Unknown(_) => json!({"times_out": true}),
    }
}

fn scripted(mv: &Move) -> Value {
    match mv {
        Move::Call { tool, args } => json!({"call": tool, "args": args}),
        Move::Show { component, args } => json!({"show": component, "args": args}),
        Move::Done | Move::Cancel => json!({mv.kind(): true}),
        _ => json!(mv),
    }
}
