//! Where two runs of a conversation first go different ways.

use serde_json::Value;
use stepwell_engine::{Event, Move, Record, StepRef, Values, Voice};

use super::Parting;
use crate::trace::{Place, word};

/// Something that the engine did.
struct Act {
    /// The step that was open just before.
    at: Option<StepRef>,
    /// What must be equal for it to be the same act.
    key: String,
    told: String,
}

/// Deeds come first: a reworded sentence is the parting only where nothing else differs.
pub(super) fn parting(before: &[Record], after: &[Record]) -> Option<Parting> {
    [deed, words].into_iter().find_map(|read| {
        let (mut before, mut after) = (acts(before, read).into_iter(), acts(after, read).into_iter());
        loop {
            let (old, new) = (before.next(), after.next());
            if old.as_ref().map(|act| &act.key) != new.as_ref().map(|act| &act.key) {
                let at = new.as_ref().or(old.as_ref()).and_then(|act| act.at.clone());
                let told = |act: Option<Act>| act.map_or_else(|| "did nothing more".to_owned(), |act| act.told);
                return Some(Parting { at, source: None, recorded: told(old), draft: told(new) });
            }
            old?;
        }
    })
}

type Read = fn(&Event) -> Option<(Option<String>, String)>;

fn acts(records: &[Record], read: Read) -> Vec<Act> {
    let (mut place, mut at) = (Place::default(), None);
    let act = |record: &Record| {
        let act = read(&record.event);
        let act = act.map(|(key, told)| Act { at: at.clone(), key: key.unwrap_or_else(|| told.clone()), told });
        place.follow(&record.event);
        // What follows a run's end in the same turn, such as its handoff, belongs to its last step.
        if place.step().is_some() || matches!(record.event, Event::TurnEnded { .. }) {
            at = place.step().cloned();
        }
        act
    };
    records.iter().filter_map(act).collect()
}

/// The sentence, and its key where that is less than the sentence.
fn deed(event: &Event) -> Option<(Option<String>, String)> {
    let told = match event {
        // An edited condition that comes out as before has changed nothing.
        Event::Decided { condition, holds, .. } => {
            return Some((Some(holds.to_string()), format!("found `{}` {holds}", condition.trim())));
        }
        Event::MoveRefused { mv: Move::Call { tool, .. }, reason, .. } | Event::CallRefused { tool, reason, .. } => {
            return Some((Some(format!("refused {tool}")), format!("refused {tool} ({reason})")));
        }
        Event::ApprovalRequested { tool, why, .. } => {
            return Some((Some(format!("approve {tool}")), format!("asked staff to approve {tool} ({why})")));
        }
        Event::StepFailed(failure) => {
            return Some((Some(word(failure.kind)), format!("failed the step ({})", failure.why)));
        }
        Event::Escalated(handoff) => {
            let told = format!("handed it to {}", handoff.team.as_deref().unwrap_or("staff"));
            return Some((Some(told.clone()), format!("{told} ({})", handoff.reason)));
        }
        Event::RunStarted { procedure, .. } => format!("started {procedure}"),
        Event::RunEnded { procedure, outcome, .. } => format!("left {procedure} as {}", word(outcome)),
        Event::StepOpened { step, .. } => format!("went on to {step}"),
        Event::WentBack { step, .. } => format!("went back to {step}"),
        Event::CallStarted { tool, args, .. } => format!("called {tool} {}", sorted(args)),
        Event::ConfirmationAsked { .. } => "asked the customer to confirm".to_owned(),
        Event::HandedOver { agent, .. } => format!("handed over to {agent}"),
        Event::CustomerSaid(_) => "waited for the customer".to_owned(),
        _ => return None,
    };
    Some((None, told))
}

/// A model's own words differ from one call to the next, so they are not compared.
fn words(event: &Event) -> Option<(Option<String>, String)> {
    match event {
        Event::Replied { reply, by, .. } if *by != Voice::Model => Some((None, format!("said \"{}\"", reply.text))),
        _ => None,
    }
}

fn sorted(args: &Values) -> Value {
    let mut args = Value::from(args.clone());
    args.sort_all_objects();
    args
}
