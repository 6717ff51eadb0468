//! Sentences about calls, and the checkpoints before them.

use std::collections::BTreeMap;

use stepwell_engine::{CallId, Caller, Event, Finding, Guard};

use super::{Kind, Told, list, runs::decided, shown, values, with_reason};

/// Later events name a call by its number alone, so `tools` remembers each one's tool.
pub(super) fn tell(event: &Event, tools: &mut BTreeMap<CallId, String>) -> Told {
    if let Event::CallDrafted { call, tool, .. } | Event::CallStarted { call, tool, .. } = event {
        tools.insert(*call, tool.to_string());
    }
    let name = |call: &CallId| tools.get(call).cloned().unwrap_or_else(|| format!("call {call}"));
    checkpoint(event, name).map(|text| (Kind::Checkpoint, text)).or_else(|| call(event, name))
}

fn checkpoint(event: &Event, name: impl Fn(&CallId) -> String) -> Option<String> {
    let names =
        |calls: &[CallId]| if calls.is_empty() { "the details".to_owned() } else { list(calls.iter().map(&name)) };
    Some(match event {
        Event::CheckpointArmed(guard) => format!("Checkpoint: going on needs {}.", needed(guard)),
        Event::CallDrafted { tool, args, .. } => format!("Drafted {tool}({}).", values(args)),
        Event::ConfirmationAsked { calls, .. } => format!("Asked the customer to confirm {}.", names(calls)),
        Event::ConfirmationLapsed => {
            "The question no longer stands, and is asked again before anything runs.".to_owned()
        }
        Event::ConsentGiven { calls, by } => format!("The customer agreed to {}, {}.", names(calls), decided(*by)),
        Event::ApprovalRequested { tool, args, why, .. } => {
            with_reason(format!("Asked staff to approve {tool}({})", values(args)), why)
        }
        Event::ApprovalDecided { call, approved } => {
            format!("Staff {} {}.", if *approved { "approved" } else { "rejected" }, name(call))
        }
        Event::DraftDropped { call, why } => with_reason(format!("Dropped the draft of {}", name(call)), why),
        _ => return None,
    })
}

fn call(event: &Event, name: impl Fn(&CallId) -> String) -> Told {
    Some(match event {
        Event::CallStarted { tool, args, by, .. } => (Kind::Call, format!("{} {tool}({}).", caller(*by), values(args))),
        Event::CallRefused { tool, args, reason } => {
            (Kind::Trouble, with_reason(format!("The gate refused {tool}({})", values(args)), reason))
        }
        Event::CallRetried { call, why } => (Kind::Trouble, with_reason(format!("Tried {} again", name(call)), why)),
        Event::CallFinished { call, finding, result } => {
            let (kind, found) = found(*finding);
            (kind, format!("{} {found}: {}", name(call), shown(result)))
        }
        Event::CallSettled { call, confirmed: true } => (Kind::Call, format!("{} was confirmed.", name(call))),
        Event::CallSettled { call, .. } => (Kind::Trouble, format!("{} was not confirmed in time.", name(call))),
        Event::OutcomeSettled { call, happened } => (
            Kind::Call,
            format!("Staff found that {} {}.", name(call), if *happened { "happened" } else { "did not happen" }),
        ),
        Event::ResultAdopted { call, pick: Some(pick), .. } => {
            (Kind::Detail, format!("Went on with record {} of those that {} found.", pick + 1, name(call)))
        }
        _ => return None,
    })
}

fn needed(guard: &Guard) -> &'static str {
    match (&guard.customer, &guard.staff) {
        (Some(_), Some(_)) => "the customer's yes and staff approval",
        (Some(_), None) => "the customer's yes",
        (None, _) => "staff approval",
    }
}

fn caller(by: Caller) -> &'static str {
    match by {
        Caller::Model => "At the model's request, called",
        Caller::Engine => "Called",
        Caller::Code => "The procedure's Python called",
    }
}

fn found(finding: Finding) -> (Kind, &'static str) {
    match finding {
        Finding::Success => (Kind::Call, "succeeded"),
        Finding::Empty => (Kind::Call, "found nothing"),
        Finding::Several => (Kind::Call, "found several"),
        Finding::Accepted => (Kind::Call, "was accepted, and is not done yet"),
        Finding::Failure => (Kind::Trouble, "failed"),
        Finding::Unknown => (Kind::Trouble, "may or may not have happened"),
    }
}
