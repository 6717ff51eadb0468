//! A conversation turned back into what came into the engine, turn by turn.

use jiff::Timestamp;
use stepwell_engine::{Answer, Event, Findings, Input, Record, Setter};

#[derive(Debug)]
pub(crate) struct RecordedTurn<'r> {
    pub records: &'r [Record],
    /// What began it.
    pub opener: Cue,
    /// What came in while it ran.
    pub arrivals: Vec<Cue>,
    /// What the models said when the turn waited for them, in order.
    pub said: Vec<Said>,
    /// When each of its model calls and tool calls came back.
    pub returns: Vec<Timestamp>,
}

#[derive(Debug)]
pub(crate) struct Cue {
    pub at: Timestamp,
    /// How many of the turn's events, and how many of its `returns`, came before it.
    pub events_before: usize,
    pub returns_before: usize,
    pub arrival: Arrival,
}

#[derive(Debug)]
pub(crate) enum Arrival {
    Input(Input),
    Timer,
    /// The background check that was sent at the end of this turn.
    Checked {
        turn: usize,
        findings: Findings,
    },
}

#[derive(Debug)]
pub(crate) enum Said {
    Answer(Answer),
    Verdicts(Findings),
    /// The record does not say whether the agent's model or the checker failed.
    Failure(String),
}

/// The turns that have ended. Opening the conversation counts as one.
pub(crate) fn turns(records: &[Record]) -> Vec<RecordedTurn<'_>> {
    let ends = |record: &Record| matches!(record.event, Event::TurnEnded { .. } | Event::Opened { .. });
    let mut turns = Vec::new();
    for records in records.split_inclusive(ends).filter(|records| records.last().is_some_and(ends)) {
        turns.push(turn(records, &turns));
    }
    turns
}

fn turn<'r>(records: &'r [Record], earlier: &[RecordedTurn]) -> RecordedTurn<'r> {
    let first = &records[0];
    let opener = Cue { at: first.at, events_before: 0, returns_before: 0, arrival: Arrival::Timer };
    let mut turn = RecordedTurn { records, opener, arrivals: Vec::new(), said: Vec::new(), returns: Vec::new() };
    for (index, record) in records.iter().enumerate() {
        let arrival = match &record.event {
            Event::Judged { basis, .. } if *basis < first.seq => {
                let sent_in = earlier.partition_point(|turn| turn.records[0].seq <= *basis).saturating_sub(1);
                Some(Arrival::Checked { turn: sent_in, findings: findings(&records[index..]) })
            }
            event => input(event).map(Arrival::Input),
        };
        match arrival {
            Some(arrival) if index == 0 => turn.opener.arrival = arrival,
            Some(arrival) => {
                let returns_before = turn.returns.len();
                turn.arrivals.push(Cue { at: record.at, events_before: index, returns_before, arrival });
            }
            None => {
                let said = said(&record.event);
                if said.is_some() || matches!(record.event, Event::CallFinished { .. } | Event::CallRetried { .. }) {
                    turn.returns.push(record.at);
                }
                turn.said.extend(said);
            }
        }
    }
    turn
}

fn input(event: &Event) -> Option<Input> {
    Some(match event {
        Event::Opened { customer, channel, .. } => {
            Input::Open { customer: customer.as_object().cloned().unwrap_or_default(), channel: channel.clone() }
        }
        Event::CustomerSaid(message) => Input::Message(message.clone()),
        Event::StaffSaid { text, .. } => Input::Staff { text: text.clone() },
        Event::HandedBack => Input::HandBack,
        Event::ApprovalDecided { call, approved, .. } => Input::Decision { call: *call, approved: *approved },
        Event::Signalled { name, data, .. } => Input::Signal { name: name.clone(), data: (**data).clone() },
        Event::Closed => Input::Close,
        _ => return None,
    })
}

fn said(event: &Event) -> Option<Said> {
    Some(match event {
        Event::ModelAnswered { moves, verdicts, .. } => {
            Said::Answer(Answer { moves: moves.clone(), verdicts: verdicts.clone(), ..Answer::default() })
        }
        Event::Judged { verdicts, .. } => {
            Said::Verdicts(Findings { verdicts: verdicts.clone(), ..Findings::default() })
        }
        Event::ModelFailed { error, .. } => Said::Failure(error.clone()),
        _ => return None,
    })
}

/// A background check's verdicts, values and correction stand in this order, each in an event of its own.
fn findings(from_verdicts: &[Record]) -> Findings {
    let mut findings = Findings::default();
    for (index, record) in from_verdicts.iter().enumerate() {
        match &record.event {
            Event::Judged { verdicts, .. } if index == 0 => findings.verdicts.clone_from(verdicts),
            Event::VariablesSet { values, by: Setter::Agent, .. } if index == 1 => findings.values.clone_from(values),
            Event::Corrected { text, .. } => findings.correction = Some(text.clone()),
            _ => break,
        }
    }
    findings
}

impl RecordedTurn<'_> {
    pub fn cues(&self) -> impl Iterator<Item = &Cue> {
        [&self.opener].into_iter().chain(&self.arrivals)
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.records.iter().map(|record| &record.event)
    }
}
