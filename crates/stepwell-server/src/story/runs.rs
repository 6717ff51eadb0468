//! Sentences about procedures, steps and checklists.

use stepwell_engine::{Decider, Event, FailureKind, Mark, RunOutcome, Setter, Start};

use super::{Kind, Told, list, values, with_reason};

pub(super) fn tell(event: &Event) -> Told {
    let step = |text| Some((Kind::Step, text));
    match event {
        Event::RunStarted { procedure, how, .. } => step(format!("Started {procedure}, {}.", started(*how))),
        Event::RunQueued { procedure } => step(format!("{procedure} comes after the running procedure.")),
        Event::Clarified { procedures } => step(format!("Asked which the customer means: {}.", list(procedures))),
        Event::Resumed { task: Some(_) } => step("Went back to the interrupted procedure.".to_owned()),
        Event::RunEnded { procedure, outcome, why, .. } => {
            step(with_reason(format!("{procedure} {}", ended(*outcome)), why))
        }
        Event::StepOpened { step: id, why, .. } => step(with_reason(format!("Step {id}"), why)),
        Event::WentBack { step: id, why, .. } => step(with_reason(format!("Went back to step {id}"), why)),
        Event::HandedOver { agent } => step(format!("The agent {agent} took over.")),
        Event::ChecklistMarked { checklist, step: id, mark } => {
            step(format!("In {checklist}, {id} {}.", marked(*mark)))
        }
        Event::StepFailed(failure) => Some((Kind::Trouble, with_reason("The step failed".to_owned(), &failure.why))),
        Event::Missed { at, kind, attempt } => {
            Some((Kind::Trouble, format!("Attempt {attempt} at step {} came to nothing: {}.", at.step, missed(*kind))))
        }
        Event::Decided { condition, holds, by } => {
            let holds = if *holds { "holds" } else { "does not hold" };
            Some((Kind::Detail, format!("`{}` {holds}, {}.", condition.trim(), decided(*by))))
        }
        Event::LoopBegan { items } => Some((Kind::Detail, format!("Items to go through: {}.", items.len()))),
        Event::VariablesSet { values: set, by } => Some((Kind::Detail, format!("{} {}.", setter(*by), values(set)))),
        _ => None,
    }
}

pub(super) fn decided(by: Decider) -> &'static str {
    match by {
        Decider::Engine => "decided in code",
        Decider::Model => "judged by the model",
    }
}

fn started(how: Start) -> &'static str {
    match how {
        Start::Intent => "because the customer's message fits it",
        Start::FirstMessage => "as it does on the first message",
        Start::Idle => "because the customer has gone quiet",
        Start::Event => "because of an outside event",
        Start::Queued => "which the customer asked for earlier",
        Start::Meanwhile => "while the customer waits for staff",
        Start::Run => "because a step runs it",
        Start::Switch => "because a step switches to it",
    }
}

fn ended(outcome: RunOutcome) -> &'static str {
    match outcome {
        RunOutcome::Completed => "is complete",
        RunOutcome::Ended => "ended",
        RunOutcome::Failed => "failed",
        RunOutcome::Cancelled => "was cancelled",
        RunOutcome::Switched => "was left for another procedure",
        RunOutcome::Escalated => "ended in a handoff",
        RunOutcome::Error => "broke off",
    }
}

fn marked(mark: Mark) -> &'static str {
    match mark {
        Mark::Open => "is open",
        Mark::Locked => "is locked",
        Mark::Accepted => "is accepted, and not confirmed yet",
        Mark::Done => "is done",
        Mark::Skipped => "does not apply",
    }
}

fn missed(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Empty => "nothing was found",
        FailureKind::Failed => "the call failed",
        FailureKind::Gate => "a gate refused the call",
        FailureKind::Limit => "the call is over a limit",
        FailureKind::Declined => "the customer said no",
        FailureKind::Rejected => "staff said no",
        FailureKind::Timeout => "the time ran out",
    }
}

fn setter(by: Setter) -> &'static str {
    match by {
        Setter::Procedure => "The procedure set",
        Setter::Customer | Setter::Agent => "The customer gave",
        Setter::Early => "For a later step, the customer gave",
        Setter::Correction => "The customer corrected",
    }
}
