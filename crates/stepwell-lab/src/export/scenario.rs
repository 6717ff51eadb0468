//! A conversation as a scenario that repeats it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use stepwell_engine::{
    Answer, Assumes, CallId, Event, Findings, Input, Move, Proposal, Record, Status, ToolOutcome, Values, Voice,
};

use super::yaml;
use crate::trace::{Arrival, Place, RecordedTurn, Said, calls, turns};

/// Where no timer fired, shorter pauses are left out.
const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_mins(1);

/// A YAML list of one scenario, so that several can be joined.
pub fn to_scenario(records: &[Record]) -> String {
    named("a saved conversation", records)
}

pub(super) fn named(name: &str, records: &[Record]) -> String {
    let turns = turns(records);
    let Some((opening, turns)) = turns.split_first().filter(|(_, turns)| !turns.is_empty()) else {
        return format!("# {} has no finished turn.\n", name.escape_debug());
    };
    let mut scenario = json!({"name": name, "now": opening.opener.at});
    if let Arrival::Input(Input::Open { customer, channel, .. }) = &opening.opener.arrival {
        put(&mut scenario, "customer", json!(customer));
        scenario["channel"] = json!(channel);
    }
    let has_timers = turns.iter().any(|turn| matches!(turn.opener.arrival, Arrival::Timer));
    let mut writer = Writer { has_timers, clock: opening.opener.at, ..Writer::default() };
    // A scenario's turn includes its background checks, and all timers that fire at one moment.
    let joins = |earlier: &RecordedTurn, later: &RecordedTurn| match later.opener.arrival {
        Arrival::Checked { .. } => true,
        Arrival::Timer => later.opener.at == earlier.opener.at && !matches!(earlier.opener.arrival, Arrival::Input(_)),
        Arrival::Input(_) => false,
    };
    turns.chunk_by(joins).for_each(|group| writer.turn(group));
    scenario["turns"] = writer.turns.into();
    let has_overlap = turns.iter().flat_map(|turn| &turn.arrivals).any(|cue| matches!(cue.arrival, Arrival::Input(_)));
    let warning = "# Something arrived while a turn ran. Here each turn ends first, so check that this one passes.\n";
    format!("{}{}", if has_overlap { warning } else { "" }, yaml::item(&scenario, 0))
}

#[derive(Default)]
struct Writer {
    turns: Vec<Value>,
    has_timers: bool,
    /// The recorded time that the scenario has come to.
    clock: Timestamp,
    place: Place,
    /// A run that is at a checkpoint shows that step, and not the open one.
    has_checkpoint: bool,
    approvals: BTreeSet<CallId>,
}

impl Writer {
    fn turn(&mut self, group: &[RecordedTurn]) {
        let (first, mut later) = (&group[0], Vec::new());
        let pause = first.opener.at.duration_since(self.clock).max(SignedDuration::ZERO);
        let mut turn = match &first.opener.arrival {
            Arrival::Input(input) => {
                self.pause(pause);
                self.action(input)
            }
            _ => json!({"advance": format!("{pause:#}")}),
        };
        // With timers every moment counts. Without, the time that a turn took is left out too.
        self.clock = if self.has_timers { first.opener.at } else { first.records[first.records.len() - 1].at };
        for cue in group.iter().flat_map(|turn| &turn.arrivals) {
            match (&cue.arrival, turn["customer"].as_str()) {
                (Arrival::Input(Input::Message(message)), Some(text)) => {
                    turn["customer"] = json!(format!("{text}\n{}", message.text));
                }
                (Arrival::Input(input), _) => later.push(self.action(input)),
                _ => {}
            }
        }
        let records: Vec<Record> = group.iter().flat_map(|turn| turn.records).cloned().collect();
        put(&mut turn, "tools", stubs(&records));
        put(&mut turn, "answers", group.iter().flat_map(answers).collect());
        put_findings(&mut turn, group);
        let mut expect = self.expectations(&records);
        if let Some(last) = later.last_mut() {
            last["expect"] = json!({"status": expect["status"]});
            expect = json!({"called": expect["called"]});
        }
        turn["expect"] = expect;
        self.turns.extend([turn].into_iter().chain(later));
    }

    fn pause(&mut self, pause: SignedDuration) {
        let pause = if self.has_timers { pause } else { SignedDuration::from_secs(pause.as_secs()) };
        if pause >= SHORTEST_PAUSE || (self.has_timers && !pause.is_zero()) {
            self.turns.push(json!({"advance": format!("{pause:#}")}));
        }
    }

    fn action(&self, input: &Input) -> Value {
        let mut turn = match input {
            Input::Message(message) => json!({"customer": message.text}),
            Input::Staff { text, .. } => json!({"staff": text}),
            Input::Signal { name, data, .. } => json!({"event": {"name": name, "data": data}}),
            Input::Decision { approved, .. } => json!({"approval": if *approved { "approve" } else { "reject" }}),
            Input::HandBack => json!({"handback": true}),
            _ => json!({"close": true}),
        };
        match input {
            Input::Message(message) => {
                put(&mut turn, "attachments", json!(message.attachments));
                put(&mut turn, "early", json!(message.early.then_some(true)));
            }
            Input::Decision { call, .. } if self.approvals.len() > 1 => turn["call"] = json!(call),
            _ => {}
        }
        turn
    }

    fn expectations(&mut self, records: &[Record]) -> Value {
        let tries = calls(records).into_iter().flat_map(|call| {
            let shown = if call.writes { json!({"tool": call.tool, "args": call.args}) } else { json!(call.tool) };
            vec![shown; call.outcomes.len()]
        });
        let (mut expect, mut said) = (json!({"called": tries.collect::<Value>()}), Vec::new());
        let (mut status, mut handoff, mut has_ended) = (Status::Active, None, false);
        for event in records.iter().map(|record| &record.event) {
            self.place.follow(event);
            match event {
                Event::TurnEnded { status: now, .. } => status = *now,
                Event::Escalated(to) => handoff = Some(to),
                Event::RunEnded { .. } => has_ended = true,
                Event::Replied { reply, by: Voice::Procedure, .. } if !reply.text.is_empty() => said.push(&reply.text),
                Event::CheckpointArmed(_) => self.has_checkpoint = true,
                Event::ApprovalRequested { call, .. } => _ = self.approvals.insert(*call),
                Event::ApprovalDecided { call, .. } | Event::DraftDropped { call, .. } => {
                    _ = self.approvals.remove(call)
                }
                _ => {}
            }
        }
        expect["status"] = json!(status);
        self.has_checkpoint &= self.place.step().is_some();
        if !self.has_checkpoint {
            expect["procedure"] = json!(self.place.step().map(|at| &at.procedure));
            put(&mut expect, "step", json!(self.place.step().map(|at| &at.step)));
        }
        put(&mut expect, "outcome", json!(self.place.outcome.filter(|_| has_ended)));
        put(&mut expect, "team", json!(handoff.filter(|_| status == Status::Escalated).map(|handoff| &handoff.team)));
        put(&mut expect, "reply_contains", json!(said));
        expect
    }
}

/// Sets the key, unless there is nothing to say.
fn put(map: &mut Value, key: &str, value: Value) {
    if !(value.is_null() || value == json!([]) || value == json!({})) {
        map[key] = value;
    }
}

fn stubs(records: &[Record]) -> Value {
    let stub = |outcome: &ToolOutcome| match outcome {
        ToolOutcome::Returned(body) => json!({"returns": body}),
        ToolOutcome::NotFound => json!({"not_found": true}),
        ToolOutcome::Refused(why) | ToolOutcome::Unreachable(why) => json!({"fails": why}),
        ToolOutcome::Unknown(_) => json!({"times_out": true}),
    };
    let calls = calls(records);
    lists(calls.iter().flat_map(|call| call.outcomes.iter().map(|outcome| (call.tool.as_str(), stub(outcome)))))
}

/// The values under each key, in order. Those that repeat the last are left out, and a lone one needs no list.
fn lists<'k>(entries: impl Iterator<Item = (&'k str, Value)> + Clone) -> Value {
    let list = |key: &str| {
        let mut list: Vec<Value> = entries.clone().filter(|(other, _)| *other == key).map(|(_, value)| value).collect();
        while matches!(list.as_slice(), [.., before, last] if before == last) {
            list.pop();
        }
        if list.len() == 1 { list.remove(0) } else { list.into() }
    };
    Value::Object(entries.clone().map(|(key, _)| (key.to_owned(), list(key))).collect())
}

fn answers(turn: &RecordedTurn) -> Vec<Value> {
    // A failure that an answer follows was the checker's. An empty answer is left out if it was stale or the last.
    let stops = |index: usize| turn.said[index + 1..].iter().all(|said| matches!(said, Said::Failure(_)));
    let has_overlap = turn.arrivals.iter().any(|cue| matches!(cue.arrival, Arrival::Input(Input::Message(_))));
    let entry = |(index, said): (usize, &Said)| match said {
        Said::Answer(given) if given.moves.is_empty() && (has_overlap || stops(index)) && given.verdicts.is_empty() => {
            None
        }
        Said::Answer(given) => Some(answer(given)),
        Said::Failure(error) if stops(index) => Some(json!({"fails": error})),
        _ => None,
    };
    turn.said.iter().enumerate().filter_map(entry).collect()
}

fn answer(answer: &Answer) -> Value {
    let mut entry = json!({"moves": answer.moves.iter().map(proposal).collect::<Value>()});
    let verdicts = answer.verdicts.iter().map(|verdict| (verdict.question.clone(), json!(verdict.holds)));
    put(&mut entry, "verdicts", verdicts.collect::<Values>().into());
    entry
}

fn proposal(Proposal { mv, assumes, .. }: &Proposal) -> Value {
    let mut entry = match mv {
        Move::Call { tool, args } => json!({"call": tool, "args": args}),
        Move::Show { component, args } => json!({"show": component, "args": args}),
        Move::Done | Move::Cancel => json!({mv.kind(): true}),
        other => json!(other),
    };
    match assumes {
        Assumes::Step(at) => entry["at"] = json!(format!("{}/{}", at.procedure, at.step)),
        Assumes::Nothing => entry["regardless"] = json!(true),
        Assumes::Success => {}
    }
    entry
}

/// The checker's part. An empty `verdicts` says that it was asked and gave none.
fn put_findings(entry: &mut Value, group: &[RecordedTurn]) {
    let (mut found, mut may_have_failed): (Vec<&Findings>, _) = (Vec::new(), false);
    for turn in group {
        found.extend(turn.cues().filter_map(|cue| match &cue.arrival {
            Arrival::Checked { findings, .. } => Some(findings),
            _ => None,
        }));
        found.extend(turn.said.iter().filter_map(|said| if let Said::Verdicts(it) = said { Some(it) } else { None }));
        may_have_failed |= turn.said.iter().any(|said| matches!(said, Said::Failure(_)));
    }
    if may_have_failed || !found.is_empty() {
        let verdicts = found.iter().flat_map(|findings| &findings.verdicts);
        entry["verdicts"] = lists(verdicts.map(|verdict| (verdict.question.as_str(), json!(verdict.holds))));
    }
    put(entry, "extracts", found.iter().flat_map(|findings| findings.values.clone()).collect::<Values>().into());
}
